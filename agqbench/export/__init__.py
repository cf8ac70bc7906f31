"""A fitted model as a file of plain data. docs/model.md gives the format."""
