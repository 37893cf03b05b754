"""The audit trail, which only grows."""
