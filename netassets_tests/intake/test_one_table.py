import numpy as np
import pandas as pd
import pytest

from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.intake.cohort import load_expression
from netassets.intake.gene_table import load_gene_names
from netassets.study.cohorts import CohortEntry
from netassets_tests.intake.cohort_samples import (
    MANY_CLASSES,
    MANY_PATIENTS,
    assert_values,
    load,
    load_entry,
    rows_of,
    workbook,
    write,
)

RNG = np.random.default_rng(0)
NAMES = ["ESR1", "PGR", "TP53", "BRCA1", "AR", "IL8", "MYC", "KRAS", "EGFR", "JUN", "FOS", "SRC"]
GENES = pd.DataFrame(RNG.normal(0, 1, (24, len(NAMES))).round(2), MANY_PATIENTS.index, NAMES)
EXPECTED = GENES.rename(columns={"IL8": "CXCL8"}).T.sort_index()
CLINICAL = MANY_PATIENTS.assign(age=RNG.uniform(30, 80, 24).round(1), er=["pos", "neg", "neg"] * 8)


def column(name, low=0, high=9, whole=False):
    values = RNG.integers(low, high + 1, 24) if whole else RNG.uniform(low, high, 24).round(2)
    return pd.Series(values, MANY_PATIENTS.index, name=name)


def side_by_side(*parts):
    return pd.concat(parts, axis=1)


TABLES = {
    "clinical columns first": side_by_side(CLINICAL, GENES),
    "genes first": side_by_side(GENES, CLINICAL),
    "in lower case, with mutations": side_by_side(
        CLINICAL, GENES, column("tp53_mut", high=1, whole=True)
    ).rename(columns=str.lower),
    "mutations named like genes": side_by_side(
        CLINICAL, GENES, *(column(gene, high=1, whole=True) for gene in ("BRAF", "NRAS", "PTEN"))
    ),
    "other endpoints beside the genes": side_by_side(CLINICAL, column("EFS"), GENES, column("TTR")),
    "stains among the clinical columns": side_by_side(
        column("MKI67"), CLINICAL, column("HER2"), column("PGR"), GENES
    ),
    "clinical columns among the genes": side_by_side(
        GENES.iloc[:, :9],
        CLINICAL,
        column("PFS"),
        column("EFS"),
        column("MKI67"),
        column("cd4count"),
        GENES.iloc[:, 9:],
    ),
    "samples in columns": side_by_side(CLINICAL, GENES).T,
}


@pytest.mark.parametrize("name", TABLES)
def test_genes_and_nothing_else_are_genes(tmp_path, name):
    cohort = load(tmp_path, TABLES[name], None, covariates=["age", "er"])
    assert_values(cohort.expression, EXPECTED)
    assert cohort.classes == MANY_CLASSES
    assert list(cohort.covariates["age"].astype(float)) == list(CLINICAL["age"])


@pytest.mark.parametrize(
    "form",
    [
        lambda table: table.to_parquet,
        lambda table: workbook(data=rows_of(table)),
        lambda table: table.to_csv(sep=";", decimal=",") + ";" * table.shape[1] + "\n",
    ],
)
def test_the_table_may_be_named_twice(tmp_path, form):
    path = write(tmp_path / "all", form(side_by_side(CLINICAL, GENES)))
    cohort = load_entry(CohortEntry(expression=path, clinical=path))
    assert_values(cohort.expression, EXPECTED)
    assert cohort.classes == MANY_CLASSES


def test_a_column_that_the_study_names_is_no_gene(tmp_path):
    cohort = load(tmp_path, side_by_side(CLINICAL, GENES), None, covariates=["AR"])
    assert_values(cohort.expression, EXPECTED.drop("AR"))


def test_samples_without_names_are_numbered(tmp_path):
    cohort = load(tmp_path, side_by_side(CLINICAL, GENES).to_csv(index=False), None)
    assert cohort.expression.loc["TP53", "3"] == pytest.approx(GENES["TP53"].iloc[2])
    assert cohort.samples.loc["3", "time"] == CLINICAL["time"].iloc[2]


def test_unknown_genes_cannot_be_told_from_clinical_variables(tmp_path):
    with pytest.raises(InputError, match=r"no column named by a known gene.*Split it"):
        load(tmp_path, side_by_side(CLINICAL, GENES.add_prefix("SIM")), None)


@pytest.mark.parametrize("mutation", ["0", "R175H"])
def test_words_are_no_genes_when_the_patients_come_from_elsewhere(tmp_path, mutation):
    table = TABLES["in lower case, with mutations"].astype({"tp53_mut": str})
    table.iloc[3, -1] = mutation
    assert_values(load(tmp_path, table, MANY_PATIENTS).expression, EXPECTED)
    assert_values(load_expression(tmp_path / "expression", load_gene_names(None), Notes()), EXPECTED)


def test_samples_named_like_genes_leave_the_others_in(tmp_path):
    values = EXPECTED.iloc[:, :4].set_axis(["C2", "C3", "F2", "mock"], axis=1)
    assert_values(load(tmp_path, values, MANY_PATIENTS[:4].set_axis(values.columns)).expression, values)
