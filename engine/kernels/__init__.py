"""The decorators that compile the engine's hot loops."""

import functools
import hashlib
import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Reordering sums lets loops vectorize. NaN and infinity keep their meaning.
FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


@functools.cache
def _cache_folder(stage: Path) -> str:
    """Numba misses changes to a callee in another file, so the folder is named after all sources in reach."""
    sources = sorted({*stage.glob("*.py"), *Path(__file__).parent.glob("*.py")})
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources))
    digest.update(os.environ.get("NUMBA_BOUNDSCHECK", "").encode())
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("retinaid") / "kernels"
    return str(Path(root) / digest.hexdigest()[:16])


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba imports its whole compiler, and scipy, before loading machine code that needs only the
    runtime."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: Function) -> Function:
    """Compile a serial loop that releases the GIL, and keep the machine code in the user's cache folder.

    A kernel may use kernels and constants from its own folder and from this one, and no others. It may
    not call BLAS.
    """
    config: Any = numba.config
    previous, config.CACHE_DIR = config.CACHE_DIR, _cache_folder(Path(inspect.getfile(function)).parent)
    try:
        compiled = numba.njit(nogil=True, fastmath=FAST_MATH, error_model="numpy", no_cfunc_wrapper=True)(
            function
        )
        compiled._cache = _QuickCache(function)
        return cast(Function, compiled)
    finally:
        config.CACHE_DIR = previous


def is_cached(compiled: Any) -> bool:
    """Whether a kernel's machine code is in the cache."""
    return any(Path(compiled.stats.cache_path).glob(f"*.{compiled.__name__}-*.nbc"))


def subkernel(function: Function) -> Function:
    """Compile a step that only kernels call and that makes no arrays.

    It needs no wrapper for Python and no reference counts, so it compiles and runs several times faster.
    """
    register: Any = register_jitable
    return cast(Function, register(_nrt=False, fastmath=FAST_MATH, error_model="numpy")(function))
