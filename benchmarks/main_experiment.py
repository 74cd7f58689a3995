"""Adnan's main experiment at ACES shape through `netassets run`.

    python -m benchmarks.main_experiment [--repeats N] [--folder DIR]

scikit-learn's time is scaled up from one fold of each dataset and feature type. Its folds would share an
edge table, so building that is counted once.
"""

import argparse
import re
import tempfile
from functools import partial
from pathlib import Path

import duckdb
import numpy as np

from benchmarks import forest
from benchmarks.aces_study import only_experiment, write_study
from benchmarks.harness import (
    cpu_seconds,
    netassets,
    print_figure,
    print_header,
    print_memory,
    print_ratio,
    print_time,
)
from netassets.core.dataset import NO_CLASS, Dataset
from netassets.evaluation.folds import fold_numbers
from netassets.pipeline.contract import Inputs, Step
from netassets.pipeline.datasets import read_dataset
from netassets.pipeline.engine.project import Options, Project
from netassets.store.folder import DATABASE

FOLDS, THEIR_TREES = 5, 20
FITTING = """
SELECT sum(seconds_per_fold * folds * repeats), sum(folds * repeats)
FROM costs JOIN cv_design USING (experiment, dataset)"""


def stages(repeats: int) -> dict:
    main = {
        "features": ["gene", "ppi_edge", "ce_edge"],
        "folds": FOLDS,
        "repeats": repeats,
        "trees": forest.TREES,
    }
    return only_experiment(main)


def stored_dataset(project: Project, name: str) -> Dataset:
    upstream = {step: project.output(step) for step in project.upstream(Step("cv_scores", name))}
    return read_dataset(Inputs(name, "", upstream, {}, print, lambda _, make: make(), None))


def sklearn_seconds(project: Project, repeats: int) -> float:
    """Its time for the whole experiment."""
    total = 0.0
    for name in project.study.datasets:
        data = stored_dataset(project, name)
        in_test, classed = fold_numbers(data, FOLDS, 1, 0) == 0, data.y != NO_CLASS
        train = np.flatnonzero(classed & ~in_test)
        x = data.x[np.r_[train, np.flatnonzero(in_test)]]
        for edges in (None, *data.networks.values()):
            fold = forest.Fold(x, data.y[train], edges)
            building = cpu_seconds(partial(forest.explicit_table, fold))
            total += building + FOLDS * repeats * (
                forest.time_peer("sklearn", fold, THEIR_TREES)[0] - building
            )
    return total


def measure(folder: Path, repeats: int) -> None:
    study = write_study(folder, stages(repeats))
    run = netassets("run", study)
    print(*re.findall(r"^\d+/\d+ (?:\w+|\w+ \[pooled\]): done.*", run.printed, re.MULTILINE), sep="\n")
    project = Project(Options(study))
    assert not project.stale()
    with duckdb.connect(project.folder.root / DATABASE, read_only=True) as connection:
        connection.execute("SET enable_progress_bar = false")
        [(fitting, forests)] = connection.sql(FITTING).fetchall()
    theirs, job = sklearn_seconds(project, repeats), f"Adnan's main experiment, {forests:,} forests"
    print_header()
    print_ratio(job, "scikit-learn, scaled", theirs, run.cpu)
    print_time(f"{job}: wall time", run.wall)
    print_figure(f"{job}: CPU time that is not fitting", 100 * (1 - fitting / run.cpu), "%", 10)
    print_memory(job, run.megabytes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=100)
    parser.add_argument("--folder", type=Path, help="keep the study and its results here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        measure(options.folder or Path(temporary), options.repeats)


if __name__ == "__main__":
    main()
