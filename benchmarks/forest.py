"""One fold of the forest (100 trees, trained on 80% of the samples) beside scikit-learn and other peers.

Usage: python -m benchmarks.forest [CASE ...] [--peers NAME ...] [--baseline-trees N].
A baseline's time includes building its table. Ours is a fold of a study, which quantises a dataset once;
an `EdgeForest` row is a fit and a prediction from scratch. Each simulated case runs in a process of its own.
The AUC of one fold is only a check: it moves by several hundredths with the seed on a small cohort.
The case `real` times every real cohort with BioGRID, and needs NETASSETS_TEST_DATA.
"""

import argparse
import os
import pickle
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

from benchmarks import forest_peers
from benchmarks.harness import cpu_seconds, peak_mb, peer, print_cost, print_header, print_memory, print_ratio
from netassets import EdgeForest
from netassets.models.forest import forest_scores, quantise

TREES = 100
PEER_TARGET, FROM_SCRATCH_TARGET = 100, 100  # at ACES shape
REAL_TARGET = 80
PEER_NAMES = {"sklearn": "scikit-learn", "sklearnex": "scikit-learn-intelex"}
_MOST_HISTOGRAMS = 50_000  # XGBoost takes about 3 GB for 20,000 features


class Case(NamedTuple):
    title: str
    sizes: dict[str, int]  # that differ from those of ACES
    on_edges: bool = True
    target: float | None = None
    grown_from: str | None = None  # too large for any table: compared with this case of ours
    depths: float | None = None  # for low counts, half of them 0: the SD of the log library sizes


_LOW_COUNTS = "500 patients with low counts"
CASES = {
    "aces": Case("ACES shape", {}, target=120),
    "250": Case("250 patients", {"samples": 250}, target=150),
    "100": Case("100 patients", {"samples": 100}, target=150),
    "genes": Case("ACES shape", {}, on_edges=False, target=80),
    "counts": Case(_LOW_COUNTS, {"samples": 500}, depths=0.3),
    "gene-counts": Case(_LOW_COUNTS, {"samples": 500}, on_edges=False, depths=0.3),
    "ties": Case(f"{_LOW_COUNTS} and no library sizes", {"samples": 500}, on_edges=False, depths=0),
    "samples-x10": Case("ten times the patients", {"samples": 16_160}, target=25, grown_from="aces"),
    "edges-x10": Case("2 million edges", {"edges": 2_000_000}, grown_from="aces"),
    "genes-60000": Case("60,000 genes", {"genes": 60_000, "edges": 1}, on_edges=False, grown_from="genes"),
}


class Fold(NamedTuple):
    x: np.ndarray  # the training samples first
    y: np.ndarray  # of the training samples
    edges: np.ndarray | None


class Result(NamedTuple):
    seconds: float
    auc: float
    megabytes: float


def _split(x: np.ndarray, y: np.ndarray, edges: np.ndarray | None) -> tuple[Fold, np.ndarray]:
    """The fold, and the classes of its test samples."""
    train, test = train_test_split(np.flatnonzero(y >= 0), test_size=0.2, stratify=y[y >= 0], random_state=0)
    return Fold(x[np.r_[train, test]], y[train].astype(np.int32), edges), y[test]


def _fold(case: Case) -> tuple[Fold, np.ndarray]:
    from netassets.simulation import simulate_arrays  # here, so that the measured processes do not carry it

    drawn = simulate_arrays(**case.sizes)
    x = drawn.x
    if case.depths is not None:
        rng = np.random.default_rng(0)
        means = np.exp(x - x.mean(axis=0) + rng.normal(-0.5, 1, x.shape[1]))
        depth = rng.lognormal(0, case.depths, (len(x), 1))
        x = np.log2(1 + rng.poisson(means * depth) / depth).astype(np.float32)
    return _split(x, drawn.y, drawn.edges if case.on_edges else None)


def _timed(call: Callable[[], np.ndarray], repeats: int = 1) -> tuple[float, np.ndarray]:
    results = []
    return cpu_seconds(lambda: results.append(call()), repeats), results[0]


def explicit_table(fold: Fold) -> np.ndarray:
    """The explicit features, a column after another, which is how trees read them fastest."""
    by_gene = np.ascontiguousarray(fold.x.T)
    if fold.edges is None:
        return by_gene.T
    table = np.empty((len(fold.edges), len(fold.x)), np.float32)
    for start in range(0, len(table), 256):
        first, second = fold.edges[start : start + 256].T
        np.add(by_gene[first], by_gene[second], out=table[start : start + 256])
    return table.T


def _ours(name: str, fold: Fold) -> tuple[float, float, np.ndarray]:
    x, y, edges = fold
    EdgeForest(n_estimators=1).fit(x[:2, :2], [0, 1]).predict(x[:2, :2])  # compiles or loads the kernels
    repeats = 5 if len(x) < 5000 else 1
    if name == "EdgeForest":
        call = lambda: EdgeForest(edges, TREES).fit(x[: len(y)], y).predict_proba(x[len(y) :])[:, 1]  # noqa: E731
    else:
        train, test = np.split(np.arange(len(x)), [len(y)])
        call = partial(forest_scores, quantise(x), edges, train, y, test, TREES, 0)
    seconds, scores = _timed(call, repeats)
    return seconds, 0, scores


