"""Stored results turned into statistics, tables, figures and pages."""
