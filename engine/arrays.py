"""Names for the array types that pass between stages."""

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int32]
Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]

# Once glibc has freed a block this large, it reuses smaller ones and stops mapping fresh pages for them.
np.empty(30 << 20, np.uint8)
