"""From a clinical table's durations or dates to years of follow-up."""

import re

import numpy as np
import pandas as pd

from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.intake.cohort_clinical import FEWEST_TO_JUDGE, ClinicalTable, filled, without_unit
from netassets.intake.cohort_events import EVENT_HEADING
from netassets.prepare.spelling import heading_words
from netassets.study.cohorts import Outcome

PER_YEAR = {"years": 1, "months": 12, "weeks": 365.25 / 7, "days": 365.25}
UNIT_WORDS = {"yr": "years", "mo": "months", "mth": "months", "wk": "weeks"} | {
    unit.removesuffix("s"): unit for unit in PER_YEAR
}
# Headings, as `heading_words` gives them. The 5 of "5 year survival" is no unit of its column.
NAMED_UNIT = re.compile(rf"(?<!\d )\b({'|'.join(UNIT_WORDS)})s?\b")
TIME_HEADING = re.compile(rf"\b(?:time|date|(?:{'|'.join(UNIT_WORDS)})s?)\b")
FOLLOW_UP_HEADING = re.compile(
    r"\b(?:follow ?up|fu|cens\w*|last ?(?:follow ?up|contact|seen|visit|known ?alive))\b"
)
# A time to relapse ends before the death that another column gives.
ENDPOINT_HEADING = re.compile(rf"{EVENT_HEADING.pattern}|\b(?:free|ttp|ttr|pfi|dfi|[a-z]{{1,3}}fs)\b")
GLUED = re.compile(r"^((?:day|month|year)s|time)to(?=\w)")  # as in Firehose's `daystodeath`
# Longer follow-up is taken for a mistake of unit; less readily where the unit is written out.
LONGEST_ASSUMED, LONGEST_WRITTEN = 30, 100
# A trial that ran for this many months or more could be read as one of as many years.
FEWEST_MONTHS = 15
MOST_UNTIMED = 0.1  # the share of patients without the event who may lack a time, beyond that of the others
ROUNDING = 0.1  # years by which one time can differ in two units
DAYS_A_MONTH = (30, 30.4, 365 / 12, 365.25 / 12, 30.44, 30.5)
STAND_INS = (99, 999, 9999, 99999)  # for "unknown", in registries and statistics packages
FIRST_DAY_NUMBER = 10_000  # spreadsheets, R and SAS number every day since 1998 higher than this
LAST_DAY_NUMBER = 100_000  # and none this high, as 201911 and 20191129 are
DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d|\d\d?\W?[A-Za-z]{3,9}\W*\d\d|[A-Za-z]{3,9} \d\d?,? \d"
DATE_FORMS = [
    *("%Y %m %d", "%d %m %Y", "%m %d %Y", "%y %m %d", "%d %m %y", "%m %d %y"),
    *("%d %b %Y", "%d %b %y", "%b %d %Y", "%d %B %Y", "%B %d %Y"),
]


def read_years(
    clinical: ClinicalTable, outcome: Outcome, event: pd.Series, notes: Notes, source: str
) -> pd.Series:
    """Years to the event or, without one, to the end of follow-up. NaN where that is not known."""
    columns = [clinical.require(name, "time") for name in outcome.time_columns]
    if isinstance(outcome.time, str):
        _refuse_one_of_a_pair(clinical, columns[0], event, outcome.unit)
    # Times of events are in the columns that patients without one leave empty.
    columns.sort(key=lambda column: (_timed(column)[event == 0].sum(), _is_named_for_follow_up(column)))
    # One `unit` cannot describe columns whose headings name different ones.
    mixed = len({_named_unit(column, outcome.unit) for column in columns}) > 1
    each = pd.DataFrame()
    for at, column in enumerate(columns):
        own = outcome.model_copy(update={"unit": _named_unit(column, outcome.unit)}) if mixed else outcome
        each[at] = _in_years(clinical, column, own, notes, source)
    years = each.max(axis=1)
    if len(columns) > 1:
        # A further column of follow-up is as stale for those with the event as the last.
        of_events = [0, *(at for at in range(1, len(columns) - 1) if _times_only_events(columns[at], event))]
        years = years.mask(event == 1, each[of_events].min(axis=1))
        kind = f"samples with an event, timed by this column and not by '{columns[-1].name}'"
        notes.add(source, kind, [columns[at].name for at in of_events], years[event == 1].count())
    notes.caution(source, "samples with an event but no time", years.index[(event == 1) & years.isna()])
    if years[event == 0].isna().mean() > years[event == 1].isna().mean() + MOST_UNTIMED:
        kind = "samples with no event and no time, which overstates risk: add their follow-up to `time`"
        notes.caution(source, kind, years.index[(event == 0) & years.isna()])
    _require_times_of_both_kinds(years, event, clinical.place_of(columns[0]))
    return years


