"""Rebuilds the models in assets/ from a data folder, with fixed seeds."""
