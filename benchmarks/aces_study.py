"""The peak memory of `netassets run` at ACES shape on two threads, and what users then do with its results.

    python -m benchmarks.aces_study [OPTIONS OF `netassets simulate`]

Every default stage and method runs. Fewer repeats, trees and resamples keep it short: they add time, and next
to no memory. `benchmarks.rivals_memory` does the same for Park and FERAL.
"""

import sys
import tempfile
from pathlib import Path

import yaml

from benchmarks.harness import netassets, print_header, print_memory
from benchmarks.using_results import time_uses
from netassets.pipeline.engine.project import Options, Project

FORESTS = ["gene", "ppi_edge", "ce_edge", "ppi_shuffled_edge", "ce_shuffled_edge"]
STAGES = {
    "experiments": {
        "main": {
            "features": [*FORESTS, "combined", "signature", "clinical_plus_gene"],
            "datasets": ["pooled"],
            "repeats": 1,
            "trees": 10,
        }
    },
    "markers": {"permutations": 200},
    "robustness": {"features": FORESTS, "splits": 2, "forests": 1, "trees": 10, "coverage_trees": 10},
    "biomarkers": {"features": FORESTS, "bootstraps": 4, "trees": 5},
    "transfer": {"repeats": 1, "trees": 10},
}


def only_experiment(main: dict) -> dict:
    others = ("markers", "signature", "robustness", "biomarkers", "transfer", "model")
    return {"experiments": {"main": main}} | dict.fromkeys(others, False)


def write_study(folder: Path, stages: dict, *options: str) -> Path:
    netassets("simulate", folder, *options)
    path = folder / "study.yaml"
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | stages, sort_keys=False))
    return path


def main(*options: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        study = write_study(Path(folder), STAGES, *options)
        run = netassets("run", study, "--workers", 2)
        print_header()
        print_memory("`netassets run`, every default stage, ACES shape, two threads", run.megabytes)
        time_uses("ACES shape", Project(Options(study)))


if __name__ == "__main__":
    main(*sys.argv[1:])
