"""New samples for a signature, whose score is a formula of each sample's own values."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from netassets.core.errors import InputError
from netassets.core.names import OWN_BATCH, REFERENCE
from netassets.core.notes import Notes
from netassets.core.storable import stored_as
from netassets.prediction.odd_samples import deviation, failures
from netassets.prediction.saved_model import SOURCE, NewSamples, Scaled
from netassets.prepare.batches import SMALLEST_NEW_BATCH
from netassets.prepare.cohort import Cohort

MOST_ABSENT = 0.4  # of its genes. They weigh alike, so the rest are a smaller signature of the same kind.
EXPLAINED = ("sample", "gene", "value", "weight", "contribution", "above_average")
_FARTHEST = 2.5  # in standard deviations, from the gene means of the platform that the user names


@stored_as("signature_platform")
@dataclass(frozen=True, eq=False)
class SignaturePlatform:
    """The signature's genes in a training cohort, before any correction."""

    name: str
    mean: np.ndarray
    spread: np.ndarray
    slope: float  # with `intercept`, from the formula's value to the scale of the calibration
    intercept: float


@stored_as("signature_scaler")
@dataclass(frozen=True, eq=False)
class SignatureScaler:
    """Leaves the values as they are. The platform decides only which risk a score stands for."""

    weights: np.ndarray
    platforms: tuple[SignaturePlatform, ...]
    score_spread: float  # among patients whom the signature has not seen

    @classmethod
    def of(
        cls, weights: pd.Series, cohorts: Mapping[str, Cohort], corrected_spread: float, unseen_spread: float
    ) -> "SignatureScaler":
        """The spreads are those of the training patients' scores, and of their out-of-fold scores."""
        platforms = []
        for name, cohort in cohorts.items():
            values = cohort.expression.reindex(weights.index).T.astype(float)
            scores = values.fillna(values.mean()).fillna(0) @ weights
            slope = corrected_spread / (scores.std() or corrected_spread or 1)
            moments = values.mean().to_numpy(), values.std().to_numpy()
            platforms.append(SignaturePlatform(name, *moments, slope, -slope * scores.mean()))
        return cls(weights.to_numpy(), tuple(platforms), unseen_spread)

    def scale(self, new: NewSamples, genes: np.ndarray, read: np.ndarray, notes: Notes) -> Scaled:
        if new.cohort is not None and new.reference is not None:
            raise InputError("Give --cohort or --reference, not both.")
        if new.batches is not None:
            notes.add(SOURCE, "technical batches not removed: a signature scores each sample alone", [], 1)
        x, problem = self._filled(new.expression, genes, SOURCE, notes)
        sound, absolute = problem == "", True
        if new.cohort is not None:
            name, line = new.cohort, self._training_line(new.cohort, x[sound])
        elif new.reference is not None:
            others, failed = self._filled(new.reference, genes, REFERENCE, notes)
            if np.sum(failed == "") < SMALLEST_NEW_BATCH:
                raise InputError(f"Give {SMALLEST_NEW_BATCH} or more sound samples with --reference.")
            name, line = REFERENCE, self._line_of(others[failed == ""])
        elif sound.sum() >= SMALLEST_NEW_BATCH:
            name, line, absolute = OWN_BATCH, self._line_of(x[sound]), False
        else:
            name, line, absolute = "", (np.nan, np.nan), False
        z_scores = _within_batch(new.expression, sound)
        return Scaled(x, problem, np.full(len(x), name, object), absolute, z_scores, line)

    def explain(self, expression: pd.DataFrame, genes: np.ndarray) -> pd.DataFrame:
        """A row for each sound sample and gene. A sample's contributions add up to its score."""
        x, problem = self._filled(expression, genes, SOURCE, Notes())
        x, samples = x[problem == ""], expression.columns[problem == ""]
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

    def _filled(
        self, expression: pd.DataFrame, genes: np.ndarray, source: str, notes: Notes
    ) -> tuple[np.ndarray, np.ndarray]:
        """Samples x the signature's genes with nothing missing, and what is wrong with each sample."""
        x = expression.reindex(genes).to_numpy(float).T
        missing = ~np.isfinite(x)
        absent = missing.all(axis=0)
        if absent.mean() > MOST_ABSENT:
            raise InputError(
                f"The {source} lack {absent.sum()} of the signature's {len(genes)} genes, such as "
                f"{', '.join(genes[absent][:3])}. If their rows are probes, add --probes. Otherwise add "
                "`signature: {genes_of: FILE}` to the study, so that it chooses among their genes."
            )
        kind = "genes of the signature are missing, and count as average"
        notes.caution(source, kind, genes[absent])
        notes.add(source, "missing values count as average", [], missing[:, ~absent].sum())
        # The training mean at the sample's own level, so that a constant added to the sample still cancels.
        usual = self._usual
        level = np.where(missing, 0, x - usual).sum(axis=1) / np.maximum((~missing).sum(axis=1), 1)
        return np.where(missing, usual + level[:, None], x), failures(np.where(missing, np.nan, x))

    def _training_line(self, name: str, x: np.ndarray) -> tuple[float, float]:
        platform = next((each for each in self.platforms if each.name == name), None)
        if platform is None:
            names = ", ".join(each.name for each in self.platforms)
            raise InputError(f"The model has no training cohort '{name}'. It has: {names}.")
        genes = platform.spread > 0
        excess = (x - platform.mean)[:, genes]
        z = (excess - excess.mean(axis=1, keepdims=True)) / platform.spread[genes]
        if len(x) and np.median(deviation(z)) > _FARTHEST:
            raise InputError(
                f"The new samples do not fit '{name}': their genes' levels differ too much. Leave out "
                "--cohort for the scores alone, or give samples from their own platform with --reference."
            )
        return platform.slope, platform.intercept

    def _line_of(self, x: np.ndarray) -> tuple[float, float]:
        scores = x @ self.weights
        slope = self.score_spread / (scores.std(ddof=1) or 1)
        return slope, -slope * scores.mean()


def _within_batch(expression: pd.DataFrame, sound: np.ndarray) -> pd.DataFrame:
    """Every gene given, standardised over these samples, by which to find training patients among them."""
    if sound.sum() < SMALLEST_NEW_BATCH:
        return pd.DataFrame(index=range(len(sound)))
    centred = (expression - expression.mean()).T.reset_index(drop=True)
    spread = centred[sound].std()
    return (centred - centred[sound].mean()) / spread.where(spread > 0)
