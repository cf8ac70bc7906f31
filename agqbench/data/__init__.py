"""Tables, their readers, and the catalogue of data sets."""
