import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from netassets.catalogue.classifiers import CLASSIFIERS, ESTIMATOR
from netassets.core.dataset import NO_CLASS
from netassets.evaluation import repeat
from netassets.evaluation.cross_validation import plan
from netassets.evaluation.folds import fold_numbers
from netassets.features.contract import NotApplicableError
from netassets.features.fitting import FoldResult
from netassets.schema.accuracy import CV_TABLES
from netassets.simulation.toy import toy_dataset
from netassets.stats.metrics import auc, optimal_threshold
from netassets.stats.survival import c_index
from netassets.store.parquet import write_table
from netassets.study.stages import Experiment

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
DATA = toy_dataset(cohorts=2)
FEATURES = ["gene", "ppi_edge", "ppi_shuffled_edge", "modt"]


def job_of(data=DATA, name="main", seed=0, **settings):
    experiment = Experiment(
        **{"features": ["gene"], "classifiers": ["dlda"], "repeats": 3, "threshold": 0.5} | settings
    )
    return plan(data, {name: experiment}, seed)


def keys(job):
    return {repr(unit.key) for unit in job.units}


def with_poor(count):
    data = toy_dataset()
    return replace(data, y=(np.arange(len(data.y)) < count).astype(np.int8))


@pytest.fixture(scope="module")
def tables():
    return job_of(features=FEATURES, top=20).run()


@pytest.fixture
def calls(monkeypatch):
    """Scores each patient by the first gene, as a probability, and records what the method was given."""
    seen = []

    def score_fold(method, data, train, test, seed, shuffle_seed, shared):
        seen.append((train, test, seed, shuffle_seed))
        return FoldResult(1 / (1 + np.exp(-data.x[test, 0].astype(float))), 0.5, data.genes[:0])

    monkeypatch.setattr(repeat, "score_fold", score_fold)
    return seen


def test_tables_are_as_declared_also_when_nothing_ran(tables, tmp_path):
    for found in (tables, job_of(with_poor(2)).run()):
        assert set(found) == {table.name for table in CV_TABLES} | {"subgroups", "input_notes"}
        for table in CV_TABLES:
            assert list(found[table.name]) == [column.name for column in table.columns]
            write_table(tmp_path / "table.parquet", found[table.name], table)


def test_metrics_follow_from_the_predictions(tables):
    truth = dict(zip(DATA.sample, DATA.y, strict=True))
    scores = tables["cv_scores"].set_index(["features", "repeat", "fold"])
    assert len(scores) == 4 * 3 * 5
    for key, fold in tables["predictions"].groupby(["features", "repeat", "fold"]):
        y, called = np.array([truth[name] for name in fold["sample"]]), fold.prediction == "poor"
        assert list(called) == list(fold.score > 0)
        within = auc(y, fold.score.to_numpy(), fold.cohort.to_numpy())
        expected = [roc_auc_score(y, fold.score), within, cohen_kappa_score(y, called), np.mean(y != called)]
        assert list(scores.loc[key, ["auc", "auc_within_cohort", "kappa", "error"]]) == pytest.approx(
            expected
        )
    assert scores.auc.mean() > 0.75


def test_methods_and_experiments_share_folds(tables):
    other = job_of(name="other", threshold="optimal", repeats=2).run()["predictions"]
    folds = pd.concat([tables["predictions"], other]).groupby(["repeat", "sample"]).fold
    assert set(folds.nunique()) == {1}
    assert set(other["sample"]) == set(DATA.sample[DATA.y != NO_CLASS])


def test_the_area_under_the_mean_curve_is_the_mean_auc(tables):
    for features, curve in tables["roc_curves"].groupby("features"):
        mean = tables["cv_scores"].groupby("features").auc.mean()[features]
        assert np.trapezoid(curve.true_positive_rate, curve.false_positive_rate) == pytest.approx(
            mean, abs=0.005
        )


def test_stability_is_the_mean_overlap_of_pairs_of_folds(tables):
    selections = tables["selections"]
    assert set(selections.features) == {"modt"}
    assert selections[selections.used]["rank"].max() == 20
    assert list(tables["stability"].top) == [20, 30, 40, 50]
    for row in tables["stability"].itertuples():
        best = selections[selections["rank"] <= row.top].groupby(["repeat", "fold"])
        overlaps = [len(a & b) for a, b in combinations([set(fold["item"]) for _, fold in best], 2)]
        assert (row.mean_overlap, row.share) == pytest.approx(
            (np.mean(overlaps), np.mean(overlaps) / row.top)
        )


