from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netassets import InputError, load_model
from netassets.core.dataset import Memo
from netassets.core.notes import Notes
from netassets.evaluation import cross_validation
from netassets.features.fitting import fit_method
from netassets.intake.gene_table import load_gene_names
from netassets.intake.signatures import load_signature
from netassets.simulation.toy import toy_dataset
from netassets.study.load import load_study
from netassets.study.stages import Experiment
from netassets_tests.features.helpers import method_of
from netassets_tests.running import netassets, query


def weights_of(name, data, **settings):
    model = fit_method(method_of(name, **settings), data, np.arange(len(data.x)), 0, 0).model
    return pd.Series(model.weights, model.genes)


def test_many_weak_genes_give_the_largest_size_and_one_strong_pair_a_small_one():
    data = toy_dataset(samples=400, genes=300, effect=0)
    broad, narrow = data.x.copy(), data.x.copy()
    broad[data.y == 1] += np.repeat([0.3, -0.3, 0], [40, 40, 220]).astype(np.float32)
    narrow[data.y == 1, :2] += [0.8, -0.8]
    many = weights_of("signature", replace(toy_dataset(400, 300, effect=0), x=broad), signature_genes=31)
    assert len(many) == 30 and many.sum() == pytest.approx(0) and (many[many.index < 40] > 0).all()
    assert np.mean(many.index < 80) > 0.8
    few = weights_of("signature", replace(data, x=narrow))
    assert len(few) <= 6 and few[0] > 0 > few[1]


def test_the_controls_are_the_strongest_gene_random_genes_and_the_published_weights():
    data = toy_dataset(samples=300, genes=200)
    data.x[data.y == 1, 9] -= 3
    assert weights_of("best_gene", data).to_dict() == {9: -1}
    assert len(weights_of("random_signature", data)) == len(weights_of("signature", data))
    assert weights_of("published_weighted", data).to_dict() == {0: 1, 1: 0.5, 2: 2}
    assert (weights_of("published_mine", data)[[1, 2, 3, 4]] > 0).all()


def with_published(data, weights):
    table = pd.DataFrame({"term": "theirs", "gene": weights.keys(), "weight": weights.values()})
    return replace(data, gene_sets={"published_theirs": table}, memo=Memo())


def test_a_published_score_for_the_other_class_is_turned_round_and_chance_seldom_turns_one():
    data = toy_dataset(samples=200, genes=405)
    opposed = with_published(data, {"G00000": -1.0, "G00001": -2.0})
    assert weights_of("published_theirs", opposed).to_dict() == {0: 1, 1: 2}
    turned = [
        weights_of("published_theirs", with_published(data, {gene: 1.0})).item() < 0
        for gene in data.genes[5:]
    ]
    assert 0 < np.mean(turned) < 0.05


def test_a_published_signature_that_is_turned_round_or_lacks_genes_is_told():
    def cautions(weights):
        data = with_published(toy_dataset(), weights)
        experiments = {"main": Experiment(features=["published_theirs"], repeats=2)}
        notes = cross_validation.plan(data, experiments, 0).run()["input_notes"]
        return notes.loc[notes["severity"] == "caution", "examples"].tolist()

    assert cautions({"G00000": 1.0, "G00001": 1.0}) == []
    assert cautions({"G00000": -1.0, "G00001": -1.0, "ESR1": 1.0}) == ["ESR1", "published_theirs"]


@pytest.fixture(scope="module")
def saved(small_results):
    """The signature, its formula, and the first cohort's samples x genes."""
    formula = pd.read_csv(small_results / "signature.tsv", sep="\t", index_col="gene")["weight"]
    X = pd.read_csv(small_results.parent / "cohort1/expression.tsv", sep="\t", index_col=0).T
    return load_model(small_results / "signature.netassets"), formula, X


def scores(model, X, **options):
    return model.predict(X, notes=Notes(), **options)


