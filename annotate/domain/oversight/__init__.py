"""The audit trail: recording, sealing and reading it."""
