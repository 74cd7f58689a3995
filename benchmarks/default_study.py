"""A default study on one worker, from its files to its report: CPU and wall time, stage by stage.

    python -m benchmarks.default_study [breast_tcga | example | STUDY.yaml]

breast_tcga is that cohort with BioGRID, from the folder that NETASSETS_TEST_DATA names. Kernels that are not
compiled yet count against the stage that first calls them, so run the example once after a change.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import yaml

from benchmarks.real_cohorts import data_folder
from netassets.core import bundled
from netassets.pipeline.dagster.refresh import refresh
from netassets.pipeline.engine.progress import Progress
from netassets.pipeline.engine.project import Options, Project

_ROW = "{:<26} {:>9} {:>9}"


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", nargs="?", default="breast_tcga")
    parser.add_argument("--results", type=Path, help="keep the results in this new folder")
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


if __name__ == "__main__":
    main()
