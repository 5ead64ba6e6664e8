"""Calibration: the rater's practice, and the admin's items and results."""
