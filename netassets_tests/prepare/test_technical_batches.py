from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.discovery import biomarkers, robustness
from netassets.evaluation import cross_validation, transfer
from netassets.prepare.assemble import assemble
from netassets.prepare.batch_detection import columns_that_show, crossed
from netassets.prepare.cohort import Cohort
from netassets.prepare.correction import correct
from netassets.prepare.technical_batches import SINGLES, UNLABELLED, batch_labels, remove_batches
from netassets.prepare.uncorrected import stack
from netassets.simulation.toy import toy_dataset
from netassets.study.stages import Biomarkers, Experiment, Robustness, Transfer
from netassets_tests.cohorts import assembled, cohort_of
from netassets_tests.intake.cohort_samples import load

pytestmark = pytest.mark.filterwarnings("error")
TAKEN = "columns taken as batches: they show in expression. If they are not, set `batch_column: false`"
FURTHER = "columns that look like further batches, and show in expression: add them to `batch_column`"
EDGES = np.array([[0, 1]], dtype=np.int32)


def on_plates(seed, plates=2, samples=80, genes=300, shifted=300, effect=0.0, shares=(0.8, 0.15)):
    """Odd plates are shifted in the first genes, and hold more poor patients. `effect` is in the last 10."""
    rng = np.random.default_rng(seed)
    plate = rng.permutation(samples) % plates
    poor = rng.random(samples) < np.where(plate % 2, *shares)
    x = rng.normal(size=(samples, genes))
    x[plate % 2 == 1, :shifted] += 2 * (-1) ** np.arange(shifted)
    x[poor, -10:] += effect
    return cohort_of(x, poor, f"S{seed}_", batch=[f"P{each}" for each in plate])


def mean_scores(cohorts, classifiers=("rf", "dlda", "svm")):
    experiments = {"main": Experiment(features=["gene"], classifiers=list(classifiers), repeats=2, trees=40)}
    tables = [
        cross_validation.plan(assembled({"a": each}, EDGES)[0], experiments, 0).run() for each in cohorts
    ]
    scores = pd.concat([each["cv_scores"] for each in tables])
    return scores.groupby("classifier")[["auc", "auc_within_cohort"]].mean()


def test_a_stratum_is_a_cohort_or_one_batch_of_it():
    data = toy_dataset(samples=6, cohorts=2)
    plates = replace(data, batch=np.array(["b", "a", "b", "a", "a", "a"], dtype=object))
    assert list(data.stratum) == [0, 0, 0, 1, 1, 1]
    assert list(plates.stratum) == [1, 0, 1, 2, 2, 2]
    assert list(plates.take(np.array([0, 2, 5]), "part").stratum) == [0, 0, 1]
    assert plates.digest() != data.digest()


@pytest.mark.parametrize(
    ("written", "labels"),
    [
        (["a", "a", "b", "c", None, "d", "d"], ["a", "a", SINGLES, SINGLES, UNLABELLED, "d", "d"]),
        (["a", "a"], ["", ""]),
        (["a", "b", "c"], ["", "", ""]),
        ([None, None], ["", ""]),
    ],
)
def test_labels(written, labels):
    assert list(batch_labels(pd.Series(written, dtype="str"))) == labels


def test_each_batch_gets_the_cohorts_mean_and_a_large_one_its_spread():
    rng = np.random.default_rng(0)
    batch = rng.permutation(np.repeat(list("abcd"), [40, 30, 3, 1]))
    before = rng.normal(size=(74, 200)) * np.where(batch == "a", 2, 1)[:, None] + (batch == "b")[:, None] * 3
    remove_batches(x := before.copy(), batch)
    means = pd.DataFrame(x).groupby(batch).mean()
    np.testing.assert_allclose(means[:3], np.tile(before.mean(axis=0), (3, 1)), atol=1e-9)
    assert x[batch == "a"].std(axis=0).mean() == pytest.approx(x[batch == "b"].std(axis=0).mean(), rel=0.03)
    np.testing.assert_allclose(np.diff(x[batch == "c"], axis=0), np.diff(before[batch == "c"], axis=0))
    np.testing.assert_array_equal(x[batch == "d"], before[batch == "d"])


