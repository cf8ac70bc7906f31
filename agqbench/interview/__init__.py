"""A person as the oracle."""
