"""Short questions about the share of a class in a region."""
