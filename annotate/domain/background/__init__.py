"""Jobs, their files, and the health of the workers."""
