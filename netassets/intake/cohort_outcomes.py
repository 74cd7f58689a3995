"""From a clinical table to each patient's time, event and class."""

import numpy as np
import pandas as pd

from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.intake.cohort_clinical import ClinicalTable
from netassets.intake.cohort_events import CLASSES, read_classes, read_events
from netassets.intake.cohort_patients import choose_tumours
from netassets.intake.cohort_times import read_years
from netassets.prepare.outcome import classify
from netassets.prepare.spelling import word_key
from netassets.study.cohorts import Outcome, SampleTypes

SERIES_TABLE_HINT = " (if the series' GEO page shows one, `series_table: true` downloads it)"


def read_outcomes(
    clinical: ClinicalTable,
    outcome: Outcome,
    notes: Notes,
    source: str,
    sample_types: SampleTypes = "primary",
) -> pd.DataFrame:
    """The outcome, time in years and event of each patient, indexed by the one sample chosen for them.

    The outcome is `poor` for the positive class and `good` for the other, whatever their labels. The flags
    `classed_by_time` and `may_be_good` let the classes be drawn again, at another window.
    """
    clinical = clinical.only(choose_tumours(clinical, sample_types, outcome.column, notes, source))
    given = clinical.require(outcome.column, "column") if outcome.column else clinical.find("outcome")
    if given is not None and not (outcome.column or _are_classes(given, outcome)):
        given = None
    years = event = pd.Series(np.nan, clinical.cells.index)
    # Ready-made classes may be of another endpoint, from which models would learn if the times were kept.
    names_times = not outcome.model_fields_set.isdisjoint({"time", "event"})
    wanted = [*outcome.time_columns, outcome.event] if names_times or not outcome.column else []
    lacking = [name for name in wanted if clinical.find(name) is None]
    if wanted and not lacking:
        events = clinical.require(outcome.event, "event")
        event = read_events(clinical, events, outcome.event_values, "event_values", notes, source)
        years = read_years(clinical, outcome, event, notes, source)
        classes = classify(years, event, *outcome.window)
        if given is not None:
            timed = years.notna() & event.notna()
            classes = _with_given_classes(classes, timed, given, clinical, outcome, notes, source)
    elif given is not None:
        classes = read_classes(clinical, given, outcome)
        notes.add(source, f"samples classed by the column '{given.name}', not by time", [], classes.count())
        notes.caution(source, "columns of the outcome not found, so no times", lacking if names_times else [])
    else:
        in_geo = "geo_accession" in clinical.cells
        raise InputError(
            f"{clinical.place} has no column {' or '.join(map(repr, lacking))}. Name the columns with "
            "`outcome: {time: ..., event: ..., unit: ...}`, or a column of classes with "
            "`outcome: {column: ..., class_values: ...}`, or give a `clinical:` table that has them"
            f"{SERIES_TABLE_HINT if in_geo else ''}. The columns are:{clinical.listing()}"
        )
    may_be_good = pd.Series(True, classes.index)
    if outcome.relapse:
        column = clinical.require(outcome.relapse, "relapse")
        relapse = read_events(clinical, column, outcome.relapse_values, "relapse_values", notes, source)
        may_be_good = relapse == 0
        kind = f"samples barred from the {outcome.class_labels.negative} class: relapsed, or not known"
        notes.add(source, kind, classes.index[~may_be_good])
        classes = classes.mask((classes == "good") & ~may_be_good)
    outcomes = pd.DataFrame({"outcome": classes, "time": years, "event": event})
    return outcomes.assign(classed_by_time=not (outcome.column or lacking), may_be_good=may_be_good)


def _are_classes(column: pd.Series, outcome: Outcome) -> bool:
    return bool(outcome.class_values) or column.map(word_key).isin(list(CLASSES)).any()


def _with_given_classes(
    by_time: pd.Series,
    timed: pd.Series,
    column: pd.Series,
    clinical: ClinicalTable,
    outcome: Outcome,
    notes: Notes,
    source: str,
) -> pd.Series:
    """A table has both times and classes. The classes stand in for missing times if the two agree."""
    given = read_classes(clinical, column, outcome)
    if outcome.column:
        return given
    opposed = given.notna() & by_time.notna() & (given != by_time)
    if opposed.any() and not {"time", "event", "poor_before", "good_after"} & outcome.model_fields_set:
        poor_before, good_after = outcome.window
        raise InputError(
            f"{clinical.place_of(column)} contradicts time and event for {opposed.sum()} samples (first: "
            f"{opposed.idxmax()}). Say which decides: `outcome: {{column: {column.name}}}`, or "
            f"`outcome: {{poor_before: {poor_before:g}, good_after: {good_after:g}}}`."
        )
    differing = timed & given.notna() & (given != by_time)
    notes.add(source, f"samples classed by time, against the column '{column.name}'", given.index[differing])
    if differing.any():
        return by_time
    notes.add(
        source, f"samples classed by the column '{column.name}': no time", given.index[~timed & given.notna()]
    )
    return by_time.where(timed, given)
