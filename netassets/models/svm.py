"""The linear support vector machine, through the Gram matrix of the features."""

import numpy as np
from sklearn.svm import _libsvm

from netassets.core.dataset import Memo
from netassets.core.errors import InputError
from netassets.models.linear import LinearModel, per_feature, shared_gram

MOST_SAMPLES = 20_000  # their kernel takes 3.2 GB
CACHE_MEGABYTES = 200


def fit_svm(
    x: np.ndarray, edges: np.ndarray | None, rows: np.ndarray, y: np.ndarray, C: float, memo: Memo
) -> LinearModel:
    """Fit on `rows`, whose classes are `y`. `memo` belongs to this x and these edges."""
    return LinearModel.of(*svm_coefficients(x, edges, rows, y, C, memo), edges)


def svm_coefficients(
    x: np.ndarray,
    edges: np.ndarray | None,
    rows: np.ndarray,
    y: np.ndarray,
    C: float,
    memo: Memo,
    weights: np.ndarray | None = None,
) -> tuple[np.ndarray, float]:
    """One coefficient a feature, and the intercept. `weights`, all above 0, multiply each row's C."""
    require_room_for_kernel(len(x), copies=2)
    gram = shared_gram(x, edges, memo)
    support, duals, intercept = solve_dual(gram[np.ix_(rows, rows)], y, C, weights)
    return per_feature(np.einsum("i,ij->j", duals, x[rows[support]]), edges), intercept


def require_room_for_kernel(samples: int, copies: int) -> None:
    """Refuse at once, before any work, where the table of all pairs of samples cannot be held."""
    remedy = "Use fewer samples, or the forest or the lasso, whose memory grows only with the data."
    if samples > MOST_SAMPLES:
        raise InputError(f"An SVM takes at most {MOST_SAMPLES:,} samples, and here are {samples:,}. {remedy}")
    try:
        np.empty((copies, samples, samples))  # costs nothing until it is written to
    except MemoryError:
        needed = copies * samples**2 * 8 / 1e9
        raise InputError(
            f"An SVM on {samples:,} samples needs {needed:.1f} GB, which this process cannot have. {remedy}"
        ) from None


def solve_dual(
    kernel: np.ndarray, y: np.ndarray, C: float, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray, float]:
    """LIBSVM's support vectors, their signed coefficients and the intercept."""
    # This is the call that scikit-learn's SVC makes, whose checks take ten times as long on a small table.
    _libsvm.set_verbosity_wrap(0)
    support, _, _, duals, intercept, *_ = _libsvm.fit(
        np.ascontiguousarray(kernel, np.float64),
        y.astype(np.float64),
        kernel="precomputed",
        C=C,
        class_weight=np.ones(2),
        sample_weight=np.empty(0) if weights is None else weights.astype(np.float64),
        cache_size=CACHE_MEGABYTES,
    )
    return support, -duals[0], -float(intercept[0])  # LIBSVM's positive side is class 0
