"""The report as words, charts and tables."""
