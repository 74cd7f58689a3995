import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.core.target import FIVE_YEARS, Labels, Target, Window
from netassets.pipeline.stages.target import has_one_endpoint
from netassets.prepare.outcome import classify
from netassets.prepare.target import settle
from netassets.prepare.window import CANDIDATES
from netassets.study.cohorts import Outcome
from netassets.study.load import load_study
from netassets_tests.intake.cohort_samples import MANY_PATIENTS, MANY_VALUES, load

RESPONSE = {"column": "response", "positive": 1, "labels": ["responder", "non-responder"]}


def followed(median, patients=200, seed=0, window=FIVE_YEARS, longest=12):
    rng = np.random.default_rng(seed)
    fails, leaves = rng.exponential(median / np.log(2), patients), rng.uniform(longest / 3, longest, patients)
    samples = pd.DataFrame({"time": np.minimum(fails, leaves), "event": 1.0 * (fails < leaves)})
    classes = classify(samples["time"], samples["event"], *window)
    return samples.assign(outcome=classes, classed_by_time=True, may_be_good=True)


def settled(samples, written=None, protocol=False, metric="auc", notes=None, **by_cohort):
    study = Outcome(**(written or {}))
    outcomes = {name: study.overridden_by(Outcome(**by_cohort.get(name, {}))) for name in samples}
    return settle(samples, outcomes, metric, protocol, notes or Notes())


@pytest.mark.parametrize(("median", "patients"), [(5, 200), (2, 300), (20, 400), (4, 30)])
def test_five_years_stays_where_its_classes_are_usable(median, patients):
    samples = followed(median, patients)
    found = settled({"a": samples})
    assert (found.target.window, found.target.window_source) == (FIVE_YEARS, "default")
    pd.testing.assert_frame_equal(found.samples["a"], samples)


def test_a_fast_disease_gets_one_shorter_window_and_a_cohort_keeps_its_own():
    own, notes = Window(2, 3), Notes()
    samples = {"a": followed(0.9), "b": followed(1.1, seed=1), "c": followed(1, window=own)}
    found = settled(samples, notes=notes, c=own._asdict())
    assert found.windows == {"a": (1, 1), "b": (1, 1), "c": own}
    assert (found.target.window, found.target.window_source) == ((1, 1), "follow-up")
    for name, window in found.windows.items():
        poor = (samples[name]["time"] < window.poor_before) & (samples[name]["event"] == 1)
        assert found.samples[name]["outcome"].eq("poor").equals(poor)
    assert [note.kind for note in notes.rows].count("window chosen from follow-up") == 1


@pytest.mark.parametrize(("median", "longest", "moved"), [(0.9, 12, 1), (15, 40, 15)])
@pytest.mark.parametrize("has_times", [False, True])
def test_ready_made_classes_neither_set_nor_follow_a_chosen_window(median, longest, moved, has_times):
    given, notes = followed(5, seed=1).assign(classed_by_time=False), Notes()
    given = given if has_times else given.assign(time=np.nan, event=np.nan)
    samples = {"a": followed(median, longest=longest), "b": given}
    found = settled(samples, {"poor_before": "auto"}, notes=notes, b={"column": "class"})
    assert found.target.window == found.windows["a"] == (moved, moved) and list(found.windows) == ["a"]
    pd.testing.assert_frame_equal(found.samples["b"], given)
    assert [note.examples for note in notes.rows if note.severity == "caution"] == ["b"]


@pytest.mark.parametrize("fixed", [{"protocol": True}, {"written": {"poor_before": 5}}])
def test_a_protocol_or_a_written_window_is_never_moved(fixed):
    target = settled({"a": followed(0.9)}, **fixed).target
    assert (target.window, target.window_source) == (FIVE_YEARS, "written")


@given(st.floats(0.3, 15), st.integers(0, 100))
def test_auto_is_the_most_precise_round_window(median, seed):
    samples = followed(median, 60, seed)

    def precision(years):
        poor = sum(
            time < years and event for time, event in zip(samples["time"], samples["event"], strict=True)
        )
        good = sum(samples["time"] >= years)
        return poor * good / max(poor + good, 1)

    chosen = settled({"a": samples}, {"poor_before": "auto"}, protocol=True).target.window
    assert precision(chosen.poor_before) == max(map(precision, CANDIDATES))


def test_a_relapse_bars_the_good_class_at_a_chosen_window_too():
    samples = followed(1).assign(may_be_good=np.arange(200) % 2 == 0)
    classes = settled({"a": samples}).samples["a"]["outcome"]
    assert (classes[::2] == "good").sum() > 30 and not (classes[1::2] == "good").any()