def _heading(column: pd.Series) -> str:
    return GLUED.sub(r"\1 to ", heading_words(str(column.name)))


def _timed(column: pd.Series) -> pd.Series:
    """For each cell, whether it holds a time. Some tables write 0 for an event that never came."""
    return filled(column) & ~column.str.fullmatch(r"0+(?:[.,]0*)?")


def _named_units(column: pd.Series) -> set[str]:
    return {UNIT_WORDS[word] for word in NAMED_UNIT.findall(_heading(column))}


def _named_unit(column: pd.Series, otherwise: str) -> str:
    named = _named_units(column)
    return named.pop() if len(named) == 1 else otherwise


def _is_named_for_follow_up(column: pd.Series) -> bool:
    words = _heading(column)
    return bool(FOLLOW_UP_HEADING.search(words)) and not EVENT_HEADING.search(words)


def _times_only_events(column: pd.Series, event: pd.Series) -> bool:
    return _is_filled_for_events(column, event, 0) and not _is_named_for_follow_up(column)


def _is_filled_for_events(column: pd.Series, event: pd.Series, least: float) -> bool:
    timed = _timed(column)
    return bool(timed[event == 1].mean() > least and timed[event == 0].mean() < 0.1)


def _refuse_one_of_a_pair(clinical: ClinicalTable, column: pd.Series, event: pd.Series, unit: str) -> None:
    """Many tables keep the time of the event apart from the last follow-up, which is stale for the dead."""
    for _, other in clinical.cells.items():
        for ours_is_follow_up, pair in ((True, (other, column)), (False, (column, other))):
            if len(samples := _timed_otherwise(*pair, event, unit, ours_is_follow_up)):
                alone = f' If it does end at each event, write `time: ["{column.name}"]`.'
                raise InputError(
                    f"{clinical.place_of(column)} is only half of the follow-up: sample {samples[0]} has "
                    f"'{column[samples[0]]}' there, and '{other[samples[0]]}' in '{other.name}'. Name both: "
                    f'`time: ["{pair[0].name}", "{pair[1].name}"]`.{alone if ours_is_follow_up else ""}'
                )


def _timed_otherwise(
    of_events: pd.Series, follow_up: pd.Series, event: pd.Series, unit: str, with_event: bool
) -> pd.Index:
    """If two columns are such a pair, the patients with, or without, the event in whom they differ."""
    if not _is_filled_for_events(of_events, event, 0.5):
        return event.index[:0]
    died, seen = (
        pd.to_numeric(each.str.replace(",", "."), errors="coerce") / PER_YEAR[_named_unit(each, unit)]
        for each in (of_events, follow_up)
    )
    words = _heading(of_events)
    by_names = (
        EVENT_HEADING.search(words) and TIME_HEADING.search(words) and _is_named_for_follow_up(follow_up)
    )
    # Under any headings: all events have a time there, never before the last visit and on the same scale.
    by_values = (
        with_event
        and not ENDPOINT_HEADING.search(_heading(follow_up))
        and "age" not in words.split()
        and _is_filled_for_events(of_events, event, 0.9)
        and died.nunique() >= FEWEST_TO_JUDGE
        and (died < seen - ROUNDING)[event == 1].mean() < 0.1
        and died.max() < 2 * seen.max()
    )
    ours, theirs = (follow_up, of_events) if with_event else (of_events, follow_up)
    if ours.str.match(DATE).any():
        differing = theirs.str.match(DATE) & (theirs != ours)
    else:  # a calendar year is no duration
        differing = ((died if with_event else seen) < LONGEST_WRITTEN) & ~((died - seen).abs() < ROUNDING)
    return event.index[differing & (event == int(with_event)) & bool(by_names or by_values)]


