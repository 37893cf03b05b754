"""Runs the small convolutional networks that find vessels and the disc."""
