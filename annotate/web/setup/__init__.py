"""Setting a study up and watching over it."""
