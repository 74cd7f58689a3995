"""The stored metrics of one experiment on one dataset, with their standard errors."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from netassets.catalogue.feature_types import feature_types
from netassets.core.jobs import Tables
from netassets.evaluation.lineup import Label, Lineup, Pair, holm_within
from netassets.stats.cv_error import CvError
from netassets.stats.metrics import METRICS
from netassets.stats.significance import Estimate, mean_of_known, paired_t, t_test
from netassets.study.stages import Experiment

READS = ("cv_design", "cv_scores", "cv_errors")
_UNKNOWN = CvError(np.nan, np.nan, np.nan)


class Contrast(NamedTuple):
    """A method's metric minus its baseline's."""

    mean: float
    baseline_mean: float
    difference: float
    ci_low: float
    ci_high: float
    p_value: float
    p_adjusted: float
    tried: int  # the comparisons that `p_adjusted` allows for
    p_paired_t: float


@dataclass(frozen=True)
class FoldScores:
    experiment: str
    dataset: str
    settings: Experiment
    lineup: Lineup
    headline_metric: str
    patients: int  # with or without a class
    classed: int
    values: dict[Label, dict[str, np.ndarray]]  # by method and metric: repeats x folds
    errors: dict[tuple[str, frozenset[Label]], CvError]  # by metric, for one method or for two

    @property
    def repeats(self) -> int:
        return max((len(each["auc"]) for each in self.values.values()), default=0)

    @property
    def metrics(self) -> list[str]:
        """Those that some method defines here. A predictive value needs someone to be given that class."""
        return [
            name for name in METRICS if not all(np.isnan(each[name]).all() for each in self.values.values())
        ]

    def error(self, metric: str, *methods: Label) -> CvError:
        return self.errors.get((metric, frozenset(methods)), _UNKNOWN)

    def mean(self, metric: str, method: Label, less: float = 0.0) -> Estimate:
        """The method's mean less a fixed number, tested against 0."""
        error = self.error(metric, method)
        mean = mean_of_known(self.values[method][metric]) - less
        return t_test(mean, error.standard_error, error.degrees_of_freedom)

    def difference(self, metric: str, method: Label, baseline: Label) -> Estimate:
        error = self.error(metric, method, baseline)
        mean = mean_of_known(self.values[method][metric] - self.values[baseline][metric])
        return t_test(mean, error.standard_error, error.degrees_of_freedom)

    def contrasts(self, metric: str) -> dict[Pair, Contrast]:
        """The tests of the lineup's pairs, adjusted over all that share a baseline."""
        pairs = self.lineup.pairs()
        tests = [self.difference(metric, *pair) for pair in pairs]
        adjusted, tried = holm_within([test.p_value for test in tests], [baseline for _, baseline in pairs])
        found = {}
        for place, pair in enumerate(pairs):
            ours, theirs = (self.values[method][metric] for method in pair)
            means = mean_of_known(ours), mean_of_known(theirs)
            found[pair] = Contrast(
                *means, *tests[place], adjusted[place], tried[place], paired_t(ours - theirs)
            )
        return found


def fold_scores(
    tables: Tables, experiments: Mapping[str, Experiment], networks: Sequence[str]
) -> Iterator[FoldScores]:
    """Each experiment, in the order written, on each dataset on which some of it ran."""
    design, scores, errors = (tables.get(name, pd.DataFrame()) for name in READS)
    if scores.empty:
        return
    types, names = feature_types(networks), list(METRICS)
    scores = scores.sort_values(["repeat", "fold"])
    rows = scores.groupby(["experiment", "dataset", "features", "classifier"], observed=True).indices
    numbers = scores[names].to_numpy(dtype=float, na_value=np.nan).T
    by_place = _errors_by_place(errors)
    for name, settings in experiments.items():
        labels = [Label(*label) for label in settings.methods(networks)]
        for each in sorted(design[design.experiment == name].itertuples(), key=lambda row: row.dataset):
            values = {
                label: dict(
                    zip(names, numbers[:, rows[key]].reshape(len(names), -1, each.folds), strict=True)
                )
                for label in labels
                if (key := (name, each.dataset, *label)) in rows
            }
            yield FoldScores(
                experiment=name,
                dataset=each.dataset,
                settings=settings,
                lineup=Lineup(settings, types, list(values)),
                headline_metric=each.headline_metric,
                patients=each.poor + each.good + each.no_class,
                classed=each.poor + each.good,
                values=values,
                errors=by_place.get((name, each.dataset), {}),
            )


def _errors_by_place(table: pd.DataFrame) -> dict[tuple[str, str], dict]:
    found: dict[tuple[str, str], dict] = {}
    for row in table.astype(dict.fromkeys(CvError._fields, float)).itertuples():
        methods = {Label(row.features, row.classifier)}
        if pd.notna(row.other):
            methods.add(Label(row.other, row.other_classifier))
        error = CvError(row.standard_error, row.degrees_of_freedom, row.seed_error)
        found.setdefault((row.experiment, row.dataset), {})[row.metric, frozenset(methods)] = error
    return found
