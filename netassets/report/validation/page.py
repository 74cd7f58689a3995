"""One self-contained page on a locked model in another cohort."""

from collections.abc import Callable, Iterator
from functools import partial

from netassets.core.names import OWN_BATCH, REFERENCE
from netassets.core.target import DEFAULT_LABELS
from netassets.report import words
from netassets.report.blocks import Block, Blocks, Cell, Details, Figure, PageTable, Text, one_of
from netassets.report.charts.canvas import house_style
from netassets.report.charts.plot import Plot
from netassets.report.page import page_files
from netassets.report.validation import figures
from netassets.report.validation.answers import Metrics, opening
from netassets.schema.validation import THIRDS, Findings, Subject

KIND = "validation"
_WIDE, _SQUARE = 680, 400

_RANKING = {
    "c_index": ("C-index", ".3f"),
    "auc": ("AUC", ".3f"),
    "hazard_ratio": ("Hazard ratio per SD of the score", ".2f"),
    "odds_ratio": ("Odds ratio per SD of the score", ".2f"),
    "hazard_ratio_groups": ("Hazard ratio of the predicted groups", ".2f"),
    "sensitivity": ("Sensitivity", ".0%"),
    "specificity": ("Specificity", ".0%"),
}
_CALIBRATION = {
    "expected_risk": ("Mean predicted risk", ".1%"),
    "observed_risk": ("Observed risk", ".1%"),
    "observed_to_expected": ("Observed to predicted", ".2f"),
    "calibration_slope": ("Calibration slope", ".2f"),
    "brier": ("Brier score", ".3f"),
    "brier_null": ("Brier score of one risk for all", ".3f"),
}
_GAIN = {
    "adjusted_hazard_ratio": ("Adjusted hazard ratio per SD", ".2f"),
    "adjusted_odds_ratio": ("Adjusted odds ratio per SD", ".2f"),
    "c_index_clinical": ("C-index of clinical data", ".3f"),
    "c_index_clinical_plus": ("C-index with the score", ".3f"),
    "c_index_gain": ("Gain in C-index", "+.3f"),
    "auc_clinical": ("AUC of clinical data", ".3f"),
    "auc_clinical_plus": ("AUC with the score", ".3f"),
    "auc_gain": ("Gain in AUC", "+.3f"),
}
_PATIENTS = {
    "samples": "Samples in the expression data",
    "no_outcome": "Left out: not chosen, or no outcome",
    "not_scored": "Left out: could not be scored",
    "overlap": "Left out: training patients",
    "replicates": "Left out: replicates of other samples",
    "patients": "Patients in this validation",
    "events": "with an event at any time",
    "poor": "in the {positive} class",
    "good": "in the {negative} class",
}


def validation_page(findings: Findings, subject: Subject) -> bytes:
    metrics = Metrics(findings.metrics)
    with house_style():
        sections = {
            "Ranking": _ranking(findings, subject, metrics),
            "Survival": _survival(findings, subject, metrics),
            "Calibration": _calibration(findings, subject, metrics),
            "Clinical value": _clinical_value(findings, subject, metrics),
            "Patients and methods": _methods(findings, subject, metrics),
        }
        filled = {title: found for title, blocks in sections.items() if (found := list(blocks))}
        title = f"{dict(subject.provenance).get('study', 'A model')} ({subject.model}) on {subject.cohort}"
        return page_files(title, opening(findings, subject), filled, KIND)["report.html"]


def _figure(title: str, caption: str, draw: Callable[[float], Plot], width: float) -> Figure:
    return Figure(title, title, caption, lambda room: draw(min(room, width)))


def _table(title: str, caption: str, measures: dict[str, tuple[str, str]], metrics: Metrics) -> PageTable:
    def row(metric: str, label: str, form: str) -> list[str | Cell]:
        value, *ends = (words.number(each, form) for each in metrics[metric])
        return [label, Cell(value, "strong"), "" if words.UNDEFINED in ends else " to ".join(ends)]

    rows = [row(metric, *how) for metric, how in measures.items() if metric in metrics]
    return PageTable(title, caption, ["Measure", "Value", "95% interval"], rows)