@pytest.mark.parametrize("plates", [2, 20])
def test_plates_that_go_with_outcome_give_neither_signal_nor_its_opposite(plates):
    scores = mean_scores([on_plates(seed, plates) for seed in range(10)])
    np.testing.assert_allclose(scores.auc, 0.5, atol=0.08)
    np.testing.assert_allclose(scores.auc_within_cohort, 0.5, atol=0.12)


def test_a_true_signal_survives_the_correction():
    scores = mean_scores([on_plates(seed, 4, 160, effect=1.5) for seed in range(2)], ["dlda"])
    assert scores.auc_within_cohort.item() > 0.9


@pytest.mark.parametrize("as_cohorts", [False, True], ids=["plates", "cohorts"])
def test_expression_adds_to_clinical_data_where_batches_go_with_outcome(as_cohorts):
    rng, one = np.random.default_rng(0), on_plates(0, 8, 200, 1000, effect=1.0)
    # The covariate differs between the plates, and says nothing of the patients on one.
    age = one.samples["batch"].str[1].astype(int) % 2 + rng.normal(0, 0.5, 200)
    cohorts = {"a": replace(one, covariates=age.to_frame("age"))}
    if as_cohorts:
        cohorts = {
            name: Cohort(
                one.expression[each.index], each.drop(columns="batch"), age[each.index].to_frame("age")
            )
            for name, each in one.samples.groupby("batch")
        }
    main = Experiment(features=["gene", "clinical_plus_gene"], classifiers=["dlda"], repeats=1)
    scores = cross_validation.plan(assembled(cohorts, EDGES)[0], {"main": main}, 0).run()["cv_scores"]
    found = scores.groupby("features")["auc_within_cohort"].mean()
    assert found["gene"] > 0.7 and found["clinical_plus_gene"] > found["gene"] - 0.04


def test_no_test_sample_moves_the_training_values_of_its_batch():
    data = assembled({"a": on_plates(0, 4)}, EDGES)[0]
    train = np.arange(60)
    values = pd.DataFrame(data.centred_on(train).x[train])
    np.testing.assert_allclose(values.groupby(data.batch[train]).mean() - data.x.mean(axis=0), 0, atol=1e-5)


def test_a_held_out_cohort_is_corrected_and_judged_within_its_plates():
    aucs = []
    for seed in range(0, 12, 2):
        cohorts = {"a": on_plates(seed), "b": on_plates(seed + 1)}
        job = transfer.plan(cohorts, *assembled(cohorts, EDGES), {}, Transfer(features=["gene"]), 0)
        aucs.append(job.run()["transfer_scores"].auc.mean())
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.08)


def test_the_few_genes_that_a_plate_shifts_are_no_biomarkers():
    data = assembled({"a": on_plates(0, samples=160, shifted=4, effect=1.2)}, EDGES)[0]
    ranked = biomarkers.plan(data, Biomarkers(features=["gene"], bootstraps=5, trees=100), 0).run()
    genes = ranked["biomarkers"].gene_a
    assert genes[:10].isin(data.genes[-10:]).sum() >= 8 and not genes[:30].isin(data.genes[:4]).any()


def test_two_halves_of_noise_on_plates_choose_different_genes():
    data = assembled({"a": on_plates(0, genes=1000, shares=(0.97, 0.03))}, EDGES)[0]
    settings = Robustness(features=["gene"], splits=4, forests=1, trees=1000, coverage=[])
    found = robustness.plan(data, settings, 0).run()["robustness"]
    assert found.observed.sum() / found.expected.sum() == pytest.approx(1, abs=0.25)


def test_a_model_knows_how_far_its_plates_lie_apart():
    cohorts = {"a": on_plates(0)}
    data = stack(cohorts, cohorts["a"].expression.index.to_numpy(object))
    variance = data.x.var(axis=0, ddof=1)
    np.testing.assert_allclose(correct(data, ()).cohorts[0].variance, variance, rtol=1e-4)


def test_batches_of_one_class_are_noted_and_refused_if_there_are_no_others():
    cohort, notes = on_plates(0, plates=4, shares=(1, 0)), Notes()
    with pytest.raises(InputError, match=r"No batch has both.*a P0: 0 poor, 20 good.*batch_column: false"):
        assemble({"a": cohort}, notes)
    cohort.samples["batch"] = cohort.samples["batch"].replace("P3", "P2")
    assemble({"a": cohort}, notes)
    assert [(row.examples, row.severity) for row in notes.rows if "one class" in row.kind] == [
        ("P0, P1", "caution")
    ]


