"""Rewrites results/reference/ and the generated tables of the docs, from finished runs."""
