"""Failed samples, selected groups, small panels and training patients among new samples."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from netassets import InputError
from netassets.core.notes import Notes
from netassets.prediction.components import Components
from netassets.prediction.model_file import to_bytes
from netassets.prediction.new_covariates import NumberCovariate
from netassets.prediction.odd_samples import unlike_the_rest
from netassets.prediction.training_patients import TrainingPatients
from netassets.prepare.cohort import Cohort
from netassets.stats.survival import c_index
from netassets_tests.cohorts import cohort_of, first, predict, some_cohorts, trained

pytestmark = pytest.mark.filterwarnings("error")

WHOLE, EDGES = some_cohorts(450, 300)
COHORTS = {name: first(WHOLE[name], 100) for name in ("cohort1", "cohort2")}
SAME_PLATFORM = WHOLE["cohort1"].expression.iloc[:, 100:145]
NEW_PLATFORM = WHOLE["cohort3"].expression.iloc[:, :45]


@pytest.fixture(scope="module")
def model():
    return trained(COHORTS, EDGES, features="gene", classifier="dlda")[0]


FAULTS = {
    "zero": lambda values: values * 0,
    "log ratios": lambda values: values.sub(values.mean(axis=1), axis=0),
    "log10": lambda values: values / np.log2(10),
    "genes out of order": lambda values: values[::-1].set_axis(values.index),
    "mostly zero": lambda values: values.mul(np.arange(len(values)) % 5 == 0, axis=0),
}


@pytest.mark.parametrize("count", [1, 8, 20])
@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(
    ("values", "options"),
    [
        (NEW_PLATFORM, {}),
        (SAME_PLATFORM, {}),
        (SAME_PLATFORM, {"cohort": "cohort1"}),
        (NEW_PLATFORM, {"reference": WHOLE["cohort3"].expression}),
    ],
)
def test_odd_samples_get_no_score_and_move_no_other(model, values, options, fault, count):
    sound = values.iloc[:, count:]
    scored = predict(model, FAULTS[fault](values).iloc[:, :count].join(sound), **options)
    assert scored[:count].drop(columns="note").isna().all(axis=None) and scored.note[:count].notna().all()
    assert scored.score[count:].notna().all()
    pd.testing.assert_frame_equal(scored[count:], predict(model, sound, **options))


@pytest.mark.parametrize("fault", FAULTS)
def test_samples_of_a_training_platform_keep_their_risks_among_more_odd_ones(model, fault):
    sound = SAME_PLATFORM.iloc[:, 33:]
    scored = predict(model, FAULTS[fault](SAME_PLATFORM).iloc[:, :33].join(sound))
    assert scored.score[:33].isna().all() and set(scored.score_kind[33:]) == {"risk"}
    pd.testing.assert_frame_equal(scored[33:], predict(model, sound))


def test_natural_logarithms_among_a_training_platforms_log2_values_get_no_score(model):
    scored = predict(model, (SAME_PLATFORM.iloc[:, :8] * np.log(2)).join(SAME_PLATFORM.iloc[:, 8:]))
    assert scored.score.isna().tolist() == [True] * 8 + [False] * 37


def test_two_new_platforms_are_not_corrected_as_one(model):
    offset = 2.5 * NEW_PLATFORM.std(axis=1) * np.random.default_rng(0).normal(size=len(NEW_PLATFORM))
    most, others = NEW_PLATFORM.iloc[:, :30], NEW_PLATFORM.iloc[:, 30:].add(offset, axis=0)
    scored = predict(model, most.join(others))
    assert scored.score[30:].isna().all()
    pd.testing.assert_frame_equal(scored[:30], predict(model, most))


def test_odd_reference_samples_are_left_out(model):
    few, reference = NEW_PLATFORM.iloc[:, :2], WHOLE["cohort3"].expression.iloc[:, 50:]
    spoilt = reference.join(FAULTS["log ratios"](NEW_PLATFORM).iloc[:, 5:15])
    pd.testing.assert_frame_equal(
        predict(model, few, reference=spoilt), predict(model, few, reference=reference)
    )


def test_a_covariate_in_another_unit_is_never_scored():
    model, given = trained(COHORTS, EDGES, features="clinical")[0], WHOLE["cohort3"].covariates[:45]
    age, expected = given.age.astype(float), predict(model, NEW_PLATFORM, covariates=given)
    assert set(expected.score_kind) == {"risk"}
    for factor in (365.25, 12, 0.1):
        with pytest.raises(InputError, match=r"'age' is .* in training .* unit"):
            predict(model, NEW_PLATFORM, covariates=given.assign(age=age * factor))
    scored = predict(model, NEW_PLATFORM, covariates=given.assign(age=[999, 99, *age[2:]]))
    assert scored.note.iloc[0] == "'age' is far outside the training range"
    assert scored.score.isna().tolist() == [True] + [False] * 44
    pd.testing.assert_frame_equal(scored[2:], expected[2:])


@pytest.mark.parametrize(
    ("trained_on", "given", "factor"),
    [
        ((0.2, 5), [0.8, 1.1, 1.3, 1.5, 1.8, 2.5], 10),
        ((2, 50), [8, 14, 18, 22, 30, 45], 0.1),
        ((0, 90), [0, 5, 10, 20, 35, 80], 0.01),
    ],
)
def test_a_unit_that_leaves_each_value_plausible_is_refused(trained_on, given, factor):
    covariate, values = NumberCovariate("size", *trained_on, False), pd.Series(given, dtype=float)
    with pytest.raises(InputError, match="unit of the training"):
        covariate.checked((values * factor).astype(str), Notes())
    for selected in (values, values / 2, values * 2):
        assert not covariate.checked(selected.astype(str), Notes())[1].any()


def test_a_two_valued_covariate_in_another_coding_is_refused():
    def coded(cohort, *codes):
        return cohort.covariates.assign(
            er=cohort.covariates.er.map(dict(zip(["negative", "positive"], codes, strict=True)))
        )

    cohorts = {name: replace(each, covariates=coded(each, "0", "1")) for name, each in COHORTS.items()}
    model = trained(cohorts, EDGES, features="clinical")[0]
    with pytest.raises(InputError, match=r"'er' is 2 .* 0 or 1 in training"):
        predict(model, NEW_PLATFORM, covariates=coded(WHOLE["cohort3"], "2", "1"))


@pytest.mark.parametrize("count", [10, 15])
def test_a_selected_group_from_a_training_platform_keeps_its_risks(model, count):
    everyone = predict(model, SAME_PLATFORM, cohort="cohort1")
    worst = everyone.nlargest(count, "score")
    pd.testing.assert_frame_equal(predict(model, SAME_PLATFORM[worst.index]), worst)
    assert set(worst.score_kind) == {"risk"} and set(worst.correction) == {"cohort1"}


@pytest.mark.parametrize("count", [1, 9])
def test_a_few_samples_need_their_platform_named(model, count):
    few = SAME_PLATFORM.iloc[:, :count]
    with pytest.raises(InputError, match="--cohort"):
        predict(model, few)
    everyone = predict(model, SAME_PLATFORM)
    pd.testing.assert_frame_equal(predict(model, few, cohort="cohort1"), everyone.iloc[:count])


def test_one_file_may_hold_several_training_platforms(model):
    other = WHOLE["cohort2"].expression.iloc[:, 100:130]
    apart = pd.concat([predict(model, SAME_PLATFORM), predict(model, other, cohort="cohort2")])
    pd.testing.assert_frame_equal(predict(model, SAME_PLATFORM.join(other)), apart)


def test_a_batch_that_corrects_itself_gives_an_order_and_no_risk(model):
    notes = Notes()
    alone = predict(model, NEW_PLATFORM, notes)
    as_its_own_reference = predict(model, NEW_PLATFORM, reference=NEW_PLATFORM.add_prefix("other_"))
    assert set(alone.score_kind) == set(as_its_own_reference.score_kind) == {"relative"}
    assert [note.count for note in notes.rows if note.severity == "caution"] == [45]
    np.testing.assert_allclose(alone.score, as_its_own_reference.score)


def test_values_that_were_centred_on_their_own_batch_give_no_risk():
    def centred(values):
        return values.sub(values.mean(axis=1), axis=0)

    ratios = centred(WHOLE["cohort1"].expression)
    cohorts = {"ratios": replace(COHORTS["cohort1"], expression=ratios.iloc[:, :100])}
    model, new = trained(cohorts, EDGES, features="gene", classifier="dlda")[0], ratios.iloc[:, 100:]
    assert set(predict(model, new).score_kind) == {"risk"}
    for options in ({}, {"cohort": "ratios"}):
        assert set(predict(model, centred(new), **options).score_kind) == {"relative"}


def test_a_sample_of_another_platform_gets_no_risk_among_those_of_a_training_cohort(model):
    usual = COHORTS["cohort1"].expression.std(axis=1)
    values, notes = SAME_PLATFORM.copy(), Notes()
    values.iloc[:, 0] += (2 * usual * np.random.default_rng(0).normal(size=len(usual))).astype("float32")
    scored = predict(model, values, notes)
    assert scored.score.isna().tolist() == [True] + [False] * 44
    assert set(scored.score_kind[1:]) == {"risk"}
    assert [row.examples for row in notes.rows if "--cohort" in row.kind] == [values.columns[0]]
    assert set(predict(model, values, cohort="cohort1").score_kind) == {"risk"}
    with pytest.raises(InputError, match="--cohort NAME"):
        predict(model, values.iloc[:, :1])


def test_a_like_platforms_sample_is_told_from_an_unusual_patient_who_is_farther_out():
    random = np.random.default_rng(0)
    programmes = random.normal(size=(600, 3))
    values = 8 + programmes @ random.normal(size=(3, 150)) + random.normal(size=(600, 150))
    old = cohort_of(values[:, :120].T, np.arange(120) % 2)
    model = trained({"a": old}, EDGES, features="gene", classifier="dlda")[0]
    new = pd.DataFrame(values[:, 120:], old.expression.index).add_prefix("new")
    new["unusual"] = 8 + programmes @ np.full(3, 1.8) + random.normal(size=600)
    new["foreign"] = 8 + random.normal(0, 3.1, 600)
    assert predict(model, new).score.isna().tolist() == [False] * 31 + [True]


def test_a_subtype_that_turns_most_genes_of_a_panel_around_is_not_odd():
    random = np.random.default_rng(0)
    programme = random.choice([-1, 1], 500) * random.uniform(0.5, 1, 500)
    level = np.r_[random.normal(-3.5, 0.3, 20), random.normal(0, 0.6, 180)]
    x = 8 + random.normal(0, 2.5, 500) + np.outer(1 + level, programme) + random.normal(size=(200, 500))
    assert not unlike_the_rest(x).any()


def test_a_chance_pattern_among_few_samples_seldom_makes_one_odd():
    random = np.random.default_rng(0)
    programmes = random.normal(size=(2, 500))
    batches = (random.normal(size=(10, 2)) @ programmes + random.normal(size=(10, 500)) for _ in range(40))
    assert sum(unlike_the_rest(each).sum() for each in batches) < 0.05 * 400


def test_training_patients_are_found_under_other_names_and_on_another_scale(model):
    copies = COHORTS["cohort2"].expression.iloc[:, :30].add_prefix("copy_")
    values = copies.join(WHOLE["cohort2"].expression.iloc[:, 100:])
    values = (values + np.random.default_rng(0).normal(0, 0.08, values.shape)) * 1.5 - 4
    assert predict(model, values).training_patient.tolist() == [True] * 30 + [False] * 50
    assert predict(model, copies.iloc[:, :1], cohort="cohort2").training_patient.all()
    assert not predict(model, WHOLE["cohort3"].expression).training_patient.any()


@pytest.mark.parametrize(("share", "strength", "tissues"), [(0.1, 8, 1), (0.1, 8, 6), (1, 1.1, 2)])
def test_a_biopsy_of_a_training_patients_rare_tissue_is_not_that_patient(share, strength, tissues):
    rng = np.random.default_rng(0)
    old, new = np.split(rng.normal(size=(360, 4000)), [300])
    for at in range(tissues):
        programme = strength * rng.normal(size=4000) * (rng.random(4000) < share)
        old[at] += programme
        new[at] += programme
    new[-2:] = old[[0, -1]] + rng.normal(0, 0.3, (2, 4000))
    genes = np.arange(4000).astype(str)
    patients = TrainingPatients.of(old, genes, Components.of(old.copy()))
    assert np.flatnonzero(patients.find(pd.DataFrame(new, columns=genes))).tolist() == [58, 59]


def test_the_model_file_holds_no_patients_expression_or_name(model):
    values = COHORTS["cohort1"].expression.to_numpy().T
    own = (values - values.mean(axis=0)) / values.std(axis=0)
    with np.load(io.BytesIO(to_bytes(model))) as archive:
        arrays = list(archive.values())
    assert COHORTS["cohort1"].expression.columns[0].encode() not in b"".join(
        each.tobytes() for each in arrays
    )
    by_gene = np.column_stack(
        [each for each in arrays if each.shape[:1] == (300,) and each.dtype.kind == "f"]
    )
    assert np.abs(np.corrcoef(own, by_gene.T)[:100, 100:]).max() < 0.7
    [by_patient] = [each for each in arrays if 200 in each.shape]
    assert 8 * by_patient.nbytes / 200 < 0.51 * len(model.genes)


def with_a_programme(seed, offsets):
    """A cohort in which 20 of 400 genes rise together with the risk."""
    random = np.random.default_rng(seed)
    risk = random.normal(size=200)
    values = random.normal(8, 0.5, (400, 200)) + offsets * random.normal(size=200)
    values[:20] += np.linspace(0.3, 0.7, 20)[:, None] * risk
    names = [f"P{each:03d}" for each in range(200)]
    outcome = np.where(risk + random.normal(0, 0.5, 200) > 0.5, "poor", "good")
    samples = pd.DataFrame({"outcome": outcome, "time": np.nan, "event": np.nan, "subtype": "x"}, names)
    genes = [f"G{each:03d}" for each in range(400)]
    return Cohort(pd.DataFrame(values, genes, names, dtype=np.float32), samples, samples[[]])


@pytest.mark.parametrize("genes_of", [False, True])
def test_a_selected_panel_keeps_its_signal(genes_of):
    new = with_a_programme(1, offsets=0.05)
    panel = new.expression[:20]
    study, only = {"a": with_a_programme(0, offsets=0.05)}, panel.index if genes_of else None
    model = trained(study, EDGES, only, features="modt", classifier="dlda", top=20)[0]
    whole = predict(model, new.expression).score
    assert roc_auc_score(new.samples.outcome == "poor", whole) > 0.9
    for values, options in [(panel * 1.7 - 9, {}), (panel, {"cohort": "a"})]:
        assert predict(model, values, **options).score.corr(whole, "spearman") > 0.98
    alone = predict(model, panel.iloc[:, :1], cohort="a")
    assert (
        alone.score.iloc[0] == pytest.approx(whole.iloc[0], abs=0.1) and alone.training_patient.isna().all()
    )


@pytest.mark.parametrize(("offsets", "genes", "centred"), [(0, 20, False), (3, 30, True)])
def test_a_study_of_a_selected_panel_keeps_its_signal_and_loses_raw_levels(offsets, genes, centred):
    old, new = (with_a_programme(seed, offsets) for seed in (0, 1))
    study = {"a": replace(old, expression=old.expression[:genes])}
    model, tables = trained(study, EDGES % 20, features="gene", classifier="dlda")
    assert model.scaler.centres == centred and tables["model"].auc[0] > 0.85
    for options in ({}, {"cohort": "a"}):
        scored = predict(model, new.expression[:genes], **options)
        assert roc_auc_score(new.samples.outcome == "poor", scored.score) > 0.85


@pytest.mark.parametrize("top", [2, 4, 20])
def test_the_patients_at_most_and_least_risk_are_scored_alone_from_a_selected_panel(top):
    model = trained({"a": with_a_programme(0, 0)}, EDGES, features="modt", classifier="dlda", top=top)[0]
    panel = with_a_programme(1, 0).expression.loc[model.genes[model.predictor.genes_read()]]
    together = predict(model, panel, cohort="a").score.sort_values()
    assert together.notna().all()
    for name in (*together.index[3:8], *together.index[-8:-3]):
        assert predict(model, panel[[name]], cohort="a").score.item() == pytest.approx(together[name])


@pytest.fixture(scope="module")
def panel_model():
    return trained({"a": with_a_programme(0, 0)}, EDGES, features="modt", classifier="dlda", top=20)[0]


@settings(max_examples=8)
@given(seed=st.integers(0, 99), spread=st.floats(0.5, 3))
def test_samples_levels_are_still_removed_from_a_panel(panel_model, seed, spread):
    """The panel has genes that the risk does not move, as an assay has housekeeping genes."""
    panel = with_a_programme(1, offsets=0).expression[:30]
    shifted = panel + np.random.default_rng(seed).normal(0, spread, 200)
    assert predict(panel_model, shifted).score.corr(predict(panel_model, panel).score, "spearman") > 0.85


def real_cohort(folder):
    values = pd.read_csv(folder / "expression.tsv.gz", sep="\t", index_col=0).astype(np.float32)
    table = pd.read_csv(folder / "clinical.tsv", sep="\t", index_col=0)
    poor = (table.time < 5) & (table.event == 1)
    outcome = pd.Series(np.where(poor, "poor", "good"), table.index).where(poor | (table.time >= 5))
    samples = table[["time", "event"]].assign(outcome=outcome, subtype="x")
    return Cohort(values.sort_index(), samples, table[[]]), table


def test_real_training_patients_and_a_real_panel(real_data):
    (nki, _), (veer, table) = (real_cohort(real_data / "cohorts" / each) for each in ("nki295", "vantveer78"))
    model = trained({"nki295": nki}, EDGES, features="modt", classifier="dlda", top=20)[0]
    marked, shared = predict(model, veer.expression).training_patient, table.nki295_sample.notna()
    assert marked[shared].sum() >= 58 and not marked[~shared].any()

    panel = nki.expression.loc[model.genes[model.predictor.genes_read()]]
    follow_up = nki.samples.time.to_numpy(), nki.samples.event.to_numpy()
    whole, few = (
        c_index(*follow_up, predict(model, each).score.to_numpy()) for each in (nki.expression, panel)
    )
    assert few > whole - 0.01


def test_real_er_negative_patients_alone_keep_their_higher_risk():
    cohort, table = real_cohort(Path(__file__).parents[2] / "data" / "example" / "gse1992")
    model = trained({"gse1992": cohort}, EDGES, features="gene", classifier="dlda")[0]
    negative = table.index[table.er == "negative"]
    among_all, alone = predict(model, cohort.expression), predict(model, cohort.expression[negative])
    pd.testing.assert_frame_equal(alone, among_all.loc[negative], check_names=False)
    assert set(alone.score_kind) == {"risk"} and alone.score.mean() > among_all.score.drop(negative).mean()
