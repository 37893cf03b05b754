"""Synthetic eyes, training, evaluation and the papers' experiments. The stages never import this."""