def shown(x, **columns):
    found = columns_that_show(
        pd.DataFrame(x.T), [pd.Series(v, name=k, dtype="str") for k, v in columns.items()], []
    )
    return [(column.name, column.nunique()) for column in found]


@pytest.mark.parametrize("effect", ["many genes", "one gene", "spread"])
def test_each_kind_of_batch_effect_shows(effect):
    rng = np.random.default_rng(0)
    x, plate = rng.normal(size=(60, 500)), np.arange(60) % 2
    x[plate == 1] *= 1.15 if effect == "spread" else 1
    x[plate == 1] += {"many genes": rng.normal(0, 0.2, 500), "one gene": 2.5 * np.eye(500)[7], "spread": 0}[
        effect
    ]
    x[rng.random(x.shape) < 0.02] = np.nan
    columns = {"plate": plate, "run": np.arange(60) // 20, "chip": np.arange(60), "batch": np.arange(60) % 6}
    assert shown(x, **columns) == [("plate", 2)]


def test_a_column_that_is_unrelated_to_expression_seldom_shows():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40, 3)) @ rng.normal(size=(3, 100)) + rng.exponential(size=(40, 100)) ** 2
    assert sum(bool(shown(x, plate=rng.integers(5, size=40))) for _ in range(60)) <= 3


@pytest.mark.parametrize("written", ["%Y-%m-%d %H:%M", "%m/%d/%y %H:%M:%S", "%d-%b-%Y", "%b %d %Y"])
def test_scan_times_are_grouped_as_coarsely_as_expression_allows(written):
    rng = np.random.default_rng(0)
    times = pd.date_range("2005-07-01", "2006-06-30 12:00", periods=60)
    x = rng.normal(size=(60, 200)) + np.outer(times.year == 2006, rng.normal(size=200))
    assert shown(x, scanned=list(times.strftime(written))) == [("scanned", 2)]


DAY = np.repeat([0, 9, 18, 27], 20)
TIMES = pd.Timestamp("2011-03-02 08:00") + pd.to_timedelta(DAY * 1440 + np.arange(80) * 3, "min")
WRITTEN = {
    "ISO": TIMES.strftime("%Y-%m-%dT%H:%M:%SZ"),
    "day first": TIMES.strftime("%d/%m/%Y %H:%M"),
    "ctime": TIMES.strftime("%a %b %d %H:%M:%S %Y"),
    "SAS": TIMES.strftime("%d%b%Y:%H:%M:%S"),
    "spreadsheet": (40_000 + DAY + np.arange(80) / 500).astype(str),
    "a day a sample": pd.date_range("2011-03-02", periods=80).strftime("%Y-%m-%d"),
    "within one day": pd.date_range("2011-03-02", periods=80, freq="5min").strftime("%Y-%m-%d %H:%M"),
    "running number": np.arange(80).astype(str),
    "plate and well": [f"P{day}_A{at % 20:02}" for at, day in enumerate(DAY)],
}


def batches_of(folder, x, written, **settings):
    """The batches that are read for these samples x genes, whose files are in another order."""
    order = np.random.default_rng(0).permutation(len(x))
    cohort = cohort_of(x[order] + 8, order % 2, run=np.asarray(written)[order])
    read = load(folder, cohort.expression, cohort.samples[["outcome", "run"]], **settings)
    return read.samples["batch"].to_numpy()[np.argsort(order)]


