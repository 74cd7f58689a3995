import numpy as np
import pandas as pd
import pytest

from netassets.core.errors import InputError
from netassets.intake.cohort_clinical import ClinicalTable
from netassets.intake.cohort_twins import refuse_twinned_samples
from netassets_tests.intake.cohort_samples import MANY_CLASSES, MANY_PATIENTS, MANY_VALUES, load

# Sixteen patients, half of whom have a second sample.
ROWS = [*range(16), *range(0, 16, 2)]
TWICE = MANY_PATIENTS.iloc[ROWS].set_axis(MANY_PATIENTS.index)


@pytest.mark.parametrize(
    ("heading", "first", "second"),
    [("type", "Tumor", "Normal"), ("tissue", "T", "N"), ("biopsy", "pre", "on")],
)
def test_second_samples_are_refused_whatever_they_are_called(tmp_path, heading, first, second):
    patients = TWICE.assign(**{heading: [first] * 16 + [second] * 8})
    with pytest.raises(InputError, match=f"8 samples marked '{second}'.*`keep: {{\"{heading}\""):
        load(tmp_path, MANY_VALUES, patients)
    assert load(tmp_path, MANY_VALUES, patients, keep={heading: first}).classes == MANY_CLASSES[:16]


@pytest.mark.parametrize("normal", ["para-tumor", "paracancerous tissue", "matched normal mucosa", "Healthy"])
def test_normal_tissue_is_known_by_other_words(tmp_path, normal):
    patients = TWICE.assign(tissue=["non-small cell cancer"] * 16 + [normal] * 8)
    assert load(tmp_path, MANY_VALUES, patients).classes == MANY_CLASSES[:16]


@pytest.mark.parametrize("heading", ["pt_id", "Participant ID", "PatientCode", "MRN"])
def test_patients_are_known_by_other_headings(tmp_path, heading):
    with pytest.raises(InputError, match="8 patients have more than one sample"):
        load(tmp_path, MANY_VALUES, TWICE.assign(**{heading: ROWS}))


@pytest.mark.parametrize("patients", [40, 300, 3000])
@pytest.mark.parametrize("steps_a_year", [1, 12, 52, 365])
def test_times_that_tie_by_chance_are_no_twins(patients, steps_a_year):
    rng = np.random.default_rng(0)
    grades = rng.choice(3, (patients, 20), p=[0.8, 0.15, 0.05])
    fails = rng.exponential(4 / 5.0 ** grades[:, 0])  # the rare grades crowd into the first months
    time = np.ceil(np.minimum(fails, 5) * steps_a_year) / steps_a_year
    clinical = ClinicalTable(pd.DataFrame(grades).astype(str), "table")
    assert refuse_twinned_samples(clinical, pd.DataFrame({"time": time, "event": 1.0 * (fails < 5)})) is None
