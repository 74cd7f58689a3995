"""New samples for a signature, whose score is a formula of each sample's own values."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from netassets.core.errors import InputError
from netassets.core.names import OWN_BATCH, REFERENCE
from netassets.core.notes import Notes
from netassets.core.storable import stored_as
from netassets.prediction.new_batch import BatchScaler, SmallBatchError
from netassets.prediction.odd_samples import failures, problems
from netassets.prediction.saved_model import SOURCE, NewSamples, Scaled
from netassets.prepare.batches import SMALLEST_NEW_BATCH
from netassets.prepare.cohort import Cohort

MOST_ABSENT = 0.4  # of its genes. They weigh alike, so the rest are a smaller signature of the same kind.
EXPLAINED = ("sample", "gene", "value", "weight", "contribution", "above_average")


@stored_as("signature_platform")
@dataclass(frozen=True, eq=False)
class SignaturePlatform:
    """The signature's genes on one platform, before any correction."""

    name: str
    mean: np.ndarray  # NaN for a gene that it lacks
    slope: float  # with `intercept`, from the formula's value to the scale of the calibration
    intercept: float

    @classmethod
    def of(cls, name: str, values: np.ndarray, weights: np.ndarray, spread: float) -> "SignaturePlatform":
        """From samples x genes. On the calibration's scale, their scores have mean 0 and this `spread`."""
        mean = pd.DataFrame(values).mean().to_numpy()
        scores = _filled(values, np.nan_to_num(mean)) @ weights
        slope = spread / (scores.std(ddof=1) or spread or 1)
        return cls(name, mean, slope, -slope * scores.mean())

    def filled(self, values: np.ndarray) -> np.ndarray:
        """As its own samples were: a gene that it lacks counts as missing."""
        return _filled(np.where(np.isnan(self.mean), np.nan, values), np.nan_to_num(self.mean))


