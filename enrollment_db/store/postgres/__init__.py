"""The back end of a site: a PostgreSQL database that its stations share."""
