"""Uploading a file, checking how it is read, and watching it being imported."""
