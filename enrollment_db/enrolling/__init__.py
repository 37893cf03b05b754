"""Enrollment: quality, duplicates, which eye a capture is, and bulk import."""
