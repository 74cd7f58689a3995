"""Loading a GDC download of STAR counts, against DuckDB's bare parse of the same files.

python -m benchmarks.read_gdc [FILES GENES]
"""

import sys
import tempfile
import uuid
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import cpu_seconds, peak_mb, print_cost, print_header, print_memory
from netassets.core.notes import Notes
from netassets.intake.cohort import load_cohort
from netassets.intake.cohort_files import cohort_files
from netassets.intake.gene_table import load_gene_names
from netassets.sources.downloads import Downloads
from netassets.study.cohorts import CohortEntry, Outcome

NAMES = ("gene_id", "gene_name", "gene_type")
COUNTS = ("unstranded", "stranded_first", "stranded_second")
RATES = ("tpm_unstranded", "fpkm_unstranded", "fpkm_uq_unstranded")
DISTINCT_FILES = 10  # the others are links to these, to spare the disk


def write_download(folder: Path, files: int, genes: int) -> CohortEntry:
    rng = np.random.default_rng(0)
    known = {key: symbol for key, symbol in load_gene_names(None).ids.items() if key.startswith("ENSG")}
    ids = [*known, *(f"ENSG009{number:08}" for number in range(genes))][:genes]
    names = [(f"{key}.7", known.get(key) or f"AC{key[-6:]}.1", "protein_coding") for key in ids]
    for number in range(DISTINCT_FILES):
        counts = rng.lognormal(3, 3, genes).astype(int) * (rng.random(genes) < 0.6)
        table = pd.DataFrame(names, columns=NAMES)
        table = table.assign(**dict.fromkeys(COUNTS, counts), **dict.fromkeys(RATES, counts / 70))
        text = table.to_csv(sep="\t", index=False, float_format="%.4f")
        (folder / f"{number}.tsv").write_text("# gene-model: GENCODE v36\n" + text)
    sheet, clinical = (
        ["File ID\tFile Name\tCase ID\tSample ID\tSample Type"],
        ["case_submitter_id\ttime\tevent"],
    )
    for number in range(files):
        file_id, case = uuid.UUID(int=number), f"TCGA-ZZ-{number:04}"
        path = folder / "gdc" / str(file_id) / f"{file_id}.rna_seq.augmented_star_gene_counts.tsv"
        path.parent.mkdir(parents=True)
        path.hardlink_to(folder / f"{number % DISTINCT_FILES}.tsv")
        sheet.append(f"{file_id}\t{path.name}\t{case}\t{case}-01A\tPrimary Tumor")
        clinical.append(f"{case}\t6\t0")
    (folder / "gdc" / "gdc_sample_sheet.tsv").write_text("\n".join(sheet))
    (folder / "clinical.tsv").write_text("\n".join(clinical))
    return CohortEntry(expression=folder / "gdc", clinical=folder / "clinical.tsv")


def load(entry: CohortEntry) -> None:
    files = cohort_files("tcga", entry, Downloads(None))
    load_cohort("tcga", entry, files, Outcome(), [], load_gene_names(None), Notes())


def parse_with_duckdb(folder: Path, columns: str) -> None:
    """With the layout and types given, and each batch of rows thrown away."""
    import duckdb

    types = dict.fromkeys(NAMES, "VARCHAR") | dict.fromkeys(COUNTS, "INTEGER") | dict.fromkeys(RATES, "FLOAT")
    with duckdb.connect(config={"threads": 1}) as database:
        database.execute("SET enable_progress_bar = false")
        rows = database.read_csv(
            str(folder / "*" / "*.tsv"), sep="\t", header=True, skiprows=1, columns=types, auto_detect=False
        )
        for _ in rows.project(columns).to_arrow_reader(100_000):
            pass


def main(files: int = 1100, genes: int = 60_000) -> None:
    print_header()
    with tempfile.TemporaryDirectory() as folder:
        entry = write_download(Path(folder), files, genes)
        job, ours = f"Load {files:,} GDC files of {genes:,} rows", cpu_seconds(partial(load, entry))
        for baseline, columns in (
            ("DuckDB's parse", "*"),
            ("its parse of the 3 columns used", "gene_id, gene_name, unstranded"),
        ):
            print_cost(
                job, baseline, cpu_seconds(partial(parse_with_duckdb, entry.expression, columns)), ours, 2
            )
        print_memory(job, peak_mb(partial(load, entry)), 2000)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
