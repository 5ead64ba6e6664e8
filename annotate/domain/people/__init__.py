"""Accounts, invitations and roles."""