def _classes(subject: Subject) -> str:
    positive, negative = subject.labels
    if subject.window is None:
        return f"The classes {positive} and {negative} were given in the clinical table."
    before, after = (words.several(each, "year") for each in subject.window)
    return (
        f"{words.capital(positive)} is the event before {before}, and {negative} is follow-up of {after} "
        "without it."
    )


def _ranking(findings: Findings, subject: Subject, metrics: Metrics) -> Blocks:
    positive, negative = subject.labels
    caption = f"The AUC is how often a {positive} patient scores above a {negative} one, and 0.5 is chance. "
    if "c_index" in metrics:
        caption += "The C-index is the same for any two patients of whom one is known to have done worse. "
    caption += (
        f"{_classes(subject)} Sensitivity and specificity are at the model's own threshold, "
        f"{words.number(subject.threshold)}."
    )
    yield _table("How well the scores rank patients", caption, _RANKING, metrics)
    if findings.roc.empty:
        remedy = " Choose another window with --poor-before and --good-after." if subject.window else ""
        yield Text(f"There is no AUC, since the patients are not of both classes.{remedy}")
        return
    cut = 1 - metrics["specificity"][0], metrics["sensitivity"][0]
    caption = (
        f"Of {subject.labels.counted(metrics.count('poor'), metrics.count('good'))}. Nearer the top left "
        "corner is better."
    )
    if findings.batches > 1:
        caption += " The curve pools the technical batches, and the AUC does not."
    yield _figure("ROC curve", caption, partial(figures.roc_curve, findings.roc, cut), _SQUARE)


def _survival(findings: Findings, subject: Subject, metrics: Metrics) -> Blocks:
    names = dict(zip(DEFAULT_LABELS, subject.labels, strict=True))
    panes: dict[str, list[Block]] = {}
    for grouping, groups in findings.survival.items():
        caption = "Kaplan-Meier curves with 95% intervals. "
        if grouping == THIRDS:
            caption += "The cuts are this cohort's own, and were made without its outcomes."
        elif len(groups) == 1:
            caption += f"The model predicts every patient {names[next(iter(groups))]}."
        else:
            caption += (
                f"The hazard ratio of predicted {' to '.join(subject.labels)} is "
                f"{metrics.text('hazard_ratio_groups')}, and the "
                f"log-rank p is {words.p_value(metrics['log_rank_p'][0])}."
            )
        draw = partial(figures.survival_curves, groups, names)
        panes[grouping] = [_figure(f"Survival by score: {grouping.lower()}", caption, draw, _WIDE)]
    yield from one_of(panes)


def _calibration(findings: Findings, subject: Subject, metrics: Metrics) -> Blocks:
    if findings.calibration.empty:
        return
    caption = (
        "Observed to predicted is above 1 where the model understates risk. A slope below 1 means that its "
        "risks are too extreme. A lower Brier score is better."
    )
    yield _table(f"Calibration{_at_horizon(findings, subject)}", caption, _CALIBRATION, metrics)
    caption = (
        "Patients are in equal groups by predicted risk, and the bars "
        "are 95% intervals. Points on the dotted "
        "line have risks that can be taken at face value."
    )
    yield _figure(
        "Predicted and observed risk",
        caption,
        partial(figures.calibration_plot, findings.calibration),
        _SQUARE,
    )


def _at_horizon(findings: Findings, subject: Subject) -> str:
    return f" at {words.several(subject.horizon, 'year')}" if findings.survival else ""


