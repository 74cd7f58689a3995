"""Which rows and columns of a matrix are genes, and under which names."""

import numpy as np
import pandas as pd
import pytest

from netassets.core.notes import Notes
from netassets.intake.cohort import load_expression
from netassets.intake.gene_table import load_gene_names
from netassets_tests.intake.cohort_samples import (
    MANY_PATIENTS,
    MANY_VALUES,
    PATIENTS,
    VALUES,
    assert_clean,
    assert_values,
    load,
    tsv,
    workbook,
    write,
)


def test_annotation_is_not_read_as_samples(tmp_path):
    annotated = VALUES.assign(Entrez_Gene_Id=[672, 2099, 7157], Length=[7, 8, 9], remark=["a", "b", "c"])
    lines = tsv(annotated).splitlines(keepends=True)
    text = "".join([lines[0], "id" + "\tlog2" * 7 + "\n", *lines[1:], "Total" + "\t99" * 7 + "\n"])
    assert_values(load_expression(write(tmp_path / "new", text), load_gene_names(None), Notes()))
    assert load(tmp_path, text).notes["columns or rows ignored: not expression"] == 4


@pytest.mark.parametrize(
    "beside",
    [["Detection Pval"], ["Detection.Pval.{}"], ["{}.Detection Pval", "{}.Avg_NBEADS", "{}.BEAD_STDERR"]],
)
def test_illuminas_columns_of_quality_are_no_samples(tmp_path, beside):
    linear = (2**VALUES).round(1).set_axis(["ILMN_1", "ILMN_2", "ILMN_3"])
    linear.loc["ILMN_4"] = 50.5
    columns = [
        column
        for name, signal in linear.items()
        for column in (signal, *(pd.Series(0, linear.index, name=each.format(name)) for each in beside))
    ]
    table = pd.concat(columns, axis=1).rename_axis("ID_REF")
    probes = "ID\tSymbol\nILMN_1\tBRCA1\nILMN_2\tESR1\nILMN_3\tTP53\nILMN_4\tpermuted_negative\n"
    cohort = load(tmp_path, table, probes=probes)
    assert_values(cohort.expression, np.log2(linear[:3] + 1).set_axis(VALUES.index))
    assert cohort.notes["columns or rows ignored: not expression"] == 4 * len(beside)
    alone = load_expression(
        tmp_path / "expression", load_gene_names(None), Notes(), probes=tmp_path / "probes"
    )
    assert alone.equals(cohort.expression)


def test_a_gene_is_no_column_of_p_values(tmp_path):
    values = VALUES.rename({"ESR1": "PVALB"})
    assert_values(load(tmp_path, values.T).expression, values)


def test_an_id_stands_in_for_a_symbol_that_is_missing(tmp_path):
    table = VALUES.reset_index(names="Hugo_Symbol").assign(Hugo_Symbol=["BRCA1", "", "1-Mar"])
    table.insert(1, "Entrez_Gene_Id", ["", "2099", "7157"])
    cohort = load(tmp_path, tsv(table, index=False))
    assert_clean(cohort)
    assert cohort.notes["genes named by the file's second column of names"] == 2


def test_a_copy_of_a_gene_is_not_averaged_into_it(tmp_path):
    ids = ["ENSG00000012048.23", "ENSG00000999999.1", "ENSG00000141510.18", "ENSG00000141510.18_PAR_Y"]
    table = pd.concat([VALUES, VALUES[2:] * 0]).reset_index(names="gene_name").set_axis(ids)
    assert_values(load(tmp_path, table.rename_axis("gene_id")).expression.drop(ids[-1]))


def test_samples_in_rows_and_no_outcome_among_the_genes(tmp_path):
    cohort = load(tmp_path, VALUES.T.join(PATIENTS))
    assert_clean(cohort)
    assert cohort.notes["samples read from rows: the matrix was transposed"] == 4
    assert cohort.notes["rows dropped: totals or clinical variables"] == 3


def test_an_outcome_among_the_genes_is_told_by_its_name_or_its_values(tmp_path):
    time, event = MANY_PATIENTS["time"], MANY_PATIENTS["event"]
    left_in = {
        "t_rfs": (time * 365.25).round(),
        "e.dm": 2 - event,
        "bad5": (time < 5) * 1,
        "OS.time": time + 3 * event,
        "Class": np.arange(24) % 3,
    }
    cohort = load(tmp_path, MANY_VALUES.T.assign(**left_in), MANY_PATIENTS)
    assert_values(cohort.expression, MANY_VALUES)
    assert cohort.notes["rows dropped: totals or clinical variables"] == 5
    genes = {"MYC": event, "EFS": time + 3 * event, "NOVEL1": event + time / 50}
    assert set(genes) < set(load(tmp_path, MANY_VALUES.T.assign(**genes), MANY_PATIENTS).expression.index)


@pytest.mark.parametrize(("heading", "start"), [("X", 1), ("X.1", 1), ("...1", 1), ("level_0", 0)])
def test_row_numbers_under_any_name_are_no_gene(tmp_path, heading, start):
    table = MANY_VALUES.T.reset_index(names="tumour")
    table.insert(0, heading, range(start, start + 24))
    assert_values(load(tmp_path, table.to_csv(index=False), MANY_PATIENTS).expression, MANY_VALUES)


def test_excel_dates_and_lists_of_genes(tmp_path):
    names = [
        "6-Sep",
        pd.Timestamp("2021-09-09"),
        "1-Mar",
        "1-Mar",
        "DDR1 /// MIR4640",
        "TP53 /// TP53",
        "---",
        "",
    ]
    rows = [["gene", *VALUES.columns], *([name, *[number] * 4] for number, name in enumerate(names))]
    cohort = load(tmp_path, workbook(data=rows))
    assert cohort.expression["P1"].to_dict() == {"SEPTIN6": 0, "SEPTIN9": 1, "TP53": 5}
    assert sum(count for kind, count in cohort.notes.items() if kind.startswith("names dropped")) == 5


def test_rows_of_one_gene_are_averaged_after_the_logarithm(tmp_path):
    values = pd.DataFrame(
        [[63, 63, 63, np.nan], [255, np.nan, 1023, np.nan], [99.5] * 4], columns=VALUES.columns
    )
    cohort = load(tmp_path, values.set_axis(["TP53", "7157", "MYC"]))
    np.testing.assert_array_equal(cohort.expression.loc["TP53"], [7, 6, 8, np.nan])
    assert cohort.notes["genes averaged over several rows"] == 1
