"""The Qt front end and the overlay painter. Importing this package does not load Qt."""
