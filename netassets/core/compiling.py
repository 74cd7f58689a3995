"""The decorators with which every Numba kernel is compiled."""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock

LONGEST_WAIT = 120  # seconds, for another process that is compiling the same kernel

_lock_folders: list[Path] = []


def kernel(function: Callable | None = None, /, **options: Any) -> Any:
    """`numba.njit` without the GIL, as `@kernel` or with Numba's options, as `@kernel(fastmath=...)`.

    The machine code is kept on disk if there is a folder to keep it in. Numba's own `cache=True` fails
    at import when neither the install nor the home folder can be written, as in a container.

    Numba notices changes to the kernel's own file alone, so keep the functions that it calls there.
    """
    if function is None:
        return partial(kernel, **options)
    compiled: Any = numba.njit(**{"nogil": True, "no_cfunc_wrapper": True, **options})(function)
    if compiled is not function:  # it is under NUMBA_DISABLE_JIT
        with contextlib.suppress(RuntimeError):  # no folder can be written
            compiled.enable_caching()
        compiled.compile = partial(_compile_in_turn, compiled.compile, function)
    return compiled


def inner(function: Callable | None = None, /, **options: Any) -> Any:
    """For a function that only kernels call. It compiles sooner without the wrapper that Python needs."""
    if function is None:
        return partial(inner, **options)
    bare: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, **options}
    return numba.njit(**bare)(function)


def cache_folder() -> Path | None:
    """Where Numba would keep the machine code of this file; None if no folder can be written."""
    try:
        return Path(FunctionCache(cache_folder).cache_path)
    except RuntimeError:
        return None


@contextlib.contextmanager
def taking_turns(lock_folder: Path) -> Iterator[None]:
    """Processes that name one folder wait for a kernel that another is compiling, and then load it."""
    _lock_folders.append(lock_folder)
    try:
        yield
    finally:
        _lock_folders.remove(lock_folder)


def _compile_in_turn(compile_or_load: Callable, function: Callable, signature: Any) -> Any:
    # Numba's lock comes first, as it does when one kernel calls another, or two threads could deadlock.
    with global_compiler_lock, contextlib.ExitStack() as turn:
        for folder in _lock_folders[:1]:
            with contextlib.suppress(OSError):  # without the lock, a kernel is at worst compiled twice
                name = f"{function.__module__}.{function.__name__}"
                turn.enter_context(FileLock(folder / name, LONGEST_WAIT))
        return compile_or_load(signature)
