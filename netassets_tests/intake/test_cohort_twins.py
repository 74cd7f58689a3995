import numpy as np
import pandas as pd
import pytest

from netassets.core.errors import InputError
from netassets.intake.cohort_clinical import ClinicalTable
from netassets.intake.cohort_twins import require_one_sample_a_patient
from netassets_tests.intake.cohort_samples import MANY_CLASSES, MANY_PATIENTS, MANY_VALUES, load

# Sixteen patients, half of whom have a second sample.
ROWS = [*range(16), *range(0, 16, 2)]
TWICE = MANY_PATIENTS.iloc[ROWS].set_axis(MANY_PATIENTS.index)


@pytest.mark.parametrize(
    ("heading", "first", "second"),
    [("type", "case", "control"), ("tissue", "T", "N"), ("biopsy", "pre", "on")],
)
def test_second_samples_are_refused_whatever_they_are_called(tmp_path, heading, first, second):
    patients = TWICE.assign(**{heading: [first] * 16 + [second] * 8})
    with pytest.raises(InputError, match=f"column '{heading}'.*8 samples marked '{second}'.*`keep:`"):
        load(tmp_path, MANY_VALUES, patients)
    assert load(tmp_path, MANY_VALUES, patients, keep={heading: first}).classes == MANY_CLASSES[:16]


@pytest.mark.parametrize("normal", ["para-tumor", "paracancerous tissue", "matched normal mucosa", "Healthy"])
def test_normal_tissue_is_known_by_other_words(tmp_path, normal):
    patients = TWICE.assign(tissue=["non-small cell cancer"] * 16 + [normal] * 8)
    assert load(tmp_path, MANY_VALUES, patients).classes == MANY_CLASSES[:16]


@pytest.mark.parametrize(
    ("heading", "tumour", "normal"),
    [
        ("source_name_ch1", "breast tumor", "adjacent normal"),
        ("definition", "Primary solid Tumor", "Solid Tissue Normal"),
        ("specimen_type", "Primary tumour - solid tissue", "Normal - tissue adjacent to primary"),
        ("histology", "Ductal carcinoma", "Normal"),
    ],
)
def test_normal_tissue_is_known_under_any_heading(tmp_path, heading, tumour, normal):
    patients = MANY_PATIENTS.assign(**{heading: [tumour] * 22 + [normal] * 2})
    assert load(tmp_path, MANY_VALUES, patients).classes == MANY_CLASSES[:22]


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("pam50", ["LumA", "Normal"]),
        ("ldh", ["normal", ""]),
        ("cause", ["cancer", "", "non-cancer", ""]),
        ("cause_of_death", ["cancer", "non-cancer"]),
    ],
)
def test_other_things_that_are_normal_drop_no_patient(tmp_path, heading, cells):
    patients = MANY_PATIENTS.assign(**{heading: np.resize(cells, 24)})
    assert load(tmp_path, MANY_VALUES, patients).classes == MANY_CLASSES


def named_twice(first, second):
    return [(first if at < 16 else second).format(row + 10, at) for at, row in enumerate(ROWS)]


@pytest.mark.parametrize(
    ("first", "second", "pattern"),
    [
        ("C3L-000{}", "C3L-000{}.N", "C3L-?????"),
        ("MB{}-01", "MB{}-11", "*-01"),
        ("Pt{}_Pre_AD{}", "Pt{}_On_AD{}", "*_Pre_*"),
        ("LCS-0{}A", "LCS-0{}B", "*A"),
        ("primary_{}", "liver_{}", "primary*"),
    ],
)
def test_second_samples_are_told_by_a_part_of_their_names(tmp_path, first, second, pattern):
    names = named_twice(first, second)
    files = MANY_VALUES.set_axis(names, axis=1), TWICE.set_axis(names).rename_axis("sample")
    with pytest.raises(InputError, match="8 patients have more than one sample"):
        load(tmp_path, *files)
    assert load(tmp_path, *files, keep={"sample": pattern}).classes == MANY_CLASSES[:16]


def test_second_samples_are_told_by_their_titles(tmp_path):
    with pytest.raises(InputError, match="column 'title': 8 patients have more than one sample"):
        load(
            tmp_path, MANY_VALUES, TWICE.assign(title=named_twice("Patient {}, before", "Patient {}, after"))
        )


def test_a_tumour_and_its_normal_are_refused_without_times_too(tmp_path):
    names = named_twice("P{}_T", "P{}_N")
    patients = pd.DataFrame({"outcome": np.array(MANY_CLASSES)[ROWS]}, pd.Index(names, name="sample"))
    with pytest.raises(InputError, match="more than one sample"):
        load(tmp_path, MANY_VALUES.set_axis(names, axis=1), patients)


def test_replicates_are_left_for_the_study_to_count_once(tmp_path):
    rng, names = np.random.default_rng(0), named_twice("S{}", "S{}_again")
    values = rng.normal(8, 1, (300, 16))[:, ROWS] + rng.normal(0, 0.02, (300, 24))
    expression = pd.DataFrame(values, [f"G{number}" for number in range(300)], names)
    assert len(load(tmp_path, expression, TWICE.set_axis(names).rename_axis("sample")).classes) == 24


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
    wells = [f"plate{at // 96}_{at % 96 // 4}{'ABCD'[at % 4]}" for at in range(patients)]
    clinical = ClinicalTable(pd.DataFrame(grades, wells).astype(str), "table")
    outcomes = pd.DataFrame({"outcome": None, "time": time, "event": 1.0 * (fails < 5)}, wells)
    assert require_one_sample_a_patient(clinical, outcomes) is None
