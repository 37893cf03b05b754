"""The one painter of overlays, for the screen, PNG, SVG and PDF, and the same trace as JSON and CSV."""
