"""What the rankers share."""

from collections.abc import Callable, Hashable

import numpy as np

from netassets.catalogue.method import Method
from netassets.core.dataset import digest_of
from netassets.features.columns import SomeGenes
from netassets.features.contract import Selection, Training

REPORTED = 50  # stability compares the best 50, however few the classifier is given
REMEMBERED = 10_000  # rankings of one dataset and network: a few megabytes


def ranked(merit: Callable[[], np.ndarray], training: Training, method: Method) -> np.ndarray:
    """`best_first` of the items' merits, worked out once for all the classifiers of a training part."""
    key = method.features.kind, method.parameters
    return remembered(key, lambda: best_first(merit(), method), training)


def remembered(name: Hashable, rank: Callable[[], np.ndarray], training: Training) -> np.ndarray:
    """What `rank` gives, kept under this name for this training part."""
    # The outcomes themselves are in the key, so a ranking can reach no fold that did not see them.
    key = name, training.seed, digest_of(training.rows, training.y, training.timed, training.time)
    known: dict[tuple, np.ndarray] = training.network_memo("rankings", dict)
    best = known.get(key)
    if best is None:
        best = rank()
        if len(known) < REMEMBERED:
            known[key] = best
    return best


def best_first(merit: np.ndarray, method: Method) -> np.ndarray:
    """The places of the highest values, as many as are used or reported. Ties go to the earlier place."""
    count = min(max(method.top or 0, REPORTED), len(merit))
    contenders = np.flatnonzero(merit >= np.partition(merit, -count)[-count])
    return contenders[np.argsort(-merit[contenders], kind="stable")[:count]]


def top_genes(ranking: np.ndarray, training: Training, method: Method) -> Selection:
    """The best genes of a ranking, as they are."""
    columns = SomeGenes(ranking[: method.top])
    return Selection(columns, columns.of(training.patients.x), ranking=ranking)


def every_gene(n_genes: int, edges: np.ndarray | None) -> np.ndarray:
    return np.arange(n_genes)