def _require_times_of_both_kinds(years: pd.Series, event: pd.Series, place: str) -> None:
    """With `days_to_death` alone, the only good patients would be those who died late."""
    for happened, who in ((0, "no event"), (1, "an event")):
        these, others = (~(years[event == each] > 0) for each in (happened, 1 - happened))
        if len(these) >= FEWEST_TO_JUDGE and these.mean() >= 0.8 and others.mean() <= 0.2:
            raise InputError(
                f"{place} is empty or 0 for {these.sum()} of the {len(these)} patients with {who}, so the "
                "classes would be biased. Name the columns of both kinds of time, as in "
                "`time: [days_to_death, days_to_last_follow_up]`. Where the GDC leaves the second empty, "
                "name `days_to_follow_up`, and add its follow_up.tsv to an unpacked `clinical:`."
            )


def _in_years(
    clinical: ClinicalTable, column: pd.Series, outcome: Outcome, notes: Notes, source: str
) -> pd.Series:
    place = clinical.place_of(column)
    start = clinical.require(outcome.start, "start") if outcome.start else None
    column, unit_in_cells = without_unit(column)
    dates = _read_dates(clinical, [column] if start is None else [column, start])
    if dates and start is None:
        raise _not_durations(column, place)
    times = (dates[0] - dates[1]).dt.days.astype(float) if dates else clinical.numbers(column, notes, source)
    unit = "days" if dates else None  # where the values themselves settle it
    if not dates:
        began = None if start is None else clinical.numbers(start, notes, source)
        if _are_calendar_years(times):
            _require_room_for_years(clinical, times, began, outcome)
            unit = "years"
        if _are_numbered_days(times, place):
            if began is None:
                raise _not_durations(column, place)
            unit = "days"
        times = times if began is None else times - began
    if np.isinf(times).any() or 2 * (times < 0).sum() > times.count():
        raise InputError(
            f"{place} gives times from {times.min():g} to {times.max():g}, which are no lengths of "
            "follow-up. Check `time` and `start`, and leave a cell empty if it is unknown."
        )
    notes.caution(source, f"times taken as unknown: negative in '{column.name}'", times.index[times < 0])
    times = times.mask(times < 0).rename(column.name)
    if not unit and not _unit_is_confirmed(times, unit_in_cells, outcome, place):
        _refuse_months_as_years(times, place)
        span = [f"{times.min():g} to {times.max():g} years"]
        notes.add(source, f"times in '{column.name}' read as years: no `unit`", span, times.count())
    return times / PER_YEAR[unit or outcome.unit]


def _read_dates(clinical: ClinicalTable, columns: list[pd.Series]) -> list[pd.Series]:
    """The columns as dates, all in one form; an empty list if they hold something else."""
    cells = pd.concat([column[filled(column)] for column in columns], keys=range(len(columns)))
    if not cells.str.match(DATE).mean() > 0.5:
        return []
    # Without the time of day, and in parts: `01NOV2011` is 01, NOV and 2011.
    parts = cells.str.replace(r"[T ]\d\d?:.*", "", regex=True).str.findall(r"\d+|[A-Za-z]+")
    readings = [pd.to_datetime(parts.str.join(" "), format=form, errors="coerce") for form in DATE_FORMS]
    best, *others = sorted(readings, key=pd.Series.count, reverse=True)
    doubtful = best.isna()
    for other in others:
        doubtful |= (other != best) & other.notna().all()
    if doubtful.any():
        at, sample = doubtful.idxmax()
        raise InputError(
            f"{clinical.place_of(columns[at])}, sample {sample}: '{cells[at, sample]}' cannot be read as one "
            "certain date. Write every date as year-month-day, such as 2019-11-29."
        )
    everyone = pd.MultiIndex.from_product([range(len(columns)), columns[0].index])
    return [best.reindex(everyone).loc[at] for at in range(len(columns))]


def _are_calendar_years(numbers: pd.Series) -> bool:
    known = numbers.dropna()
    in_days = "days" in _named_units(numbers)  # five years are some 1,900 of them
    return len(known) > 1 and known.between(1900, 2100).mean() > 0.8 and not in_days


