"""From each cohort's outcomes to the study's target, and the classes that go with it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.core.target import DEFAULT_LABELS, FIVE_YEARS, Labels, Metric, Target, Window, WindowSource
from netassets.prepare.outcome import classes_at
from netassets.prepare.spelling import heading_words
from netassets.prepare.window import best_split, should_move, split_at
from netassets.study.cohorts import AUTO, Outcome


class Settled(NamedTuple):
    target: Target
    samples: dict[str, pd.DataFrame]  # by cohort, with the classes and times to use
    windows: dict[str, Window]  # of the cohorts whose classes come from their times


def settle(
    samples: Mapping[str, pd.DataFrame],
    outcomes: Mapping[str, Outcome],
    metric: Metric,
    keep_five_years: bool,
    notes: Notes,
) -> Settled:
    """`samples` are as `read_outcomes` gives them, and `outcomes` are the settings in force."""
    labels = next(iter(outcomes.values())).class_labels
    samples = _without_opposed_times(samples, outcomes, labels, notes)
    by_time = [name for name, each in samples.items() if each["classed_by_time"].any()]
    windows = {name: outcomes[name].window for name in by_time}
    asked = any(outcomes[name].poor_before == AUTO for name in by_time)
    free = [
        name
        for name in by_time
        if outcomes[name].poor_before == AUTO or not (outcomes[name].writes_window or keep_five_years)
    ]
    source: WindowSource = "default" if free else "written"
    if free and (chosen := _from_follow_up([samples[name] for name in free], asked, labels, notes)):
        source, windows = "follow-up", windows | dict.fromkeys(free, chosen)
        if chosen != FIVE_YEARS:
            kind = (
                f"cohorts keep their ready-made classes, but the others' are drawn at {chosen.poor_before:g} "
                "years. To match them, write their window with `poor_before` and `good_after`"
            )
            notes.caution("outcome", kind, [name for name in samples if name not in by_time])
            samples |= {
                name: samples[name].assign(outcome=classes_at(samples[name], chosen)) for name in free
            }
    for name, each in samples.items():
        notes.add(name, "samples with no class", each.index[each["outcome"].isna()])

    timed = [name for name, each in samples.items() if len(_timed(each))]
    if metric == "c_index" and not timed:
        raise InputError(
            "`verdict: {metric: c_index}` needs times to an event, and no patient has one that can be used. "
            "Name their columns with `outcome: {time: ..., event: ...}`, or use `metric: auc`."
        )
    # A cohort with ready-made classes has no window of its own, though it may have times.
    window = min(windows.values() or [outcomes[name].window for name in timed]) if timed else None
    endpoint = " or ".join(distinct_endpoints([each.endpoint for each in outcomes.values()])) or None
    return Settled(Target(labels, endpoint, window, source if window else None, metric), samples, windows)


def distinct_endpoints(declared: list[str | None]) -> list[str]:
    """Each once, whatever its case and punctuation. `OS` is `overall survival`."""
    by_words: dict[str, str] = {}
    for endpoint in filter(None, declared):
        by_words.setdefault(heading_words(endpoint), endpoint)
    initials = {"".join(word[0] for word in words.split()) for words in by_words if " " in words}
    return [endpoint for words, endpoint in by_words.items() if words not in initials]


def _from_follow_up(cohorts: list[pd.DataFrame], asked: bool, labels: Labels, notes: Notes) -> Window | None:
    five_years, best = split_at(cohorts, FIVE_YEARS), best_split(cohorts)
    if not (asked or should_move(five_years, best)):
        return None
    gives = [
        f"{each.window.poor_before:g} y gives {labels.counted(each.poor, each.good)}"
        for each in dict.fromkeys([best, five_years])
    ]
    notes.add("outcome", "window chosen from follow-up", gives, 1)
    return best.window


def _timed(samples: pd.DataFrame) -> pd.DataFrame:
    return samples.dropna(subset=["time", "event"])


def _without_opposed_times(
    samples: Mapping[str, pd.DataFrame], outcomes: Mapping[str, Outcome], labels: Labels, notes: Notes
) -> dict[str, pd.DataFrame]:
    """A higher score means both the positive class and an earlier event, which a responder's does not."""
    given = [
        name
        for name, each in outcomes.items()
        if each.column and (each.positive or labels != DEFAULT_LABELS) and len(_timed(samples[name]))
    ]
    if not given or sum(_excess_events(_timed(samples[name])) for name in given) > 0:
        return dict(samples)
    notes.caution("outcome", f"times left out: {labels.positive} patients have their events later", given)
    return dict(samples) | {name: samples[name].assign(time=np.nan, event=np.nan) for name in given}


def _excess_events(samples: pd.DataFrame) -> float:
    """The positive class's events, less those expected from its share of the follow-up."""
    classed = samples.dropna(subset="outcome")
    positive = classed[classed["outcome"] == "poor"]
    share = positive["time"].sum() / (classed["time"].sum() or 1)
    return float(positive["event"].sum() - share * classed["event"].sum())
