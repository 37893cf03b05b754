"""Tells a copy of a used photograph from a new capture of the same eye."""