def on_another_platform(X):
    return X + np.random.default_rng(0).normal(0, 2, X.shape[1])


def test_the_score_is_the_spreadsheets_formula_and_a_risk_only_on_a_known_platform(saved):
    model, formula, X = saved
    other = on_another_platform(X)
    unknown, known = scores(model, other), scores(model, X, cohort="cohort1")
    for found, values in ((unknown, other), (known, X)):
        np.testing.assert_allclose(found["score"], values[formula.index] @ formula, atol=1e-5)
        assert set(found["score_kind"]) == {"signature"} and set(found["prediction"]) == {"poor", "good"}
    assert unknown["risk"].isna().all() and known["risk"].between(0, 1).all()
    assert known["risk"].mean() == pytest.approx(model.threshold, abs=0.05)
    assert unknown["training_patient"].mean() > 0.9


def test_a_selected_group_of_a_training_platform_keeps_its_risks_and_classes(saved):
    model, _, X = saved
    worst = scores(model, X, cohort="cohort1").nlargest(15, "score")
    pd.testing.assert_frame_equal(scores(model, X.loc[worst.index]), worst)
    assert set(worst["prediction"]) == {"poor"} and worst["risk"].notna().all()


def test_samples_that_are_their_own_reference_get_no_risk(saved):
    model, _, X = saved
    other = on_another_platform(X)
    assert scores(model, other, reference=other)["risk"].isna().all()
    assert scores(model, other[:5], reference=other[5:])["risk"].notna().all()


@pytest.mark.parametrize("platform", ["training", "named", "new", "reference"])
def test_odd_samples_get_no_score_from_the_signature_and_move_no_other(saved, platform):
    model, _, X = saved
    X = X if platform in ("training", "named") else on_another_platform(X)
    options = {"named": {"cohort": "cohort1"}, "reference": {"reference": X[45:]}}.get(platform, {})
    mixed = pd.concat([(X - X.mean())[:8], X[8:45]])
    found = scores(model, mixed, **options)
    assert found[["score", "prediction", "risk"]][:8].isna().all(axis=None)
    pd.testing.assert_frame_equal(found[8:], scores(model, X[8:45], **options))
    assert set(model.explain(mixed, **options)["sample"]) == set(X.index[8:45])


def test_gaps_are_filled_from_the_samples_own_platform(saved):
    model, formula, X = saved
    risks = []
    for values in (X, on_another_platform(X)):
        gaps = values[:5].drop(columns=formula.index[::4])
        risks.append(scores(model, gaps, reference=values[5:])["risk"])
    np.testing.assert_allclose(*risks, atol=1e-4)


@given(st.integers(0, 100), st.floats(-6, 12), st.integers(0, 1))
def test_one_sample_scores_alone_at_any_offset_even_with_a_gene_missing(saved, row, offset, lacking):
    model, formula, X = saved
    panel = X[formula.index[lacking * (len(formula) > 2) :]]
    alone = scores(model, panel.iloc[[row]] + offset, scale="log2")
    assert alone["score"].item() == pytest.approx(scores(model, panel)["score"].iloc[row], abs=1e-4)
    assert alone["prediction"].isna().all()


