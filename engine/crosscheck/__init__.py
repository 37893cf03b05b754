"""Checks an archive's filing against the eyes in its photographs. Start reading at `run.py`."""
