"""The queue of flagged items, and what reviewers do with it."""
