"""Real cohorts load with the values and classes that their files hold."""

import pandas as pd
import pytest

from netassets.core.notes import Notes
from netassets.intake.gene_table import load_gene_names
from netassets_tests.intake.cohort_samples import (
    assert_values,
    load,
)

REAL = {
    "nki295": (3185, 295, 101, 78, 207),
    "vantveer78": (12112, 78, 34, 34, 44),
    "wang92": (4640, 74, 24, 20, 54),
    "sotiriou99": (3573, 99, 45, 37, 59),
    "hatzis614": (1282, 614, 134, 132, 75),
    "gse1992": (15431, 124, 35, 35, 9),
    "gse3143": (8591, 158, 50, 42, 60),
    "gse4335": (12702, 115, 38, 38, 16),
    "ovarian_gse26712": (2637, 153, 129, 102, 35),
    "melanoma_nanostring": (178, 45, 26, 25, 18),
}


@pytest.mark.parametrize("name", REAL)
def test_real_cohorts_load_unchanged(tmp_path, real_data, name):
    files = [real_data / "cohorts" / name / each for each in ("expression.tsv.gz", "clinical.tsv")]
    cohort = load(tmp_path, *(file.read_bytes() for file in files))
    counts = cohort.samples["event"].sum(), cohort.classes.count("poor"), cohort.classes.count("good")
    assert (*cohort.expression.shape, *counts) == REAL[name]
    written = pd.read_csv(files[0], sep="\t", index_col=0)
    renamed = written.set_axis(load_gene_names(None).resolve(written.index, Notes(), ""))
    assert (renamed.index == written.index).mean() > 0.98
    assert_values(cohort.expression, renamed.sort_index().sort_index(axis=1))