def test_too_few_of_its_genes_and_the_wrong_platform_are_refused(saved):
    model, formula, X = saved
    with pytest.raises(InputError, match="genes_of"):
        scores(model, X.drop(columns=formula.index[: len(formula) // 2]))
    with pytest.raises(InputError, match="do not fit 'cohort1'"):
        scores(model, X + np.random.default_rng(0).normal(0, 8, X.shape[1]), cohort="cohort1", scale="log2")


def test_the_command_scores_one_sample_and_its_genes_shares_add_up(saved, small_results, tmp_path):
    _, formula, X = saved
    X[formula.index].head(1).T.to_csv(tmp_path / "one.tsv", sep="\t", index_label="gene")
    files = tmp_path / "one.tsv", "--out", tmp_path / "score.tsv", "--explain", tmp_path / "why.tsv"
    netassets("predict", small_results / "signature.netassets", *files)
    score, why = (pd.read_csv(tmp_path / name, sep="\t") for name in ("score.tsv", "why.tsv"))
    assert why["contribution"].sum() == pytest.approx(score["score"].item()) and len(why) == len(formula)
    with pytest.raises(InputError, match="no sum over genes"):
        load_model(small_results / "model.netassets").explain(X)


def test_the_curve_has_intervals_and_marks_the_saved_size(saved, small_results):
    rows = query(
        small_results,
        "SELECT genes, chosen, ci_low, mean, ci_high FROM signature_curve WHERE metric = 'c_index'",
    )
    assert [genes for genes, chosen, *_ in rows if chosen] == [len(saved[1])]
    assert len(rows) == 9 and all(low < mean < high for *_, low, mean, high in rows)


WEIGHTED = {"ESR1": -0.5, "MKI67": 1.25}


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("MKI67\nESR1\n", None),
        ("Gene\r\nMKI67\r\n\r\nESR1\r\n", None),
        ("MKI67, ESR1\n", None),
        ("MKI67\t1.25\nESR1\t-0.5\n", WEIGHTED),
        ("symbol;beta\nMKI67;1,25\nESR1;\N{MINUS SIGN}0,5\n", WEIGHTED),
        ("# From a paper\nrank,gene,weight\n1,MKI67,1.25\n2,ESR1,-5e-1\n", WEIGHTED),
    ],
)
def test_a_published_signature_as_people_save_it(tmp_path, text, weights):
    (tmp_path / "genes.txt").write_bytes(text.encode())
    found = load_signature("mine", tmp_path / "genes.txt", load_gene_names(None), Notes())
    assert list(found["gene"]) == list(WEIGHTED)
    assert (
        found["weight"].isna().all() if weights is None else list(found["weight"]) == list(weights.values())
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [("MKI67\t1\nESR1\t\n", "weight of ESR1"), ("gene,HR\nMKI67,2\nESR1,0.5\n", "none is headed `weight`")],
)
def test_a_doubtful_signature_is_refused(tmp_path, text, message):
    (tmp_path / "genes.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        load_signature("mine", tmp_path / "genes.txt", load_gene_names(None), Notes())


def test_the_default_study_sets_the_signature_against_its_controls_and_the_published(tmp_path):
    def load(text):
        (tmp_path / "study.yaml").write_text(f"cohorts: {{a: {{expression: e.tsv}}}}\n{text}")
        return load_study(tmp_path / "study.yaml")

    experiment = load("signatures: {mine: genes.txt}\nsignature: {genes: 20}").experiments["signature"]
    assert experiment.features[:4] == ["signature", "best_gene", "random_signature", "published_mine"]
    assert experiment.signature_genes == 20
    assert list(load("signature: false").experiments) == ["main"]
    with pytest.raises(InputError, match=r"signatures: \{other: genes.txt\}"):
        load("experiments: {main: {features: [published_other]}}")
    for setting in ("signature: false", "protocol: barter2014"):
        assert "published_mine" in load(f"signatures: {{mine: genes.txt}}\n{setting}").experiment_features
    with pytest.raises(InputError, match="List `published_mine` in"):
        load("signatures: {mine: genes.txt}\nexperiments: {main: {features: [gene]}}")


@pytest.mark.parametrize(("model", "size"), [("signature", 20), ("combined", 50)])
def test_held_out_cohorts_and_the_model_take_the_signatures_size(tmp_path, model, size):
    (tmp_path / "study.yaml").write_text(
        "cohorts: {a: {expression: a.tsv}, b: {expression: b.tsv}}\nsignature: {genes: 20}\n"
        f"transfer: {{features: [gene, signature]}}\nmodel: {{features: {model}}}"
    )
    study = load_study(tmp_path / "study.yaml")
    assert (study.transfer.signature_genes, study.model.signature_genes) == (20, size)
