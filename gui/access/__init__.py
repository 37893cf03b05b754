"""Who is at the station: signing in, the lock, a supervisor's leave, and the Accounts screen."""
