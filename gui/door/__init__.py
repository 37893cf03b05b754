"""Checkpoint mode: the Check screen as a door shows it."""