def _clinical_value(findings: Findings, subject: Subject, metrics: Metrics) -> Blocks:
    if findings.covariates:
        caption = (
            f"A regression on {words.listed(findings.covariates)} was "
            "fitted in this cohort, without and with the "
            "score. Both are judged on the patients that they were fitted "
            "on, which flatters them. The test of "
            "the adjusted ratio decides whether the score adds anything: p = "
            f"{words.p_value(metrics['adjusted_p'][0])}."
        )
        yield _table("Gain over clinical data", caption, _GAIN, metrics)
    if findings.net_benefit.empty:
        return
    caption = (
        "Net benefit is the share of patients rightly treated, less "
        "those needlessly treated at the odds of the "
        "threshold. A strategy is of use where its curve is above the others."
    )
    if not findings.risks:
        caption += (
            " The model's scores are no risks here, so they were turned "
            "into risks on these same patients: its "
            "curve shows what it could do once calibrated for this platform, and is somewhat optimistic."
        )
    if findings.covariates:
        caption += " The curves with clinical data were fitted on these patients."
    draw = partial(figures.decision_curves, findings.net_benefit)
    yield _figure(f"Decision curve{_at_horizon(findings, subject)}", caption, draw, _WIDE)


def _methods(findings: Findings, subject: Subject, metrics: Metrics) -> Blocks:
    rows = [
        [label.format(**subject.labels._asdict()), words.count(metrics[metric][0])]
        for metric, label in _PATIENTS.items()
        if metric in metrics
    ]
    yield PageTable(
        "Patients", "The file scores.tsv says why each sample was left out.", ["", "Number"], rows
    )
    yield Text(_methods_text(findings, subject, metrics))
    yield Details("All notes on the input", [Text(note.sentence) for note in subject.notes])
    origin: list[list[str | Cell]] = [[name, Cell("", "file", value)] for name, value in subject.provenance]
    yield Details(
        "Where the model came from", [PageTable("Provenance", "", ["Item", "Value"], origin, range(0))]
    )


def _correction_text(findings: Findings, subject: Subject) -> Iterator[str]:
    if not subject.corrections:  # the model reads no gene
        return
    others = {OWN_BATCH: "this cohort's own samples", REFERENCE: "separate reference samples"}
    source = words.listed(others.get(name, f"the training cohort {name}") for name in subject.corrections)
    if subject.formula:
        yield (
            "Each sample was scored alone, with no batch correction. The scores' mean and spread in "
            f"{source} placed the threshold on this platform."
        )
        return
    if findings.batches > 1:
        yield "Differences between technical batches were removed first, without using outcomes."
    yield (
        "Expression was brought to the training cohorts' scale by add-on ComBat, with the batch effect "
        f"estimated from {source}."
    )


def _methods_text(findings: Findings, subject: Subject, metrics: Metrics) -> str:
    timed = bool(findings.survival)
    sentences = [
        f"The model ({subject.method}, reading "
        f"{words.several(subject.genes, 'gene')}) and its threshold were "
        "locked before it was applied to this cohort, and no outcome took part in scoring."
    ]
    sentences += _correction_text(findings, subject)
    if subject.endpoint:
        sentences.append(f"The endpoint was {subject.endpoint}.")
    sentences.append(_classes(subject))
    if "overlap" in metrics:
        sentences.append(
            "Patients were matched to the training patients by expression, and matches were left out."
        )
    sentences.append("The AUC has DeLong's interval, and sensitivity and specificity have Wilson's.")
    if timed:
        sentences.append(
            "The C-index is Harrell's, with an infinitesimal jackknife interval. Hazard ratios are from Cox "
            "regression with Efron's rule for ties, and have Wald intervals."
        )
    else:
        sentences.append("Odds ratios are from logistic regression, and have Wald intervals.")
    if findings.batches > 1:
        sentences.append(f"Patients were compared within {findings.batches} technical batches.")
    if timed and not findings.net_benefit.empty:
        sentences.append("Risks at the horizon allow for censoring by inverse probability weights.")
    if findings.covariates:
        sentences.append("A missing covariate was given the cohort's mean.")
    return " ".join(sentences)
