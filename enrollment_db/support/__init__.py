"""Time, text, files, passphrases and lock-out: what every other folder builds on."""
