"""Loading a network of STRING's size, against DuckDB's parse of the same file.

python -m benchmarks.read_network [million rows]
"""

import gzip
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import cpu_seconds, peak_mb, print_cost, print_header, print_memory
from netassets.core.notes import Notes
from netassets.intake.gene_table import load_gene_names
from netassets.intake.network import load_network
from netassets.intake.network_files import network_files
from netassets.sources.downloads import Downloads
from netassets.study.networks import NetworkEntry

PROTEINS, MEASURED = 19_700, 12_750


def symbols():
    return sorted(name for name in load_gene_names(None).symbols if name.isalnum())[:PROTEINS]


def write_string(folder, rows):
    """STRING's layout: every pair in both directions, sorted by the first protein."""
    rng = np.random.default_rng(0)
    ids = [f"9606.ENSP{number:011}" for number in np.sort(rng.choice(500_000, PROTEINS, replace=False))]
    named = "".join(f"{each}\t{name}\n" for each, name in zip(ids, rng.permutation(symbols()), strict=True))
    (folder / "9606.protein.info.v12.0.txt").write_text("#string_protein_id\tpreferred_name\n" + named)
    half = np.column_stack(
        [*rng.integers(PROTEINS, size=(2, rows // 2)), rng.integers(150, 1000, size=rows // 2)]
    )
    links = np.concatenate([half, half[:, [1, 0, 2]]], dtype=np.int16)
    links = links[np.argsort(links[:, 0], kind="stable")]
    path = folder / "9606.protein.links.v12.0.txt.gz"
    with gzip.open(path, "wt", compresslevel=1) as file:
        file.write("protein1 protein2 combined_score\n")
        for block in np.array_split(links, 100):
            file.write("".join([f"{ids[a]} {ids[b]} {score}\n" for a, b, score in block.tolist()]))
    return path


def load(path):
    entry, genes = NetworkEntry(path=path), np.array(symbols()[:MEASURED], object)
    files = network_files("ppi", entry, Downloads(None))
    return load_network("ppi", entry, files, genes, load_gene_names(None), Notes())


def parse(path):
    import duckdb

    with duckdb.connect(config={"threads": 1}) as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.execute("CREATE TABLE links AS FROM read_csv(?, delim = ' ', header = true)", [str(path)])


def main(millions=13.0):
    with tempfile.TemporaryDirectory() as folder:
        path = write_string(Path(folder), int(millions * 1e6))
        theirs = cpu_seconds(partial(parse, path))
        print_header()
        job = f"Load {millions:g} million STRING rows"
        print_cost(job, "DuckDB's parse", theirs, cpu_seconds(partial(load, path)), 2)
        print_memory(job, peak_mb(partial(load, path)))


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