def _require_room_for_years(
    clinical: ClinicalTable, ended: pd.Series, began: pd.Series | None, outcome: Outcome
) -> None:
    """From 2010 to 2015 is anything between four years and six, so the classes need a year between them."""
    poor_before, good_after = outcome.window
    lower = max(int(poor_before), 1)
    whole = (ended.dropna() % 1 == 0).all()
    room = not whole or (poor_before % 1 == 0 and good_after >= poor_before + 1)
    if began is not None and _are_calendar_years(began) and room:
        return
    others = (pd.to_numeric(each, errors="coerce") for _, each in clinical.cells.items())
    starts = [each for each in others if _are_calendar_years(each) and (each < ended).mean() > 0.5]
    start = max(starts, key=pd.Series.median).name if starts else "the column of the years of diagnosis"
    window = f", poor_before: {lower}, good_after: {lower + 1}"
    raise InputError(
        f"{clinical.place_of(ended)} holds calendar years ({ended.min():g} to {ended.max():g}), not lengths "
        "of follow-up. Name a column of durations with `time`, or columns of full dates with `time` and "
        f'`start`. With nothing but years, add `start: "{start}"{"" if room else window}` under `outcome:`'
        f"{'' if room else '. Years give a length only to within one, so that gap leaves out the doubtful'}."
    )


def _are_numbered_days(times: pd.Series, place: str) -> bool:
    known = times.dropna()
    if (known > LAST_DAY_NUMBER).any():
        raise InputError(f"{place} holds numbers such as {known.max():.0f}. Write dates as 2019-11-29.")
    return bool((known > FIRST_DAY_NUMBER).mean() > 0.8)


def _not_durations(column: pd.Series, place: str) -> InputError:
    return InputError(
        f"{place} holds dates or numbered days, not lengths of follow-up. Under `outcome:`, name the column "
        "of the dates on which follow-up began with `start`, or name a column of durations with `time`."
    )


def _unit_is_confirmed(times: pd.Series, unit_in_cells: str, outcome: Outcome, place: str) -> bool:
    """Whether the study or the table names the unit. Times that contradict it are refused."""
    named = {UNIT_WORDS.get(unit_in_cells, unit_in_cells)} if unit_in_cells else _named_units(times)
    if named and outcome.unit not in named:
        remedy = f"set `unit: {min(named)}`" if min(named) in PER_YEAR else "remove it, and set `unit`"
        raise InputError(f"{place} gives its times in {min(named)}, but `unit` is {outcome.unit}: {remedy}.")
    others = times[times < times.max()]
    if times.max() in STAND_INS and len(others) >= FEWEST_TO_JUDGE and times.max() > 2 * others.max():
        raise InputError(
            f"{place}: {times.max():g} (sample {times.idxmax()}) looks like a code for an unknown time, "
            f"since the next longest is {others.max():g}. Leave such cells empty."
        )
    years = times.dropna() / PER_YEAR[outcome.unit]
    longest = LONGEST_WRITTEN if named or "unit" in outcome.model_fields_set else LONGEST_ASSUMED
    if years.max() > longest or (years > longest / 2).mean() > 0.5:
        raise InputError(
            f"{place} runs from {times.min():g} to {times.max():g} (sample {times.idxmax()}), which is "
            f"implausible in {outcome.unit}. Under `outcome:`, set `unit` to years, months, weeks or days."
        )
    too_short = len(years) >= FEWEST_TO_JUDGE and years.max() < outcome.window.good_after / 3
    if too_short and outcome.unit != "years" and not named:
        raise InputError(
            f"{place} runs from {times.min():g} to {times.max():g}. In {outcome.unit}, nobody is followed "
            f"for a third of `good_after` ({outcome.window.good_after:g} years). Give this cohort its own "
            "`outcome: {unit: ...}` or, if the unit is right, a shorter window."
        )
    return bool(named) or "unit" in outcome.model_fields_set


def _refuse_months_as_years(times: pd.Series, place: str) -> None:
    """Months are written whole, in tenths, or as a count of days divided by a month's length."""
    values = times.dropna().unique()

    def whole(numbers: np.ndarray, rounding: float) -> bool:
        return bool((np.abs(numbers - numbers.round()) <= rounding).mean() > 0.95)

    from_days = len(values) >= FEWEST_TO_JUDGE and any(whole(values * days, 0.16) for days in DAYS_A_MONTH)
    # Years are written in tenths too, and are then told by their range alone.
    if times.max() > FEWEST_MONTHS if whole(values * 10, 0.05) else from_days:
        raise InputError(
            f"{place} runs from {times.min():g} to {times.max():g}, which may be months as well as years. "
            "Under `outcome:`, write `unit: months` or `unit: years`."
        )
