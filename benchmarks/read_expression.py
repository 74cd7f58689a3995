"""Loading a cohort from text, against DuckDB's bare parse of the same matrix.

python -m benchmarks.read_expression [GENES SAMPLES]
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import cpu_seconds, peak_mb, print_cost, print_header, print_memory
from netassets.core.notes import Notes
from netassets.intake.cohort import load_cohort
from netassets.intake.gene_table import load_gene_names
from netassets.study.cohorts import CohortEntry, Outcome


def write_cohort(folder: Path, genes: int, samples: int, counts: bool) -> CohortEntry:
    rng = np.random.default_rng(0)
    names = [f"S{number}" for number in rng.permutation(samples)]
    values = rng.normal(8, 2, 200_000)
    words = np.array([f"{2**value:.0f}" if counts else f"{value:.4f}" for value in values], dtype=object)
    entry = CohortEntry(expression=folder / "expression.tsv", clinical=folder / "clinical.tsv")
    with entry.expression.open("w") as file:
        print("gene", *names, sep="\t", file=file)
        for gene in rng.permutation(genes):
            start = rng.integers(len(words))
            print(
                f"G{gene}",
                "\t".join(words.take(range(start, start + samples), mode="wrap")),
                sep="\t",
                file=file,
            )
    entry.clinical.write_text("sample\ttime\tevent\n" + "".join(f"{name}\t6\t0\n" for name in names))
    return entry


def load(entry: CohortEntry) -> None:
    files = {"expression": entry.expression, "clinical": entry.clinical}
    load_cohort("cohort", entry, files, Outcome(), [], load_gene_names(None), Notes())


def parse_with_duckdb(path: Path) -> None:
    """With the layout and types given, so that no time goes into guessing them."""
    import duckdb

    with path.open() as file:
        types = dict.fromkeys(file.readline().split(), "FLOAT") | {"gene": "VARCHAR"}
    with duckdb.connect(config={"threads": 1}) as database:
        database.execute("SET enable_progress_bar = false")
        database.read_csv(str(path), sep="\t", header=True, columns=types, auto_detect=False).to_arrow_table()


def main(genes: int = 55_000, samples: int = 2_000) -> None:
    load_gene_names(None)
    print_header()
    for counts in (False, True):
        with tempfile.TemporaryDirectory() as folder:
            entry = write_cohort(Path(folder), genes, samples, counts)
            job = f"Load {genes:,} x {samples:,} {'counts' if counts else 'log2 values'}"
            theirs = cpu_seconds(partial(parse_with_duckdb, entry.expression))
            print_cost(job, "DuckDB's parse", theirs, cpu_seconds(partial(load, entry)), 2)
            # The program itself, and the matrix twice in float32.
            print_memory(job, peak_mb(partial(load, entry)), 500 + round(8 * genes * samples / 1e6))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
