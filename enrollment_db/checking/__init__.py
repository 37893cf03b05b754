"""Checks: what a probe shows, what follows for the subject, and live attempts."""
