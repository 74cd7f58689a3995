"""How the forest's kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from netassets.core import compiling, vectors

# No kernel allocates, so none needs reference counts, which cost an atomic operation per array passed.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}

# Numba would compile a function once more for each literal number that it is called with.
ZERO: Any = np.int64(0)

_FILES = [*sorted(Path(__file__).parent.glob("*.py")), Path(vectors.__file__)]
_SOURCES = hashlib.sha256(b"".join(path.read_bytes() for path in _FILES))


def inner(function: Callable) -> Any:
    """Compile a function that only other kernels may call."""
    return compiling.inner(function, **_OPTIONS)


def kernel(function: Callable) -> Any:
    """Compile a function that Python calls, and keep the machine code on disk."""
    # Numba watches only the file of the cached function, and would go on using old code after a change
    # to a function that it calls. It names cache files after the function, so the name covers all sources.
    function.__qualname__ += "_" + _SOURCES.hexdigest()[:12]
    return compiling.kernel(function, **_OPTIONS)


def read_only(array: np.ndarray) -> np.ndarray:
    """A contiguous view that cannot be written. Numba would compile a kernel anew for each other kind."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
