import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from netassets.core.errors import InputError
from netassets.study.cohorts import CohortEntry, Outcome
from netassets_tests.intake.cohort_samples import (
    CLASSES,
    MANY_CLASSES,
    MANY_PATIENTS,
    MANY_VALUES,
    PATIENTS,
    assert_clean,
    load,
)


def with_columns(folder, outcome=None, **columns):
    return load(folder, clinical=PATIENTS.assign(**columns), outcome=outcome)


def of_many(folder, outcome=None, keep=None, **columns):
    return load(folder, MANY_VALUES, MANY_PATIENTS.assign(**columns), outcome=outcome, keep=keep or {})


def with_events(folder, happened, censored, **outcome):
    return with_columns(folder, outcome, event=[happened, censored, censored, happened])


@pytest.mark.parametrize(
    "words",
    [
        "1/0",
        "1.0/0.0",
        "yes/no",
        "Y/N",
        "TRUE/FALSE",
        "dead/alive",
        "Dead/ALIVE.",
        "1:DECEASED/0:LIVING",
        "1:Recurred/0:DiseaseFree",
    ],
)
def test_event_words(tmp_path, words):
    assert_clean(with_events(tmp_path, *words.split("/")))


@pytest.mark.parametrize("blank", ["", "NA", "n/a", "null", "None", "--", "#N/A", "[Not Available]"])
def test_a_missing_time_or_event_gives_no_class(tmp_path, blank):
    cohort = with_columns(tmp_path, time=[blank, 2, 7, 7], event=[1, 0, blank, 0])
    assert cohort.classes == ["", "", "", "good"]
    assert list(cohort.samples[["time", "event"]].isna().sum()) == [1, 1]


@pytest.mark.parametrize(
    "words",
    [
        "2/1",
        "DOD/NED",
        "0:dead/1:alive",
        "relapse/none",
        "1/",
        "yes/-",
        "1:No progression/0:Progression",
        "1:NED/0:DOD",
    ],
)
def test_doubtful_events_are_refused_until_they_are_mapped(tmp_path, words):
    happened, censored = words.split("/")
    with pytest.raises(InputError, match=r"column 'event'.*event_values") as caught:
        with_events(tmp_path, happened, censored)
    assert f"'{happened}' (2)" in str(caught.value) and f"'{censored}' (2)" in str(caught.value)
    assert_clean(with_events(tmp_path, happened, censored, event_values={happened: 1, censored: 0}))


@pytest.mark.parametrize(
    ("words", "written", "unmapped"),
    [("2/1", {2: 1}, "1"), ("1/0", {1: 0, 2: 1}, "0"), ("no/yes", {"no": 1}, "yes")],
)
def test_half_a_mapping_is_not_completed_by_the_usual_codes(tmp_path, words, written, unmapped):
    with pytest.raises(InputError, match=f"meaning of '{unmapped}'"):
        with_events(tmp_path, *words.split("/"), event_values=written)


def test_classes_of_another_endpoint_leave_the_times_out_unless_they_are_named(tmp_path):
    response = ["good", "poor", "poor", "good"]
    for outcome, timed in (({}, 0), ({"time": "time"}, 4)):
        cohort = with_columns(tmp_path, {"column": "response", **outcome}, response=response)
        assert cohort.classes == response and cohort.samples["time"].count() == timed


def test_a_code_for_unknown_leaves_the_usual_codes(tmp_path):
    assert with_columns(tmp_path, {"event_values": {9: None}}, event=[1, 9, 0, 1]).classes == CLASSES


def test_a_mapped_word_may_have_a_comma(tmp_path):
    written = {"Dead Melanoma": 1, "Alive NSR": 0}
    assert_clean(with_events(tmp_path, "Dead, melanoma", "Alive, NSR", event_values=written))


