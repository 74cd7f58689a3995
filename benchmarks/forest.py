"""One fold of the forest (100 trees, trained on 80% of the samples) beside scikit-learn and other peers.

Usage: python -m benchmarks.forest [CASE ...] [--peers NAME ...] [--baseline-trees N].
A baseline's time includes building its table. Ours is a fold of a study, which quantises a dataset once;
the `EdgeForest` line is a fit and a prediction from scratch. Each runs in a process of its own.
The AUC of one fold is only a check: it moves by several hundredths with the seed on a small cohort.
The real cases need NETASSETS_TEST_DATA, the folder of real data.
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
from benchmarks.harness import cpu_seconds, peak_mb, peer, print_header, print_memory, print_ratio
from netassets import EdgeForest
from netassets.models.forest import forest_scores, quantise

TREES = 100
PEER_TARGET = 20  # at ACES shape
_MOST_HISTOGRAMS = 50_000  # XGBoost takes about 3 GB for 20,000 features


class Case(NamedTuple):
    title: str
    source: dict[str, int] | str  # sizes that differ from those of ACES, or a real cohort
    on_edges: bool = True
    target: float | None = None
    grown_from: str | None = None  # too large for any table: compared with this case of ours


CASES = {
    "aces": Case("edges, ACES shape", {}, target=40),
    "250": Case("edges, 250 samples", {"samples": 250}, target=60),
    "genes": Case("genes, ACES shape", {}, on_edges=False, target=30),
    "real": Case("edges, nki295 with BioGRID", "nki295"),
    "real-genes": Case("genes, nki295", "nki295", on_edges=False),
    "tiny": Case("genes, 50 samples x 50 genes", {"samples": 50, "genes": 50}, on_edges=False),
    "samples-x10": Case("edges, 16,160 samples", {"samples": 16_160}, grown_from="aces"),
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


def _fold(case: Case) -> tuple[Fold, np.ndarray]:
    """The fold, and the classes of its test samples."""
    # Imported here, so that the measured processes do not carry them.
    from benchmarks.real_cohorts import real_cohort
    from netassets.simulation import simulate_arrays

    if isinstance(case.source, str):
        data = real_cohort(case.source)
        x, y, edges = data.x, data.y, data.networks["ppi"]
    else:
        drawn = simulate_arrays(**case.source)
        x, y, edges = drawn.x, drawn.y, drawn.edges
    train, test = train_test_split(np.flatnonzero(y >= 0), test_size=0.2, stratify=y[y >= 0], random_state=0)
    return Fold(x[np.r_[train, test]], y[train].astype(np.int32), edges if case.on_edges else None), y[test]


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
    repeats = 3 if len(x) < 5000 else 1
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


def _details(result: Result) -> str:
    return f"AUC {result.auc:.3f}, {result.megabytes:.0f} MB"


def _compare(name: str, peers: list[str], trees: int, earlier: dict[str, Result]) -> Result:
    case = CASES[name]
    fold, test_y = _fold(case)
    with tempfile.TemporaryDirectory() as folder:
        with (Path(folder) / "fold").open("wb") as file:
            pickle.dump(tuple(fold), file, protocol=5)
        features = fold.x.shape[1] if fold.edges is None else len(fold.edges)
        del fold
        measure = partial(_measure, folder=Path(folder), test_y=test_y)
        ours = measure(partial(_ours, "fold"))
        if case.grown_from:
            growth = ours.seconds / earlier[case.grown_from].seconds
            print(f"{case.title}: {ours.seconds:.3f} s, {growth:.1f}x `{case.grown_from}`; {_details(ours)}")
            return ours
        for other in peers:
            if other in ("lightgbm", "xgboost") and features > _MOST_HISTOGRAMS:
                print(f"({other} is left out of `{name}`: its histograms would not fit in memory)")
                continue
            theirs = measure(partial(time_peer, other, trees=trees))
            label = other if trees == TREES else f"{other}, scaled from {trees}"
            target = case.target if other == "sklearn" else PEER_TARGET if name == "aces" else None
            print_ratio(case.title, label, theirs.seconds, ours.seconds, target)
            print(f"    theirs ({trees} trees): {_details(theirs)}; ours: {_details(ours)}")
            if other == "sklearn":
                whole = measure(partial(_ours, "EdgeForest"))
                print_ratio("    EdgeForest from scratch", label, theirs.seconds, whole.seconds)
                print(f"    ours: {_details(whole)}")
    if name == "aces":
        print_memory(case.title, ours.megabytes)
    return ours


def main() -> None:
    everyone = [*forest_peers.IN_PYTHON, "ranger"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)}; all by default")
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
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(unknown)}")
    wanted = set(options.cases or CASES)
    wanted |= {CASES[name].grown_from for name in wanted}
    peers = [
        name for name in options.peers if (forest_peers.has_ranger() if name == "ranger" else peer(name))
    ]
    print_header()
    results: dict[str, Result] = {}
    for name in filter(wanted.__contains__, CASES):
        if isinstance(CASES[name].source, str) and "NETASSETS_TEST_DATA" not in os.environ:
            print(f"(NETASSETS_TEST_DATA is not set: `{name}` is left out)")
        else:
            results[name] = _compare(name, peers, options.baseline_trees, results)


if __name__ == "__main__":
    main()
