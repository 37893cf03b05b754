"""The Site screen: making or joining a site, and its stations."""
