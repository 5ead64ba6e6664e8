"""Auditing a study's model annotators: the reference, the figures, their wording and their settings."""
