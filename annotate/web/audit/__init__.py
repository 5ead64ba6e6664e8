"""The audit of model annotators, and the gold sample."""
