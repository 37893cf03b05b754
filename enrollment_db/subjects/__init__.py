"""Finding, changing, exporting and erasing subjects."""
