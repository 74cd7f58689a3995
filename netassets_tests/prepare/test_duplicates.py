from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from netassets.core.notes import Notes
from netassets.evaluation.cross_validation import plan
from netassets.prepare.assemble import assemble
from netassets.prepare.cohort import Cohort
from netassets.study.stages import Experiment
from netassets.verdict.verdict import PREDICTABLE, verdict
from netassets_tests.cohorts import cohort_of, first, some_cohorts, with_copies

pytestmark = pytest.mark.filterwarnings("error")


def test_renamed_and_renormalised_copies_are_found_and_the_larger_cohorts_is_kept():
    cohorts = some_cohorts(180, 400)[0]
    small = with_copies(first(cohorts["cohort1"], 20), cohorts["cohort2"], 8)
    noise = np.random.default_rng(0).normal(0, 0.4, small.expression.shape)
    cohorts["cohort1"] = replace(small, expression=(2 * small.expression + noise).astype("float32"))
    notes = Notes()
    assembly = assemble(cohorts, notes)
    found = assembly.tables["duplicates"]
    assert list(found["sample"]) == [f"copy_{name}" for name in cohorts["cohort2"].samples.index[:8]]
    assert (found["sample"] == "copy_" + found["kept_sample"]).all() and set(found.kept_cohort) == {"cohort2"}
    assert list(assembly.everyone.sample[assembly.duplicate]) == list(found["sample"])
    assert notes.rows[0][:3] == ("cohort1", "samples left out of pooled: the same patients are in cohort2", 8)


@pytest.mark.parametrize(("patients", "twice"), [(60, 5), (60, 60), (30, 2)])
def test_replicates_within_a_cohort_are_found(patients, twice):
    one = some_cohorts(patients, 400, 1)[0]["cohort1"]
    one = with_copies(one, one, twice)
    noise = np.random.default_rng(0).normal(0, 0.1, one.expression.shape)
    notes = Notes()
    found = assemble({"a": replace(one, expression=one.expression + noise)}, notes).tables["duplicates"]
    assert len(found) == twice and (found["sample"] == "copy_" + found["kept_sample"]).all()
    assert notes.rows[0][:3] == ("a", "samples left out: replicates of others", twice)


def test_of_three_copies_one_with_a_class_is_kept():
    one = some_cohorts(40, 200, 1)[0]["cohort1"]
    one.samples["outcome"] = ["poor", "good"] * 20
    unclassed = replace(one, samples=one.samples.assign(outcome=None))
    assembly = assemble({"a": unclassed, "b": one, "c": one}, Notes())
    assert assembly.duplicate.tolist() == [True] * 40 + [False] * 40 + [True] * 40


def test_two_cohorts_are_compared_on_all_the_genes_that_they_share():
    cohorts = some_cohorts(120, 300)[0]
    cohorts["cohort2"] = with_copies(cohorts["cohort2"], cohorts["cohort1"], 5)
    cohorts["cohort3"] = replace(cohorts["cohort3"], expression=cohorts["cohort3"].expression[:12])
    assert assemble(cohorts, Notes()).duplicate.sum() == 5


@pytest.mark.parametrize(("samples", "genes"), [(15, 25), (15, 500), (600, 25), (150, 500)])
def test_patients_who_only_share_a_subtype_are_not_copies(samples, genes):
    cohorts, rng = some_cohorts(samples, genes)[0], np.random.default_rng(0)
    subtypes = rng.normal(0, 1.5, (genes, 3))
    for name, each in cohorts.items():
        values = each.expression + subtypes[:, rng.integers(3, size=len(each.samples))]
        cohorts[name] = replace(each, expression=values)
    assert not assemble(cohorts, Notes()).duplicate.any()


def copies_found(**values):
    cohorts = {name: cohort_of(x, np.arange(len(x)) % 2, name) for name, x in values.items()}
    found = assemble(cohorts, Notes()).tables["duplicates"]
    return {tuple(sorted(pair)) for pair in zip(found["sample"], found["kept_sample"], strict=True)}