def given_classes(positive_is_early):
    samples = followed(2)
    early = samples["time"] < 2
    return samples.assign(outcome=np.where(early == positive_is_early, "poor", "good"), classed_by_time=False)


def test_times_are_left_out_where_the_positive_class_is_the_favourable_one():
    notes = Notes()
    found = settled({"a": given_classes(positive_is_early=False)}, RESPONSE, notes=notes)
    assert found.target.kind == "classes" and found.samples["a"]["time"].isna().all()
    assert [note.severity for note in notes.rows] == ["caution"]
    assert settled({"a": given_classes(positive_is_early=True)}, RESPONSE).target.kind == "survival"
    with pytest.raises(InputError, match=r"c_index.*needs times"):
        settled({"a": given_classes(positive_is_early=False)}, RESPONSE, metric="c_index")


@pytest.mark.parametrize(
    "target",
    [Target(), Target(Labels("R", "NR"), None, None, None), Target(endpoint="death", metric="c_index")],
)
def test_a_target_is_its_stored_row(target):
    assert Target.from_frame(target.frame()) == target


@pytest.mark.parametrize(
    ("endpoints", "differ"),
    [
        (["overall survival", "Overall-Survival", "OS"], False),
        (["overall survival", None, None], False),
        (["overall survival", "relapse", None], True),
        (["OS", "disease-free survival", "OS"], True),
    ],
)
def test_the_check_fails_when_declared_endpoints_differ(endpoints, differ):
    finding = has_one_endpoint({"cohorts": pd.DataFrame({"cohort": list("abc"), "endpoint": endpoints})})
    assert (finding and f"{endpoints[1]} in b" in finding) if differ else finding is None


def classes_of(folder, values, **outcome):
    clinical = MANY_PATIENTS.assign(response=values * (24 // len(values)))
    cohort = load(folder, MANY_VALUES, clinical, outcome=RESPONSE | outcome)
    assert cohort.samples["time"].isna().all()
    return cohort.classes[: len(values)]


@pytest.mark.parametrize(
    ("values", "outcome"),
    [
        (["1.0", "0", "NA"], {}),
        (["cr", "PD", "NE"], {"positive": ["CR", "PR"], "negative": ["SD", "PD"]}),
        (["Responder", "non responder", ""], {"positive": None}),
        (["good", "poor", ""], {"positive": "good"}),
        (
            ["R", "N", "?"],
            {"positive": None, "class_values": {"R": "responder", "N": "non-responder", "?": None}},
        ),
    ],
)
def test_the_positive_class_is_the_one_that_the_study_names(tmp_path, values, outcome):
    assert classes_of(tmp_path, values, **outcome) == ["poor", "good", ""]


@pytest.mark.parametrize(
    ("values", "outcome", "message"),
    [
        (["CR", "PD", "NE"], {"positive": "CR"}, r"'NE' \(8\).*negative: \["),
        (["R", "NR"], {}, r"`positive` \(1\) does not divide"),
        (["good", "poor"], {"positive": None}, "responder or non-responder"),
    ],
)
def test_classes_that_could_be_either_are_refused(tmp_path, values, outcome, message):
    with pytest.raises(InputError, match=message):
        classes_of(tmp_path, values, **outcome)


@pytest.mark.parametrize(
    ("outcome", "own", "message"),
    [
        ("{poor_before: auto, good_after: 3}", "", "both ends"),
        ("{poor_before: auto}", ", outcome: {poor_before: 2}", r"cohorts\.b\.outcome.*both ends"),
        ("{labels: [yes]}", "", "two labels"),
        ("{labels: [a, A]}", "", "two labels"),
        ("{positive: 1}", "", "column: response"),
        ("{column: x, positive: 1, negative: [0, 1]}", "", "both `positive` and `negative`"),
        ("{column: x, labels: [R, NR], class_values: {1: good}}", "", "Write R or NR"),
        ("{labels: [R, NR]}", ", outcome: {labels: [NR, R]}", "labels differ"),
    ],
)
def test_a_faulty_outcome_is_named(tmp_path, outcome, own, message):
    path = tmp_path / "study.yaml"
    path.write_text(f"cohorts: {{a: {{geo: GSE1}}, b: {{geo: GSE2{own}}}}}\noutcome: {outcome}")
    with pytest.raises(InputError, match=message):
        load_study(path)
