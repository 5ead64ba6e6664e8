"""Reading and writing tables. No Django."""
