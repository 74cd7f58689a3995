"""`netassets run`, and the summary that it ends with."""

from collections.abc import Iterator
from contextlib import closing

import pandas as pd

from netassets.cli.target_summary import show_predictive_values, show_target
from netassets.cli.terminal import say, show_table, terminal_progress
from netassets.core.verdict_terms import NOT_ASKED, metric_name
from netassets.pipeline.dagster.refresh import refresh
from netassets.pipeline.engine.project import Project
from netassets.report.answers import answers, warnings
from netassets.report.results import StoredResults
from netassets.store.database import Connection, open_database
from netassets.store.folder import DATABASE, MODEL, REPORT, SIGNATURE

_WIDE_TABLE = 5  # with more datasets than this, they go down the page

_AUCS = """
SELECT dataset, features, classifier, metric, mean,
    coalesce(any_value(stars) FILTER (baseline = $first AND features != 'cohort'), '') AS stars
FROM cv_summary JOIN cv_design USING (experiment, dataset)
LEFT JOIN (SELECT * EXCLUDE (mean) FROM comparisons) USING (experiment, dataset, features, classifier, metric)
WHERE experiment = $experiment AND metric = headline_metric
GROUP BY ALL
"""


def run_study(project: Project) -> None:
    with closing(terminal_progress()) as progress:
        stale = refresh(project, progress)
    if not stale:
        say("Everything is up to date. Nothing was computed.")
    with open_database(project.folder) as connection:
        show_target(project.study, connection)
        show_cautions(connection)
        told: set[str] = set()
        for experiment in project.study.experiments:
            for note in _show_aucs(project, connection, experiment):
                if note not in told:
                    told.add(note)
                    say(note, "dim")
        show_predictive_values(project.study, connection)
        show_verdict(connection)
    say()
    for label, name in (
        ("Report", REPORT),
        ("Database", DATABASE),
        ("Model", MODEL),
        ("Signature", SIGNATURE),
    ):
        if (path := project.folder.root / name).exists():
            say(f"{label + ':':<11}{path}", wrap=False)


def show_cautions(connection: Connection) -> None:
    if found := warnings(connection.sql("FROM checks").df()):
        say("\nCautions", "bold")
    for warning in found:
        say(f"- {warning}")


def _show_aucs(project: Project, connection: Connection, experiment: str) -> Iterator[str]:
    """Prints the experiment's table, and gives the notes on it."""
    settings = project.study.experiments[experiment]
    rows = connection.execute(_AUCS, {"experiment": experiment, "first": settings.features[0]}).df()
    if rows.empty:
        return
    cells = {
        (row.features, row.classifier, row.dataset): f"{row.mean:.3f}{row.stars}" for row in rows.itertuples()
    }
    datasets = [name for name in project.study.datasets if name in set(rows["dataset"])]
    methods = list(settings.methods(list(project.study.networks)))
    labels = [
        features if len(settings.classifiers) == 1 else f"{features} {classifier}"
        for features, classifier in methods
    ]
    table = pd.DataFrame(
        [[cells.get((*method, name), "-") for name in datasets] for method in methods], labels, datasets
    )
    table = table.T if len(datasets) > max(_WIDE_TABLE, len(methods)) else table
    metric = metric_name(project.study.verdict.metric)
    ran = "SELECT dataset, repeats FROM cv_design WHERE experiment = ?"
    by_dataset = dict(connection.execute(ran, [experiment]).fetchall())
    repeats = by_dataset.get(project.study.main_dataset) or max(by_dataset.values())
    title = f"Mean {metric} in '{experiment}' ({repeats} x {settings.folds}-fold cross-validation)"
    design = "SELECT dataset, folds FROM cv_design WHERE experiment = ? AND folds < ? ORDER BY ALL"
    fewer = connection.execute(design, [experiment, settings.folds]).fetchall()
    show_table(["", *table.columns], table.itertuples(), title)
    if within := list(rows.loc[rows["metric"] == "auc_within_cohort", "dataset"].unique()):
        yield f"AUC is within cohort and batch in {', '.join(sorted(within))}."
    if metric != "AUC" and (untimed := rows.loc[rows["metric"] != "c_index", "dataset"].unique()).size:
        yield f"For want of times, the figures are AUCs in {', '.join(sorted(untimed))}."
    if rows["stars"].any():
        yield f"Stars: differs from {settings.features[0]} at adjusted p < 0.05, 0.005, 0.0005."
    if "cohort" in settings.features and "pooled" in datasets:
        yield "The control `cohort` knows only the cohort's name, so within a cohort it is at chance."
    if settings.cohort_repeats and len(project.study.cohorts) > 1:
        yield f"Repeats in each cohort on its own: {settings.cohort_repeats}."
    if fewer:
        listed = ", ".join(f"{folds} in {dataset}" for dataset, folds in fewer)
        yield f"A rare class allows fewer folds: {listed}."


def show_verdict(connection: Connection) -> None:
    network, *others = answers(StoredResults(connection))
    say(f"\nVerdict: {network.question} {network.short}", "bold")
    say(network.sentence)
    for each in others:
        if each.tone != NOT_ASKED:
            say(f"\n{each.question} {each.short}", "bold")
            say(each.sentence)
