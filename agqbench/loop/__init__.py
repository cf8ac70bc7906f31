"""The loop that experiments, interviews and Python users all drive, and its journal."""
