"""Pixels in; templates, scores and decisions out."""
