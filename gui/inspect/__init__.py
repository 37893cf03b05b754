"""The Inspect screen: layers of the analysis, and their export."""
