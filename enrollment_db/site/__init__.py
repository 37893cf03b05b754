"""One roster for many stations: making a site, and joining or leaving it."""
