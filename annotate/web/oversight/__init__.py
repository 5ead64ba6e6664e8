"""The audit trail, and erasing a rater."""
