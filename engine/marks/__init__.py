"""Finds the ruled lines and rings that the vessel network has let through."""