def test_patient_tables_follow_from_the_predictions(tables):
    predictions = tables["predictions"].astype({"sample": str, "features": str, "prediction": str})
    truth = predictions["sample"].map(dict(zip(DATA.sample, np.where(DATA.y, "poor", "good"), strict=True)))
    accuracy = predictions.assign(right=predictions.prediction == truth).pivot_table(
        "right", "sample", "features"
    )
    for row in tables["patient_accuracy"].itertuples():
        assert row.accuracy == pytest.approx(accuracy.loc[row.sample, row.features])
    named = {name: set(rows["sample"]) for name, rows in tables["patient_difficulty"].groupby("difficulty")}
    assert named["easy"] == set(accuracy.index[(accuracy >= 0.9).all(axis=1)])
    assert named["hard"] == set(accuracy.index[(accuracy <= 0.1).all(axis=1)])
    assert len(tables["method_pairs"]) == 6
    for pair in tables["method_pairs"].itertuples():
        one, other = accuracy[pair.features] > 0.5, accuracy[pair.other] > 0.5
        assert (pair.only_features, pair.only_other) == (sum(one & ~other), sum(other & ~one))
        listed = tables["pair_patients"].query("features == @pair.features and other == @pair.other")
        assert set(listed["sample"]) == set(accuracy.index[one != other])


def test_survival_statistics_count_patients_with_no_class(calls):
    found = job_of(classifiers=["rf"]).run()
    test = fold_numbers(DATA, 5, 2, 0) == 3
    assert NO_CLASS in DATA.y[test]
    expected = c_index(DATA.time[test], DATA.event[test], DATA.x[test, 0], DATA.cohort[test])
    assert found["cv_scores"].query("repeat == 2 and fold == 4").c_index.item() == pytest.approx(expected)
    survival = found["cv_survival"].iloc[0]
    assert (survival.patients, survival.predicted_poor) == (len(DATA.y), np.sum(DATA.x[:, 0] > 0))
    assert survival.ci_low < survival.hazard_ratio > 1
    ends = found["cv_survival_curves"].groupby("prediction").survival.last()
    assert ends["poor"] < ends["good"]


def test_without_times_there_are_no_survival_statistics():
    data = toy_dataset()
    found = job_of(replace(data, time=data.time * np.nan, event=data.event * np.nan)).run()
    assert found["cv_survival"].empty
    assert found["cv_scores"][["c_index", "auc_within_cohort"]].isna().all(axis=None)


def test_costs_are_measured(tables):
    costs = tables["costs"].set_index("features")
    assert (costs.seconds_per_fold > 0).all()
    wide = job_of(toy_dataset(genes=6000)).run()["costs"]
    assert wide.peak_mb.item() > 5 * costs.peak_mb["gene"] > 0


def test_only_new_work_has_new_keys():
    first = keys(job_of())
    assert first == keys(job_of(name="renamed", threshold=0.3, classifiers=[{"name": "x", "type": "dlda"}]))
    assert first == keys(job_of(replace(DATA, networks={})))
    assert first < keys(job_of(repeats=4))
    assert first < keys(job_of(features=FEATURES))
    changed = [
        job_of(seed=1),
        job_of(folds=4),
        job_of(threshold="optimal"),
        job_of(replace(DATA, y=DATA.y[::-1])),
    ]
    assert not any(first & keys(job) for job in changed)
    fewer_edges = replace(DATA, networks={"ppi": DATA.networks["ppi"][1:]})
    assert not keys(job_of(features=["ppi_edge"])) & keys(job_of(fewer_edges, features=["ppi_edge"]))


def test_experiments_share_units_and_keep_their_own_repeats(calls):
    experiments = {name: Experiment(features=["gene"], repeats=n) for name, n in [("a", 2), ("b", 3)]}
    experiments["elsewhere"] = Experiment(features=["modt"], datasets=["c0"])
    scores = plan(DATA, experiments, 0).run()["cv_scores"]
    assert scores.groupby("experiment").size().to_dict() == {"a": 10, "b": 15}
    assert (
        len({seed for _, _, seed, _ in calls}) == len(calls) - 2 == 15 + 5
    )  # a refit, and a fold twice for memory
    assert len({shuffle_seed for *_, shuffle_seed in calls}) == 3 + 1
    assert all(sorted([*train, *test]) == list(range(len(DATA.y))) for train, test, *_ in calls)


def test_threads_order_and_pickling_change_nothing(tables):
    job = job_of(features=FEATURES, top=20)
    sent = [pickle.loads(pickle.dumps(unit.call)) for unit in reversed(job.units)]
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda call: call(job.shared), sent))
    assert not any(array.dtype.hasobject for result in results for array in result.values())
    again = job.collect(reversed(results))
    for name in set(tables) - {"costs"}:
        pd.testing.assert_frame_equal(again[name], tables[name])


def test_the_optimal_threshold_comes_from_patients_set_aside(calls):
    predictions = job_of(threshold="optimal", repeats=1).run()["predictions"]
    fold_of = fold_numbers(DATA, 5, 1, 0)
    for fold, (train, scored, *_) in enumerate(calls[:5]):
        assert sorted([*train, *scored]) == list(range(len(DATA.y)))
        held = scored[fold_of[scored] != fold]
        assert len(held) / len(train) == pytest.approx(0.25, abs=0.06)
        test = (fold_of == fold) & (DATA.y != NO_CLASS)
        expected = DATA.x[test, 0] >= optimal_threshold(DATA.y[held], DATA.x[held, 0])
        assert list(predictions[predictions.fold == fold + 1].prediction == "poor") == list(expected)


