"""Damaged and oversized files give an InputError, and nothing worse.

NETASSETS_FUZZ_CASES sets the number of damaged copies of each file, for a longer run.
"""

import gzip
import io
import os
import random
import subprocess
import sys
import tarfile
from contextlib import suppress

import pytest

from netassets.core.errors import InputError
from netassets_tests.intake.cohort_samples import (
    PATIENTS,
    VALUES,
    assert_clean,
    load,
    rows_of,
    tsv,
    workbook,
    write,
    zipped,
)

CASES = int(os.environ.get("NETASSETS_FUZZ_CASES", 12))
PIECES = [
    *(
        b"\t",
        b"\n",
        b"\r",
        b",",
        b";",
        b" ",
        b'"',
        b"#",
        b"!",
        b"|",
        b".",
        b"-",
        b"\0",
        b"\xff",
        b"\n\n",
        b"\t\t\t",
    ),
    *(
        b"NA",
        b"inf",
        b"1e999",
        b"9" * 30,
        b"1,234",
        b"gene",
        b"sample",
        b"time",
        b"P1",
        b"TP53",
        b"sep=",
        b"#1.3",
    ),
    *(each.encode() for each in "\u00b2\u0663\u2028\ufeff\x85"),
]


def tar(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def damaged(content, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        start = rng.randrange(len(content) + 1)
        end = start + rng.choice([0, 0, 1, 1, 3, 20, len(content)])
        source = rng.randrange(len(content) + 1)
        piece = rng.choice([rng.choice(PIECES)] * 3 + [b"", rng.randbytes(1), content[source : source + 30]])
        content = content[:start] + piece + content[end:]
    return content


SAMPLE_FILES = {
    f"{name}.tsv": tsv(column, header=False).encode() for name, column in VALUES.fillna(5).items()
}
SHEET = b"file\tsample\n" + b"".join(f"{name}.tsv\t{name}\n".encode() for name in VALUES)
GCT = "#1.2\n3\t4\n" + tsv(VALUES.assign(Description="x")[["Description", *VALUES]])
PROBES = "ID\tSymbol\n" + "".join(f"{gene}\t{gene}\n" for gene in VALUES.index)
# Each gives the settings of a cohort, with `harm` done to one of its files.
COHORTS = {
    "matrix": lambda harm: {"expression": harm(tsv(VALUES.assign(Entrez=[672, 2099, 7157])))},
    "decimal commas": lambda harm: {"expression": harm("Title\n" + VALUES.T.to_csv(sep=";", decimal=","))},
    "GCT": lambda harm: {"expression": harm(GCT)},
    "one table": lambda harm: {"expression": harm(PATIENTS.join(VALUES.T).to_csv()), "clinical": None},
    "one table, turned": lambda harm: {"expression": harm(tsv(PATIENTS.join(VALUES.T).T)), "clinical": None},
    "probes": lambda harm: {"probes": harm(PROBES)},
    "clinical": lambda harm: {"clinical": harm(tsv(PATIENTS))},
    "a sample's file": lambda harm: {
        "expression": tar(SAMPLE_FILES | {"P1.tsv": harm(SAMPLE_FILES["P1.tsv"])})
    },
    "sample sheet": lambda harm: {"expression": tar(SAMPLE_FILES | {"sheet.tsv": harm(SHEET)})},
    "tar": lambda harm: {"expression": harm(tar(SAMPLE_FILES)[:4096])},
    "zip of samples": lambda harm: {"expression": harm(zipped(**SAMPLE_FILES))},
    "zip": lambda harm: {"expression": harm(zipped(table=tsv(VALUES)))},
    "gzip": lambda harm: {"expression": harm(gzip.compress(tsv(VALUES).encode(), mtime=0))},
    "Parquet": lambda harm: {"expression": harm(VALUES.to_parquet())},
}


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


@pytest.mark.parametrize("name", COHORTS)
def test_a_damaged_file_is_read_or_refused(tmp_path, name):
    assert load(tmp_path, **COHORTS[name](as_bytes)).expression.shape == VALUES.shape
    rng = random.Random(name)
    for _ in range(CASES):
        with suppress(InputError):
            cohort = load(tmp_path, **COHORTS[name](lambda content: damaged(as_bytes(content), rng)))
            assert cohort.expression.columns.equals(cohort.samples.index)


UNDER_A_CAP = """
import resource, sys
from pathlib import Path
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2)
from netassets.core.errors import InputError
from netassets.sources.expression import read_expression
from netassets.sources.matrix import Hints
for path in sys.argv[1:]:
    try:
        read_expression(Path(path), Hints())
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on the address space")
def test_small_files_of_four_gigabytes_are_refused_within_two(tmp_path):
    def bomb(start, filler):
        return gzip.compress(start) + gzip.compress(filler * (2**24 // len(filler))) * 250

    table = tsv(VALUES).encode()
    member = tarfile.TarInfo("P1.tsv")
    member.size = 4 * 10**9
    bombs = [
        (bomb(b"", b"7"), "a line of over 64 MB"),
        (bomb(table, b"\t"), "a line of over 64 MB"),
        (bomb(b"", b"\n"), "holds no table"),
        (bomb(table + table * 20, b"\n"), "unpacks to far more"),
        (bomb(table + table * 20, b"#\r"), "unpacks to far more"),
        (bomb(b"", b"\t" * 2**23 + b"\n"), "The limits are"),
        (bomb(b"!Series_title\tx\n", b"!\n"), "unpacks to far more"),
        (bomb(member.tobuf(), b"\n"), "unpacks to far more"),
        (bomb(b"RDX3\n", b"\0"), "unpacks to far more"),
    ]
    paths = [write(tmp_path / str(at), content) for at, (content, _) in enumerate(bombs)]
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread reserves address space
    done = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP, *paths], capture_output=True, text=True, env=one_thread
    )
    assert done.returncode == 0, done.stderr
    for message, (_, expected) in zip(done.stdout.splitlines(), bombs, strict=True):
        assert expected in message


def test_a_workbook_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    assert_clean(load(tmp_path, workbook(data=rows_of(VALUES))))
    monkeypatch.setattr("netassets.sources.bounded.FREE_BYTES", 10)
    monkeypatch.setattr("netassets.sources.bounded.BYTES_A_BYTE", 0)
    with pytest.raises(InputError, match="unpacks to far more"):
        load(tmp_path, workbook(data=rows_of(VALUES)))
