"""The MW-CTTS vessel tracer of Han et al."""
