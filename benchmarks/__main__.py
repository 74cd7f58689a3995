"""Runs benchmarks, each in a process of its own, and ends with the tables of docs/speed.md.

Peers are optional, and their rows are left out where they are not installed.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.harness import duration
from benchmarks.results import Row, rows_printed, tables, updated_page

NAMES = [
    *("forest", "protocol", "cox", "barter", "example", "workers", "aces_study"),
    *("linear", "rivals", "markers", "compare", "correction", "graphs", "evaluation", "enrichment"),
    *("read_expression", "read_gdc", "read_network"),
]
SLOW = [
    "main_experiment",
    "rivals_memory",
    "default_study",
    "seeds",
    "materialize_all",
]  # run only when named
PAGE = Path(__file__).parents[1] / "docs" / "speed.md"


def run(name: str) -> list[Row] | None:
    """The benchmark's rows, which are shown as they come; None if it fails."""
    print(f"\n== {name}", flush=True)
    start, lines = time.perf_counter(), []
    command = [sys.executable, "-u", "-m", f"benchmarks.{name}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout:
            print(line, end="", flush=True)
            lines.append(line)
    print(f"({name} took {duration(time.perf_counter() - start)})")
    return None if process.returncode else rows_printed(lines)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"by default all but {', '.join(SLOW)}")
    parser.add_argument("--write", action="store_true", help="put the rows into docs/speed.md")
    options = parser.parse_args()
    if unknown := set(options.names) - {*NAMES, *SLOW}:
        parser.error(f"no benchmark {', '.join(sorted(unknown))}. Choose from {', '.join(NAMES + SLOW)}")
    names, finished = options.names or NAMES, {}
    for name in names:
        if (rows := run(name)) is not None:
            finished[name] = rows
            if options.write:
                PAGE.write_text(updated_page(PAGE.read_text("utf-8"), {name: rows}, NAMES + SLOW), "utf-8")
    print("\n== Targets\n\n{}\n== Other figures\n\n{}".format(*tables(finished)))
    if failed := [name for name in names if name not in finished]:
        sys.exit(f"Did not finish: {', '.join(failed)}")


if __name__ == "__main__":
    main()
