"""`compare` on 250 patients, with its intervals and verdict, beside scikit-learn's bare cross-validation.

python -m benchmarks.compare

Both fit forests of the same size on genes, edges and shuffled edges, in 10 x 5 folds. scikit-learn's time is
scaled from one fold of genes and one of edges, and includes building each edge table once.
"""

import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from benchmarks.harness import cpu_seconds, print_header, print_ratio
from netassets import compare
from netassets.simulation import simulate_arrays

PATIENTS, TREES, REPEATS, FOLDS = 250, 300, 10, 5


def seconds_of_compare(genes: int) -> float:
    study = simulate_arrays(PATIENTS, genes, cohorts=1)
    names = "G" + pd.RangeIndex(genes).astype(str)
    x, network = pd.DataFrame(study.x, columns=names), pd.DataFrame(names.to_numpy()[study.edges])
    labelled = study.y >= 0
    options = {"repeats": REPEATS, "folds": FOLDS, "scale": "log2", "experiment": {"trees": TREES}}
    return cpu_seconds(lambda: compare(x[labelled], study.y[labelled], network, **options).verdict)


def seconds_of_sklearn(genes: int) -> float:
    study = simulate_arrays(PATIENTS, genes, cohorts=1)
    x, y = study.x[study.y >= 0], study.y[study.y >= 0]
    training = len(y) * (FOLDS - 1) // FOLDS

    def edge_table():
        return x[:, study.edges[:, 0]] + x[:, study.edges[:, 1]]

    def all_folds(table) -> float:
        forest = RandomForestClassifier(TREES, random_state=0)
        one = cpu_seconds(lambda: forest.fit(table[:training], y[:training]).predict_proba(table[training:]))
        return one * REPEATS * FOLDS

    return all_folds(x) + 2 * (cpu_seconds(edge_table) + all_folds(edge_table()))


def main() -> None:
    seconds_of_compare(50)  # compiles
    print_header()
    for genes in (1000, 12_750):
        job = f"`compare` with its intervals, {PATIENTS} patients, {genes:,} genes"
        print_ratio(job, "scikit-learn, scaled", seconds_of_sklearn(genes), seconds_of_compare(genes), 5)


if __name__ == "__main__":
    main()
