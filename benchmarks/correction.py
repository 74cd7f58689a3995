"""ComBat against sva and inmoose at ACES shape: python -m benchmarks.correction

inmoose needs an older pandas than netassets, but its ComBat runs with ours. Keep it apart:
`pip install --target DIR inmoose`, delete pandas and numpy from DIR, and put DIR on PYTHONPATH.
"""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import cpu_seconds, has_r, peer, print_header, print_ratio, r_prints
from netassets import ComBat
from netassets.prepare.uncorrected import stack
from netassets.simulation import simulate_arrays, simulated_cohorts

TARGET = 5


def in_r(x: np.ndarray, batch: np.ndarray) -> tuple[float, np.ndarray]:
    with TemporaryDirectory() as name:
        x.tofile(Path(name, "x.bin"))
        Path(name, "batch.txt").write_text("\n".join(batch) + "\n")
        [seconds] = r_prints(Path(__file__).with_suffix(".R"), name)
        return seconds, np.fromfile(Path(name, "corrected.bin")).reshape(x.shape)


def main() -> None:
    simulation = simulate_arrays()
    x, batch = stack(simulated_cohorts(simulation), simulation.genes).x.astype(float), simulation.cohort
    correct = partial(ComBat().fit_transform, x, batch=batch)
    ours, job = cpu_seconds(correct, repeats=3), "ComBat, ACES shape"
    print_header()
    if inmoose := peer("inmoose.pycombat"):
        by_gene = np.ascontiguousarray(x.T)
        print_ratio(job, "inmoose", cpu_seconds(lambda: inmoose.pycombat_norm(by_gene, batch)), ours, TARGET)
    if has_r("sva"):
        seconds, corrected = in_r(x, batch)
        print_ratio(job, "sva", seconds, ours, TARGET)
        print(f"(largest difference from sva: {np.abs(correct() - corrected).max():.1e})")


if __name__ == "__main__":
    main()
