"""Configs, splits, the runner and the result store."""
