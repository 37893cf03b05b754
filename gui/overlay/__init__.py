"""The one painter of overlays, for the screen, PNG, SVG and PDF."""