@pytest.mark.parametrize(
    "heading",
    [
        *("OS_IND", "e.dmfs", "Dead", "dmfsEvent", "relapse (1=True)"),
        *("status (0=alive, 1=dead)", "survival (death=1; alive=0)", "relapse-free survival event"),
    ],
)
def test_one_is_the_event_where_the_heading_says_so(tmp_path, heading):
    cohort = with_columns(tmp_path, {"event": heading}, **{heading: PATIENTS["event"]})
    assert_clean(cohort)
    assert cohort.notes[f"samples with the event, taken to be these values of the column '{heading}'"] == 2


def test_one_is_the_event_in_the_columns_that_tcga_defines(tmp_path):
    columns = {"PFI": PATIENTS["event"], "PFI.time": PATIENTS["time"] * 365.25}
    assert_clean(with_columns(tmp_path, {"event": "PFI", "time": "PFI.time", "unit": "days"}, **columns))


def test_the_status_of_r_needs_both_its_codes(tmp_path):
    status = {"status": PATIENTS["event"] + 1}
    with pytest.raises(InputError, match=r'`event_values: {"1": 1 or 0, "2": 1 or 0}`'):
        with_columns(tmp_path, {"event": "status"}, **status)
    assert_clean(with_columns(tmp_path, {"event": "status", "event_values": {1: 0, 2: 1}}, **status))


def test_codes_that_go_against_another_column_are_refused(tmp_path):
    event = MANY_PATIENTS["event"]
    columns = {"OS": 1 - event, "OS.time": 1, "last_seen": event.map({1: "Died of Disease", 0: "Living"})}
    with pytest.raises(InputError, match=r"'OS' goes against the column 'last_seen'.*event_values"):
        of_many(tmp_path, {"event": "OS"}, **columns)
    assert of_many(tmp_path, {"event": "OS", "event_values": {1: 0, 0: 1}}, **columns).classes == MANY_CLASSES
    assert of_many(tmp_path, **columns).classes == MANY_CLASSES


@pytest.mark.parametrize(
    "heading",
    [
        *("censored", "OS_CNSR", "metastasis free", "no_relapse", "survival", "relapse (0=yes, 1=no)"),
        *("overall_survival", "vital_status", "survival status", "DFS", "event-free survival", "outcome2"),
        *("status (0=dead)", "dead or alive", "death (dead=0)"),
        *("status", "OS", "PFI", "os_status", "fustat", "never relapsed", "event: 1=none", "event_absent"),
    ],
)
def test_codes_are_not_guessed_under_any_other_heading(tmp_path, heading):
    reversed_events = {heading: 1 - PATIENTS["event"]}
    with pytest.raises(InputError, match="event_values"):
        with_columns(tmp_path, {"event": heading}, **reversed_events)
    assert_clean(with_columns(tmp_path, {"event": heading, "event_values": {0: 1, 1: 0}}, **reversed_events))


@pytest.mark.parametrize(("unit", "factor"), [("months", 12), ("weeks", 365.25 / 7), ("Day", 365.25)])
def test_times_need_their_unit(tmp_path, unit, factor):
    with pytest.raises(InputError, match=r"implausible in years.*`unit`"):
        with_columns(tmp_path, time=PATIENTS["time"] * factor)
    assert_clean(with_columns(tmp_path, {"unit": unit}, time=PATIENTS["time"] * factor))


def test_months_are_not_years_even_if_the_study_says_so(tmp_path):
    for outcome in ({}, {"unit": "years"}):
        with pytest.raises(InputError, match=r"from 3 to 200 .*`unit`"):
            with_columns(tmp_path, outcome, time=[3, 40, 90, 200])
    with pytest.raises(InputError, match="from 9 to 36"):
        with_columns(tmp_path, time=[9, 24, 30, 36])


def test_a_unit_in_the_table_must_agree_with_the_study(tmp_path):
    with pytest.raises(InputError, match="`unit: months`"):
        with_columns(tmp_path, {"time": "OS_MONTHS"}, OS_MONTHS=[1, 2, 3, 4])
    with pytest.raises(InputError, match="`unit: months`"):
        with_columns(tmp_path, {"time": "survival (mo)"}, **{"survival (mo)": [1, 2, 3, 4]})
    months = ["30 months", "30 months", "81 months", "60 months"]
    with pytest.raises(InputError, match="times in months"):
        with_columns(tmp_path, time=months)
    assert_clean(with_columns(tmp_path, {"unit": "months"}, time=months))


