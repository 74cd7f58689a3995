"""Keeps one step's freed memory from counting against the next."""

import ctypes
import sys
from typing import Any

import pyarrow as pa

from netassets.core.dataset import Dataset

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from glibc's malloc.h
LARGE_ARRAY, KEPT_FOR_REUSE = 4 << 20, 32 << 20  # bytes


def keep_the_heap_small() -> None:
    """Give glibc one heap for all threads, which it can trim, and keep large arrays off it.

    NumPy asks for huge pages under a large array, and in the heap they would outlast the array.
    """
    if libc := _glibc():
        libc.mallopt(_M_ARENA_MAX, 1)
        libc.mallopt(_M_MMAP_THRESHOLD, LARGE_ARRAY)
        libc.mallopt(_M_TRIM_THRESHOLD, KEPT_FOR_REUSE)


def forget_prepared(shared: Any) -> None:
    """Drop what finished units worked out from their dataset, such as its copy for the forests."""
    for part in shared if isinstance(shared, tuple) else [shared]:
        if isinstance(part, Dataset):
            part.memo.clear()


def release_memory() -> None:
    """Arrow's allocator and glibc's each keep what was freed, and neither can use the other's."""
    pa.default_memory_pool().release_unused()
    if libc := _glibc():
        libc.malloc_trim(0)


def _glibc() -> ctypes.CDLL | None:
    return libc if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim") else None
