"""A study and what it is made of: its settings, rubric, frameworks and items."""
