"""Samples find their patients: barcodes, several tables, several rows, and decorated names."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.intake.cohort_join import join_clinical
from netassets.intake.cohort_outcomes import read_outcomes
from netassets.study.cohorts import CohortEntry, Outcome
from netassets_tests.intake.cohort_samples import (
    CLASSES,
    PATIENTS,
    VALUES,
    assert_clean,
    load,
    load_entry,
    write,
)

CASES = [f"TCGA-Z0-Q10{number}" for number in range(4)]
TUMOURS = [f"{case}-01A-11R-Q900-07" for case in CASES]
# A normal that sorts before its tumour's second vial, a metastasis, and a patient with no tumour.
OTHERS = [f"{CASES[0]}-11A-21R-Q900-07", f"{CASES[1]}-06A-11R-Q900-07", "TCGA-Z0-Q199-11A-21R-Q900-07"]
ALIQUOTS = pd.concat(
    [VALUES[["P1", "P2", "P3"]].set_axis(OTHERS, axis=1) + 1, VALUES.set_axis(TUMOURS, axis=1)], axis=1
)


def by_barcode(length):
    """Each sample carries its patient's outcome, as in Xena's tables."""
    rows = PATIENTS.iloc[[0, 1, 2, 0, 1, 2, 3]].set_axis([name[:length] for name in ALIQUOTS])
    return rows[~rows.index.duplicated()].rename_axis("sample")


def assert_tumours(cohort):
    np.testing.assert_array_equal(cohort.expression, VALUES.astype("float32"))
    assert cohort.classes == CLASSES


@pytest.mark.parametrize("in_table", [12, 15, 16, 28])
@pytest.mark.parametrize("in_matrix", [15, 16, 28])
def test_barcodes_of_any_length_give_the_primary_tumours(tmp_path, in_matrix, in_table):
    cohort = load(tmp_path, ALIQUOTS.rename(columns=lambda name: name[:in_matrix]), by_barcode(in_table))
    assert_tumours(cohort)
    assert list(cohort.samples.index) == [name[:in_table] for name in TUMOURS]
    assert cohort.notes["samples dropped: normal tissue"] == 2


def test_a_matrix_of_patients_takes_the_rows_of_their_tumours(tmp_path):
    table = by_barcode(16).assign(age=[1, 2, 3, 50, 61, 47, 70])
    cohort = load(tmp_path, VALUES.set_axis(CASES, axis=1), table, covariates=["age"])
    assert_tumours(cohort)
    assert list(cohort.covariates["age"]) == ["50", "61", "47", "70"]


@pytest.mark.parametrize("dash", "._")
@pytest.mark.parametrize("form", ["{}", "FPKM_{}", "{}.counts"])
def test_a_second_vial_is_dropped_however_the_barcodes_are_written(tmp_path, form, dash):
    values = ALIQUOTS.assign(**{f"{CASES[2]}-01B-11R-Q900-07": 1.0})
    cohort = load(
        tmp_path, values.rename(columns=lambda name: form.format(name.replace("-", dash))), by_barcode(12)
    )
    assert_tumours(cohort)
    assert cohort.notes["samples dropped: another of the same patient is used"] == 1


def test_metastases_stand_for_patients_only_when_asked(tmp_path):
    values = VALUES.set_axis(
        [f"{case}-{code}" for case, code in zip(CASES, ("01", "01", "06", "06"), strict=True)], axis=1
    )
    assert load(tmp_path, values, by_barcode(12)).classes == CLASSES[:2]
    assert_tumours(load(tmp_path, values, by_barcode(12), sample_types="tumor"))
    assert load(tmp_path, values, by_barcode(12), keep={"sample": "*-06"}).classes == CLASSES[2:]
    assert len(load(tmp_path, ALIQUOTS, by_barcode(12), sample_types="all").classes) == 5


def test_keep_takes_patterns(tmp_path):
    table = PATIENTS.assign(stage=["Stage IA", "stage IB", "Stage II", "[Unknown]"])
    for pattern, kept in (("stage i?", "123"), ("*IA", "1"), ("[Unk*", "4")):
        cohort = load(tmp_path, clinical=table, keep={"stage": [pattern, "Stage IB"]})
        assert list(cohort.samples.index) == sorted({"P2", *(f"P{each}" for each in kept)})


@pytest.mark.parametrize(
    ("heading", "normal"), [("SAMPLE_TYPE", "Solid Tissue Normal"), ("tissue", "Liver Non-Tumor Tissue")]
)
def test_a_column_can_say_which_samples_are_normal(tmp_path, heading, normal):
    table = PATIENTS.iloc[[0, 1, 2, 3, 0]].set_axis([*PATIENTS.index, "P0"]).rename_axis("sample")
    assert_clean(load(tmp_path, VALUES.assign(P0=1.0), table.assign(**{heading: ["Tumor"] * 4 + [normal]})))


@pytest.mark.parametrize("form", ["P{number}_{tissue}", "{tissue}{number}"])
def test_a_tumour_and_its_normal_are_told_by_their_names(tmp_path, form):
    names = [form.format(number=number, tissue=tissue) for tissue in "TN" for number in range(4)]
    values, table = pd.concat([VALUES, VALUES + 1], axis=1), pd.concat([PATIENTS] * 2)
    files = values.set_axis(names, axis=1), table.set_axis(names).rename_axis("sample")
    with pytest.raises(InputError, match=r"4 patients have more than one sample.*`keep: {sample: "):
        load(tmp_path, *files)
    assert_tumours(load(tmp_path, *files, keep={"sample": form.format(number="*", tissue="T")}))


@pytest.mark.parametrize("form", ["{}.AVG_Signal", "counts/{}.bam", "TPM {}", "run_1_{}_R1"])
def test_what_a_tool_added_to_every_name_is_left_off(tmp_path, form):
    assert_clean(load(tmp_path, VALUES.rename(columns=form.format)))
    assert_clean(load(tmp_path, clinical=PATIENTS.rename(index=form.format)))


def test_files_of_geo_go_by_their_accessions(tmp_path):
    names = [f"GSM{number}_{word}.CEL" for number, word in enumerate(["a", "bb", "c_1", "d"])]
    table = PATIENTS.set_axis([name[:4] for name in names]).rename_axis("sample")
    assert_tumours(load(tmp_path, VALUES.set_axis(names, axis=1), table))


def test_numbers_in_a_column_of_no_names_are_not_taken_for_samples(tmp_path):
    table = PATIENTS.rename(index="Q{}".format).assign(nodes=[4, 3, 2, 1])
    for names in ("1234", [f"S_{number}" for number in "1234"]):
        with pytest.raises(InputError, match=r"'nodes' or in another.*`sample_column:`"):
            load(tmp_path, VALUES.set_axis(list(names), axis=1), table)


def portal_table(table):
    """cBioPortal describes each column in four lines above its heading."""
    lines = [
        table.columns.str.title(),
        table.columns.str.lower(),
        *([word] * table.shape[1] for word in ("STRING", "1")),
    ]
    return "".join("#" + "\t".join(line) + "\n" for line in lines) + table.to_csv(sep="\t", index=False)


def portal(folder, patients, samples, order=1, kinds=("Primary",) * 4 + ("Metastasis",), **settings):
    outcomes = {
        "OS_STATUS": PATIENTS["event"].map({1: "1:DECEASED", 0: "0:LIVING"}),
        "OS_MONTHS": PATIENTS["time"] * 12,
    }
    tables = {
        "data_clinical_patient.txt": pd.DataFrame({"PATIENT_ID": patients, **outcomes}),
        "data_clinical_sample.txt": pd.DataFrame(
            {"PATIENT_ID": [*patients, patients[0]], "SAMPLE_ID": samples, "SAMPLE_TYPE": kinds}
        ),
    }
    paths = [write(folder / name, portal_table(table)) for name, table in tables.items()]
    entry = {
        "expression": write(folder / "data_mrna.txt", VALUES.assign(P5=1.0).set_axis(samples, axis=1)),
        "clinical": paths[::order] if order else paths[0],
        "outcome": {"time": "OS_MONTHS", "event": "OS_STATUS", "unit": "months"},
    }
    return load_entry(CohortEntry(**entry, **settings))


@pytest.mark.parametrize("order", [1, -1])
def test_a_table_of_samples_leads_to_a_table_of_patients(tmp_path, order):
    assert_clean(portal(tmp_path, list("DCBA"), [*VALUES.columns, "P0"], order))
    assert_tumours(portal(tmp_path, list("4321"), list("12345"), order))


def test_a_table_of_patients_alone_points_to_that_of_samples(tmp_path):
    with pytest.raises(
        InputError, match=r"`clinical: \[data_clinical_patient.txt, data_clinical_sample.txt\]`"
    ):
        portal(tmp_path, list("DCBA"), [*VALUES.columns, "P0"], order=0)


def test_of_two_primary_tumours_the_first_is_used_and_unknown_ones_are_refused(tmp_path):
    names = [*VALUES.columns, "P5"]
    assert_clean(portal(tmp_path, list("DCBA"), names, kinds=["Primary"] * 5))
    with pytest.raises(InputError, match=r"'PATIENT_ID': 1 patients have more than one sample"):
        portal(tmp_path, list("DCBA"), names, kinds=["Biopsy"] * 5)


def gdc_rows():
    """Each case has two treatments, and the first also has a row for its recurrence."""
    cases = pd.DataFrame(
        {
            "cases.submitter_id": CASES,
            "demographic.vital_status": ["Dead", "Alive", "Alive", "Dead"],
            "demographic.days_to_death": ["913", "'--", "'--", "1827"],
            "diagnoses.days_to_last_follow_up": ["400.0", "913.0", "2465.0", "'--"],
            "diagnoses.diagnosis_is_primary_disease": "true",
            "diagnoses.ajcc_pathologic_stage": ["'--", "I", "II", "I"],
        }
    )
    recurrence = cases[:1].copy()
    recurrence.iloc[0, 3:] = ["'--", "false", "IV"]
    rows = [
        each.assign(treatment=kind) for each, kind in ((recurrence, "None"), (cases, "Drug"), (cases, "Ray"))
    ]
    return pd.concat(rows).to_csv(sep="\t", index=False)


GDC_OUTCOME = {"time": ["days_to_death", "days_to_last_follow_up"], "event": "vital_status", "unit": "days"}


def test_the_rows_of_a_case_are_merged_where_they_agree(tmp_path):
    cohort = load(tmp_path, ALIQUOTS, gdc_rows(), covariates=["ajcc_pathologic_stage"], outcome=GDC_OUTCOME)
    assert_tumours(cohort)
    assert list(cohort.covariates.iloc[:, 0].fillna("")) == ["", "I", "II", "I"]
    with pytest.raises(InputError, match=r"'treatment': sample .* several rows, which differ.*`keep:`"):
        load(tmp_path, ALIQUOTS, gdc_rows(), covariates=["treatment"], outcome=GDC_OUTCOME)
    settings = {"covariates": ["treatment"], "outcome": GDC_OUTCOME, "keep": {"treatment": "Ray"}}
    assert_tumours(load(tmp_path, ALIQUOTS, gdc_rows(), **settings))


def test_rows_that_spell_a_value_differently_agree(tmp_path):
    respelt = gdc_rows().replace("Alive", "ALIVE", 1).replace("Dead", "Dead.", 1)
    assert "ALIVE" in respelt
    assert_tumours(load(tmp_path, ALIQUOTS, respelt, outcome=GDC_OUTCOME))


def test_new_samples_are_joined_as_a_cohort_is(tmp_path):
    path, notes = write(tmp_path / "clinical.tsv", gdc_rows()), Notes()
    clinical = join_clinical([path], list(ALIQUOTS), notes, "new")
    assert sorted(clinical.cells.index) == sorted(TUMOURS + OTHERS[:2])
    outcomes = read_outcomes(clinical, Outcome(**GDC_OUTCOME), notes, "new")
    assert outcomes["outcome"].fillna("").to_dict() == dict(zip(TUMOURS, CLASSES, strict=True))
    with pytest.raises(InputError, match="'id' or in 'array'"):
        join_clinical([write(path, "id,array,age\n1,2,50\n2,3,60\n3,1,70\n")], list("123"), notes, "new")


def stand_in(names):
    return pd.DataFrame(1.5, ["TP53"], list(dict.fromkeys(names)))


def test_the_real_gdc_table_agrees_with_the_curated_endpoints(tmp_path, real_data):
    folder = real_data / "formats/gdc"
    rows = pd.read_csv(folder / "clinical.tsv.gz", sep="\t", na_values="'--", low_memory=False)
    cases = rows.groupby("cases.submitter_id").first()
    dead = cases["demographic.vital_status"] == "Dead"
    days = cases["demographic.days_to_death"].where(dead, cases["diagnoses.days_to_last_follow_up"])
    values = write(tmp_path / "values", stand_in(cases.index + "-01A"))
    entry = CohortEntry(expression=values, clinical=folder / "clinical.tsv.gz", outcome=GDC_OUTCOME)
    ours = load_entry(entry, ["age_at_diagnosis", "ajcc_pathologic_stage"]).samples
    np.testing.assert_allclose(ours[["time", "event"]], np.c_[days / 365.25, dead])
    curated = {
        "clinical": folder / "TCGA-CDR-SupplementalTableS1.xlsx",
        "clinical_sheet": "TCGA-CDR",
        "outcome": {"time": "OS.time", "event": "OS", "unit": "days"},
    }
    theirs = load_entry(CohortEntry(expression=values, **curated)).samples
    assert len(theirs) == 377 and (theirs["outcome"].fillna("") == ours["outcome"].fillna("")).mean() > 0.99


def test_the_real_tables_of_cbioportal(tmp_path, real_data):
    paths = sorted((real_data / "formats/cbioportal/brca_tcga").iterdir())
    patients, samples = (pd.read_csv(path, sep="\t", skiprows=4, index_col="PATIENT_ID") for path in paths)
    values = write(tmp_path / "values", stand_in(samples["SAMPLE_ID"]))
    outcome = {"time": "OS_MONTHS", "event": "OS_STATUS", "unit": "months"}
    cohort = load_entry(CohortEntry(expression=values, clinical=paths, outcome=outcome), ["age"])
    assert len(cohort.samples) == 1101 and cohort.samples.index.str.endswith("-01").all()
    months = pd.to_numeric(patients["OS_MONTHS"], errors="coerce").reindex(cohort.samples.index.str[:12])
    np.testing.assert_allclose(cohort.samples["time"] * 12, months.mask(months < 0))
    assert cohort.samples["event"].sum() == 152


@settings(max_examples=8)
@given(rows=st.permutations(range(9)), columns=st.permutations(range(7)))
def test_no_order_of_rows_or_samples_changes_who_is_chosen(tmp_path_factory, rows, columns):
    header, *lines = gdc_rows().splitlines(keepends=True)
    table = header + "".join(lines[at] for at in rows)
    folder = tmp_path_factory.mktemp("order")
    assert_tumours(load(folder, ALIQUOTS.iloc[:, columns], table, outcome=GDC_OUTCOME))
