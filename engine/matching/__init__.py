"""Templates, their comparison, and decisions."""