def test_a_score_at_the_optimal_threshold_is_poor_but_one_at_a_half_is_not(calls):
    constant = replace(DATA, x=DATA.x * 0)
    assert set(job_of(constant, threshold="optimal").run()["predictions"].prediction) == {"poor"}
    assert set(job_of(constant, classifiers=["rf"], threshold=0.5).run()["predictions"].prediction) == {
        "good"
    }


def test_by_default_a_probability_is_cut_at_the_training_parts_share_of_poor_patients(calls):
    data = with_poor(14)
    predictions, fold_of = (
        job_of(data, classifiers=["rf"], repeats=1, threshold="balanced").run()["predictions"],
        fold_numbers(data, 5, 1, 0),
    )
    shares = np.array([data.y[fold_of != fold].mean() for fold in range(5)])
    assert list(predictions.prediction == "poor") == list(predictions.score > shares[fold_of])


@pytest.mark.parametrize("classifier", [name for name in CLASSIFIERS if name != ESTIMATOR])
def test_the_default_cut_finds_a_rare_class_about_as_well_as_the_common_one(classifier):
    data = toy_dataset(300, genes=200, effect=0.8, unclassed=0)
    data = data.take(np.flatnonzero((data.y == 0) | (np.arange(300) % 3 == 0)), "c0")
    errors = job_of(data, classifiers=[classifier], repeats=2, trees=50, threshold="balanced").run()[
        "cv_scores"
    ]
    assert 0.1 < data.y.mean() < 0.22
    assert errors.error_poor.mean() < 0.45 and errors.error_good.mean() < 0.55


def test_the_hazard_ratio_is_per_standard_deviation_and_hardly_moves_with_the_seed():
    data = toy_dataset(200, effect=0.5)
    found = pd.concat(job_of(data, seed=seed, repeats=10).run()["cv_survival"] for seed in range(3))
    assert (found.ci_low > 1).all() and np.ptp(np.log(found.hazard_ratio)) < 0.08
    assert (found.group_hazard_ratio > found.hazard_ratio).all()


def test_one_cohort_is_judged_within_its_batches():
    data = toy_dataset(160, effect=0, unclassed=0)
    plate = data.y ^ (np.arange(160) % 8 == 0)
    found = job_of(replace(data, x=data.x + plate[:, None].astype("f4"), batch=plate.astype(str))).run()
    assert found["cv_design"].headline_metric.item() == "auc_within_cohort"
    assert found["cv_scores"][["auc_within_cohort", "c_index"]].mean().max() < 0.65
    assert found["cv_survival"].ci_low.item() < 1


def test_a_fixed_threshold_cuts_probabilities(calls):
    predictions = job_of(classifiers=["rf"], threshold=0.3).run()["predictions"]
    assert list(predictions.prediction == "poor") == list(predictions.score > 0.3)


def test_a_fixed_threshold_leaves_decision_values_and_says_so():
    found = job_of(threshold=0.3).run()
    assert list(found["predictions"].prediction == "poor") == list(found["predictions"].score > 0)
    assert "not probabilities" in found["input_notes"].kind.item()


def test_a_rare_class_means_fewer_folds_or_none():
    fewer, none = job_of(with_poor(4)).run(), job_of(with_poor(2)).run()
    assert fewer["cv_scores"].fold.max() == fewer["cv_design"].folds.item() == 4
    assert fewer["cv_scores"].auc.notna().all()
    assert "4 folds, not 5" in fewer["input_notes"].kind.item()
    assert none["cv_scores"].empty
    assert "2 poor and 88 good" in none["input_notes"].kind.item()


def test_a_method_that_cannot_run_is_skipped_with_its_reason():
    found = job_of(toy_dataset(), features=["gene", "cohort"], classifiers=["dlda", "svm_rbf"]).run()
    assert set(found["cv_scores"].features) == {"gene"}
    assert "only one cohort" in found["input_notes"].kind.item()


@pytest.mark.parametrize("edges", [[(0, leaf) for leaf in range(1, 30)], list(combinations(range(8), 2))])
def test_a_network_that_cannot_be_shuffled_has_no_shuffled_control(edges):
    data = replace(DATA, networks={"ppi": np.array(edges, dtype=np.int32)})
    found = job_of(data, features=["ppi_edge", "ppi_shuffled_edge"], repeats=1).run()
    assert set(found["cv_scores"].features) == {"ppi_edge"}
    assert "cannot be shuffled" in found["input_notes"].kind.item()


def test_a_method_that_fails_in_one_fold_is_skipped_whole(calls, monkeypatch):
    works = repeat.score_fold

    def fails_once(*arguments):
        if len(calls) == 7:
            raise NotApplicableError("too few events")
        return works(*arguments)

    monkeypatch.setattr(repeat, "score_fold", fails_once)
    found = job_of().run()
    assert found["cv_scores"].empty
    assert found["input_notes"].kind.item() == "method skipped: too few events"


def test_a_trial_is_one_fold_of_a_smaller_forest(calls):
    trial, times = job_of(classifiers=["rf"], trees=1000).units[0].trial
    trial(DATA)
    assert (len(calls), times) == (1, 5 * 1000 / repeat.TRIAL_TREES)