@pytest.mark.parametrize("setting", [None, "run"])
@pytest.mark.parametrize("form", WRITTEN)
def test_batches_are_found_where_each_sample_has_a_label_of_its_own(tmp_path, form, setting):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(80, 100)) + rng.normal(size=(4, 100))[DAY // 9]
    found = batches_of(tmp_path, x, WRITTEN[form], batch_column=setting)
    assert pd.Series(DAY).groupby(found).nunique().max() == 1 and len(set(found)) <= 6


def test_a_word_among_scan_times_hides_no_batch(tmp_path):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(80, 100)) + rng.normal(size=(4, 100))[DAY // 9]
    found = batches_of(tmp_path, x, ["lost", "lost", *WRITTEN["ISO"][2:]])
    assert list(pd.factorize(found[2:])[0]) == list(DAY[2:] // 9)


def test_a_drift_over_the_run_order_is_cut_into_short_runs(tmp_path):
    rng, drift = np.random.default_rng(0), pd.Series(np.linspace(-1, 1, 120))
    x = rng.normal(size=(120, 300)) + np.outer(drift, rng.normal(size=300))
    found = batches_of(tmp_path, x, np.arange(120))
    assert (drift - drift.groupby(found).transform("mean")).var() < 0.1 * drift.var()


@pytest.mark.parametrize(
    ("heading", "cut"),
    [
        ("til_slide", False),
        ("lymphoid_slide", False),
        ("rna_run_order", True),
        ("rna_runid", True),
        ("run", True),
    ],
)
def test_only_numbers_that_are_named_as_an_order_are_cut_into_runs(tmp_path, heading, cut):
    rng, level = np.random.default_rng(0), np.linspace(-1, 1, 80)
    x = 8 + rng.normal(size=(80, 100)) + np.outer(level, rng.normal(size=100))
    cohort = cohort_of(x, np.arange(80) % 2)
    read = load(tmp_path, cohort.expression, cohort.samples[["outcome"]].assign(**{heading: np.arange(80)}))
    assert ("batch" in read.samples and read.samples["batch"].nunique() > 1) == cut


@pytest.mark.parametrize(
    ("setting", "shift", "plates"), [(None, 1, 2), (None, 0, 0), ("plate", 0, 2), (False, 1, 0)]
)
def test_plates_are_read_from_aliquot_barcodes(tmp_path, setting, shift, plates):
    rng, plate = np.random.default_rng(0), np.arange(40) % 2
    x = 8 + rng.normal(size=(40, 100)) + shift * np.outer(plate, rng.normal(size=100))
    cohort, patients = cohort_of(x, np.arange(40) < 20), [f"TCGA-Z0-Q{at}" for at in range(100, 140)]
    aliquots = [f"{name}-01A-11R-A16{at}-07" for name, at in zip(patients, plate, strict=True)]
    clinical = cohort.samples[["outcome"]].set_axis(pd.Index(patients, name="sample"))
    read = load(tmp_path, cohort.expression.set_axis(aliquots, axis=1), clinical, batch_column=setting)
    assert list(read.samples.get("batch", [])) == ["A160", "A161"][:plates] * 20


def test_a_running_number_that_is_unrelated_to_expression_seldom_shows():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40, 3)) @ rng.normal(size=(3, 100)) + rng.exponential(size=(40, 100)) ** 2
    assert sum(bool(shown(x, run=rng.permutation(40))) for _ in range(60)) <= 3


def test_subtypes_do_not_hide_a_small_shift():
    rng, plate = np.random.default_rng(0), np.arange(120) % 2
    x = rng.normal(size=(120, 5)) @ rng.normal(size=(5, 2000)) + rng.normal(size=(120, 2000))
    assert shown(x + np.outer(plate, rng.normal(0, 0.15, 2000)), plate=plate) == [("plate", 2)]


def test_a_sample_that_a_finer_column_would_leave_alone_stays_in_its_batch():
    month, day = pd.Series(list("aaaabb"), dtype="str"), pd.Series(list("112345"), dtype="str")
    assert list(crossed([month, day])) == ["a / 1", "a / 1", "a", "a", "b", "b"]


@pytest.mark.parametrize(
    ("setting", "batches", "cautions"),
    [(None, 2, [TAKEN]), (False, 0, []), ("site", 4, [FURTHER]), (["site", "plate"], 8, [])],
)
def test_a_plate_is_taken_as_the_batch_unless_the_study_says_otherwise(tmp_path, setting, batches, cautions):
    cohort = on_plates(0, genes=40, shifted=40)
    clinical = cohort.samples.assign(site=np.arange(80) // 20).rename(columns={"batch": "plate"})
    read = load(tmp_path, cohort.expression + 8, clinical[["outcome", "site", "plate"]], batch_column=setting)
    assert len(set(read.samples.get("batch", []))) == batches
    assert [kind for kind in read.notes if "batch_column" in kind] == cautions
