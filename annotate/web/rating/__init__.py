"""The rater's pages: the way in, the workspace, and their own work."""
