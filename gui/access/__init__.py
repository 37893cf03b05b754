"""Who is at the station: signing in, the lock, and the Accounts screen."""
