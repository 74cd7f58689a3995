import re

import numpy as np
import pandas as pd
import pytest
import yaml

from netassets.core.errors import InputError
from netassets.prepare.outcome import classify
from netassets_tests.intake.cohort_samples import MANY_CLASSES, MANY_PATIENTS, MANY_VALUES, load

EVENT = MANY_PATIENTS["event"]
DAYS = np.ceil(MANY_PATIENTS["time"] * 365.25)
BEGAN = pd.Series(pd.date_range("2005-01-03", periods=24, freq="41D"), DAYS.index)
ENDED = BEGAN + pd.to_timedelta(DAYS, "D")
# For the dead, the last follow-up is an earlier visit, or empty.
GDC = {
    "days_to_death": DAYS.where(EVENT == 1),
    "days_to_last_follow_up": DAYS.where(EVENT == 0, [100, np.nan, np.nan] * 8),
}


def timed(folder, columns, **outcome):
    return load(folder, MANY_VALUES, EVENT.to_frame().assign(**columns), outcome=outcome)


def assert_days(cohort):
    np.testing.assert_allclose(cohort.samples["time"], DAYS / 365.25)
    assert cohort.classes == MANY_CLASSES


def test_classes_follow_from_the_window():
    years, event = pd.Series([0.9, 0.9, 1, 3.9, 4, 4, np.nan]), pd.Series([1, 0, 1, 0, 1, np.nan, 1])
    assert list(classify(years, event, 1, 4).fillna("")) == ["poor", "", "", "", "good", "", ""]


@pytest.mark.parametrize("order", [1, -1])
def test_the_dead_are_timed_by_their_death_and_the_living_by_their_follow_up(tmp_path, order):
    assert_days(timed(tmp_path, GDC, time=list(GDC)[::order], unit="days"))


@pytest.mark.parametrize("named", GDC)
def test_one_of_two_time_columns_is_refused_with_the_other(tmp_path, named):
    with pytest.raises(InputError, match=r'`time: \["days_to_death", "days_to_last_follow_up"\]`'):
        timed(tmp_path, GDC, time=named, unit="days")


@pytest.mark.parametrize("never", [np.nan, 0])
@pytest.mark.parametrize(
    ("death", "follow_up"), [("daystodeath", "daystolastfollowup"), ("death_time", "censoring_time")]
)
def test_a_pair_of_time_columns_is_known_in_other_forms(tmp_path, death, follow_up, never):
    columns = {death: DAYS.where(EVENT == 1, never), follow_up: DAYS.where(EVENT == 0, 30)}
    for named in columns:
        with pytest.raises(InputError, match=rf'`time: \["{death}", "{follow_up}"\]`'):
            timed(tmp_path, columns, time=named, unit="days")
    assert_days(timed(tmp_path, columns, time=list(columns), unit="days"))