@pytest.mark.parametrize("carriers", [(1, 1), (1, 3), (2, 2)])
@pytest.mark.parametrize(
    ("share", "strength", "tissues"), [(0.1, 8, 1), (0.1, 8, 6), (0.25, 4, 2), (1, 1.3, 2)]
)
def test_biopsies_of_a_rare_tissue_are_not_copies_and_hide_none(share, strength, tissues, carriers):
    rng = np.random.default_rng(0)
    a, b = np.split(panel(rng, 80, 1000), 2)
    for tissue in range(tissues):
        programme = strength * rng.normal(size=1000) * (rng.random(1000) < share)
        for x, count in zip((a, b), carriers, strict=True):
            x[3 * tissue : 3 * tissue + count] += programme
    assert not copies_found(a=a, b=b)
    b[39], b[38] = a[[39, 0]] + rng.normal(0, 0.3, (2, 1000))
    assert copies_found(a=a, b=b) == {("a0039", "b0039"), ("a0000", "b0038")}


def test_weak_matches_are_copies_where_they_are_many_and_are_reported_where_they_are_few():
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 60, 1000))
    b[:2] = 0.58 * a[:2] + 0.81 * noise[:2]
    notes, cohorts = Notes(), {"a": cohort_of(a, a[:, 0] > 0, "a"), "b": cohort_of(b, b[:, 0] > 0, "b")}
    assert not assemble(cohorts, notes).duplicate.any()
    assert [row.count for row in notes.rows if "rare tissue" in row.kind] == [2]
    b[:12] = 0.58 * a[:12] + 0.81 * noise[:12]
    assert len(copies_found(a=a, b=b)) == 12


def test_a_replicate_does_not_explain_away_a_lone_copy():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 120, 500))
    a[1], b[0] = a[0] + rng.normal(0, [[0.2], [0.4]], (2, 500))
    a[2], a[1] = a[1].copy(), a[2].copy()  # of one class with the first
    assert copies_found(a=a, b=b) == {("a0000", "a0002"), ("a0000", "b0000")}


def panel(rng, samples, genes):
    """Genes that are correlated, as a panel's are."""
    shared = rng.normal(size=(samples, 2)) @ rng.normal(size=(2, genes))
    return (rng.normal(size=(samples, genes)) + shared + rng.uniform(5, 10, genes)).round(3)


@pytest.mark.parametrize(
    ("patients", "genes", "shared"),
    [(45, 2, 45), (45, 3, 45), (45, 5, 1), (45, 16, 45), (45, 16, 3), (45, 21, 3), (5, 16, 2), (6, 2000, 2)],
)
def test_copies_are_found_on_a_panel_of_any_size(patients, genes, shared):
    a, b = np.split(panel(np.random.default_rng(0), 2 * patients, genes), 2)
    b[:shared] = a[:shared]
    assert copies_found(a=a, b=b) == {(f"a{at:04}", f"b{at:04}") for at in range(shared)}


@pytest.mark.parametrize("change", ["rounded", "noisy", "rescaled", "brighter", "gaps"])
def test_copies_on_a_small_panel_need_not_be_exact(change):
    rng = np.random.default_rng(0)
    a = panel(rng, 45, 16)
    b = {
        "rounded": a.round(1),
        "noisy": a + rng.normal(0, 0.15, a.shape),
        "rescaled": a * rng.uniform(0.5, 2, 16) + rng.normal(size=16),
        "brighter": a + rng.normal(size=(45, 1)),
        "gaps": np.where(np.eye(45, 16) * (np.abs(a - a.mean(axis=0)) < 0.5), np.nan, a),
    }[change]
    assert copies_found(a=a, b=b) == {(f"a{at:04}", f"b{at:04}") for at in range(45)}


def test_replicates_are_found_in_one_cohort_on_a_small_panel():
    x = panel(np.random.default_rng(0), 30, 10)
    x[[10, 20]] = x[0]
    assert copies_found(a=x) == {("a0000", "a0010"), ("a0000", "a0020")}


@pytest.mark.parametrize("genes", [2, 3, 5, 10, 19, 60])
def test_strangers_on_a_small_panel_are_not_copies(genes):
    for seed in range(3):
        x = panel(rng := np.random.default_rng(seed), 120, genes)
        for values in (
            x,
            x.round(1),
            np.maximum(x - x.mean(axis=0), 0),
            np.log2(1 + rng.poisson(2 ** (x - 5))),
        ):
            assert not copies_found(a=values[:60], b=values[60:])


