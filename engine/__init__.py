"""Pixels in; templates, scores and decisions out.

The names below load on first use, so that the window and quick commands do not wait for numba.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
