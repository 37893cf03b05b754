"""The Summary screen: a period's checks in figures and charts, and as a PDF."""
