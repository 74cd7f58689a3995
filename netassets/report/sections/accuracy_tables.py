"""An experiment's tables: its scores with their stars, wins and losses, and costs."""

from typing import Any

import pandas as pd

from netassets.catalogue.classifiers import OWN
from netassets.report import words
from netassets.report.blocks import Block, Blocks, Cell, Entry, PageTable, Text, one_of
from netassets.report.results import classifier_title, classifiers_of
from netassets.report.sections.experiment import ExperimentResults
from netassets.stats.metrics import TEST_METRICS

STARS = "One, two and three stars mark an adjusted p under 0.05, 0.005 and 0.0005."
_READING = (
    "Means over test folds. Stars mark a difference from the baseline, blue and with "
    f"\u25b2 if better, red and with \u25bc if worse. {STARS}"
)
_DAGGERS = (
    "Grey daggers mark the same by the plain paired t-test of Adnan et al., which finds differences that are "
    "not there and is shown only to compare with that paper."
)
_TESTS = {"corrected": "test with stars", "paired_t": "paired t-test"}


def by_classifier(experiment: ExperimentResults, rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Methods with a classifier of their own stand with the first, under which they are compared."""
    under = rows["classifier"].replace(OWN, classifiers_of(experiment.settings)[0])
    return {str(name): own for name, own in rows.groupby(under.to_numpy(), sort=False)}


def _scored(experiment: ExperimentResults) -> pd.DataFrame:
    gains = experiment.rows("comparisons", baseline=experiment.baseline)
    key = ["dataset", "features", "classifier", "metric"]
    scored = experiment.rows("cv_summary").merge(
        gains[[*key, "difference", "stars", "stars_paired_t"]], "left", key
    )
    return scored[scored["metric"].isin(scored.dropna(subset="mean")["metric"])]


def _metrics(experiment: ExperimentResults, found: set[str]) -> list[str]:
    """The headline first. Sensitivity and specificity restate the error rates, so only one pair is shown."""
    hidden = TEST_METRICS if experiment.results.target.is_prognosis else ("error_poor", "error_good")
    shown = [name for name in words.METRICS if name in found and name not in hidden]
    return sorted(shown, key=lambda name: name != experiment.metric)


def _cell(row: Any, paired_t: bool = False) -> Cell:
    stars = words.text(row.stars)
    daggers = words.text(row.stars_paired_t).replace("*", "\N{DAGGER}") if paired_t else ""
    better = (row.difference > 0) != row.metric.startswith("error")
    tone = "" if not stars else "better" if better else "worse"
    return Cell(words.number(row.mean), tone, stars=stars, daggers=daggers)


def scores(experiment: ExperimentResults) -> Blocks:
    scored = _scored(experiment)
    if scored.empty:
        return
    if len(experiment.datasets) == 1:
        yield _by_metric(experiment, experiment.results.as_fitted(scored))
        return
    panes = {}
    for classifier, rows in by_classifier(experiment, scored).items():
        metrics = _metrics(experiment, set(rows["metric"]) - {"auc_within_cohort"})
        panes[classifier_title(classifier)] = one_of(
            {words.METRICS[metric]: [_by_dataset(experiment, rows, classifier, metric)] for metric in metrics}
        )
    yield from one_of(panes)


def _by_metric(experiment: ExperimentResults, scored: pd.DataFrame) -> PageTable:
    metrics = _metrics(experiment, set(scored["metric"]))
    rows: list[list[Entry]] = []
    for classifier, methods in scored.groupby("classifier", sort=False):
        rows += [[heading]] if (heading := experiment.group(str(classifier))) else []
        for name, own in methods.groupby("features", sort=False):
            cells = {row.metric: _cell(row) for row in own.itertuples()}
            rows.append(
                [experiment.results.looks[str(name)], *(cells.get(each, words.UNDEFINED) for each in metrics)]
            )
    return PageTable(
        f"Every metric {experiment.where}",
        _READING,
        ["Feature type", *map(words.METRICS.__getitem__, metrics)],
        rows,
    )


def _by_dataset(experiment: ExperimentResults, scored: pd.DataFrame, classifier: str, metric: str) -> Block:
    methods = list(dict.fromkeys(zip(scored["features"], scored["classifier"], strict=True)))
    shown = scored[scored["metric"].isin([metric, f"{metric}_within_cohort"])]
    paired_t = experiment.results.follows_adnan and experiment.settings["repeats"] != 1  # it is over repeats
    cells = {(row.dataset, row.metric, row.features): _cell(row, paired_t) for row in shown.itertuples()}
    lines = {(name, metric): name for name in experiment.datasets}
    lines |= {(name, each): f"{name}, within cohort" for name, each, _ in cells if each != metric}
    rows: list[list[Entry]] = [
        [label, *(cells.get((*line, name), words.UNDEFINED) for name, _ in methods)]
        for line, label in lines.items()
    ]
    tallies = experiment.rows("win_lose", metric=metric, baseline=experiment.baseline)
    for test, label in _TESTS.items():
        found = {(row.features, row.classifier): row for row in tallies[tallies["test"] == test].itertuples()}
        if found and (paired_t or test == "corrected"):
            rows.append([f"Datasets won and lost (of them, significantly by the {label})"])
            for side, clear, unclear in (
                ("Won", "significant_wins", "wins"),
                ("Lost", "significant_losses", "losses"),
            ):
                rows.append([side, *(_tally(found.get(each), clear, unclear) for each in methods)])
    caption = [_READING, _DAGGERS] if paired_t else [_READING]
    if len(lines) > len(experiment.datasets):
        caption.append("The counts leave out the row within cohort.")
    header: list[Entry] = ["Dataset", *(experiment.results.looks[name] for name, _ in methods)]
    return PageTable(
        f"{words.METRICS[metric]} by dataset and feature type{experiment.under(classifier)}",
        " ".join(caption),
        header,
        rows,
    )


def _tally(row: Any, clear: str, unclear: str) -> str:
    return f"{getattr(row, clear) + getattr(row, unclear)} ({getattr(row, clear)})" if row else ""


def agreement(experiment: ExperimentResults) -> Blocks:
    pairs = experiment.results.rows(
        "network_agreement", experiment=experiment.name, dataset=experiment.dataset, metric=experiment.metric
    )
    if pairs.empty:
        return
    rows = [
        [
            Cell(classifier_title(row.classifier)),
            *(
                Cell(f"{row.method} on {network}", below=f"{words.signed(gain)}, {conclusion}")
                for network, gain, conclusion in (
                    (row.network_a, row.difference_a, row.conclusion_a),
                    (row.network_b, row.difference_b, row.conclusion_b),
                )
            ),
            Cell(words.interval(row.difference, row.ci_low, row.ci_high, "+.3f")),
        ]
        for row in pairs.itertuples()
    ]
    table = PageTable(
        f"The same method on two networks, {experiment.where}",
        f"Under each method is its difference in {experiment.metric_name} from "
        f"{experiment.results.label(experiment.baseline)}. The last column sets the two networks against "
        "each other, with a 95% interval.",
        ["Classifier", "First", "Second", "First minus second"],
        rows,
        numeric=range(3, 4),
    )
    yield Text(
        f"The networks lead to {'the same conclusion' if pairs['agree'].all() else 'different conclusions'}."
    )
    yield table


def costs(experiment: ExperimentResults) -> Blocks:
    rows: list[list[Entry]] = [
        [
            experiment.results.looks[row.features],
            classifier_title(row.classifier),
            words.number(row.seconds_per_fold, ",.4f"),
            words.number(row.peak_mb, ",.1f"),
        ]
        for row in experiment.main_rows("costs").itertuples()
    ]
    if rows:
        yield PageTable(
            f"Cost of one fold {experiment.where}",
            "The median CPU time to fit and score a fold on one thread, and its peak memory on top of the "
            "data.",
            ["Feature type", "Classifier", "Seconds", "MB"],
            rows,
            numeric=range(2, 4),
        )
