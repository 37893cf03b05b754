"""The Python library. A wheel installs `front.py` as `retinaid/__init__.py`, by way of `build_hook.py`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