def time_peer(name: str, fold: Fold, trees: int) -> tuple[float, float, np.ndarray]:
    building, table = _timed(partial(explicit_table, fold))

    def run(table: np.ndarray, trees: int) -> tuple[float, float, np.ndarray]:
        if name == "ranger":
            return forest_peers.ranger(table, fold.y, trees)
        seconds, scores = _timed(partial(forest_peers.IN_PYTHON[name], table, fold.y, trees))
        return seconds, 0, scores

    run(table[:, :4], 1)  # imports and start-up are not timed
    seconds, megabytes, scores = run(table, trees)
    if trees < TREES:  # only the cost of further trees is scaled, not that of preparing the data
        seconds += max(seconds - run(table, 1)[0], 0) * (TREES - trees) / (trees - 1)
    return building + seconds, megabytes, scores


def _run(contender: Callable, folder: Path) -> None:
    with (folder / "fold").open("rb") as file:
        fold = Fold(*pickle.load(file))
    (folder / "result").write_bytes(pickle.dumps(contender(fold)))


def _measure(contender: Callable, folder: Path, test_y: np.ndarray) -> Result:
    peak = peak_mb(partial(_run, contender, folder))
    seconds, peak_in_r, scores = pickle.loads((folder / "result").read_bytes())
    return Result(seconds, roc_auc_score(test_y, scores), peak_in_r or peak)


def _compare(name: str, peers: list[str], trees: int, earlier: dict[str, Result]) -> Result:
    case = CASES[name]
    job = f"{'Edge' if case.on_edges else 'Gene'} forest in a study, {case.title}"
    fold, test_y = _fold(case)
    with tempfile.TemporaryDirectory() as folder:
        with (Path(folder) / "fold").open("wb") as file:
            pickle.dump(tuple(fold), file, protocol=5)
        features = fold.x.shape[1] if fold.edges is None else len(fold.edges)
        del fold
        measure = partial(_measure, folder=Path(folder), test_y=test_y)
        ours = measure(partial(_ours, "fold"))
        if case.grown_from:
            print_cost(job, "ours at ACES shape", earlier[case.grown_from].seconds, ours.seconds, case.target)
            print_memory(job, ours.megabytes, None)
            return ours
        for other in peers if case.target and not case.sizes else peers[:1]:  # all of them at ACES shape
            if other in ("lightgbm", "xgboost") and features > _MOST_HISTOGRAMS:
                print(f"({other} is left out of `{name}`: its histograms would not fit in memory)")
                continue
            theirs = measure(partial(time_peer, other, trees=trees))
            label = PEER_NAMES.get(other, other) + ("" if trees == TREES else ", scaled")
            target = case.target if other == "sklearn" else PEER_TARGET if name == "aces" else None
            print_ratio(job, label, theirs.seconds, ours.seconds, target)
            print(f"    AUC: theirs {theirs.auc:.3f}, ours {ours.auc:.3f}")
            if other == "sklearn" and name == "aces":
                whole = measure(partial(_ours, "EdgeForest")).seconds
                print_ratio(f"`EdgeForest`, {case.title}", label, theirs.seconds, whole, FROM_SCRATCH_TARGET)
    return ours


def _compare_real_cohorts(trees: int) -> None:
    from benchmarks.real_cohorts import HORIZONS, real_cohort

    times = {}
    for name in HORIZONS:
        data = real_cohort(name)
        fold, _ = _split(data.x, data.y, data.networks["ppi"])
        job = f"{name}, {len(fold.x):,} patients and {len(fold.edges):,} edges"
        times[job] = theirs, ours = time_peer("sklearn", fold, trees)[0], _ours("EdgeForest", fold)[0]
        print(f"    {job}: {theirs / ours:.0f}x")
    ranked = sorted(times, key=lambda job: times[job][0] / times[job][1])
    for place, job in {"worst": ranked[0], "median": ranked[len(ranked) // 2], "best": ranked[-1]}.items():
        title = f"`EdgeForest`, the {place} of {len(ranked)} real cohorts: {job}"
        print_ratio(title, PEER_NAMES["sklearn"], *times[job], REAL_TARGET)


def main() -> None:
    everyone = [*forest_peers.IN_PYTHON, "ranger"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cases", nargs="*", metavar="CASE", help=f"any of real, {', '.join(CASES)}; all by default"
    )
    parser.add_argument("--peers", nargs="*", choices=everyone, default=everyone[:2], help="the baselines")
    parser.add_argument(
        "--baseline-trees",
        type=int,
        choices=range(2, TREES + 1),
        default=TREES,
        metavar="N",
        help="grow N trees in each baseline, and scale its time up",
    )
    options = parser.parse_args()
    if unknown := set(options.cases) - {"real", *CASES}:
        parser.error(f"no such case: {', '.join(unknown)}")
    wanted = set(options.cases or ["real", *CASES])
    wanted |= {CASES[name].grown_from for name in wanted - {"real"}}
    peers = [
        name for name in options.peers if (forest_peers.has_ranger() if name == "ranger" else peer(name))
    ]
    print_header()
    results: dict[str, Result] = {}
    for name in filter(wanted.__contains__, CASES):
        results[name] = _compare(name, peers, options.baseline_trees, results)
    if "real" in wanted and "NETASSETS_TEST_DATA" in os.environ:
        _compare_real_cohorts(options.baseline_trees)
    elif "real" in wanted:
        print("(NETASSETS_TEST_DATA is not set: the real cohorts are left out)")


if __name__ == "__main__":
    main()
