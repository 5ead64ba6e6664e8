"""From stored ratings to the report: arrays, recomputes and their settings."""
