"""The default back end: one SQLCipher file, and its key."""
