"""Recognize people by their retinal vessels.

    analysis = retinaid.extract("eye.jpg")
    result = retinaid.compare("another.jpg", analysis)

The engine loads on first use.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.library import *  # noqa: F403
else:
    from engine.library import __all__, __dir__, __getattr__  # noqa: F401
