"""The bundled example: its first run, a run with the kernels compiled, and what users then do with it.

These are wall times on every core, so leave the machine otherwise idle.
"""

import tempfile
from functools import partial
from pathlib import Path

import duckdb

from benchmarks.harness import (
    cpu_seconds,
    netassets,
    print_cost,
    print_figure,
    print_header,
    print_time,
    run_python,
)
from benchmarks.using_results import time_uses
from netassets.pipeline.engine.project import Options, Project
from netassets.report.build import write_report
from netassets.store.folder import DATABASE, REPORT

TRIES = 3


def time_report(results: Path, whole_run: float) -> None:
    with (
        duckdb.connect(results / DATABASE, read_only=True) as connection,
        tempfile.TemporaryDirectory() as folder,
    ):
        seconds = cpu_seconds(partial(write_report, connection, Path(folder)))
    print_figure("The example: the report's share of the CPU time", 100 * seconds / whole_run, "%", 10)
    print_figure("The example: report.html", (results / REPORT).stat().st_size / 1e6, "MB", 15)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "results")
        run = partial(netassets, "run", "--results", NUMBA_CACHE_DIR=str(Path(folder, "kernels")))
        first, compiled = run(Path(folder, "first")), run(results)
        print_header()
        print_cost(
            "The example's first run (wall time)", "with the kernels compiled", compiled.wall, first.wall, 1.1
        )
        print_figure("The example, kernels compiled: CPU time", compiled.cpu, "s", 180)
        dagster = min(run_python("-c", "import dagster").wall for _ in range(TRIES))
        again = min(run(results).wall for _ in range(TRIES))
        print_cost("`netassets run` with nothing to do (wall time)", "`import dagster`", dagster, again, 4)
        print_time("`netassets --help` (wall time)", min(netassets("--help").wall for _ in range(TRIES)))
        time_report(results, compiled.cpu)
        time_uses("The example", Project(Options(results=results)))


if __name__ == "__main__":
    main()
