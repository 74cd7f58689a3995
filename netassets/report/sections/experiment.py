"""One experiment's rows, and the names under which its methods are shown."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from netassets.catalogue.classifiers import CLASSIFIERS, OWN
from netassets.core.names import POOLED
from netassets.core.target import Labels
from netassets.core.verdict_terms import metric_name
from netassets.report import words
from netassets.report.results import (
    Settings,
    StoredResults,
    classifier_label,
    classifier_title,
    dataset_label,
    in_order,
    methods_in_order,
)

WITHIN = "auc_within_cohort"
_RIVALS = {"park", "feral"}


@dataclass
class ExperimentResults:
    results: StoredResults
    name: str

    @property
    def settings(self) -> Settings:
        return self.results.settings["experiments"][self.name]

    @property
    def title(self) -> str:
        return f"Experiment: {self.name}"

    @property
    def baseline(self) -> str:
        return self.settings["features"][0]

    @cached_property
    def design(self) -> pd.DataFrame:
        """A row for each dataset that ran."""
        rows = self.results.rows("cv_design", experiment=self.name)
        return in_order(rows, dataset=[*self.results.cohorts, POOLED])

    @property
    def datasets(self) -> list[str]:
        return list(self.design["dataset"])

    @cached_property
    def dataset(self) -> str:
        """The one that is shown in full: the study's main dataset or, if that did not run, the largest."""
        if self.results.main_dataset in self.datasets:
            return self.results.main_dataset
        return self.datasets[(self.design["poor"] + self.design["good"]).argmax()]

    @property
    def where(self) -> str:
        return f"in {dataset_label(self.dataset)}"

    @property
    def metrics(self) -> dict[str, str]:
        """Each dataset's headline metric."""
        return dict(zip(self.design["dataset"], self.design["headline_metric"], strict=True))

    @property
    def metric(self) -> str:
        return self.metrics[self.dataset]

    @property
    def repeats(self) -> str:
        """Such as "10 repeats (5 in single cohorts)"."""
        others = list(self.design["repeats"])
        most = int(others.pop(self.datasets.index(self.dataset)))
        if set(others) <= {most}:
            return words.several(most, "repeat")
        span = " to ".join(map(str, sorted({min(others), max(others)})))
        return f"{words.several(most, 'repeat')} ({span} in single cohorts)"

    @property
    def metric_name(self) -> str:
        return metric_name(self.metric)

    @property
    def mixed(self) -> bool:
        """Whether the dataset that is shown in full has several cohorts or batches."""
        return self.dataset == POOLED or self.dataset in self.results.batched_cohorts

    def rows(self, table: str, **equal: object) -> pd.DataFrame:
        """Of a table with a row or more for each method, on every dataset."""
        return methods_in_order(self.results.rows(table, experiment=self.name, **equal), self.settings)

    def main_rows(self, table: str, **equal: object) -> pd.DataFrame:
        return self.results.as_fitted(self.rows(table, dataset=self.dataset, **equal))

    @cached_property
    def gains(self) -> pd.DataFrame:
        """Each method against the baseline, on the dataset that is shown in full and by its metric."""
        return self.main_rows("comparisons", metric=self.metric, baseline=self.baseline)

    def under(self, classifier: str) -> str:
        """The end of a title, to name the classifier where there are several."""
        return f" ({classifier_label(classifier)})" if len(self.settings["classifiers"]) > 1 else ""

    def group(self, classifier: str) -> str:
        """The heading of a classifier's methods; none where all share one."""
        types = (self.results.types[name] for name in self.settings["features"])
        own = {each.kind for each in types if each.traits.own_classifier or each.traits.control}
        if classifier == OWN:
            return (
                "Rivals, each with its own classifier" if own <= _RIVALS else "With a classifier of its own"
            )
        return classifier_title(classifier) if own or len(self.settings["classifiers"]) > 1 else ""


def experiments(results: StoredResults) -> list[ExperimentResults]:
    """Those that ran, with the one that the verdict rests on first."""
    first = list(results.rows("verdict", number=0)["experiment"])
    ran = set(results.query("SELECT DISTINCT experiment FROM cv_summary")["experiment"])
    names = sorted(results.settings["experiments"], key=lambda name: name not in first)
    return [ExperimentResults(results, name) for name in names if name in ran]


def described(classifier: Settings, stage: Settings) -> str:
    """A classifier with its parameters, which it may have from its stage."""
    declared, written = CLASSIFIERS[classifier["type"]], stage | classifier
    values = {key: written.get(key, field.default) for key, field in declared.parameters.model_fields.items()}
    listed = (
        f"{key} by inner cross-validation" if value is None else f"{key} = {value}"
        for key, value in values.items()
    )
    return f"{declared.label} ({', '.join(listed)})" if values else declared.label


def threshold_rule(settings: Settings, labels: Labels) -> str:
    called = f"called {labels.positive}"
    if settings["threshold"] == "optimal":
        return f"A patient was {called} above a threshold chosen on a held-out fifth of each training part."
    if settings["threshold"] == "balanced":
        return (
            f"A patient was {called} above a probability equal to that class's share of the training part, "
            "or above the decision value midway between the classes."
        )
    return (
        f"A patient was {called} above a probability of {settings['threshold']:g}, or a decision value of 0."
    )
