"""Accuracy in cohorts that training never saw, and the saved model's calibration."""

from dataclasses import replace

import pandas as pd
from matplotlib.axes import Axes

from netassets.catalogue.classifiers import OWN
from netassets.core.names import POOLED
from netassets.core.target import DEFAULT_LABELS
from netassets.core.verdict_terms import HOLDS_UNSEEN, metric_name
from netassets.report import words
from netassets.report.blocks import Blocks, Figure, Text, folded, one_of
from netassets.report.charts.canvas import Chart
from netassets.report.charts.heat import Shades, matrices
from netassets.report.charts.intervals import ChartColumn, Mark, Row, intervals
from netassets.report.charts.panels import Subplot, guide, panels
from netassets.report.looks import Look
from netassets.report.results import StoredResults, classifier_label, in_order, methods_in_order
from netassets.report.sections import survival

OTHERS = "others"
HELD_OUT = "Each comparison in unseen cohorts"
MOST_COHORTS_SIDE_BY_SIDE = 5


def blocks(results: StoredResults) -> Blocks:
    if results.settings.get("transfer"):
        yield from _left_out(results)
        yield from folded("From one cohort to another", _matrix(results))
        yield from folded("Survival in unseen cohorts", _survival(results))
    yield from folded("The saved model, and its calibration", _model(results))


def _rows(results: StoredResults, table: str, **equal: object) -> pd.DataFrame:
    return methods_in_order(results.rows(table, **equal), results.settings["transfer"])


def _titles(rows: pd.DataFrame, looks: dict[str, Look]) -> dict[tuple[str, str], str]:
    several = len(set(rows["classifier"]) - {OWN}) > 1
    return {
        (name, classifier): looks[name].label + (f", {classifier}" if several and classifier != OWN else "")
        for name, classifier in zip(rows["features"], rows["classifier"], strict=True)
    }


def held_out_aucs(
    scores: pd.DataFrame, pooled: pd.DataFrame, looks: dict[str, Look], cohorts: list[str]
) -> Chart:
    """From `transfer_scores` trained on the others, and `transfer_summary`'s pooled tests of 0.5."""
    metric = next(iter(pooled["metric"]), "auc")
    if metric == "c_index":
        scores = scores.assign(ci_low=scores["c_index_low"], ci_high=scores["c_index_high"])
    pooled = pooled.assign(
        ci_low=(pooled["ci_low"] + 0.5).clip(0), ci_high=(pooled["ci_high"] + 0.5).clip(upper=1)
    )
    column = ChartColumn(axis=metric_name(metric), reference=0.5)
    return _by_cohort(pd.concat([scores, pooled]), metric, column, looks, cohorts)


def _by_cohort(
    tests: pd.DataFrame, measure: str, column: ChartColumn, looks: dict[str, Look], cohorts: list[str]
) -> Chart:
    marks = {
        (row.test, row.features, row.classifier): Mark(
            looks[row.features], value, row.ci_low, row.ci_high, words.number(value, ".2f")
        )
        for row, value in zip(tests.itertuples(), tests[measure], strict=True)
    }
    titles, tested = _titles(tests, looks), set(tests["test"])
    rows = [
        Row(
            "all held-out cohorts" if test == POOLED else test,
            [marks.get((test, *method)) for method in titles],
        )
        for test in (*cohorts, POOLED)
        if test in tested
    ]
    return intervals(rows, [replace(column, title=title) for title in titles.values()])


def _left_out(results: StoredResults) -> Blocks:
    scores, summary = (
        _rows(results, "transfer_scores", train=OTHERS),
        _rows(results, "transfer_summary", test=POOLED),
    )
    metric = metric_name(results.target.metric)
    if scores[results.target.metric].isna().all():
        return
    text = (
        "Each cohort in turn was scored by models trained on all the others. It took no part in training "
        "or in building a co-expression network, and was corrected to match the others afterwards, without "
        "its outcomes. This is the nearest thing here to a new hospital."
    )
    if results.rows("batch_effect", stage="before").empty:
        text += " The cohorts came already corrected together, which holding one out cannot undo."
    yield Text(text)
    yield Figure(
        "held_out_auc",
        f"{metric} in each held-out cohort",
        "Lines are 95% intervals by DeLong's method. A method works in a new cohort if its interval lies "
        "right of 0.5. The last row is the weighted mean over cohorts, with an interval widened because "
        "they train each other's models.",
        held_out_aucs(scores, summary[summary["baseline"].isna()], results.looks, results.cohorts),
    )
    yield from folded(HELD_OUT, _differences(results, summary))


def _differences(results: StoredResults, summary: pd.DataFrame) -> Blocks:
    metric = metric_name(results.target.metric)
    yield from (Text(sentence) for sentence in results.verdict(HOLDS_UNSEEN)["sentence"])
    gains, titles, rows = (
        summary.dropna(subset=["baseline", "difference"]),
        _titles(summary, results.looks),
        [],
    )
    for row in gains.itertuples():
        note = f"{words.signed(row.difference)}, p = {words.p_value(row.p_adjusted)}"
        mark = Mark(results.looks[row.features], row.difference, row.ci_low, row.ci_high, note)
        rows.append(Row(f"{titles[row.features, row.classifier]} vs {results.label(row.baseline)}", [mark]))
    if rows:
        yield Figure(
            "held_out_differences",
            "Differences over all held-out cohorts",
            "Right of 0, the first method is better. Lines are 95% intervals. The p-values are adjusted "
            "for the number of methods and the intervals are not, so one may just miss 0 while its p is "
            "above 0.05.",
            intervals(rows, [ChartColumn(axis=f"Difference in {metric}", reference=0)], label_room=320),
        )


