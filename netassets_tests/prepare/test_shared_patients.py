from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.prepare.assemble import assemble
from netassets.prepare.shared_patients import Records, link_patients
from netassets_tests.cohorts import cohort_of, first

pytestmark = pytest.mark.filterwarnings("error")
NO_PAIRS = np.empty((2, 0), dtype=int)


def overlapping(genes, noise, shared, timed, patients=60):
    """Two cohorts whose last `shared` patients are the same, measured again on another scale."""
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, patients, genes))
    times = rng.uniform(0.5, 10, (2, patients))
    b[-shared:] = (a + noise * rng.normal(size=a.shape))[-shared:] / np.hypot(1, noise)
    times[1, -shared:] = np.round(12 * times[0, -shared:]) / 12
    b = b * rng.uniform(0.5, 2, genes) + rng.uniform(5, 9, genes)
    return {
        name: cohort_of(x, time < 5, name, **({"time": time, "event": 1.0} if timed else {}))
        for name, x, time in zip("ab", (a, b), times, strict=True)
    }


def right_and_wrong(cohorts, shared):
    found = assemble(cohorts, Notes()).tables["duplicates"]
    one, other = (found[column].str[1:].astype(int) for column in ("sample", "kept_sample"))
    right = ((one == other) & (one >= 60 - shared)).sum()
    return right, len(found) - right


@pytest.mark.parametrize(
    ("genes", "noise", "shared", "timed"),
    [
        *((8, 0, 30, False), (8, 0.2, 60, False), (16, 0.4, 30, False), (30, 0.6, 60, False)),
        *((8, 0.5, 30, True), (16, 1, 60, True), (50, 1, 30, True)),
    ],
)
def test_copies_that_do_not_stand_out_alone_are_linked(genes, noise, shared, timed):
    right, wrong = right_and_wrong(overlapping(genes, noise, shared, timed), shared)
    assert right >= 0.9 * shared and wrong <= (2 if noise else 0)


def test_copies_are_linked_between_a_linear_and_a_log_scale():
    cohorts = overlapping(8, 0, 30, False)
    cohorts["a"] = replace(cohorts["a"], expression=2 ** cohorts["a"].expression)
    right, wrong = right_and_wrong(cohorts, 30)
    assert right == 30 and wrong <= 2


def test_an_overlap_that_cannot_be_undone_is_refused_and_the_remedy_works():
    cohorts = overlapping(8, 0.6, 250, False, patients=300)
    with pytest.raises(InputError, match=r"Cohorts 'a' and 'b' share patients.*Delete the shared"):
        assemble(cohorts, Notes())
    assert not assemble(cohorts | {"b": first(cohorts["b"], 50)}, Notes()).duplicate.any()


@pytest.mark.parametrize("genes", [5, 16, 150])
@pytest.mark.parametrize("sizes", [(15, 15), (30, 200), (120, 120)])
def test_strangers_who_share_subtypes_fates_or_a_floor_are_not_linked(sizes, genes):
    rng = np.random.default_rng(0)
    subtype = rng.integers(4, size=sum(sizes))
    x = rng.normal(size=(len(subtype), genes)) + rng.normal(0, 2, (4, genes))[subtype]
    time = np.minimum(2 * subtype + rng.exponential(size=len(x)), 5).round(1)
    for values in (x, x.round(), np.maximum(x, np.quantile(x, 0.7, axis=0))):
        parts = (np.split(each, sizes[:1]) for each in (values, time, time < 5))
        one, other = (Records(*each) for each in zip(*parts, strict=True))
        links = link_patients(one, other, NO_PAIRS)
        assert (len(links.r), links.unlinked) == (0, 0)


def test_two_real_cohorts_are_linked_on_16_genes(real_data):
    folders = [real_data / "cohorts" / name for name in ("nki295", "vantveer78")]
    values = [pd.read_csv(each / "expression.tsv.gz", sep="\t", index_col=0) for each in folders]
    tables = [pd.read_csv(each / "clinical.tsv", sep="\t", index_col=0) for each in folders]
    genes = values[0].index.intersection(values[1].index)[:16]
    one, other = (
        Records(x.loc[genes, table.index].to_numpy().T, table["time"].to_numpy(), table["event"].to_numpy())
        for x, table in zip(values, tables, strict=True)
    )
    rows, columns = link_patients(one, other, NO_PAIRS).pairs
    # The published cross-reference is wrong for two patients.
    right = np.sum(tables[0].index[rows] == tables[1]["nki295_sample"].to_numpy()[columns])
    assert right >= 45 and len(rows) - right <= 4
