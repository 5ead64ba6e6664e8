"""A rater's work: declaring, calibrating, being assigned items and rating them."""