@stored_as("signature_scaler")
@dataclass(frozen=True, eq=False)
class SignatureScaler:
    """Leaves the values as they are. The platform decides only which risk a score stands for."""

    weights: np.ndarray
    platforms: tuple[SignaturePlatform, ...]
    score_spread: float  # among patients whom the signature has not seen
    # Tells platforms, odd samples and training patients as for any model, by all the genes that a file has.
    batches: BatchScaler
    study_genes: np.ndarray

    @classmethod
    def of(
        cls,
        weights: pd.Series,
        cohorts: Mapping[str, Cohort],
        corrected_spread: float,
        unseen_spread: float,
        batches: BatchScaler,
        study_genes: np.ndarray,
    ) -> "SignatureScaler":
        """The spreads are those of the training patients' scores, and of their out-of-fold scores."""
        genes, formula = weights.index.to_numpy(), weights.to_numpy()
        platforms = (
            SignaturePlatform.of(name, _values(cohort.expression, genes), formula, corrected_spread)
            for name, cohort in cohorts.items()
        )
        return cls(formula, tuple(platforms), unseen_spread, batches, study_genes)

    def scale(self, new: NewSamples, genes: np.ndarray, read: np.ndarray, notes: Notes) -> Scaled:
        if new.batches is not None:
            notes.add(SOURCE, "technical batches not removed: a signature scores each sample alone", [], 1)
        values = _values(new.expression, genes)
        absent = _absent(values, genes, SOURCE, notes)
        notes.add(SOURCE, "missing values count as average", [], np.isnan(values[:, ~absent]).sum())
        judged = self._judged(replace(new, batches=None), notes)
        failed = failures(values)
        problem = np.where(failed == "", judged.problem, failed)

        x, formula_scores = _filled(values, self._usual), np.full(len(values), np.nan)
        for name in set(judged.correction[problem == ""]) - {""}:
            rows = (judged.correction == name) & (problem == "")
            platform = self._platform(name, values[rows], new.reference, genes, notes)
            filled = platform.filled(values[rows])
            formula_scores[rows] = platform.slope * filled @ self.weights + platform.intercept
            # Filled from another platform's means, a gap would set a sample apart from its fellows.
            gaps = np.isnan(values[rows]) & ~absent & ~np.isnan(platform.mean)
            x[rows] = np.where(gaps, filled, x[rows])
        return replace(judged, x=x, problem=problem, formula_scores=formula_scores)

    def explain(self, new: NewSamples, genes: np.ndarray) -> pd.DataFrame:
        """A row for each sound sample and gene. A sample's contributions add up to its score."""
        scaled = self.scale(new, genes, np.arange(len(genes)), Notes())
        x, samples = scaled.x[scaled.problem == ""], new.expression.columns[scaled.problem == ""]
        excess = x - self._usual
        columns = (
            np.repeat(samples, len(genes)),
            np.tile(genes, len(x)),
            x.ravel(),
            np.tile(self.weights, len(x)),
            (x * self.weights).ravel(),
            ((excess - excess.mean(axis=1, keepdims=True)) * self.weights).ravel(),
        )
        return pd.DataFrame(dict(zip(EXPLAINED, columns, strict=True)))

    @property
    def _usual(self) -> np.ndarray:
        """Each gene's mean over the training cohorts."""
        return np.nanmean([each.mean for each in self.platforms], axis=0)

    def _judged(self, new: NewSamples, notes: Notes) -> Scaled:
        """Each sample's platform and problem. A few samples of no named platform are scored all the same."""
        gathered = Notes()
        try:
            judged = self.batches.scale_at_any_level(new, self.study_genes, gathered)
        except SmallBatchError:
            if new.reference is not None:
                raise InputError(
                    f"Give {SMALLEST_NEW_BATCH} or more sound samples with --reference."
                ) from None
            problem = problems(_values(new.expression, self.study_genes))
            return replace(Scaled.unread(len(problem), 0), problem=problem, absolute=False)
        # Its other notes are of genes that the signature does not read.
        notes.rows += [row for row in gathered.rows if row.severity == "caution"]
        return judged

    def _platform(
        self, name: str, values: np.ndarray, reference: pd.DataFrame | None, genes: np.ndarray, notes: Notes
    ) -> SignaturePlatform:
        """The platform whose correction the samples with these `values` got."""
        if reference is not None:
            values = _values(reference, genes)[problems(_values(reference, self.study_genes)) == ""]
            _absent(values, genes, REFERENCE, notes)
        elif name != OWN_BATCH:
            return next(each for each in self.platforms if each.name == name)
        return SignaturePlatform.of(name, values, self.weights, self.score_spread)


def _values(expression: pd.DataFrame, genes: np.ndarray) -> np.ndarray:
    """Samples x these genes."""
    values = expression.reindex(genes).to_numpy(float).T
    return np.where(np.isfinite(values), values, np.nan)


def _absent(values: np.ndarray, genes: np.ndarray, source: str, notes: Notes) -> np.ndarray:
    """Which of the signature's genes no sample has. Too many are refused."""
    absent = np.isnan(values).all(axis=0)
    if absent.mean() > MOST_ABSENT:
        raise InputError(
            f"The {source} lack {absent.sum()} of the signature's {len(genes)} genes, such as "
            f"{', '.join(genes[absent][:3])}. If their rows are probes, add --probes. Otherwise add "
            "`signature: {genes_of: FILE}` to the study, so that it chooses among their genes."
        )
    notes.caution(source, "genes of the signature are missing, and count as average", genes[absent])
    return absent


def _filled(values: np.ndarray, means: np.ndarray) -> np.ndarray:
    """A missing value gets its mean at the sample's own level, so that a constant added still cancels."""
    missing = np.isnan(values)
    level = np.where(missing, 0, values - means).sum(axis=1) / np.maximum((~missing).sum(axis=1), 1)
    return np.where(missing, means + level[:, None], values)