@pytest.mark.parametrize("genes", [12, 60, 400])
@pytest.mark.parametrize("size", [2, 4])
def test_the_samples_of_a_tiny_batch_or_cohort_are_not_copies(size, genes):
    rng = np.random.default_rng(0)
    batch = np.arange(20 * size) // size
    x = rng.normal(size=(len(batch), genes)) + rng.normal(0, 3, (20, genes))[batch]
    assert not copies_found(**{f"c{each}_": x[batch == each] for each in range(5)})
    on_plates = cohort_of(x, rng.random(len(x)) < 0.5, batch=batch.astype(str))
    assert not assemble({"a": on_plates}, Notes()).duplicate.any()


@pytest.mark.parametrize("genes", [12, 400])
def test_look_alikes_of_different_classes_are_kept_and_reported(genes):
    x, notes = np.random.default_rng(0).normal(size=(60, genes)), Notes()
    x[1], x[4] = x[0], x[2]
    # The second cohort holds both of the pair that differs, and must not join them.
    cohorts = {"a": cohort_of(x, np.arange(60) % 2, "a"), "b": cohort_of(x[1:40], np.arange(39) < 20, "b")}
    assembly = assemble(cohorts, notes)
    kept = set(assembly.everyone.sample[~assembly.duplicate])
    assert kept == {f"a{at:04}" for at in range(60) if at != 4}
    assert [row[2:] for row in notes.rows if "mixed up" in row.kind] == [(1, "a0000 = a0001", "caution")]


def test_real_breast_cohorts(real_data):
    cohorts = {}
    for name in [
        "nki295",
        "vantveer78",
        "wang92",
        "sotiriou99",
        "hatzis614",
        "gse1992",
        "gse3143",
        "gse4335",
    ]:
        values = pd.read_csv(real_data / "cohorts" / name / "expression.tsv.gz", sep="\t", index_col=0)
        samples = pd.read_csv(real_data / "cohorts" / name / "clinical.tsv", sep="\t", index_col=0)
        samples = samples[["time", "event"]].reindex(
            index=values.columns, columns=["outcome", "time", "event", "subtype"]
        )
        cohorts[name] = Cohort(values.sort_index().astype("float32"), samples, samples[[]])
    notes = Notes()
    found = assemble(cohorts, notes).tables["duplicates"]
    assert [(row[0], row[2]) for row in notes.rows if "mixed up" in row[1]] == [("hatzis614", 4)]
    clinical = pd.read_csv(real_data / "cohorts" / "vantveer78" / "clinical.tsv", sep="\t", index_col=0)
    # The published cross-reference is wrong for these two.
    truth = clinical["nki295_sample"].to_dict() | {"VEER_8": "NKI_323", "VEER_11": "NKI_329"}
    assert len(found) >= 55
    assert list(found["sample"].map(truth)) == list(found["kept_sample"])


def test_real_melanoma_biopsies_of_one_site_are_not_copies(real_data):
    cohorts = {}
    for name in ["liu", "riaz", "vanallen", "gide", "hugo", "nathanson"]:
        path = real_data / "cohorts" / f"melanoma_{name}" / "expression.tsv.gz"
        values = pd.read_csv(path, sep="\t", index_col=0).sort_index().astype("float32")
        samples = pd.DataFrame(np.nan, values.columns, ["outcome", "time", "event", "subtype"])
        cohorts[name] = Cohort(values, samples, samples[[]])
    found = assemble(cohorts, Notes()).tables["duplicates"]
    # Of all these cohorts, only Van Allen's and Liu's are known to share patients.
    assert list(zip(found["sample"], found["kept_sample"], strict=True)) == [("Pat83", "Patient35")]


def test_a_cohort_within_another_gives_a_verdict_on_each_patient_once():
    cohorts = some_cohorts(200, 200, 1, "genes")[0]
    cohorts["part"] = first(cohorts["cohort1"], 40)
    assembly = assemble(cohorts, Notes())
    pooled = assembly.everyone.take(np.flatnonzero(~assembly.duplicate), "pooled")
    assert list(pooled.cohort) == ["cohort1"] * 200
    experiments = {"main": Experiment(features=["gene"], classifiers=["dlda"], repeats=2)}
    table = verdict(plan(pooled, experiments, 0).run(), experiments, [], "pooled")["verdict"]
    assert list(table.answer[table.number == PREDICTABLE]) == ["yes"]
