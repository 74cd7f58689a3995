import sys
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from netassets.core.errors import InputError
from netassets.sources.expression import read_expression
from netassets.sources.matrix import Hints
from netassets.study.cohorts import CohortEntry
from netassets_tests.intake.cohort_samples import (
    CLASSES,
    PATIENTS,
    VALUES,
    assert_clean,
    assert_values,
    load,
    load_entry,
)

R_FILES = Path(__file__).parent / "r_files"
COUNTS = pd.DataFrame(
    [[100, 200, 300, 400], [50, 0, 70, 80], [850, 800, 630, 520]], VALUES.index, VALUES.columns
)
CPM = np.log2(COUNTS * 1000 + 1)


def load_r(name, clinical=None, covariates=(), **settings):
    entry = CohortEntry(expression=R_FILES / name, clinical=clinical and R_FILES / clinical, **settings)
    return load_entry(entry, covariates)


@pytest.mark.parametrize("name", ["matrix.rds", "samples_in_rows.rds", "data_frame.rds"])
@pytest.mark.parametrize("clinical", ["patients.rds", "two_objects.RData", "experiment.rds"])
def test_a_table_of_r_with_its_patients_in_another_file(name, clinical):
    assert_clean(load_r(name, clinical))


@pytest.mark.parametrize("name", ["ascii.rds", "text_matrix.rds", "genes_twice.rds"])
def test_other_forms_of_an_r_table(name):
    assert_clean(load_r(name, "patients.rds"))


def test_of_two_clinical_tables_beside_a_matrix_one_must_be_named():
    with pytest.raises(InputError, match="`clinical_sheet:`"):
        load_r("two_tables.RData", object="values")
    assert_clean(load_r("two_tables.RData", "two_tables.RData", object="values", clinical_sheet="patients"))


@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        ("expression_set.rds", {}, VALUES),
        ("experiment.rds", {}, CPM),
        ("experiment.rds", {"layer": "logged"}, VALUES),
        ("ranged.rds", {"gene_column": "label"}, VALUES),
        ("one_table.rds", {}, VALUES),
        ("two_objects.RData", {"object": "values"}, VALUES),
        ("workspace.RData", {"object": "values"}, VALUES),
        ("dge_list.rds", {}, CPM),
        ("dge_genes.rds", {}, CPM),
        ("e_list.rds", {}, VALUES),
        ("deseq.rds", {}, CPM),
        ("sparse.rds", {}, CPM),
        ("assigned.rds", {}, VALUES),
    ],
)
def test_an_r_file_brings_its_own_patients(name, settings, expected):
    cohort = load_r(name, covariates=["age", "site"], **settings)
    assert_values(cohort.expression, expected)
    assert cohort.classes == CLASSES
    assert cohort.covariates.fillna("").to_dict("list") == {
        "age": ["50", "", "47", "70"],
        "site": ["Zürich", "", "Oslo", "Oslo"],
    }


def test_the_dates_of_r_are_dates():
    clinical = read_expression(R_FILES / "experiment.rds", Hints()).clinical
    assert list(clinical["seen"]) == ["2020-01-31", "", "2021-06-01", "2019-12-24"]


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("two_objects.RData", {}, "holds values, pheno.*`object:`"),
        ("two_objects.RData", {"object": "x"}, "`object:`.*one of: values, pheno"),
        ("experiment.rds", {"layer": "tpm"}, "`layer:` to one of: counts, logged"),
        ("ranged.rds", {"gene_column": "symbol"}, "`gene_column`.*one of: label"),
        ("matrix.rds", {"layer": "tpm"}, "no layers"),
        ("no_names.rds", {}, "no column names"),
        ("vector.rds", {}, "holds no matrix"),
    ],
)
def test_r_files_that_are_refused(name, settings, message):
    with pytest.raises(InputError, match=message):
        load_r(name, **settings)


def test_a_surv_column_is_a_time_and_a_status():
    outcome = {"time": "os.time", "event": "os.status", "event_values": {1: 1, 0: 0}}
    assert_clean(load_r("assigned.rds", outcome=outcome))


def test_an_r_file_cut_short(tmp_path):
    with pytest.raises(InputError, match="cannot be read as an R object"):
        load(tmp_path, (R_FILES / "data_frame.rds").read_bytes()[:200])


@pytest.mark.parametrize(
    ("name", "cohort", "patients"),
    [
        ("Nutt.Rds", "glioma_nutt", 50),
        ("ICB_Van_Allen__Melanoma__CTLA4.rda", "melanoma_vanallen", 42),
    ],
)
def test_real_r_files_hold_what_r_exported_from_them(real_data, name, cohort, patients):
    outcome = {"time": "survival", "event": "status", "event_values": {1: 1, 0: 0}, "unit": "months"}
    if cohort == "melanoma_vanallen":
        outcome = {"time": "survival_time_os", "event": "event_occurred_os", "unit": "months"}
    loaded = load_entry(CohortEntry(expression=real_data / "formats/r" / name, outcome=outcome))
    exported = pd.read_csv(real_data / "cohorts" / cohort / "expression.tsv.gz", sep="\t", index_col=0)
    shared = exported.index.intersection(loaded.expression.index)
    assert len(shared) > 0.97 * len(exported) and loaded.expression.shape[1] == patients
    ours = loaded.expression.loc[shared, exported.columns]
    if cohort == "melanoma_vanallen":  # the file has log2(TPM + 0.001), and the export log2(TPM + 1)
        ours = np.log2(2**ours + 0.999)
    close = np.isclose(ours, exported.loc[shared], atol=0.01)
    assert close.all(axis=1).mean() > 0.99
    assert not {"survival", "status", "Grade"} & set(loaded.expression.index)


