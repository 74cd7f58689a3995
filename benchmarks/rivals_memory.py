"""The peak memory of `netassets run` with Park and FERAL, at ACES shape on two threads.

python -m benchmarks.rivals_memory [OPTIONS OF `netassets simulate`]
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.aces_study import only_experiment, write_study
from benchmarks.harness import netassets, print_header, print_memory

EXPERIMENT = {
    "features": ["ppi_edge", "park", "ppi_feral"],
    "datasets": ["pooled"],
    "repeats": 1,
    "trees": 10,
}


def main(*options: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        run = netassets(
            "run", write_study(Path(folder), only_experiment(EXPERIMENT), *options), "--workers", 2
        )
    print_header()
    print_memory("`netassets run` with Park and FERAL, ACES shape, two threads", run.megabytes)


if __name__ == "__main__":
    main(*sys.argv[1:])
