"""Samples keep their names, and are matched to the clinical table by them."""

import pytest

from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.intake.cohort import load_expression
from netassets.intake.gene_table import load_gene_names
from netassets_tests.intake.cohort_samples import (
    CLASSES,
    PATIENTS,
    VALUES,
    assert_values,
    load,
    write,
)


def test_numbered_patients_in_the_columns_of_a_short_list_of_genes(tmp_path):
    values = VALUES.set_axis(["10", "2", "672", "7157"], axis=1)
    assert_values(load_expression(write(tmp_path / "new", values), load_gene_names(None), Notes()), values)
    with pytest.raises(InputError, match=r"both its rows .* and its columns .* could be genes"):
        load_expression(
            write(tmp_path / "new", values.set_axis([1, 9, 2099])), load_gene_names(None), Notes()
        )


def test_numbered_samples_are_not_taken_for_entrez_ids_or_row_numbers(tmp_path):
    values = VALUES.set_axis(["2", "1", "9", "3"], axis=1).set_axis(["1", "2", "7157"])
    patients = PATIENTS.set_axis(values.columns).rename_axis("sample")
    for matrix in (values, values.T):
        cohort = load(tmp_path, matrix, patients)
        assert (cohort.expression.loc["TP53", "2"], cohort.samples.loc["2", "outcome"]) == (12.5, "poor")
    numbered = "\tcase\ttime\tevent\n1\t2\t1\t1\n2\t1\t9\t0\n3\t4\t9\t0\n4\t3\t9\t0\n"
    with pytest.raises(InputError, match=r"'case' or in ''.*sample_column"):
        load(tmp_path, VALUES.set_axis(list("1234"), axis=1), numbered)
    chosen = load(tmp_path, VALUES.set_axis(list("1234"), axis=1), numbered, sample_column="case")
    assert chosen.classes == ["good", "poor", "good", "good"]


def renamed(folder, in_matrix, in_table):
    return load(folder, VALUES.set_axis(in_matrix, axis=1), PATIENTS.set_axis(in_table).rename_axis("sample"))


@pytest.mark.parametrize(
    "names", [["007", "1e5", "7", "NA"], ["#1", "#2", "#3", "#4"], ["A", "X1", "a", "é"]]
)
def test_sample_names_stay_text(tmp_path, names):
    cohort = renamed(tmp_path, names, names)
    assert_values(cohort.expression, VALUES.set_axis(names, axis=1))
    assert cohort.classes == CLASSES


def test_names_that_r_rewrote_are_matched(tmp_path):
    cohort = renamed(tmp_path, ["X7B", "NA.", "P3.T", "Q.1"], ["7B", "NA", "P3-T", "Q 1"])
    assert_values(cohort.expression, VALUES.set_axis(["7B", "NA", "P3-T", "Q 1"], axis=1))
    assert (cohort.classes, cohort.notes["samples matched to the clinical table's spelling"]) == (CLASSES, 4)


@pytest.mark.parametrize("in_table", [["P3-T", "P3 T"], ["P3-T", "P3.T"]])
def test_a_collision_of_rewritten_names_is_refused(tmp_path, in_table):
    with pytest.raises(InputError, match=r"P3\.T in the matrix cannot be matched one to one with .*P3-T"):
        renamed(tmp_path, ["A", "B", "P3.T", "P3.T.1"], ["A", "B", *in_table])


def test_a_sample_twice_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"expression has the same sample more than once: B"):
        renamed(tmp_path, list("ABBC"), list("ABCD"))
    with pytest.raises(InputError, match=r"column 'time': sample B has several rows, which differ"):
        renamed(tmp_path, list("ABCD"), list("ABBC"))


def test_unmatched_samples_are_noted_or_if_most_refused(tmp_path):
    cohort = renamed(tmp_path, list("ABCD"), list("ABCE"))
    assert list(cohort.samples.index) == list("ABC")
    assert cohort.notes["samples dropped: not in the clinical table"] == 1
    assert cohort.notes["clinical rows dropped: no expression"] == 1
    with pytest.raises(InputError, match=r"1 of the 4 samples .*\(A, B, C\).*\(A, X, Y\)"):
        renamed(tmp_path, list("ABCD"), list("AXYZ"))


def test_a_cohort_of_one_sample_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"Cohort lab has only one sample \(P1\)"):
        load(tmp_path, VALUES[["P1"]])
