"""Questions that more than one screen asks."""
