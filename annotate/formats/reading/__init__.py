"""Files as tables: one reader for each format, within stated limits. What columns mean is in `layouts`."""
