"""The patients, expression and networks that every analysis starts from."""

import hashlib
import threading
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from netassets.core.target import Target

T = TypeVar("T")

POOR, GOOD, NO_CLASS = 1, 0, -1


class Memo:
    """Values worked out once per process and shared between its threads. It is pickled empty."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def __call__(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._values:
                self._values[key] = make()
            return self._values[key]

    def clear(self) -> None:
        """Call it only while no thread uses the memo."""
        self._values.clear()

    def __reduce__(self) -> tuple[type, tuple]:
        return Memo, ()


@dataclass(frozen=True, eq=False)
class Dataset:
    """One cohort, or all of them pooled. Rows are sorted by cohort and sample, genes by name."""

    name: str
    x: np.ndarray  # samples x genes, float32, nothing missing
    genes: np.ndarray
    cohort: np.ndarray
    sample: np.ndarray
    y: np.ndarray  # int8: POOR, GOOD or NO_CLASS
    time: np.ndarray  # years; NaN where unknown
    event: np.ndarray  # 1.0, 0.0 or NaN
    subtype: np.ndarray  # "" where unknown
    covariates: pd.DataFrame  # a row a sample; float columns, or text for categories; may hold missing values
    networks: Mapping[str, np.ndarray]  # (edges, 2) int32 gene numbers, first < second, sorted
    # The technical batch within the cohort; "" where the cohort has none. Left out, no cohort has any.
    batch: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=object))
    target: Target = field(default_factory=Target)  # it names things and picks a metric, and changes no score
    # Collections of gene sets, and published signatures: a row of `term`, `gene` and any `weight` a member.
    gene_sets: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    # For outcome-blind values, such as a quantised copy of x or a Gram matrix. Others key on `digest`.
    memo: Memo = field(default_factory=Memo, repr=False)
    # For values that depend on no patient, such as a network's shuffles. `take` hands it on.
    shared_memo: Memo = field(default_factory=Memo, repr=False)

    def __post_init__(self) -> None:
        if not any(self.batch):
            object.__setattr__(self, "batch", np.full(len(self.cohort), "", dtype=object))

    @cached_property
    def stratum(self) -> np.ndarray:
        """Each row's number, from 0, for its cohort and batch. Patients are compared only within a stratum.

        The numbers follow the order of the names. A stratum's rows need not be next to each other.
        """
        cohort = np.unique(self.cohort, return_inverse=True)[1]
        batches, batch = np.unique(self.batch, return_inverse=True)
        return np.unique(cohort * len(batches) + batch, return_inverse=True)[1]

    def take(self, rows: np.ndarray, name: str) -> "Dataset":
        """The dataset of these row numbers."""
        per_sample = ("x", "cohort", "batch", "sample", "y", "time", "event", "subtype")
        return replace(
            self,
            name=name,
            covariates=self.covariates.iloc[rows].reset_index(drop=True),
            memo=Memo(),
            **{key: getattr(self, key)[rows] for key in per_sample},
        )

    def centred_on(self, rows: np.ndarray) -> "Dataset":
        """The dataset with the means of its technical batches estimated from these rows alone.

        A batch that is centred on all of its samples sums to zero, so that its test samples mirror its
        training samples: a plate of mostly poor patients would be scored as good.
        """
        if not any(self.batch) or len(rows) == len(self.x):
            return self
        return replace(self, x=self.shift_batches(self.x, rows), memo=Memo())

    def shift_batches(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """What `centred_on` does to x, done to a copy of any array with a row for each sample."""
        values = values.copy()
        for number in np.unique(self.stratum[rows[self.batch[rows] != ""]]):
            members, known = np.flatnonzero(self.stratum == number), rows[self.stratum[rows] == number]
            values[members] -= values[known].mean(axis=0) - values[members].mean(axis=0)
        return values

    def digest(self, networks: Iterable[str] = (), covariates: bool = False, sets: str | None = None) -> str:
        """A hash of expression and outcomes, and of those other parts that a piece of work reads."""
        parts = [self.memo("digest", lambda: digest_of(self.x, self.genes, self.cohort, self.sample))]
        parts.append(digest_of(self.y, self.time, self.event, self.stratum, self.batch != ""))
        parts += [digest_of(self.networks[name]) for name in networks]
        if sets is not None:
            hashed = partial(pd.util.hash_pandas_object, self.gene_sets[sets], index=False)
            parts.append(self.memo(("digest", sets), lambda: digest_of(hashed().to_numpy())))
        if covariates:
            parts += [self.covariates.to_csv(), "".join(kind.kind for kind in self.covariates.dtypes)]
        return digest_of(np.array(parts, dtype=object))


def digest_of(*arrays: np.ndarray) -> str:
    """A hash of the contents of arrays of numbers or text."""
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(str(array.shape).encode())
        numeric = array.dtype.kind in "biuf"
        digest.update(np.ascontiguousarray(array).data if numeric else "\0".join(array).encode())
    return digest.hexdigest()
