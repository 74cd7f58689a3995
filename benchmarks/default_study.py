"""A default study on one worker, from its files to its report: CPU and wall time, stage by stage.

    python -m benchmarks.default_study [breast_tcga | example | STUDY.yaml] [--release CHECKOUT]

breast_tcga is that cohort with BioGRID, from the folder that NETASSETS_TEST_DATA names. Kernels that are not
compiled yet count against the stage that first calls them, so run the example once after a change.
With `--release`, a checkout of release 0.1.0 runs the same study, and its kernels should be compiled too.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import yaml

from benchmarks.harness import print_cost, print_header, print_time, run_python
from benchmarks.real_cohorts import data_folder
from netassets.core import bundled
from netassets.pipeline.dagster.refresh import refresh
from netassets.pipeline.engine.progress import Progress
from netassets.pipeline.engine.project import Options, Project

_ROW = "{:<26} {:>9} {:>9}"
MOST = {"breast_tcga": 1, "example": 1.5}  # times the release's time


def clocks() -> np.ndarray:
    return np.array([time.process_time(), time.perf_counter()])


class StageTimes(Progress):
    """Each stage's CPU and wall seconds, summed over its partitions."""

    def __init__(self) -> None:
        super().__init__(lambda _: None)
        self.seconds: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2))

    def begin(self, label: str) -> None:
        super().begin(label)
        self._stage, self._start = label.split()[0], clocks()

    def end(self) -> None:
        self.seconds[self._stage] += clocks() - self._start


def study_file(name: str, folder: Path) -> Path:
    if name != "breast_tcga":
        return bundled.EXAMPLE_STUDY if name == "example" else Path(name)
    cohort = data_folder() / "cohorts" / name
    files = {"expression": str(cohort / "expression.tsv.gz"), "clinical": str(cohort / "clinical.tsv")}
    networks = {"ppi": str(data_folder() / "networks" / "biogrid_2019.tsv.gz")}
    path = folder / "study.yaml"
    path.write_text(
        yaml.safe_dump({"cohorts": {name: files}, "covariates": ["age", "er"], "networks": networks})
    )
    return path


def release_seconds(checkout: Path, study: Path, results: Path) -> float:
    named = [] if study == bundled.EXAMPLE_STUDY else [study]  # its example is its own copy of the same data
    command = "-P", "-m", "netassets", "run", *named, "--results", results, "--workers", 1
    return run_python(*command, PYTHONPATH=str(checkout)).wall


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", nargs="?", default="breast_tcga")
    parser.add_argument("--results", type=Path, help="keep the results in this new folder")
    parser.add_argument("--release", type=Path, help="a checkout of release 0.1.0, to compare with")
    options = parser.parse_args()
    imports = time.process_time()
    with tempfile.TemporaryDirectory() as temporary:
        study = study_file(options.study, Path(temporary))
        times, start = StageTimes(), clocks()
        refresh(Project(Options(study, options.results or Path(temporary, "results"), workers=1)), times)
        whole = clocks() - start + imports
        rows = {**times.seconds, "start-up and Dagster": whole - sum(times.seconds.values()), "all": whole}
        print(_ROW.format(options.study, "CPU", "wall"))
        for stage, seconds in rows.items():
            print(_ROW.format(stage, *(f"{each:.1f} s" for each in seconds)))
        print_header()
        job = f"A default study on one worker: {options.study} (wall time)"
        if options.release:
            theirs = release_seconds(options.release, study, Path(temporary, "release"))
            print_cost(job, "release 0.1.0", theirs, whole[1], MOST.get(options.study))
        else:
            print_time(job, whole[1])


if __name__ == "__main__":
    main()
