"""New patients' expression, brought to the scale of a model's batch-corrected training cohorts."""

from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pandas as pd

from netassets.core.dataset import Dataset
from netassets.core.errors import InputError
from netassets.core.names import OWN_BATCH, REFERENCE
from netassets.core.notes import Notes
from netassets.core.storable import stored_as
from netassets.prediction.centring import GenePanel, Levels
from netassets.prediction.components import WIDEST_Z, Components
from netassets.prediction.odd_samples import ODD, failures, problems, unlike_the_rest
from netassets.prediction.platform_fit import PlatformFit, centred_on_itself, clearly_nearer, cohort_distances
from netassets.prediction.saved_model import SOURCE, NewSamples, Scaled
from netassets.prediction.training_patients import TrainingPatients
from netassets.prepare.batches import SMALLEST_NEW_BATCH, Moments, Standard
from netassets.prepare.cohort import Cohort
from netassets.prepare.correction import CohortCorrection, Correction, centre, correct
from netassets.prepare.panels import mean_is_biology
from netassets.prepare.shared_genes import MOST_MISSING
from netassets.prepare.technical_batches import batch_labels, remove_batches
from netassets.prepare.uncorrected import already_corrected, stack


class SmallBatchError(InputError):
    """Too few sound samples to set a correction."""


@stored_as("batch_scaler")
@dataclass(frozen=True, eq=False)
class BatchScaler:
    """Centres each sample, and applies a training cohort's ComBat correction or that of a new batch."""

    correction: Correction
    # A file of format 1 has neither, and so needs most of its genes.
    levels: tuple[Levels, ...]  # of each of the correction's cohorts
    components: Components | None
    centres: bool = True  # False if the training samples were a selected panel, and kept their means

    def scale(self, new: NewSamples, genes: np.ndarray, read: np.ndarray, notes: Notes) -> Scaled:
        return _Scaling(self, genes, read, notes).of(new)

    def scale_at_any_level(self, new: NewSamples, genes: np.ndarray, notes: Notes) -> Scaled:
        """For a score from which a sample's level cancels. No gene is needed, and no level is odd."""
        return _Scaling(self, genes, np.empty(0, int), notes, any_level=True).of(new)


def learn_scale(cohorts: Mapping[str, Cohort], data: Dataset) -> tuple[BatchScaler, TrainingPatients]:
    """What a model keeps of the cohorts from which `data` was assembled."""
    correction = correct(stack(cohorts, data.genes), already_corrected(cohorts))
    means = (cohorts[each.name].expression.loc[data.genes].mean() for each in correction.cohorts)
    centres = not mean_is_biology(cohorts, data.genes)
    levels = tuple(Levels(float(each.mean()), float(each.var()) if centres else 0.0) for each in means)
    components = Components.of(_z_scores(data.x, correction.standard))
    scaler = BatchScaler(correction, levels, components, centres)
    return scaler, TrainingPatients.of(_z_scores(data.x, correction.standard), data.genes, components)


def _z_scores(x: np.ndarray, standard: Standard) -> np.ndarray:
    """Corrected values, in standard deviations from the training mean."""
    spread = np.sqrt(np.where(standard.variance > 0, standard.variance, 1))
    z = x - standard.mean.astype(np.float32)
    z /= spread.astype(np.float32)
    return z


def measured_genes(expression: pd.DataFrame) -> list[str]:
    """Those of a genes x samples table that would not count as missing: the list for `genes_of`."""
    return list(expression.index[_measured(Moments.of(expression.to_numpy().T))])


def _observed(x: np.ndarray) -> np.ndarray:
    return ~np.isnan(x).all(axis=0)


def _measured(batch: Moments) -> np.ndarray:
    # Among a few samples, a gene can be constant by chance.
    return (batch.varies | (batch.samples < SMALLEST_NEW_BATCH)) & (batch.count >= batch.samples / 2)


@dataclass(frozen=True, eq=False)
class _Platform:
    """A way of measuring, with the correction that it calls for."""

    correction: CohortCorrection
    present: np.ndarray  # for each gene: both the platform and the new samples measure it
    panel: tuple[GenePanel, Levels] | None  # None if a sample's plain mean is its level

    def centred(self, x: np.ndarray) -> np.ndarray:
        x = np.where(self.present, x, np.nan)
        # Against the platform's own means, so that it does not matter which genes a sample lacks.
        if self.panel is None:
            centre(x, self.correction.mean)
        else:
            self.panel[0].centre(x, self.correction.mean, self.panel[1])
        return x

    def fit(self, x: np.ndarray, components: Components | None) -> PlatformFit:
        return PlatformFit(self.centred(x), self.correction, components)


