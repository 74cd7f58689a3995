"""From the held-out scores of one dataset to its tables. All folds of a method are handled at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from netassets.catalogue.classifiers import OWN
from netassets.core.dataset import NO_CLASS, Dataset
from netassets.core.frames import Coded, Rows
from netassets.core.jobs import Arrays, Tables
from netassets.evaluation.fold_metrics import HeldOut, headline_of, measure
from netassets.evaluation.folds import class_counts, fold_numbers
from netassets.evaluation.lineup import Label, Lineup
from netassets.evaluation.patients import PatientTables
from netassets.evaluation.repeat import Scheme
from netassets.evaluation.subgroups import judged_within
from netassets.evaluation.survival_summary import SHARED_TRAINING, survival_curves, survival_summary
from netassets.evaluation.thresholds import plain_cutoff
from netassets.prepare.groups import Subgroup
from netassets.schema.accuracy import CV_TABLES, SUBGROUPS
from netassets.stats.cv_error import FEWEST_REPEATS, MOST_REPEATS, CvError, Measured
from netassets.stats.metrics import METRICS, ROC_STEPS, Roc
from netassets.stats.stability import TOPS, mean_overlap
from netassets.stats.survival import is_timed
from netassets.study.stages import Experiment


@dataclass(frozen=True)
class Run:
    """The results of one method's units."""

    scheme: Scheme
    repeats: list[Arrays]  # at least the experiment's, and at least FEWEST_REPEATS
    refit: Arrays
    peak_bytes: float


class FoldLayout:
    """Where each patient falls in an experiment's folds, which are numbered through all repeats."""

    def __init__(self, data: Dataset, folds: int, repeats: int, seed: int) -> None:
        self.folds, self.groups = folds, folds * repeats
        # Standard errors also need a second repeat, and the refit of the first.
        numbers = [*range(1, max(repeats, FEWEST_REPEATS) + 1), 1]
        self.every_fold = np.stack([fold_numbers(data, folds, number, seed) for number in numbers])
        self.fold = self.every_fold[:repeats]
        self.training_y = [[data.y[row != fold] for fold in range(folds)] for row in self.every_fold]
        self.classed = np.flatnonzero(data.y != NO_CLASS)
        # One entry for each patient with a class, in each repeat.
        self.row = np.tile(self.classed, repeats)
        self.group = (self.fold[:, self.classed] + folds * np.arange(repeats)[:, None]).ravel()
        self.y = data.y[self.row]
        self.entry_labels = self.labels(self.group)

    def labels(self, group: np.ndarray) -> dict[str, np.ndarray]:
        repeat, fold = np.divmod(group.astype(np.int32), self.folds)
        return {"repeat": repeat + 1, "fold": fold + 1}

    def held_out(self, run: Run, threshold: float | str) -> HeldOut:
        results = [*run.repeats[: len(self.every_fold) - 1], run.refit]
        scores = np.stack([each["scores"] for each in results])
        if run.scheme.optimal or run.scheme.midpoint:
            cutoffs = np.stack([each["cutoffs"] for each in results])
        else:
            method = run.scheme.method
            cutoffs = np.array([[plain_cutoff(method, threshold, y) for y in row] for row in self.training_y])
        return HeldOut(self.every_fold, scores, scores > np.take_along_axis(cutoffs, self.every_fold, axis=1))


