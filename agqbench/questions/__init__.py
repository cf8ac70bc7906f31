"""Questions and answers, in the table's own words and units."""
