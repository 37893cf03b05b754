"""From a photograph to the working image and its vessel image."""