def test_a_real_expression_set(real_data):
    matrix = read_expression(real_data / "formats/r/GSE8842_eset.rda", Hints())
    assert (matrix.values.shape, matrix.columns[0]) == ((6536, 83), "GSM214008")
    assert set(matrix.clinical["vital_status"]) == {"living", "deceased"}


def h5ad(x=None, var=None, raw=None, obs=None, **layers):
    """A writer of the cohort as an h5ad file."""
    events = pd.Categorical.from_codes(PATIENTS["event"], pd.Index(["alive", "dead"], object))
    obs = PATIENTS.assign(event=events) if obs is None else obs

    def save(path):
        with (
            anndata.settings.override(allow_write_nullable_strings=True),
            pd.option_context("future.infer_string", False),
        ):
            data = anndata.AnnData(x, plain(obs), plain(VALUES[[]] if var is None else var), layers=layers)
            data.raw = raw and anndata.AnnData(raw[0], plain(obs), plain(raw[1]))
            data.write_h5ad(path)

    return save


def plain(frame):
    """With Python's strings, which every version of anndata can write."""
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(exclude=["number", "category"]), object))
    return frame.set_axis(frame.index.astype(object)).set_axis(frame.columns.astype(object), axis=1)


X = VALUES.T.to_numpy()


@pytest.mark.parametrize("layout", [np.array, sparse.csr_matrix, sparse.csc_matrix])
def test_h5ad_with_or_without_its_own_outcomes(tmp_path, layout):
    assert_clean(load(tmp_path, h5ad(layout(X))))
    assert_clean(load(tmp_path, h5ad(layout(X)), clinical=None))


def test_h5ad_with_genes_in_a_column(tmp_path):
    numbered = pd.DataFrame({"feature_name": list(VALUES.index)}, ["0", "1", "2"])
    assert_clean(load(tmp_path, h5ad(X, numbered)))
    both = pd.DataFrame({"mine": list(VALUES.index)}, ["MYC", "KRAS", "EGFR"])
    assert_clean(load(tmp_path, h5ad(X, both), gene_column="mine"))


def test_h5ad_with_numbered_samples_has_their_names_in_a_column(tmp_path):
    numbered = pd.DataFrame({"sample": PATIENTS.index}, ["0", "1", "2", "3"])
    assert_clean(load(tmp_path, h5ad(X, obs=numbered)))


def test_a_bare_h5ad_may_have_genes_for_observations(tmp_path):
    assert_clean(load(tmp_path, h5ad(X.T, var=PATIENTS[[]], obs=VALUES[[]])))


def test_a_control_probe_is_not_averaged_into_the_gene_that_annotates_it(tmp_path):
    probes = ["204531_s_at", "205225_at", "201746_at", "AFFX-HSAC07/X00351_3_at"]
    var = pd.DataFrame({"Gene Symbol": [*VALUES.index, "TP53"]}, probes)
    assert_clean(load(tmp_path, h5ad(np.column_stack([X, X[:, 0]]), var)))


def test_probes_without_genes_are_refused_with_the_platform_that_geoquery_recorded(tmp_path):
    probes = pd.DataFrame(index=["204531_s_at", "205225_at", "201746_at"])
    saved = h5ad(X, probes, obs=PATIENTS.assign(platform_id="GPL96"))
    with pytest.raises(InputError, match="`probes:`.*`platform: GPL96`"):  # noqa: RUF043
        load(tmp_path, saved)
    table = probes.assign(symbol=VALUES.index).rename_axis("probe")
    assert_clean(load(tmp_path, saved, probes=table))


def test_h5ad_with_values_in_a_layer_or_in_raw(tmp_path):
    counts = COUNTS.T.to_numpy()
    assert_values(load(tmp_path, h5ad(X, counts=counts), layer="counts").expression, CPM)
    assert load(tmp_path, h5ad(X, counts=counts)).notes[
        "layers not read: the values are those of 'X' (see `layer`)"
    ]
    assert_clean(load(tmp_path, h5ad(X[:, :2], VALUES[[]][:2], raw=(X, VALUES[[]])), layer="raw"))
    with pytest.raises(InputError, match="no values in 'X'. Set `layer:` to one of: counts"):  # noqa: RUF043
        load(tmp_path, h5ad(counts=counts))


def test_a_sparse_matrix_with_a_damaged_index_is_refused(tmp_path):
    def save(path):
        h5ad(sparse.csr_matrix(X))(path)
        with h5py.File(path, "r+") as file:
            file["X/indices"][0] = 10**9

    with pytest.raises(InputError, match="incomplete or damaged"):
        load(tmp_path, save)


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    h5ad(X)(tmp_path / "file")
    for module in ("anndata.io", "rdata.parser"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=r"pip install 'netassets\[h5ad\]'"):
        read_expression(tmp_path / "file", Hints())
    with pytest.raises(InputError, match=r"pip install 'netassets\[r\]'"):
        load_r("matrix.rds")