class CvTables:
    def __init__(self, data: Dataset, seed: int, subgroups: Sequence[Subgroup] = ()) -> None:
        self.data, self.seed, self.subgroups = data, seed, subgroups
        self.within_subgroups: list[dict] = []
        self.timed = np.flatnonzero(is_timed(data.time, data.event))
        self.rows = {table.name: Rows(*table.names) for table in CV_TABLES}
        self.patients = PatientTables(data)

    def frames(self) -> Tables:
        frames = {name: rows.frame() for name, rows in (self.rows | self.patients.rows).items()}
        return frames | {"subgroups": pd.DataFrame(self.within_subgroups, columns=SUBGROUPS.names)}

    def add(
        self, experiment: str, settings: Experiment, folds: int, repeats: int, runs: dict[Label, Run]
    ) -> None:
        where = {"experiment": experiment, "dataset": self.data.name}
        poor, good = class_counts(self.data.y)
        self.rows["cv_design"].add(
            **where,
            folds=folds,
            repeats=repeats,
            threshold=str(settings.threshold),
            poor=poor,
            good=good,
            no_class=len(self.data.y) - poor - good,
            headline_metric=headline_of(self.data),
        )
        layout = FoldLayout(self.data, folds, repeats, self.seed)
        accuracy: dict[tuple[str, str], np.ndarray] = {}
        measured, ranked = {}, set()
        for label, run in runs.items():
            method = where | label._asdict()
            held_out = layout.held_out(run, settings.threshold)
            measured[label] = measure(self.data, held_out)
            values = {name: each.values[:repeats].ravel() for name, each in measured[label].items()}
            self.rows["cv_scores"].add(
                **method, **layout.labels(np.arange(layout.groups)), **dict.fromkeys(METRICS, np.nan) | values
            )
            scores, predicted = held_out.scores[:repeats], held_out.predicted[:repeats]
            self._add_predictions(method, layout, scores, predicted)
            self._add_survival(method, layout.fold, scores, predicted[0])
            self.rows["costs"].add(
                **method,
                seconds_per_fold=np.median(run.refit["seconds"]),
                peak_mb=run.peak_bytes / 1e6,
            )
            accuracy[label] = (predicted == self.data.y)[:, layout.classed].mean(axis=0)
            if run.scheme.method.top and label.features not in ranked:
                ranked.add(label.features)
                ranker = where | {"features": label.features}
                self._add_selections(ranker, layout, run.repeats[:repeats], run.scheme.method.top)
        self._add_errors(where, measured, repeats, min(poor, good))
        if self.subgroups:
            lineup = Lineup(
                settings,
                {label.features: run.scheme.method.features for label, run in runs.items()},
                list(runs),
            )
            by_method = {label: layout.held_out(run, settings.threshold) for label, run in runs.items()}
            self.within_subgroups += [
                where | row for row in judged_within(self.data, self.subgroups, lineup, by_method, repeats)
            ]
        self.patients.add(where, accuracy, settings.classifiers[0].name)

    def _add_errors(
        self, where: dict, measured: dict[Label, dict[str, Measured]], repeats: int, rarer: int
    ) -> None:
        def add(method: Label, other: tuple, metrics: dict[str, Measured]) -> None:
            errors = np.array([each.error(repeats, rarer) for each in metrics.values()])
            self.rows["cv_errors"].add(
                **where,
                **method._asdict(),
                other=other[0],
                other_classifier=other[1],
                metric=Coded(np.array(list(metrics), dtype=object), np.arange(len(metrics))),
                **dict(zip(CvError._fields, errors.T, strict=True)),
            )

        for method, metrics in measured.items():
            add(method, (None, None), metrics)
        for method, other in combinations(measured, 2):
            if method.classifier == other.classifier or OWN in (method.classifier, other.classifier):
                ours, theirs = measured[method], measured[other]
                add(method, other, {name: ours[name] - theirs[name] for name in ours if name in theirs})

    def _add_predictions(
        self, method: dict, layout: FoldLayout, scores: np.ndarray, predicted: np.ndarray
    ) -> None:
        data = self.data
        score, called = scores[:, layout.classed].ravel(), predicted[:, layout.classed].ravel()
        roc = Roc.of(layout.y, score, layout.group, layout.groups)
        self.rows["roc_curves"].add(
            **method,
            false_positive_rate=np.arange(ROC_STEPS + 1) / ROC_STEPS,
            true_positive_rate=roc.sensitivity().mean(axis=0),
        )
        # A fold has too few patients for a steady precision, so each repeat's folds are taken together.
        by_repeat = Roc.of(layout.y, score, layout.group // layout.folds, len(scores))
        self.rows["precision_recall"].add(
            **method,
            recall=np.arange(1, ROC_STEPS + 1) / ROC_STEPS,
            precision=by_repeat.precision().mean(axis=0),
        )
        self.rows["predictions"].add(
            **method,
            **layout.entry_labels,
            cohort=Coded(data.cohort, layout.row),
            sample=Coded(data.sample, layout.row),
            score=score,
            prediction=data.target.labels.coded(called),
        )

    def _add_survival(self, method: dict, fold: np.ndarray, scores: np.ndarray, poor: np.ndarray) -> None:
        """Patients are compared only with those whom the same model scored.

        Leaving a patient out tilts the training part away from that patient's class. Averaging scores over
        repeats, or comparing them between folds, would turn the tilt into a false effect.
        """
        time, event, poor = self.data.time[self.timed], self.data.event[self.timed], poor[self.timed]
        if not event.any():
            return
        strata = fold * (self.data.stratum.max() + 1) + self.data.stratum
        scores, strata = scores[:MOST_REPEATS, self.timed], strata[:MOST_REPEATS, self.timed]
        summary = survival_summary(time, event, scores, poor, strata, SHARED_TRAINING)
        self.rows["cv_survival"].add(**method, **summary)
        for curve in survival_curves(time, event, poor, self.data.target.labels):
            self.rows["cv_survival_curves"].add(**method, **curve)

    def _add_selections(self, ranker: dict, layout: FoldLayout, repeats: list[Arrays], used: int) -> None:
        codes, names = pd.factorize(np.concatenate([each["selections"] for each in repeats]).astype(object))
        sizes = np.concatenate([each["selection_sizes"] for each in repeats])
        rank = np.arange(1, len(codes) + 1) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        self.rows["selections"].add(
            **ranker,
            **layout.labels(np.repeat(np.arange(layout.groups), sizes)),
            rank=rank.astype(np.int32),
            item=Coded(names, codes),
            used=rank <= used,
        )
        for top in TOPS:
            overlap = mean_overlap(codes[rank <= top], layout.groups)
            selected = np.minimum(sizes, top).mean()
            self.rows["stability"].add(**ranker, top=top, mean_overlap=overlap, share=overlap / selected)
