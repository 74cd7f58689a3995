import numpy as np
import pandas as pd
import pytest

from netassets.prepare.restated_outcomes import pairs_that_restate_time, what_it_restates

pytestmark = pytest.mark.filterwarnings("error")


def followed(rng, patients=100):
    end, censored = rng.exponential(8, patients), rng.uniform(3, 15, patients)
    time, event = np.minimum(end, censored).round(2), (end < censored).astype(float)
    outcome = pd.Series(np.where(time < 5, "poor", "good")).where((time >= 5) | (event == 1))
    return pd.DataFrame({"time": time, "event": event, "outcome": outcome})


RNG = np.random.default_rng(0)
SAMPLES = followed(RNG)
TIME, EVENT, NOISE = SAMPLES["time"], SAMPLES["event"], RNG.normal(size=100)
RESTATEMENTS = {
    "tertiles": pd.qcut(TIME, 3, labels=False),
    "bands as words": pd.cut(TIME, [-1, 2, 4, 6, 8, 20], labels=list("dacbe")).astype("str"),
    "alive at 3 years": (TIME > 3).astype(int),
    "early event": EVENT * (TIME < 3),
    "signed time": TIME * (2 * EVENT - 1),
    "time of the event, or 0": TIME * EVENT,
    "blurred event": EVENT + NOISE / 10,
    "ten codes": (5 * EVENT + np.arange(100) % 5).map("code {}".format),
    "class with gaps": SAMPLES["outcome"].where(NOISE > -0.3),
}


@pytest.mark.parametrize("name", RESTATEMENTS)
def test_follow_up_is_recognised_in_any_form(name):
    assert what_it_restates(RESTATEMENTS[name], SAMPLES)


@pytest.mark.parametrize("patients", [30, 100])
def test_what_is_only_prognostic_restates_nothing(patients):
    for seed in range(4):
        samples = followed(rng := np.random.default_rng(seed), patients)
        time, poor = samples["time"], samples["outcome"] == "poor"
        covariates = pd.DataFrame(
            {
                "score": rng.normal(0, 0.7, patients) - np.log(time + 0.1),
                "stage": np.digitize(1.5 * poor + rng.normal(size=patients), [0, 1, 2]),
                "metastasis": poor & (rng.random(patients) < 0.3),
                # With one closing date, it fixes the follow-up of those without the event.
                "year": np.floor(2015 - time).where(
                    samples["event"] == 0, rng.integers(2000, 2012, patients)
                ),
            }
        )
        assert not any(what_it_restates(column, samples) for _, column in covariates.items())
        assert not list(pairs_that_restate_time(covariates, time))


@pytest.mark.parametrize("few", [12, 15, 20, 29])
def test_few_values_or_few_events_among_many_patients_restate_nothing(few):
    for seed in range(10):
        samples = followed(rng := np.random.default_rng(seed), 700)
        marker = pd.Series(rng.normal(size=700)).where(samples.index < few)
        assert not what_it_restates(marker, samples)
        rare = samples[(samples["event"] == 0) | (samples["event"].cumsum() <= few)]
        assert not what_it_restates(pd.Series(rng.integers(50, 75, len(rare)), rare.index), rare)


@pytest.mark.parametrize("per_year", [1, 365.25])
def test_two_ages_are_found_among_many_covariates_and_in_any_units(per_year):
    rng = np.random.default_rng(1)
    age = pd.Series(rng.normal(58, 11, 100).round())
    covariates = pd.DataFrame(rng.normal(size=(100, 30))).add_prefix("marker")
    covariates = covariates.assign(first=age.mask(NOISE > 1), second=((age + TIME) * per_year).round())
    assert list(pairs_that_restate_time(covariates, TIME)) == [("first", "second")]


def test_no_clinical_column_of_a_real_cohort_restates_its_follow_up(real_data):
    for path in sorted(real_data.glob("cohorts/*/clinical.tsv")):
        table = pd.read_csv(path, sep="\t")
        time, event = table["time"], table["event"]
        outcome = (time < 5).where((time >= 5) | (event == 1))
        known = table.filter(
            regex="^(age|sex|stage|grade|er|pgr|her2|node|size_cm|._stage|histology|treatment)$"
        )
        samples = pd.DataFrame({"time": time, "event": event, "outcome": outcome})
        assert not [name for name in known if what_it_restates(known[name], samples)], path
        assert not list(pairs_that_restate_time(known, time)), path
