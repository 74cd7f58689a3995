import numpy as np
import pandas as pd
import pytest

from netassets import read_expression
from netassets.core.notes import Notes
from netassets.prepare.placeholders import empty_averages, empty_floors, failed_samples
from netassets_tests.cohorts import cohort_of
from netassets_tests.intake.cohort_samples import load, write

pytestmark = pytest.mark.filterwarnings("error")
RNG = np.random.default_rng(0)
LOGS = (RNG.normal(size=(80, 200)) + RNG.uniform(7, 12, 200)).round(3)
DEGRADED = np.arange(80)[:, None] < 30
STREWN = RNG.random(LOGS.shape) < np.where(DEGRADED, 0.3, 0.02)
MEASURED = np.where(STREWN, np.nan, LOGS)
COUNTS = RNG.poisson(2 ** (RNG.normal(size=LOGS.shape) + RNG.uniform(-2, 10, 200)))


def gaps_read(folder, x, **settings):
    cohort = cohort_of(x, DEGRADED[:, 0])
    return load(folder, cohort.expression, cohort.samples[["outcome"]], **settings).expression.isna().T


@pytest.mark.parametrize(
    ("values", "placeholder"),
    [
        pytest.param(LOGS, 0, id="0 among logarithms"),
        pytest.param(LOGS, -9, id="a code"),
        pytest.param(2**LOGS, 0, id="0 among intensities"),
        pytest.param((2**LOGS).round(), 0, id="0 among counts"),
        pytest.param(LOGS - LOGS.mean(axis=0), 0, id="0 among ratios"),
        pytest.param(LOGS, np.nanmean(MEASURED, axis=0), id="mean"),
        pytest.param(LOGS, np.nanmedian(MEASURED, axis=0), id="median"),
    ],
)
def test_what_stands_for_a_gap_is_read_as_one(tmp_path, values, placeholder):
    found = gaps_read(tmp_path, np.where(STREWN, placeholder, values).round(3)).to_numpy()
    assert found[STREWN].mean() > 0.99 and found[~STREWN].mean() < 0.01


def test_a_block_of_zeros_is_a_gap_unless_the_study_says_otherwise(tmp_path):
    block = DEGRADED & (np.arange(200) < 20)
    np.testing.assert_array_equal(gaps_read(tmp_path, np.where(block, 0, LOGS)), block)
    path = write(tmp_path / "new.tsv", cohort_of(np.where(block, 0, LOGS), DEGRADED[:, 0]).expression)
    with pytest.warns(UserWarning, match="taken as missing"):
        np.testing.assert_array_equal(read_expression(path).isna(), block)
    assert not read_expression(path, reading={"placeholders": False}).isna().any(axis=None)
    assert not gaps_read(tmp_path, np.where(block, 0, LOGS), placeholders=False).any(axis=None)


@pytest.mark.parametrize(
    "values", [LOGS, LOGS - 9, 2**LOGS, COUNTS], ids=["log2", "ratios", "linear", "counts"]
)
def test_a_failed_sample_is_dropped_and_changes_no_other(tmp_path, values):
    def read(x):
        cohort = cohort_of(x, DEGRADED[: len(x), 0])
        return load(tmp_path, cohort.expression, cohort.samples[["outcome"]]).expression

    spoilt = values.astype(float)
    spoilt[-1], spoilt[-2, 40:] = 0, min(values.min(), 0)
    pd.testing.assert_frame_equal(read(spoilt), read(values[:-2]))


def test_a_shallow_library_has_not_failed():
    shallow = np.random.default_rng(0).binomial(COUNTS[0], 0.02)
    assert (shallow == 0).mean() > 0.5 and not failed_samples(
        np.vstack([COUNTS, shallow]).T.astype(float)
    ).any()


def emptied(genes_by_samples):
    values = genes_by_samples.astype(np.float32)
    empty_averages(values, Notes(), "a")
    empty_floors(values, Notes(), "a")
    return np.isnan(values) & ~np.isnan(genes_by_samples)


@pytest.mark.parametrize(
    "values",
    [
        pytest.param(np.log2(1 + RNG.poisson(2 ** (LOGS - 8))), id="low counts"),
        pytest.param(np.log2(COUNTS + 0.001), id="a small pseudocount"),
        pytest.param(np.log2(1 + 1e6 * COUNTS / COUNTS.sum(axis=1, keepdims=True)), id="shallow libraries"),
        pytest.param(np.where(LOGS < 8.5, 0, LOGS), id="0 below the background"),
        pytest.param(np.maximum(LOGS, 8.5), id="a detection limit"),
        pytest.param((LOGS - np.median(LOGS, axis=0)).round(1), id="coarse ratios"),
        pytest.param(np.where(DEGRADED & (np.arange(200) < 3), 0, LOGS), id="three silenced genes"),
        pytest.param(np.where(np.arange(80)[:, None] < 10, 0, LOGS), id="failed samples"),
        pytest.param(np.vstack([LOGS, LOGS[[0] * 6]]), id="one sample many times"),
    ],
)
def test_measured_values_stay(values):
    assert not emptied(values.T).any()


def test_a_sound_sample_keeps_the_zeros_of_a_gene_that_is_barely_expressed():
    x = np.where(STREWN & DEGRADED, 0, LOGS)
    x[:, 0] = np.arange(80) % 3
    np.testing.assert_array_equal(emptied(x.T)[0], (x[:, 0] == 0) & DEGRADED[:, 0])


@pytest.mark.parametrize("name", ["melanoma_liu", "vantveer78", "wang92", "gse3143"])
def test_real_cohorts_with_floors_have_no_placeholders(real_data, name):
    values = pd.read_csv(real_data / "cohorts" / name / "expression.tsv.gz", sep="\t", index_col=0)
    assert not emptied(values.to_numpy()).any()


def test_real_sequencing_keeps_its_true_zeros_and_loses_planted_ones(real_data):
    logs = pd.read_csv(real_data / "cohorts/melanoma_liu/expression.tsv.gz", sep="\t", index_col=0).to_numpy()
    assert not emptied(np.log2(2**logs - 0.999)).any()
    planted = (np.random.default_rng(0).random(logs.shape) < 0.1) & (np.arange(logs.shape[1]) < 40)
    assert emptied(np.where(planted, 0, logs))[planted].all()
