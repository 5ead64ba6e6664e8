"""The report, and the settings that shape it."""
