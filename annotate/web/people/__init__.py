"""Who takes part in a study: invitations, roles and progress."""