@dataclass(frozen=True, eq=False)
class _Group:
    """The samples that get one platform's correction."""

    platform: _Platform
    rows: np.ndarray


@dataclass(frozen=True, eq=False)
class _Scaling:
    scaler: BatchScaler
    genes: np.ndarray
    read: np.ndarray
    notes: Notes
    any_level: bool = False  # a sample loses its plain mean, however few its genes

    def of(self, new: NewSamples) -> Scaled:
        if new.cohort is not None and new.reference is not None:
            raise InputError("Give --cohort or --reference, not both.")
        x, samples = self._on_model_genes(new.expression, SOURCE), new.expression.columns
        problem = failures(x)
        if new.batches is not None:
            _remove_technical_batches(x, new.batches.reindex(samples), problem)
        sound = np.flatnonzero(problem == "")
        if not len(sound):
            raise InputError(
                f"No sample can be scored ({samples[0]}: {problem[0]}). Check the expression file."
            )
        groups, absolute = self._groups(x[sound], samples[sound], new)

        problem[sound], whose = ODD, np.full(len(x), "", dtype=object)
        mean = self.scaler.correction.standard.mean.astype(np.float32)
        scaled, known = np.tile(mean, (len(x), 1)), np.zeros(x.shape, bool)
        for group in groups:
            rows, platform = sound[group.rows], group.platform
            values = platform.centred(x[rows])
            known[rows] = ~np.isnan(values)
            self._note_gaps(known[rows], platform, samples[rows])
            platform.correction.apply(values)
            scaled[rows] = np.where(platform.present, values, mean)
            problem[rows], whose[rows] = "", platform.correction.name
        z = np.where(known, _z_scores(scaled, self.scaler.correction.standard), np.nan)
        return Scaled(scaled, problem, whose, absolute, pd.DataFrame(z, columns=self.genes, copy=False))

    def _groups(self, x: np.ndarray, samples: pd.Index, new: NewSamples) -> tuple[list[_Group], bool]:
        """Who gets which correction, and whether it comes from other samples than these."""
        self_centred = centred_on_itself(x)
        if new.cohort is not None:
            platform = self._training_platform(self._cohort_number(new.cohort), x)
            self._require_nearest(x, platform.correction)
            return [self._checked(x, samples, platform)], not self_centred
        if new.reference is not None:
            others = self._on_model_genes(new.reference, REFERENCE)
            group = self._new_platform(others, _observed(x), REFERENCE)
            left_out = np.delete(new.reference.columns, group.rows)
            self.notes.caution(REFERENCE, "samples left out: failed, or unlike the others", left_out)
            as_given = self._on_model_genes(new.expression[samples], SOURCE)
            shared = _among(others[group.rows], as_given, group.platform.present)
            return [self._checked(x, samples, group.platform)], not self_centred and shared.mean() <= 0.5
        # A few samples of another platform can fit one of ours by chance, and would get a wrong risk.
        if len(x) >= SMALLEST_NEW_BATCH and not self_centred and (groups := self._recognised(x, samples)):
            return groups, not any(centred_on_itself(x[each.rows]) for each in groups)
        return [self._new_platform(x, _observed(x), OWN_BATCH)], False

    def _recognised(self, x: np.ndarray, samples: pd.Index) -> list[_Group]:
        """The samples of each training platform, if they are most of the file, or enough for a batch."""
        present = _observed(x)
        self._require_genes(present, SOURCE)
        distances = cohort_distances(x, self.scaler.correction.cohorts)
        nearest, groups = distances.argmin(axis=1), []
        left, doubtful = np.ones(len(x), bool), np.zeros(len(x), bool)
        for number in pd.Series(nearest).value_counts().index:
            elsewhere = clearly_nearer(distances.min(axis=1), distances[:, number], present.sum())
            if len(rows := np.flatnonzero(left & ~elsewhere)):
                try:
                    group, unsure = self._members(number, x, rows)
                except InputError:
                    continue  # these few lack too many genes, which says nothing of the others
                if group is not None:
                    groups.append(group)
                    left[group.rows], doubtful[unsure] = False, True
        if left.mean() >= 0.5 and np.sum(~left) < SMALLEST_NEW_BATCH:
            return []
        kind = "samples may be of another platform. If they are not, score them with --cohort"
        self.notes.caution(SOURCE, kind, samples[left & doubtful])
        return groups

    def _members(self, number: int, x: np.ndarray, rows: np.ndarray) -> tuple[_Group | None, np.ndarray]:
        """Those of the rows that are certainly of a training platform, and those that only may be."""
        components = self.scaler.components
        fit = self._training_platform(number, x[rows]).fit(x[rows], components)
        # Nobody has said that these are all of one platform, so each must look like it.
        foreign = fit.foreign()
        taken, unsure = rows[~fit.odd & ~foreign], rows[~fit.odd & foreign]
        # If most of those that are not plainly odd are in doubt, the rest are a like platform's nearest.
        if len(taken) <= len(unsure) and len(taken) < SMALLEST_NEW_BATCH:
            return None, unsure
        platform = self._training_platform(number, x[taken])
        certain = platform.fit(x[taken], components).certain()
        return _Group(platform, taken) if certain else None, unsure

    def _checked(self, x: np.ndarray, samples: pd.Index, platform: _Platform) -> _Group:
        """Refuses samples that are plainly not from the platform whose correction they are about to get."""
        fit, name = platform.fit(x, self.scaler.components), platform.correction.name
        if not fit.plausible():
            raise InputError(
                f"The new samples do not fit '{name}': their genes' means or spreads differ too much, so its "
                "correction would give wrong scores. Check --scale, name another cohort, or give "
                f"{SMALLEST_NEW_BATCH} or more samples from their own platform with --reference FILE."
            )
        kind = f"samples far from those of '{name}': doubt their scores"
        self.notes.caution(SOURCE, kind, samples[fit.doubtful & ~fit.odd])
        return _Group(platform, np.flatnonzero(~fit.odd))

    def _training_platform(self, number: int, x: np.ndarray) -> _Platform:
        cohort = self.scaler.correction.cohorts[number]
        batch = Moments.of(x)
        present = (batch.count > 0) & (cohort.variance > 0)
        # A constant gene may be silent in these patients. Far from its usual value, it was not measured.
        excess = batch.mean - cohort.mean
        far = (
            np.abs(excess - np.median(excess[present] if present.any() else 0))
            > WIDEST_Z * cohort.variance**0.5
        )
        present &= _measured(batch) | ~far
        panel = self._panel(present, cohort.variance, SOURCE)
        return _Platform(cohort, present, None if panel is None else (panel, self.scaler.levels[number]))

    def _new_platform(self, x: np.ndarray, wanted: np.ndarray, name: str) -> _Group:
        """The correction that these samples call for, and those of them that set it."""
        whose = SOURCE if name == OWN_BATCH else name
        problem = problems(x)
        rows = np.flatnonzero(problem == "")
        if np.sum(problem == ODD) >= max(len(rows), 1):
            raise InputError(
                f"The {whose} were not all measured in one way: half or more are unlike the rest. Put "
                "the samples of each platform and scale in a file of their own."
            )
        self._require_batch(len(rows), whose)
        x, standard = x[rows], self.scaler.correction.standard
        raw = Moments.of(x)
        present = _measured(raw) & wanted
        panel = self._panel(present, standard.variance, whose)
        x[:, ~present] = np.nan
        # Over the genes at hand, the samples get the mean that training samples have over those same genes.
        expected = raw.mean + (standard.mean - raw.mean)[present].mean()
        levels = None if panel is None else (panel, panel.levels(x, expected))
        provisional = CohortCorrection(name, len(x), expected, raw.variance, standard.adjustment(raw))
        centred = _Platform(provisional, present, levels).centred(x)
        return _Group(
            _Platform(self.scaler.correction.add_on(name, Moments.of(centred)), present, levels), rows
        )

    def _panel(self, present: np.ndarray, variance: np.ndarray, whose: str) -> GenePanel | None:
        self._require_genes(present, whose)
        most_genes = self.scaler.centres and 1 - present.mean() <= MOST_MISSING
        if most_genes or self.any_level or self.scaler.components is None:
            return None
        return GenePanel.of(np.flatnonzero(present), variance, self.scaler.components)

    def _on_model_genes(self, expression: pd.DataFrame, whose: str) -> np.ndarray:
        x = np.array(expression.reindex(self.genes).to_numpy(dtype=np.float32).T, order="C")
        x[np.isinf(x)] = np.nan
        if np.isnan(x).all():
            raise InputError(
                f"The {whose} have none of the model's genes, such as {', '.join(self.genes[:3])}. Give "
                "their expression table; if its rows are probes, add --probes."
            )
        return x

    def _require_genes(self, present: np.ndarray, whose: str) -> None:
        needed = {"that the classifier reads": self.read}
        if self.scaler.components is None:
            needed["of this model from netassets 0.1.0"] = np.arange(len(present))
        for which, genes in needed.items():
            lacking = self.genes[genes[~present[genes]]]
            if len(lacking) > MOST_MISSING * len(genes):
                raise InputError(
                    f"The {whose} lack {len(lacking):,} of the {len(genes):,} genes {which} "
                    f"({len(lacking) / len(genes):.0%}, such as {', '.join(lacking[:3])}); at most "
                    f"{MOST_MISSING:.0%} can be filled. To train on the genes that they share, add "
                    "`model: {genes_of: FILE}` to the study, where FILE is the path to their expression file "
                    "from the study's folder, and run it again. If the file's rows are probes, give --probes."
                )

    def _require_batch(self, samples: int, whose: str) -> None:
        if samples < SMALLEST_NEW_BATCH:
            names = ", ".join(each.name for each in self.scaler.correction.cohorts)
            raise SmallBatchError(
                f"Correcting a new batch takes {SMALLEST_NEW_BATCH} sound samples, and the {whose} are only "
                f"{samples}. If a training cohort ({names}) was measured on the same platform, name it with "
                f"--cohort NAME. Otherwise give {SMALLEST_NEW_BATCH} or more samples from that platform with "
                "--reference FILE."
            )

    def _cohort_number(self, name: str) -> int:
        names = [each.name for each in self.scaler.correction.cohorts]
        if name not in names:
            raise InputError(
                f"The model has no training cohort '{name}'. It has: {', '.join(names)}. "
                f"Did you mean '{get_close_matches(name, names, n=1, cutoff=0)[0]}'?"
            )
        return names.index(name)

    def _require_nearest(self, x: np.ndarray, named: CohortCorrection) -> None:
        """Catches a mix-up between training cohorts too alike for `PlatformFit` to tell apart."""
        batch, cohorts = Moments.of(x), self.scaler.correction.cohorts
        [distances] = cohort_distances(np.where(batch.count > 0, batch.mean, np.nan)[None], cohorts)
        if clearly_nearer(
            distances.min(), distances[cohorts.index(named)], int(np.count_nonzero(batch.count))
        ):
            raise InputError(
                f"The new samples do not fit '{named.name}' as well as they fit "
                f"'{cohorts[distances.argmin()].name}'. If they were measured like that cohort, name it. "
                f"Otherwise give {SMALLEST_NEW_BATCH} or more samples from their own platform with "
                "--reference FILE."
            )

    def _note_gaps(self, known: np.ndarray, platform: _Platform, samples: pd.Index) -> None:
        absent = self.genes[self.read[~platform.present[self.read]]]
        self.notes.add(
            SOURCE, "genes that the classifier reads missing: filled with their training mean", absent
        )
        gaps = platform.present.sum() - known.sum(axis=1)
        self.notes.add(SOURCE, "missing values filled with their gene's mean", samples[gaps > 0], gaps.sum())


def _remove_technical_batches(x: np.ndarray, batches: pd.Series, problem: np.ndarray) -> None:
    """In place, as in training. A sample unlike its batch would move all of it, and so gets a `problem`."""
    for rows in batches.groupby(batches.where(problem == "")).indices.values():
        if len(rows) >= SMALLEST_NEW_BATCH:
            problem[rows[unlike_the_rest(x[rows])]] = ODD
    sound = problem == ""
    values = x[sound]
    remove_batches(values, batch_labels(batches[sound]))
    x[sound] = values


def _among(x: np.ndarray, others: np.ndarray, genes: np.ndarray) -> np.ndarray:
    """Which rows of `x` are in `others` too, whatever their names."""
    some = np.flatnonzero(genes)[:50]
    known = {row.tobytes() for row in others[:, some].round(2)}
    return np.array([row.tobytes() in known for row in x[:, some].round(2)])
