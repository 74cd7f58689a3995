"""Side-by-side timing on one thread, and the rows that every benchmark prints."""

import multiprocessing
import os
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from benchmarks.results import HEADER, Row


def cpu_seconds(call: Callable[[], object], repeats: int = 1) -> float:
    """The least CPU time of `repeats` calls. Compile kernels first, with a small call."""
    times = []
    with threadpool_limits(1):
        for _ in range(repeats):
            start = time.process_time()
            call()
            times.append(time.process_time() - start)
    return min(times)


def peak_mb(call: Callable[[], object]) -> float:
    """The peak memory of a fresh process that makes `call`, a module-level function or a partial of one."""
    # A forked or spawned child would inherit this process's peak.
    with multiprocessing.get_context("forkserver").Pool(1) as pool:
        return pool.apply(_peak_after, (call,))


def _peak_after(call: Callable[[], object]) -> float:
    call()
    return _megabytes(resource.getrusage(resource.RUSAGE_SELF))


def _megabytes(used: resource.struct_rusage) -> float:
    return used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


class Command(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    printed: str


def run_python(*arguments: object, **environment: str) -> Command:
    """Time a fresh interpreter, such as `run_python("-m", "netassets", "run")`."""
    with multiprocessing.get_context("forkserver").Pool(1) as pool:
        return pool.apply(_run_python, (arguments, os.environ | environment))


def _run_python(arguments: tuple, environment: dict[str, str]) -> Command:
    start = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    wall, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return Command(wall, used.ru_utime + used.ru_stime, _megabytes(used), done.stderr + done.stdout)


def netassets(*arguments: object, **environment: str) -> Command:
    return run_python("-m", "netassets", *arguments, **environment)


def wall_seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def peer(module: str) -> ModuleType | None:
    """A library to compare with, or None if it is not installed."""
    try:
        return import_module(module)
    except ImportError:
        print(f"({module} is not installed: its rows are left out)")
        return None


def r_prints(script: Path, *arguments: object) -> list[float]:
    """The numbers that an R script prints, on one thread."""
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    printed = subprocess.check_output(["Rscript", str(script), *map(str, arguments)], env=one_thread)
    return [float(word) for word in printed.split()]


def has_r(*packages: str) -> bool:
    """Whether R is installed with these packages."""
    loading = ["Rscript", "-e", ";".join(f"loadNamespace('{name}')" for name in packages)]
    found = bool(shutil.which("Rscript")) and not subprocess.run(loading, capture_output=True).returncode
    if not found:
        print(f"(R with {', '.join(packages)} is not installed: its rows are left out)")
    return found


def print_header() -> None:
    print(HEADER.line(), flush=True)


def print_ratio(job: str, baseline: str, theirs: float, ours: float, target: float | None = None) -> None:
    """One row: the baseline's seconds, our seconds, and how many times faster we are."""
    ratio = theirs / ours
    goal = _goal(f"{target:g}x", ratio >= target) if target else ""
    print(
        Row(job, baseline, duration(theirs), duration(ours), f"{_rounded(ratio)}x", goal).line(), flush=True
    )


def print_cost(job: str, baseline: str, theirs: float, ours: float, most: float | None = None) -> None:
    """One row for a job that may take longer than its baseline, but at `most` so many times as long."""
    ratio = ours / theirs
    goal = _goal(f"at most {most:g}x", ratio <= most) if most else ""
    cells = duration(theirs), duration(ours), f"{_rounded(ratio)}x as long"
    print(Row(job, baseline, *cells, goal).line(), flush=True)


def print_figure(job: str, value: float, unit: str, most: float | None = None) -> None:
    """One row with no baseline, such as a size or a share."""
    goal = _goal(f"at most {most:,g} {unit}", value <= most) if most else ""
    print(Row(job, "", "", f"{_rounded(value)} {unit}", "", goal).line(), flush=True)


def print_time(job: str, seconds: float) -> None:
    print(Row(job, "", "", duration(seconds), "", "").line(), flush=True)


def print_memory(job: str, megabytes: float, target: float | None = 1000) -> None:
    print_figure(f"{job}: peak memory", megabytes, "MB", target)


def duration(seconds: float) -> str:
    for unit, size, smallest in (("h", 3600, 2), ("min", 60, 5), ("s", 1, 0.1)):
        if seconds >= smallest * size:
            return f"{_rounded(seconds / size)} {unit}"
    return f"{_rounded(seconds * 1000)} ms"


def _rounded(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def _goal(target: str, met: bool) -> str:
    return target if met else f"{target}: **missed**"