def test_days_with_a_thousands_separator_are_not_guessed(tmp_path):
    for days, mark in ((["913", "913", "2,465", "1,827"], "."), (["913", "913", "2.465", "1.827"], ",")):
        patients, outcome = PATIENTS.assign(time=days), {"unit": "days"}
        with pytest.raises(InputError, match=r"sample P3.*decimal mark or a thousands separator"):
            load(tmp_path, clinical=patients, outcome=outcome)
        assert load(tmp_path, clinical=patients, outcome=outcome, decimal=mark).classes == CLASSES


def test_years_are_not_read_in_another_cohorts_unit(tmp_path):
    with pytest.raises(InputError, match=r"from 0.5 to 12. In months, nobody .* a shorter window"):
        of_many(tmp_path, {"unit": "months"})
    named = of_many(tmp_path, {"time": "months", "unit": "months"}, months=MANY_PATIENTS["time"])
    assert named.classes == ["poor", ""] * 12


def test_a_code_for_an_unknown_time_is_not_long_survival(tmp_path):
    months = MANY_PATIENTS["time"] * 12
    with pytest.raises(InputError, match=r"999 \(sample P10\) looks like a code"):
        of_many(tmp_path, {"unit": "months"}, time=months.replace(6, 999))
    assert of_many(tmp_path, {"unit": "months"}, time=months.clip(upper=99)).classes == MANY_CLASSES


@pytest.mark.parametrize(("timed", "who"), [(1, "no event"), (0, "an event")])
def test_times_of_only_the_dead_or_only_the_living_are_refused(tmp_path, timed, who):
    with pytest.raises(InputError, match=f"empty or 0 for 12 of the 12 patients with {who}"):
        of_many(tmp_path, time=MANY_PATIENTS["time"].where(MANY_PATIENTS["event"] == timed))


def test_two_samples_of_one_patient_are_refused_until_one_is_chosen(tmp_path):
    numbers = np.arange(24) // 2
    columns = {"_PATIENT": [f"T{each}" for each in numbers], "tissue": ["breast", "node"] * 12}
    with pytest.raises(InputError, match=r"'_PATIENT': 12 patients .*P10 and P11.*`keep:`"):
        of_many(tmp_path, time=numbers + 1, event=1, **columns)
    assert (
        len(of_many(tmp_path, keep={"tissue": "breast"}, time=numbers + 1, event=1, **columns).classes) == 12
    )
    assert of_many(tmp_path, patient=numbers).classes == MANY_CLASSES
    assert of_many(tmp_path, time=6, event=0, case=["yes", "no"] * 12).classes == ["good"] * 24


def test_a_window_with_a_gap_and_no_relapse_in_the_good_class(tmp_path):
    window = {"poor_before": 1, "good_after": 4}
    gap = with_columns(tmp_path, window, time=[0.9, 1, 3.9, 4], event=1)
    assert gap.classes == ["poor", "", "", "good"]
    strict = with_columns(
        tmp_path, window | {"relapse": "recurred"}, time=[0.5, 5, 5, 5], recurred=["yes", "no", "yes", "NA"]
    )
    assert strict.classes == ["poor", "good", "", ""]
    assert strict.notes["samples barred from the good class: relapsed, or not known"] == 3


def test_a_cohort_with_no_classed_patient_loads(tmp_path):
    assert with_columns(tmp_path, time=1, event=0).classes == [""] * 4


def test_ready_made_classes(tmp_path):
    cohort = load(tmp_path, clinical=PATIENTS[[]].assign(Outcome=["Poor", "NA", "good", "GOOD"]))
    assert cohort.classes == CLASSES and cohort.samples["time"].isna().all()
    coded = PATIENTS[[]].assign(group=[1, 9, 0, 0])
    with pytest.raises(InputError, match=r"'0' \(2\), '1' \(1\).*class_values"):
        load(tmp_path, clinical=coded, outcome={"column": "group"})
    outcome = {"column": "group", "class_values": {1: "poor", 0: "good", 9: None}}
    assert load(tmp_path, clinical=coded, outcome=outcome).classes == CLASSES


