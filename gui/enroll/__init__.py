"""The Enroll screen, and bulk import."""
