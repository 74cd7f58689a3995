from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

from netassets import InputError, load_model
from netassets.api.model import model_from_bytes
from netassets.cli.main import app
from netassets.prediction import signature_model
from netassets.prediction.model_file import to_bytes
from netassets.study.stages import Signature
from netassets_tests.cohorts import assembled, first, some_cohorts, trained
from netassets_tests.prediction.test_new_samples import real_cohort
from netassets_tests.running import netassets

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

WHOLE, EDGES = some_cohorts(450, 300)
NEW = WHOLE["cohort3"]
X, CLINICAL = NEW.expression.T, NEW.samples[["time", "event"]].join(NEW.covariates)


def saved(folder, cohorts):
    path = folder / "model.netassets"
    path.write_bytes(to_bytes(trained(cohorts, EDGES, features="gene", classifier="dlda")[0]))
    return path


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return saved(
        tmp_path_factory.mktemp("model"),
        {"cohort1": first(WHOLE["cohort1"], 60), "cohort2": WHOLE["cohort2"]},
    )


@pytest.fixture(scope="module")
def model(path):
    return load_model(path)


@pytest.fixture
def arguments(path, tmp_path):
    NEW.expression.to_csv(tmp_path / "new.csv")
    CLINICAL[::-1].to_csv(tmp_path / "clinical.csv")
    return ["validate", path, tmp_path / "new.csv", tmp_path / "clinical.csv", "--out", tmp_path / "out"]


def values(validation):
    return validation.metrics.set_index("metric").value


def test_the_command_writes_what_python_finds(model, arguments):
    words = CLINICAL.event.map({1: "gone", 0: "here"})
    CLINICAL[["age", "er"]].assign(months=12 * CLINICAL.time, fate=words).to_csv(arguments[3])
    options = "--time", "months", "--event", "fate", "--unit", "months", "--covariates", "age,er"
    netassets(*arguments, *options, "--event-values", "{gone: true, here: false}")
    out, expected = arguments[-1], model.validate(X, CLINICAL, covariates=["age", "er"])
    written, scores = (pd.read_csv(out / name, sep="\t") for name in ("validation.tsv", "scores.tsv"))
    assert list(written) == ["metric", "value", "ci_low", "ci_high"]
    pd.testing.assert_frame_equal(written, expected.metrics, rtol=1e-4)
    np.testing.assert_allclose(scores.score, model.predict(X).score, atol=1e-6)
    classed = scores.dropna(subset="outcome")
    assert values(expected).auc == pytest.approx(roc_auc_score(classed.outcome == "poor", classed.score))
    assert values(expected).auc > 0.7 and (values(expected).patients, values(expected).overlap) == (150, 0)
    page = (out / "validation.html").read_text()
    assert "calibration is not judged" in page and "Number at risk" in page and "Decision curve" in page
    assert "with the batch effect estimated from this cohort&#39;s own samples" in page


def test_training_patients_replicates_and_failed_samples_are_left_out(model):
    cohort = WHOLE["cohort1"]
    expression, table = cohort.expression.T, cohort.samples[["time", "event"]]
    expected = model.validate(expression[60:-2], table)
    again = expression[70:71].add_suffix("b", axis=0)
    expression = pd.concat([expression[:-1], expression[-1:] * 0, again + 0.01])
    table = pd.concat([table.drop(table.index[-2]), table[70:71].add_suffix("b", axis=0)])
    found = model.validate(expression, table)
    counts = {
        "patients": 88,
        "samples": 151,
        "overlap": 60,
        "no_outcome": 1,
        "not_scored": 1,
        "replicates": 1,
    }
    assert values(found)[:6].to_dict() == counts
    pd.testing.assert_frame_equal(found.metrics[6:], expected.metrics[6:], rtol=1e-4)
    assert values(found).calibration_slope > 0 and "Predicted and observed risk" in found.html()
    assert "estimated from the training cohort cohort1" in found.html()
    with pytest.raises(InputError, match=r"Only 0 of the 60 .*training patient: 60"):
        model.validate(expression[:60], table)


def test_classes_without_times_in_every_form(model):
    classes = NEW.samples.outcome.dropna()
    given = X.loc[classes.index]
    table = CLINICAL.loc[classes.index, ["age"]].assign(response=classes.map({"poor": "PD", "good": "CR"}))
    found = model.validate(given, table, column="response", class_values={"PD": "poor", "CR": "good"})
    assert np.isnan(values(found).c_index) and values(found).adjusted_odds_ratio > 1
    assert "Odds ratio per SD" in found.html()
    for y in (classes[::-1], (classes == "poor").to_numpy(), list((classes == "poor").astype(int))):
        assert values(model.validate(given, y)).auc == values(found).auc


