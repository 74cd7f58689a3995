"""One fold of Park, Chuang, FERAL, and the radial SVM and DLDA on edges, at ACES shape.

python -m benchmarks.rivals [--samples N] [--genes N]
"""

from functools import partial

from benchmarks.harness import cpu_seconds, print_header, print_ratio, print_time
from benchmarks.linear import folds_of, study_size
from netassets.catalogue.feature_types import parse_features
from netassets.catalogue.method import Method
from netassets.features.fitting import score_fold
from netassets.simulation import Simulation, simulate_arrays, simulated_dataset

METHODS = {
    "Park": Method.of(parse_features("park", ["ppi"])),
    "Chuang's search": Method.of(parse_features("ppi_chuang", ["ppi"]), "dlda"),
    "FERAL": Method.of(parse_features("ppi_feral", ["ppi"])),
    "`svm_rbf` on edges": Method.of(parse_features("ppi_edge", ["ppi"]), "svm_rbf"),
    "`dlda` on edges": Method.of(parse_features("ppi_edge", ["ppi"]), "dlda"),
}


def fold_seconds(method: Method, study: Simulation) -> float:
    return cpu_seconds(partial(score_fold, method, simulated_dataset(study), *folds_of(study)[0], 0, 0))


def main() -> None:
    study, small = simulate_arrays(*study_size(__doc__)), simulate_arrays(60, 50)
    seconds = {}
    print_header()
    for name, method in METHODS.items():
        fold_seconds(method, small)  # compiles
        seconds[name] = fold_seconds(method, study)
        if name == "Chuang's search":
            print_ratio(f"A fold of {name}", "a fold of Park", seconds["Park"], seconds[name], 1)
        else:
            print_time(f"A fold of {name}", seconds[name])


if __name__ == "__main__":
    main()
