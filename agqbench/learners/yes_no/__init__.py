"""Linear models that learn from yes/no answers about any case."""
