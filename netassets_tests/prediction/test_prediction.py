from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.core.target import Target, Window
from netassets.evaluation import cross_validation
from netassets.features.fitting import patients_of
from netassets.prediction import final_model
from netassets.prediction.new_batch import measured_genes
from netassets.prepare.outcome import classify
from netassets.schema import TABLES
from netassets.stats.survival import kaplan_meier
from netassets.store.parquet import write_table
from netassets.study.stages import Experiment, Model
from netassets_tests.cohorts import assembled, counts, first, predict, some_cohorts, trained

pytestmark = pytest.mark.filterwarnings("error")

COHORTS, EDGES = some_cohorts(360, 200)
NEW = COHORTS.pop("cohort3")
VALUES = NEW.expression * 1.7 - 9  # another platform


@pytest.fixture(scope="module")
def model():
    return trained(COHORTS, EDGES, features="modt", classifier="dlda", top=10)[0]


def accuracy(scored):
    classed = NEW.samples.outcome.dropna()
    return roc_auc_score(classed == "poor", scored.score[classed.index])


def unread(model):
    return np.delete(model.genes, model.predictor.genes_read())


def test_a_cohort_from_another_platform_is_ranked_and_calibrated(model):
    scored = predict(model, VALUES)
    curve = kaplan_meier(NEW.samples.time.to_numpy(), NEW.samples.event.to_numpy())
    assert accuracy(scored) > 0.7
    assert scored.score.mean() == pytest.approx(1 - curve.survival[curve.time < 5].min(), abs=0.07)
    assert list(scored.prediction) == list(np.where(scored.score > model.threshold, "poor", "good"))


def test_a_training_patient_alone_gets_the_values_that_it_was_trained_with(model):
    data = assembled(COHORTS, EDGES)[0]
    for row in (120, 121, 200):
        expected = model.calibration.risk(model.predictor.score(patients_of(data, np.array([row]))))
        alone = COHORTS["cohort2"].expression[[data.sample[row]]]
        np.testing.assert_allclose(predict(model, alone + 3, cohort="cohort2").score, expected, atol=1e-5)


def test_reference_samples_stand_in_for_a_batch(model):
    few = predict(model, VALUES.iloc[:, :3], reference=VALUES)
    pd.testing.assert_series_equal(few.score, predict(model, VALUES).score[:3])
    assert set(few.score_kind) == {"risk"}


def test_order_and_other_genes_do_not_matter(model):
    more = pd.concat([VALUES, VALUES.add_prefix("other", axis=0) + 9])
    pd.testing.assert_frame_equal(predict(model, more.iloc[::-1, ::-1])[::-1], predict(model, VALUES))


@pytest.mark.parametrize("cohort", [None, "cohort1"])
def test_lacking_the_brightest_genes_does_not_shift_scores(model, cohort):
    values = COHORTS["cohort1"].expression
    fewer = values.drop(values.loc[unread(model)].mean(axis=1).nlargest(40).index)
    change = predict(model, fewer, cohort=cohort).score - predict(model, values, cohort=cohort).score
    assert abs(change.mean()) < 0.002 and change.abs().max() < 0.04


def test_too_many_missing_genes_are_refused_naming_the_setting(model):
    with pytest.raises(InputError, match=r"lack 3 of the 10 genes that the classifier reads.*genes_of: FILE"):
        predict(model, VALUES.drop(model.genes[model.predictor.genes_read()[:3]]))
    constant = VALUES.copy()
    constant.loc[model.genes[model.predictor.genes_read()[:3]]] = 0
    with pytest.raises(InputError, match="lack 3 of the 10"):
        predict(model, constant)
    assert len(measured_genes(constant)) == 197 and len(measured_genes(constant[["P241"]])) == 200


def test_a_model_of_the_shared_genes_scores_a_panel():
    panel = VALUES[::2]
    model, tables = trained(COHORTS, EDGES, [*panel.index, "OTHER"], features="ppi_edge", classifier="dlda")
    assert set(model.genes[model.predictor.genes_read()]) <= set(panel.index)
    assert accuracy(predict(model, panel)) > 0.7
    np.testing.assert_array_equal(model.edges, EDGES[(EDGES % 2 == 0).all(axis=1)])
    assert counts(tables["input_notes"]) == {("model", "genes left out: not in the file of `genes_of`"): 100}


