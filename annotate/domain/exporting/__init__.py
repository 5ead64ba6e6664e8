"""Exports: tables that keep every view, their filters and splits, and the release bundle."""
