"""On a first run, a second process compiles the kernels while this one imports Dagster and reads the inputs.

It leaves them in Numba's cache. If it fails or is stopped, each kernel is compiled when it is first called.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path

import numba
from llvmlite.binding import get_host_cpu_name

from netassets.core.compiling import cache_folder, taking_turns
from netassets.store.fingerprint import fingerprint


@contextmanager
def compiling_ahead(threads: int) -> Iterator[None]:
    """It does nothing on one thread, with no folder for the machine code, or if that is already there."""
    stamp = _stamp()
    if threads == 1 or stamp is None or stamp.exists():
        yield
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as locks, taking_turns(Path(locks)):
        helper = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, locks],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            yield
        finally:
            helper.kill()
            helper.wait()


def _stamp() -> Path | None:
    """The file that says that these sources have been compiled for this Python, Numba and processor."""
    if (folder := cache_folder()) is None:
        return None
    changed = max(path.stat().st_mtime_ns for path in Path(str(files("netassets"))).rglob("*.py"))
    return folder / f"compiled-{fingerprint([changed, sys.version, numba.__version__, get_host_cpu_name()])}"


def compile_and_stamp(locks: Path) -> None:
    from netassets.pipeline.engine.warm_up import warm_up

    stamp = _stamp()
    with taking_turns(locks):
        warm_up()
    if stamp:
        with suppress(OSError):
            stamp.touch()


if __name__ == "__main__":
    compile_and_stamp(Path(sys.argv[1]))
