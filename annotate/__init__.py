"""Dissensus: the Django app."""
