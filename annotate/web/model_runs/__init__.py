"""Setting up, confirming and watching model runs."""
