import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from netassets import load_model
from netassets.cli.main import app
from netassets.cli.predict_command import predict_file
from netassets.core.errors import InputError
from netassets.prediction.model_file import to_bytes
from netassets_tests.cohorts import predict, some_cohorts, trained
from netassets_tests.running import netassets

COHORTS, EDGES = some_cohorts()
NEW = COHORTS.pop("cohort3")


@pytest.fixture(scope="module")
def model():
    return trained(COHORTS, EDGES, features="clinical_plus_ppi_edge", trees=10)[0]


@pytest.fixture
def files(model, tmp_path):
    paths = [tmp_path / name for name in ("model.netassets", "new.csv", "scores.tsv")]
    paths[0].write_bytes(to_bytes(model))
    NEW.expression.to_csv(paths[1])
    NEW.covariates[::-1].rename(columns=str.upper).to_csv(tmp_path / "clinical.csv")
    return paths


def run(files, **options):
    predict_file(load_model(files[0]), *files[1:], clinical=files[0].with_name("clinical.csv"), **options)
    return pd.read_csv(files[2], sep="\t")


def test_a_fresh_process_gives_the_scores_from_before_saving(model, files):
    netassets("predict", *files[:2], "--out", files[2], "--clinical", files[0].with_name("clinical.csv"))
    expected = predict(model, NEW.expression, covariates=NEW.covariates).reset_index()
    written = pd.read_csv(files[2], sep="\t")
    assert list(written)[:4] == ["sample", "score", "prediction", "score_kind"]
    pd.testing.assert_frame_equal(written.iloc[:, :4], expected.iloc[:, :4], rtol=1e-14, atol=0)


def test_one_patient_with_reference_samples_on_a_linear_scale(files):
    whole, reference = run(files), files[1].with_name("reference.csv")
    linear = 2 ** NEW.expression.astype(float) - 1
    linear.to_csv(reference)
    linear.iloc[:, [4]].to_csv(files[1])
    np.testing.assert_allclose(run(files, reference=reference).score, whole.score[4:5], atol=1e-6)


def test_samples_may_be_in_rows_though_only_the_model_knows_the_genes(files):
    expected = run(files)
    NEW.expression.T.to_csv(files[1])
    pd.testing.assert_frame_equal(run(files), expected)


def test_a_cohorts_settings_for_a_file_apply(files):
    expected, table = run(files), NEW.expression.reset_index(names="approved")
    table.assign(symbol=table["approved"].to_numpy()[::-1]).to_csv(files[1], index=False)
    files[2].unlink()
    options = ["--out", files[2], "--clinical", files[0].with_name("clinical.csv")]
    options += ["--reading", "gene_column: approved"]
    CliRunner().invoke(app, list(map(str, ["predict", *files[:2], *options])), catch_exceptions=False)
    pd.testing.assert_frame_equal(pd.read_csv(files[2], sep="\t"), expected)
    for reading, message in [({"layers": "log2"}, "no key 'layers'"), ({"decimal": ";"}, "decimal: ")]:
        with pytest.raises(InputError, match=message):
            run(files, reading=reading)
    with pytest.raises(InputError, match="how to read a file"):
        load_model(files[0]).predict(NEW.expression.T, reading={"layer": "log2"})


def test_a_name_that_looks_like_a_formula_stays_text(files):
    NEW.expression.rename(columns={"P61": "=1+1"}).to_csv(files[1])
    assert "'=1+1" in set(run(files)["sample"])


def test_only_earlier_scores_are_overwritten(files):
    pd.testing.assert_frame_equal(run(files), run(files))
    other = files[0].with_name("cohort.tsv")
    other.write_text("gene\tA\n")
    for out, message in [
        (files[1], "not a table of scores"),
        (other, "not a table of scores"),
        (other.parent, "folder"),
    ]:
        with pytest.raises(InputError, match=message):
            run([*files[:2], out])
    assert other.read_text() == "gene\tA\n"


def test_a_clinical_table_of_other_patients_is_refused(files):
    COHORTS["cohort1"].covariates.to_csv(files[0].with_name("clinical.csv"))
    with pytest.raises(InputError, match="P61"):
        run(files)
    assert not files[2].exists()


def test_numbered_samples_never_get_another_patients_covariates(files):
    expected, numbers = run(files).score, np.arange(1, 31)
    NEW.expression.set_axis([f"{each:d}" for each in numbers], axis=1).to_csv(files[1], index_label="gene")
    table = NEW.covariates.assign(id=numbers[::-1], array=numbers)
    table[["id", "array", *NEW.covariates]].to_csv(files[0].with_name("clinical.csv"), index=False)
    with pytest.raises(InputError, match="--sample-column"):
        run(files)
    np.testing.assert_allclose(
        run(files, sample_column="array").sort_values("sample").score, expected, atol=1e-6
    )


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_dataframes_row_numbers_are_not_taken_for_numbered_samples(files):
    model, numbers = load_model(files[0]), np.arange(1, 31)
    expected = model.predict(NEW.expression.T, clinical=NEW.covariates).score.to_numpy()
    X, rows = NEW.expression.T.set_axis(numbers), NEW.covariates.reset_index(drop=True)
    listed = rows.assign(array=numbers)[::-1].reset_index(drop=True)
    from_zero = X.reset_index(drop=True)
    named = X.rename_axis("sample")
    for given, table in [
        (X, rows),
        (X[:20], listed),
        (from_zero[::-1], rows),
        (named[:20], rows),
        (named, rows[rows.index != 7]),
        (from_zero, rows.assign(sample=numbers)),
    ]:
        with pytest.raises(InputError, match="row numbers"):
            model.predict(given, clinical=table)
    with pytest.raises(InputError, match="no column 'arrays'"):
        model.predict(X, clinical=listed, sample_column="arrays")
    for scores in (
        model.predict(named, clinical=listed, sample_column="array"),
        model.predict(X, clinical=rows.set_axis(numbers)),
        model.predict(from_zero, clinical=rows),
        model.predict(from_zero.rename_axis("sample")[::-1], clinical=rows.rename_axis("sample"))[::-1],
    ):
        np.testing.assert_allclose(scores.score, expected, atol=1e-6)


@pytest.mark.filterwarnings("ignore:.*(not risks|outside the training range)")
def test_python_gives_the_commands_scores_in_the_order_of_x(files):
    model, X = load_model(str(files[0])), NEW.expression.T[::-1]
    with pytest.warns(UserWarning, match="30 scores are an order of these patients"):
        scores = model.predict(X, clinical=NEW.covariates)
    assert list(scores.index) == list(scores["sample"]) == list(X.index)
    np.testing.assert_allclose(scores.score[::-1], run(files).score, atol=1e-6)
    linear = model.predict(
        2 ** (X.astype(float) + 4) - 1, clinical=NEW.covariates.reset_index(names="sample")
    )
    np.testing.assert_allclose(linear.score, scores.score, atol=1e-6)
    for given, message in [(X.T, "as X.T"), (X.to_numpy(), "DataFrame"), (X.assign(er="+"), "'er' of X")]:
        with pytest.raises(InputError, match=message):
            model.predict(given)
