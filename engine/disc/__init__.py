"""The optic disc: where it is, and its outline after Merickel et al."""
