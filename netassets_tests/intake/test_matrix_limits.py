"""A matrix that is too large is refused before it is read."""

import h5py
import pytest

from netassets.core.errors import InputError
from netassets_tests.intake.cohort_samples import (
    VALUES,
    load,
)


def test_limits_are_refused_from_the_first_lines(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"limits are 200,000 samples and 2,000,000 genes"):
        load(tmp_path, "gene\tP1\tP2\n" + "A\t1\t2\n" * 6_000_000)
    monkeypatch.setattr("netassets.sources.limits.BYTES_A_VALUE", 10**12)
    with pytest.raises(InputError, match=r"need [\d,.]+ GB of memory; this machine has"):
        load(tmp_path)


@pytest.mark.parametrize("values", [VALUES, VALUES.T], ids=["in columns", "in rows"])
def test_too_many_samples_are_refused(tmp_path, monkeypatch, values):
    for module in ("limits", "matrix"):
        monkeypatch.setattr(f"netassets.sources.{module}.MOST_SAMPLES", 3)
    with pytest.raises(InputError, match=r"has 4 samples\. The limit is 3"):
        load(tmp_path, values)


def test_a_declared_shape_is_refused_before_it_is_allocated(tmp_path):
    def save(path):
        with h5py.File(path, "w") as file:
            file.create_dataset("X", (150_000, 1_500_000), "f4", chunks=True)
            file.create_group("obs"), file.create_group("var")

    with pytest.raises(InputError, match=r"1,800\.0 GB of memory"):
        load(tmp_path, save)
