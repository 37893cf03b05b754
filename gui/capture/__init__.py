"""Photographs coming in, the same for every screen: files, drops, pastes and live sources."""
