"""Yes/no questions for the ambiguous oracle (Du and Ling, 2010)."""
