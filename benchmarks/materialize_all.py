"""The UI's "Materialize all" against its job `refresh`: python -m benchmarks.materialize_all [example]

Each starts from empty results on a server of its own, and is timed from its launch until Dagster calls it
finished. Without `example`, the study is a small simulation, on which the fixed costs weigh most.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.harness import netassets, print_cost
from netassets.core.bundled import EXAMPLE_STUDY
from netassets.simulation import write_simulation
from netassets_tests.running import assert_same_tables
from netassets_tests.ui_server import UI

MOST_TIMES_AS_LONG = 1.5  # on the example


def main() -> None:
    if sys.argv[1:] not in ([], ["example"]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        simulated = folder / "simulation" / "study.yaml"
        write_simulation(simulated.parent, 150, 400, 1500, 2, "edges", 0)
        netassets("run", simulated)  # compiles the kernels, which the first route would otherwise pay for
        name, study = ("the example", EXAMPLE_STUDY) if sys.argv[1:] else ("a simulation", simulated)
        refresh, _ = _timed(study, folder / "refresh", lambda ui: ui.outcome(ui.launch()))
        backfill, runs = _timed(study, folder / "backfill", UI.materialize_all)
        most = MOST_TIMES_AS_LONG if sys.argv[1:] else None
        print_cost(f'"Materialize all" on {name}', "the job `refresh`", refresh, backfill, most)
        assert_same_tables(folder / "refresh", folder / "backfill")
        print(f"It took {runs} runs. The tables are equal, but for the measured costs.")


def _timed(study: Path, results: Path, launch_and_wait: Callable[[UI], str]) -> tuple[float, int]:
    """The seconds that it took, and its number of runs."""
    with UI(study, results=results) as ui:
        ui.wait(
            lambda: ui.assets("assetMaterializations(limit: 1) {runId}")["study"]["assetMaterializations"]
        )
        start = time.perf_counter()  # the daemon is up, since its sensor has looked at the study
        status = launch_and_wait(ui)
        seconds = time.perf_counter() - start
        if not status.endswith("SUCCESS"):
            sys.exit(f"It ended as {status}.\n{ui.log.read_text()}")
        return seconds, len(ui.runs())


if __name__ == "__main__":
    main()