def _matrix(results: StoredResults) -> Blocks:
    scores, metric = _rows(results, "transfer_scores"), results.target.metric
    if scores.loc[scores["train"] != OTHERS, metric].isna().all():
        return
    trained = list(in_order(scores, train=[*results.cohorts, OTHERS])["train"].unique())
    tested = list(in_order(scores, test=results.cohorts)["test"].unique())
    frames = {
        title: scores[(scores["features"] == name) & (scores["classifier"] == classifier)]
        .pivot(index="train", columns="test", values=metric)
        .reindex(index=trained, columns=tested)
        .rename(index={OTHERS: "all others"})
        for (name, classifier), title in _titles(scores, results.looks).items()
    }
    together = len(tested) <= MOST_COHORTS_SIDE_BY_SIDE
    groups = {"": frames} if together else {title: {title: frame} for title, frame in frames.items()}
    caption = (
        f"Each cell is the {metric_name(metric)} of a model trained on the row's cohort and tested on the "
        "column's. Blue is better than chance, and red is worse. A pale column is a cohort that is hard to "
        "predict, and a pale row one that teaches little. No cohort is tested on itself, and any other blank "
        "cell could not be scored."
    )
    shades = Shades(metric_name(metric), "RdBu", 0, 1)
    yield from one_of(
        {
            title: [
                Figure(
                    f"transfer {title}",
                    "Cohort by cohort",
                    caption,
                    matrices(group, shades, "Trained on", "Tested on"),
                )
            ]
            for title, group in groups.items()
        }
    )


def _survival(results: StoredResults) -> Blocks:
    tests, curves = (
        _rows(results, table, test=POOLED) for table in ("transfer_survival", "transfer_survival_curves")
    )
    if chart := survival.kaplan_meier(results, tests, curves, results.settings["transfer"]):
        yield Figure(
            "held_out_survival",
            "Survival by prediction, over all held-out cohorts",
            f"{survival.READING} {survival.STRATIFIED}",
            chart,
        )
    tests = _rows(results, "transfer_survival")
    if tests["hazard_ratio"].notna().any():
        yield Figure(
            "held_out_hazard_ratios",
            "Hazard ratios in each held-out cohort",
            "The hazard ratio for a score higher by one standard deviation. Right of 1, patients with higher "
            "scores had the event sooner. Lines are 95% intervals, on a logarithmic axis. There is no ratio "
            "where scores are constant or events too few.",
            _by_cohort(
                tests,
                "hazard_ratio",
                ChartColumn(axis="Hazard ratio per SD", reference=1, log=True),
                results.looks,
                results.cohorts,
            ),
        )


def calibration(bins: pd.DataFrame, look: Look, risk: str = "risk") -> Chart:
    def draw(axes: Axes) -> None:
        guide(axes, [0, 1], [0, 1])
        axes.vlines(bins["predicted"], bins["ci_low"], bins["ci_high"], color=look.colour)
        axes.plot(bins["predicted"], bins["observed"], linestyle="", clip_on=False, **look.points)
        axes.set(xlim=(0, 1), ylim=(0, 1))

    return panels([Subplot("", f"Predicted {risk}", f"Observed {risk}", draw)], aspect=0.9)


def _model(results: StoredResults) -> Blocks:
    target = results.target
    for _, model in results.rows("model").iterrows():
        look = results.looks[model["features"]]
        classifier = f", {classifier_label(model['classifier'])}" if model["classifier"] != OWN else ""
        risk = (
            "risk of a poor outcome"
            if target.labels == DEFAULT_LABELS
            else f"chance of {target.labels.positive}"
        )
        if target.window:
            risk = f"risk of the event within {words.several(model['horizon'], 'year')}"
        yield Text(
            f"The saved model ({look.label}{classifier}) was fitted on {model['patients']:,} patients and "
            f"reads {words.several(model['genes_read'], 'gene')}. It gives the {risk}, and calls a patient "
            f"{target.labels.positive} above {words.percent(model['threshold'])}. Its out-of-fold "
            f"{metric_name(target.metric)} is {words.number(model[target.metric])}. Its Brier score is "
            f"{words.number(model['brier'])} (lower is better), against {words.number(model['brier_null'])} "
            f"for giving everybody the mean of {words.percent(model['mean_risk'])}."
        )
        if len(bins := results.rows("model_calibration")):
            yield Figure(
                "calibration",
                "Calibration",
                "Patients are grouped by their out-of-fold score. Points on the dotted line have scores that "
                "can be taken at face value, and the bars are 95% intervals. The calibration was fitted on "
                "these same scores, so new patients may lie further off.",
                calibration(bins, look, risk),
            )