@pytest.mark.parametrize(
    ("death", "follow_up"),
    [("donor_survival_time", "donor_interval_of_last_followup"), ("DaysToDeath", "DaysToLFU"), ("t1", "t2")],
)
def test_a_stale_follow_up_is_known_by_its_values(tmp_path, death, follow_up):
    columns = {death: DAYS.where(EVENT == 1), follow_up: DAYS.where(EVENT == 0, DAYS // 3)}
    with pytest.raises(InputError, match=rf'`time: \["{death}", "{follow_up}"\]`'):
        timed(tmp_path, columns, time=follow_up, unit="days")
    assert_days(timed(tmp_path, columns, time=list(columns), unit="days"))


@pytest.mark.parametrize(
    ("named", "beside"),
    [
        ("time", {"age_at_death": 140 + np.arange(24)}),
        ("time", {"site": 150 + np.arange(24) % 3}),
        ("rfs_time", {"death": MANY_PATIENTS["time"] * 12 + 7}),
    ],
    ids=["an age", "a code", "a later event"],
)
def test_what_else_only_the_dead_have_is_no_second_half(tmp_path, named, beside):
    columns = {name: pd.Series(column, EVENT.index).where(EVENT == 1) for name, column in beside.items()}
    cohort = timed(tmp_path, columns | {named: MANY_PATIENTS["time"] * 12}, time=named, unit="months")
    assert cohort.classes == MANY_CLASSES


def test_times_that_are_0_for_the_living_are_refused(tmp_path):
    with pytest.raises(InputError, match="empty or 0 for 12 of the 12 patients with no event"):
        timed(tmp_path, {"days": DAYS * EVENT}, time="days", unit="days")


@pytest.mark.parametrize("form", ["%Y%m", "%Y%m%d"])
def test_dates_without_separators_are_no_numbered_days(tmp_path, form):
    columns = {"surgery": BEGAN.dt.strftime(form), "seen": ENDED.dt.strftime(form)}
    with pytest.raises(InputError, match="Write dates as 2019-11-29"):
        timed(tmp_path, columns, time="seen", start="surgery", unit="days")


def test_a_follow_up_that_ends_at_each_event_needs_no_second_column(tmp_path):
    columns = {"follow_up_days": DAYS, "days_to_death": GDC["days_to_death"]}
    assert_days(timed(tmp_path, columns, time="follow_up_days", unit="days"))
    columns = {"follow_up_days": DAYS, "days_to_relapse": GDC["days_to_death"] // 2}
    with pytest.raises(InputError, match=r'write `time: \["follow_up_days"\]`'):
        timed(tmp_path, columns, time="follow_up_days", unit="days")
    assert_days(timed(tmp_path, columns, time=["follow_up_days"], unit="days"))


@pytest.mark.parametrize(
    "beside",
    [{"date_of_death": ENDED}, {"year_of_death": ENDED.dt.year}, {"months_to_death": (DAYS / 30.44).round()}],
    ids=lambda beside: next(iter(beside)),
)
def test_the_same_deaths_in_another_form_are_no_second_half(tmp_path, beside):
    columns = {name: column.where(EVENT == 1) for name, column in beside.items()}
    assert_days(timed(tmp_path, columns | {"follow_up_days": DAYS}, time="follow_up_days", unit="days"))


def test_two_time_columns_may_have_different_units(tmp_path):
    columns = {
        "days_to_death": GDC["days_to_death"],
        "fu_months": GDC["days_to_last_follow_up"] / 365.25 * 12,
    }
    with pytest.raises(InputError, match=r'`time: \["days_to_death", "fu_months"\]`'):
        timed(tmp_path, columns, time="fu_months", unit="months")
    assert_days(timed(tmp_path, columns, time=list(columns), unit="months"))


def test_where_all_died_the_follow_up_is_told_by_its_name(tmp_path):
    columns = {"event": 1, "days_to_last_follow_up": 100, "days_to_death": DAYS}
    cohort = timed(tmp_path, columns, time=list(columns)[1:], unit="days")
    np.testing.assert_allclose(cohort.samples["time"], DAYS / 365.25)


def test_a_death_with_no_day_is_not_timed_by_an_earlier_visit(tmp_path):
    columns = GDC | {"days_to_death": GDC["days_to_death"].drop("P10")}
    cohort = timed(tmp_path, columns, time=list(GDC), unit="days")
    assert cohort.classes == ["", *MANY_CLASSES[1:]]
    assert cohort.notes["samples with an event but no time"] == 1


def test_a_death_of_another_cause_ends_the_follow_up(tmp_path):
    columns = {name: column.copy() for name, column in GDC.items()}
    columns["days_to_death"]["P33"], columns["days_to_last_follow_up"]["P33"] = DAYS["P33"], 30
    assert_days(timed(tmp_path, columns, time=list(GDC), unit="days"))


def test_a_negative_time_is_unknown_and_many_are_refused(tmp_path):
    cohort = timed(tmp_path, {"days": DAYS.mask(DAYS.index == "P33", -7)}, time="days", unit="days")
    assert cohort.classes == [*MANY_CLASSES[:-1], ""] and cohort.samples["time"].count() == 23
    assert cohort.notes["times taken as unknown: negative in 'days'"] == 1
    with pytest.raises(InputError, match="no lengths of follow-up"):
        timed(tmp_path, {"days": -DAYS}, time="days", unit="days")


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%d.%m.%Y", "%m/%d/%Y", "%m/%d/%y", "%d%b%Y", "%B %d, %Y"]
)
def test_dates_need_their_start(tmp_path, form):
    columns = {"surgery": BEGAN.dt.strftime(form), "seen": ENDED.dt.strftime(form)}
    with pytest.raises(InputError, match=r"'seen' holds dates.*`start`"):
        timed(tmp_path, columns, time="seen")
    assert_days(timed(tmp_path, columns, time="seen", start="surgery"))


@pytest.mark.parametrize("origin", ["1899-12-30", "1970-01-01"], ids=["spreadsheet", "R"])
def test_numbered_days_need_their_start(tmp_path, origin):
    days = {"surgery": (BEGAN - pd.Timestamp(origin)).dt.days, "seen": (ENDED - pd.Timestamp(origin)).dt.days}
    with pytest.raises(InputError, match=r"numbered days.*`start`"):
        timed(tmp_path, days, time="seen", unit="days")
    assert_days(timed(tmp_path, days, time="seen", start="surgery"))


def test_dates_of_death_and_of_last_contact(tmp_path):
    columns = {"surgery": BEGAN, "died": ENDED.where(EVENT == 1), "seen": ENDED.where(EVENT == 0, BEGAN)}
    assert_days(timed(tmp_path, columns, time=["died", "seen"], start="surgery"))
    columns = {"surgery": BEGAN, "date_of_death": columns["died"], "last_contact": columns["seen"]}
    with pytest.raises(InputError, match="only half of the follow-up"):
        timed(tmp_path, columns, time="last_contact", start="surgery")


@pytest.mark.parametrize("outcome", [{}, {"unit": "days"}, {"start": "surgery"}, {"start": "age"}])
def test_calendar_years_class_only_the_patients_whom_they_leave_in_no_doubt(tmp_path, outcome):
    columns = {"born": 1950, "surgery": BEGAN.dt.year, "seen": ENDED.dt.year, "age": 60}
    with pytest.raises(InputError, match=r"calendar years \(2005 to 2019\)") as refusal:
        timed(tmp_path, columns, time="seen", **outcome)
    remedy = yaml.safe_load("{" + re.search("add `(.*?)`", str(refusal.value))[1] + "}")
    cohort = timed(tmp_path, columns, time="seen", **outcome | remedy)
    years = ENDED.dt.year - BEGAN.dt.year
    assert list(cohort.samples["time"]) == list(years) and (years == 5).any()
    assert cohort.classes == list(np.where(years == 5, "", MANY_CLASSES))


def test_years_with_fractions_need_only_their_start(tmp_path):
    columns = {"surgery": 2005.25, "seen": 2005.25 + DAYS / 365.25}
    with pytest.raises(InputError, match='add `start: "surgery"` under'):
        timed(tmp_path, columns, time="seen")
    assert_days(timed(tmp_path, columns, time="seen", start="surgery"))


def test_five_years_in_days_are_no_calendar_years(tmp_path):
    days = 1900 + np.arange(24) * 5
    assert set(timed(tmp_path, {"os_days": days}, time="os_days", unit="days").classes) == {"good"}


@pytest.mark.parametrize(("days_a_month", "decimals"), [(30.44, 0), (30.44, 1), (30, 2), (365.25 / 12, 6)])
def test_a_short_follow_up_in_months_is_not_read_as_years(tmp_path, days_a_month, decimals):
    months = (np.random.default_rng(0).integers(20, 760, 24) / days_a_month).round(decimals)
    with pytest.raises(InputError, match=r"may be months as well as years.*`unit: months`"):
        timed(tmp_path, {"time": months})
    cohort = timed(tmp_path, {"time": months}, unit="months")
    np.testing.assert_allclose(cohort.samples["time"], months / 12)


def test_months_that_were_worked_out_from_days_are_known_however_few(tmp_path):
    months = (np.random.default_rng(0).integers(20, 360, 24) / 30.44).round(2)
    with pytest.raises(InputError, match="may be months as well as years"):
        timed(tmp_path, {"time": months})


@pytest.mark.parametrize("decimals", [2, 3, 6])
def test_a_long_follow_up_in_years_needs_no_unit(tmp_path, decimals):
    years = (np.random.default_rng(0).integers(20, 7000, 24) / 365.25).round(decimals)
    np.testing.assert_allclose(timed(tmp_path, {"time": years}).samples["time"], years)


@pytest.mark.parametrize(
    "seen", [["01/02/2015"] * 24, ["2015-01-30"] * 23 + ["2015-02-30"]], ids=["day or month", "no such day"]
)
def test_a_doubtful_date_is_refused(tmp_path, seen):
    began = "03/04/2005" if "/" in seen[0] else "2005-04-03"
    with pytest.raises(InputError, match=f"'{seen[-1]}' cannot be read as one certain date"):
        timed(tmp_path, {"surgery": began, "seen": seen}, time="seen", start="surgery")


def test_an_assumed_unit_is_noted(tmp_path):
    kind = "times in 'time' read as years: no `unit`"
    assert timed(tmp_path, {"time": DAYS / 365.25}).notes[kind] == 24
    assert kind not in timed(tmp_path, {"time": DAYS / 365.25}, unit="years").notes
