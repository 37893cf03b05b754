"""Backups, restores that can be undone, and replacing a damaged store."""
