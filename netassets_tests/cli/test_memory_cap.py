"""The command under a cap on its address space, as a cluster's scheduler sets one."""

import gzip
import os
import sys

import pytest

from netassets_tests.running import edit, netassets

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces such a cap")


def under_two_gigabytes(*arguments, status):
    import resource

    return netassets(
        *arguments,
        status=status,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2),
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # each thread reserves address space
    )


def test_a_study_is_read_far_enough_to_refuse_its_last_file(tmp_path):
    netassets("simulate", tmp_path, "--samples", 60, "--genes", 100, "--edges", 200)
    edit(tmp_path / "study.yaml", lambda study: study.pop("gene_sets"))  # the bundled sets are far larger
    (tmp_path / "ppi.tsv").write_bytes(gzip.compress(b"7" * 2**24) * 250)
    assert "a line of over 64 MB" in under_two_gigabytes("check", tmp_path, status=2)


def test_running_out_of_memory_is_said_plainly(tmp_path):
    size = ["--samples", 20_000, "--genes", 20_000]
    assert "Out of memory" in under_two_gigabytes("simulate", tmp_path, *size, status=1)
