"""The experiments of both papers, and those that the papers lack."""
