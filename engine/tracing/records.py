"""The tracer's working records. Kernels read and write their fields by name."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Records = NDArray[Any]

POINT = np.dtype([("x", "f8"), ("y", "f8"), ("width", "f8"), ("window", "f8")])
"""A point on a centerline. `window` is the side of the moving window placed on it, if one was."""

SECTION = np.dtype([("x", "f8"), ("y", "f8"), ("width", "f8"), ("dx", "f8"), ("dy", "f8"), ("gray", "f8")])
"""A fiber's cross section with a window's edge (FCS): its center, size, darkest level, and the way to it."""

NOBODY = 0
"""The owner of a pixel that no vessel covers. Vessels are numbered from 1."""
