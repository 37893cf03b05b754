"""What all screens share, and what the window does by itself."""

from gui.station.station import Station

__all__ = ["Station"]