def test_gaps_are_filled_and_a_mostly_empty_sample_is_not_scored(model):
    values, notes = VALUES.copy(), Notes()
    values.iloc[:150, 0] = values.iloc[:5, 1] = np.nan
    scored = predict(model, values, notes)
    assert scored.iloc[0].dropna().to_dict() == {
        "note": "it has failed, or over half of its values are missing"
    }
    assert scored.score[1:].notna().all()
    assert [row[2:4] for row in notes.rows[:2]] == [(5, "P242"), (1, "P241")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, r"only 9.*cohort1, cohort2.*--cohort NAME.*--reference FILE"),
        ({"reference": VALUES.iloc[:, :9]}, "reference samples are only 9"),
        ({"reference": COHORTS["cohort1"].expression}, "do not fit 'reference samples'"),
        ({"cohort": "cohort1"}, "do not fit 'cohort1'"),
        ({"cohort": "cohort_2"}, "Did you mean 'cohort2'"),
        ({"cohort": "cohort1", "reference": VALUES}, "not both"),
    ],
)
def test_a_small_batch_is_never_corrected_wrongly(model, options, message):
    with pytest.raises(InputError, match=message):
        predict(model, VALUES.iloc[:, :9], **options)


def test_naming_the_wrong_training_cohort_is_refused_even_for_one_patient(model):
    values = COHORTS["cohort2"].expression
    for sample in values.columns[:10]:
        assert predict(model, values[[sample]], cohort="cohort2").score.notna().all()
        with pytest.raises(InputError, match="do not fit 'cohort1' as well as they fit 'cohort2'"):
            predict(model, values[[sample]], cohort="cohort1")


def test_covariates_are_matched_by_name_and_checked():
    model, given = trained(COHORTS, EDGES, features="clinical")[0], NEW.covariates

    def scores(covariates):
        return predict(model, VALUES.iloc[:, :4], covariates=covariates).score

    assert scores(given).nunique() == 4
    pd.testing.assert_series_equal(scores(given.assign(er=given.er.str.upper())[::-1]), scores(given))
    for covariates, message in [
        (given[["age"]], "not given: grade, er.*--clinical"),
        (given.assign(age="old"), "'old' for sample P241"),
        (given.assign(er="ER+"), "Recode them as: negative, positive"),
    ]:
        with pytest.raises(InputError, match=message):
            scores(covariates)


def test_a_risk_at_a_chosen_window_is_not_learnt_from_classes_drawn_at_another():
    cohorts, edges = some_cohorts(300, 60, 2)
    timed, given = cohorts["cohort1"].samples, cohorts["cohort2"].samples
    timed["outcome"] = classify(timed["time"], timed["event"], 2, 2)
    given[["time", "event"]] = np.nan
    data = replace(
        assembled(cohorts, edges)[0], target=Target(window=Window(2, 2), window_source="follow-up")
    )
    tables, _ = final_model.plan(cohorts, data, Model(features="gene", classifier="dlda"), 0).run()
    at_two_years = timed["outcome"].eq("poor").mean()  # nobody is censored so soon
    assert tables["model"]["mean_risk"].item() == pytest.approx(at_two_years)
    assert given["outcome"].eq("poor").mean() > 1.5 * at_two_years


def test_the_default_cut_is_the_training_patients_mean_risk():
    model, tables = trained(COHORTS, EDGES, features="gene", classifier="dlda")
    assert model.threshold == tables["model"].mean_risk[0] < 0.4
    called = predict(model, VALUES).prediction
    missed = [(called[NEW.samples.outcome == each] != each).mean() for each in ("poor", "good")]
    assert max(missed) < 0.4


def test_the_tables_describe_the_model(tmp_path):
    model, tables = trained(COHORTS, EDGES, features="gene", classifier="dlda", threshold="optimal")
    for name, frame in tables.items():
        write_table(tmp_path / name, frame, TABLES[name])
    [row], bins = tables["model"].itertuples(), tables["model_calibration"]
    assert row.auc > 0.7 and row.brier < row.brier_null and 0.15 < row.threshold == model.threshold < 0.45
    assert (
        bins.predicted.is_monotonic_increasing
        and bins.predicted.between(bins.ci_low, bins.ci_high).mean() > 0.7
    )


def test_calibration_reuses_the_units_of_an_experiment():
    data = assembled(COHORTS, EDGES)[0]
    experiment = cross_validation.plan(data, {"main": Experiment(features="gene")}, 0)
    units = final_model.plan(COHORTS, data, Model(features="gene", trees=300), 0).units
    assert [unit.key for unit in units[1:]] == [unit.key for unit in experiment.units[:3]]


def test_a_model_that_cannot_be_fitted_is_skipped_with_the_reason():
    few = replace(first(NEW, 12), samples=NEW.samples[:12].assign(outcome=["poor"] * 2 + ["good"] * 10))
    model, tables = trained({"few": few}, EDGES, features="gene")
    assert model is None and "rarer class has 2" in tables["input_notes"].kind[0]
