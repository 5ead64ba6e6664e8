"""The export page and its downloads."""