def test_a_plate_that_goes_with_outcome_is_no_prediction(model):
    random = np.random.default_rng(0)
    plate = np.arange(150) % 2
    order = model.predict(X).score.argsort().to_numpy()
    shift = X.iloc[order[-30:]].mean() - X.iloc[order[:30]].mean()
    table = pd.DataFrame(
        {"outcome": np.where(random.random(150) < 0.15 + 0.7 * plate, "poor", "good")}, X.index
    )
    given, table = X + np.outer(plate, 1.5 * shift), table.assign(plate=[f"p{each}" for each in plate])
    pooled = model.validate(given, table, batch_column=False).metrics.set_index("metric").loc["auc"]
    within = model.validate(given, table).metrics.set_index("metric").loc["auc"]
    assert within.ci_low < 0.5 < pooled.ci_low


@pytest.mark.parametrize("on_other_plate", [15, 75])
def test_plates_are_removed_before_scoring_and_cost_no_patient(model, path, tmp_path, on_other_plate):
    plate = np.arange(150) < on_other_plate
    given = X + np.outer(plate, np.random.default_rng(0).normal(0, 5, X.shape[1]))
    table = CLINICAL.assign(tray=np.where(plate, "one", "two"))
    found = model.validate(given, table, batch_column="tray", scale="log2")
    assert values(found).not_scored == 0
    assert found.scores.score.corr(model.predict(X).score.reset_index(drop=True)) > 0.9

    given.T.to_csv(tmp_path / "x.csv")
    table[::-1].to_csv(tmp_path / "trays.csv")
    options = "--clinical", tmp_path / "trays.csv", "--batch-column", "tray", "--scale", "log2"
    arguments = "predict", path, tmp_path / "x.csv", "--out", tmp_path / "s.tsv", *options
    assert CliRunner().invoke(app, list(map(str, arguments))).exit_code == 0
    np.testing.assert_allclose(pd.read_csv(tmp_path / "s.tsv", sep="\t").score, found.scores.score, atol=1e-4)


def test_a_sample_on_another_scale_does_not_move_its_plate(model):
    trays = CLINICAL.assign(tray=np.arange(150) // 50)
    options = {"clinical": trays, "batch_column": "tray", "scale": "log2"}
    given = X.copy()
    given.iloc[0] *= 8
    found = model.predict(given, **options).score
    assert np.isnan(found.iloc[0])
    np.testing.assert_allclose(found[1:], model.predict(X[1:], **options).score, atol=1e-4)


def test_only_an_earlier_validation_is_replaced(arguments):
    def run():
        return CliRunner().invoke(app, list(map(str, arguments)))

    out = arguments[-1]
    assert run().exit_code == run().exit_code == 0
    for file in list(out.iterdir()):
        ours = file.read_bytes()
        file.write_text("sample\tscore\tprediction\n")
        assert f"{file.name} exists and is not" in str(run().exception)
        assert file.read_text() == "sample\tscore\tprediction\n"
        file.write_bytes(ours)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"unit": "fortnights"}, "`unit`: .*months"),
        ({"tiem": "os"}, "Unknown setting `tiem`"),
        ({"poor_before": 60}, "in years"),
        ({"time": "os"}, r"(?s)no column 'os'.*--outcome"),
        ({"covariates": ["size"]}, "no column 'size'"),
        ({"covariates": ["event"]}, "defines the outcome"),
    ],
)
def test_a_mistaken_setting_is_refused(model, options, message):
    with pytest.raises(InputError, match=message):
        model.validate(X, CLINICAL, **options)


def test_a_model_that_cannot_tell_its_training_patients_does_not_claim_none(model):
    older = replace(model, saved=replace(model.saved, training_patients=None))
    found = older.validate(X, CLINICAL.assign(event=0))
    assert np.isnan(values(found).overlap) and "could not be checked" in found.html()


def test_the_patients_whom_two_real_cohorts_share_are_left_out(real_data, tmp_path):
    folder = real_data / "cohorts"
    model = load_model(saved(tmp_path, {"nki295": real_cohort(folder / "nki295")[0]}))
    found = model.validate(
        folder / "vantveer78" / "expression.tsv.gz", folder / "vantveer78" / "clinical.tsv"
    )
    shared = real_cohort(folder / "vantveer78")[1].nki295_sample.dropna().index
    left_out = found.scores["sample"][found.scores.left_out == "training patient"]
    assert values(found).overlap == len(left_out) >= 58 and left_out.isin(shared).all()


def test_a_signature_with_no_cut_does_not_call_every_patient_good(monkeypatch):
    monkeypatch.setattr(signature_model, "REPEATS", 2)
    cohorts = {"cohort3": first(NEW, 60)}
    fitted = signature_model.plan(cohorts, assembled(cohorts, EDGES)[0], Signature(genes=10), 0).run()
    signature = model_from_bytes(to_bytes(fitted.model), "signature")
    with pytest.raises(InputError, match="9 patients are too few"):
        signature.validate(X[-9:], CLINICAL)
    assert values(signature.validate(X[-9:], CLINICAL, cohort="cohort3"))["patients"] == 9
