"""The first screen of a validation: its questions, answered by fixed rules."""

import pandas as pd

from netassets.core.verdict_terms import CANNOT_TELL, NO, NOT_ASKED, USEFUL_OVER_CHANCE, YES, answer_in_words
from netassets.report import words
from netassets.report.answers import Answer
from netassets.report.blocks import Opening
from netassets.schema.validation import Findings, Subject

USEFUL_RATIO = 1.2  # for one standard deviation of the score
NEAR_ONE = 1.5  # as a factor, for observed to expected risk and for the calibration slope


class Metrics:
    """The rows of a validation, by name."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._rows = {metric: tuple(numbers) for metric, *numbers in table.itertuples(index=False)}

    def __contains__(self, metric: str) -> bool:
        return metric in self._rows and pd.notna(self._rows[metric][0])

    def __getitem__(self, metric: str) -> tuple[float, ...]:
        """The value and the ends of its interval."""
        return self._rows[metric]

    def count(self, metric: str) -> int:
        return int(self[metric][0]) if metric in self else 0

    def text(self, metric: str, form: str = ".2f") -> str:
        value, low, high = self[metric]
        return words.interval(value, low, high, form)


def opening(findings: Findings, subject: Subject) -> Opening:
    metrics = Metrics(findings.metrics)
    answer, sentence = _ranking(metrics)
    events = (
        words.several(metrics.count("events"), "event")
        if "events" in metrics
        else f"{metrics.count('poor'):,} {subject.labels.positive}"
    )
    return Opening(
        facts=[
            words.several(metrics.count("patients"), "patient"),
            events,
        ],
        headline=Answer(
            "Does the model predict outcome here?", answer, f"{answer_in_words(answer)}.", sentence
        ),
        basis=_overlap(metrics),
        questions=[
            _answer("Can its scores be taken as risks?", *_calibration(metrics, findings, subject)),
            _answer("Does it add to clinical data?", *_gain(metrics, findings)),
        ],
        warnings=[note.sentence for note in subject.notes if note.severity != "info"],
    )


def _answer(question: str, answer: str, sentence: str) -> Answer:
    return Answer(question, answer, answer_in_words(answer), sentence)


def _ranking(metrics: Metrics) -> tuple[str, str]:
    names = {metric: name for metric, name in (("c_index", "C-index"), ("auc", "AUC")) if metric in metrics}
    if not names:
        return CANNOT_TELL, "No two patients with different outcomes can be compared."
    _, low, high = metrics[next(iter(names))]
    found = " and ".join(f"its {name} is {metrics.text(metric, '.3f')}" for metric, name in names.items())
    if low > 0.5:
        return YES, f"It ranks patients better than chance: {found}."
    if high < 0.5 + USEFUL_OVER_CHANCE:
        return NO, f"It does not rank patients usefully: {found}, where 0.5 is chance."
    return CANNOT_TELL, f"These patients allow both chance and a useful model: {found}."


def _overlap(metrics: Metrics) -> str:
    if "overlap" not in metrics:
        return "The patients could not be checked against the training patients, so some may be among them."
    if found := metrics.count("overlap"):
        return f"{words.several(found, 'training patient')} found in this cohort, and left out."
    return "No training patient was found in this cohort."


def _calibration(metrics: Metrics, findings: Findings, subject: Subject) -> tuple[str, str]:
    if not findings.risks:
        return NO, (
            "Here they are only an order of the patients, so calibration "
            "is not judged. The cohort set its own "
            "batch correction, which gives it the training cohorts' mean "
            "risk whatever its true one. For risks, "
            "give other, unselected samples from its platform as `reference`."
        )
    if "observed_risk" not in metrics and not findings.survival:
        return NOT_ASKED, "That takes patients of both classes, and this cohort does not have them."
    if "observed_risk" not in metrics:
        return NOT_ASKED, (
            "That takes patients with and without the event at "
            f"{words.several(subject.horizon, 'year')}, and "
            "this cohort does not have both."
        )
    sentence = (
        f"The model expects {words.percent(metrics['expected_risk'][0])} of the patients to be in the "
        f"{subject.labels.positive} class, and "
        f"{metrics.text('observed_risk', '.0%')} were. The calibration slope is "
        f"{metrics.text('calibration_slope')}, where 1 is perfect."
    )
    ends = [metrics[metric][1:] for metric in ("observed_to_expected", "calibration_slope")]
    if any(low > 1 or high < 1 for low, high in ends):
        return NO, sentence
    return (
        YES if all(low > 1 / NEAR_ONE and high < NEAR_ONE for low, high in ends) else CANNOT_TELL
    ), sentence


def _gain(metrics: Metrics, findings: Findings) -> tuple[str, str]:
    if not findings.covariates:
        return (
            NOT_ASKED,
            "No clinical data were compared. Name columns of the clinical table as `covariates`.",
        )
    timed = "adjusted_hazard_ratio" in metrics
    ratio, measure, name = ("hazard", "c_index", "C-index") if timed else ("odds", "auc", "AUC")
    _, low, high = metrics[f"adjusted_{ratio}_ratio"]
    sentence = (
        f"Allowing for {words.listed(findings.covariates)}, the {ratio} "
        "ratio for one standard deviation of the "
        f"score is {metrics.text(f'adjusted_{ratio}_ratio')}. The {name} goes from "
        f"{words.number(metrics[f'{measure}_clinical'][0])} to "
        f"{words.number(metrics[f'{measure}_clinical_plus'][0])}, a gain of "
        f"{metrics.text(f'{measure}_gain', '+.3f')}. The answer rests on the ratio, the more powerful test."
    )
    return (YES if low > 1 else NO if high < USEFUL_RATIO else CANNOT_TELL), sentence
