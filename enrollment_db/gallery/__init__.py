"""The enrolled captures as the engine needs them."""
