"""Sending items or prompts to models: `drafts` plans a run, `control` steers it and `worker` does it."""
