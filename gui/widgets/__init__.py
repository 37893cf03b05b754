"""Building blocks that know nothing of stores or sources."""