def test_classes_beside_times(tmp_path):
    def classes(given, **outcome):
        patients = PATIENTS.assign(outcome=given, time=[2.5, None, 6.75, 5])
        return load(tmp_path, clinical=patients, outcome=outcome).classes

    agreeing, opposed = ["poor", "poor", "good", "good"], ["good", "poor", "good", "good"]
    assert classes(agreeing) == agreeing
    assert classes(agreeing, poor_before=2, good_after=2) == ["good", "", "good", "good"]
    assert classes(["dead", "alive", "alive", "dead"]) == CLASSES
    with pytest.raises(InputError, match=r"contradicts time and event for 1 samples \(first: P1\)"):
        classes(opposed)
    assert classes(opposed, column="outcome") == opposed


def test_the_classes_of_aces_agree_with_its_times(tmp_path, real_data):
    clinical = real_data / "cohorts/aces_clinical/clinical.tsv"
    values = pd.DataFrame(1.5, ["TP53"], pd.read_csv(clinical, sep="\t")["sample"])
    cohort = load(tmp_path, values, clinical.read_bytes())
    assert (cohort.classes.count("poor"), cohort.classes.count("good")) == (455, 1161)
    assert cohort.samples["subtype"].notna().all()


def test_outcome_columns_that_are_not_found_are_listed(tmp_path):
    patients = PATIENTS.rename(columns={"time": "os", "event": "status"})
    with pytest.raises(InputError, match=r"(?s)no column 'time' or 'event'.*  status: 0 \(2\), 1 \(2\)"):
        load(tmp_path, clinical=patients)
    with pytest.raises(InputError, match="2 columns named 'time'"):
        load(tmp_path, clinical=pd.concat([PATIENTS, PATIENTS[["time"]] + 1], axis=1))
    with pytest.raises(InputError, match="`clinical:`"):
        load(tmp_path, clinical=None)


def test_keep_and_subtypes(tmp_path):
    patients = PATIENTS.assign(
        tissue=["Tumour", "normal", "tumour", "tumour"], pam50=["LumA", "", "", "Basal"]
    )
    cohort = load(tmp_path, clinical=patients, keep={"tissue": "tumour"}, subtype_column="PAM50")
    assert cohort.samples["subtype"].fillna("").to_dict() == {"P1": "LumA", "P3": "", "P4": "Basal"}
    assert list(cohort.expression.loc["TP53"]) == [12.5, 10.25, 13]
    with pytest.raises(InputError, match=r"no sample has 'tumor'.*normal \(1\)"):
        load(tmp_path, clinical=patients, keep={"tissue": "tumor"})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "exactly one of"),
        ({"geo": "GSE1", "expression": "a"}, "exactly one of"),
        ({"geo": "GPL96"}, "such as GSE2034"),
        ({"geo": "GSE1", "platform": "U133A"}, "such as GPL96"),
        ({"geo": "GSE1", "study": "Wang"}, "`keep:`"),
        ({"geo": "GSE1", "outcome": {"poor_before": 60}}, "in years, whatever `unit` is"),
        ({"geo": "GSE1", "outcome": {"poor_before": 4, "good_after": 1}}, "`good_after` to 4 or more"),
    ],
)
def test_settings_are_validated(settings, message):
    with pytest.raises(ValidationError, match=message):
        CohortEntry(**settings)


def test_a_cohort_overrides_only_what_it_writes():
    merged = Outcome(poor_before=2, good_after=3).overridden_by(Outcome(unit="days"))
    assert (merged.poor_before, merged.good_after, merged.unit) == (2, 3, "days")
    with pytest.raises(InputError, match="both classes"):
        merged.overridden_by(Outcome(poor_before=4))
