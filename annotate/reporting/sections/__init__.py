"""The report's sections. Each module turns one part of the figures into charts and tables."""
