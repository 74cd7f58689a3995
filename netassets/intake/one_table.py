"""A table that holds both genes and clinical variables.

A gene that is left out costs little, and a clinical variable among the genes can give the outcome away.
So a column is a gene only if its name, its values and its place among the others all say so.
"""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.intake.probe_names import PROBE
from netassets.prepare.gene_names import ENSEMBL, GeneNames
from netassets.sources.layout import column_key, is_text
from netassets.sources.limits import require_room
from netassets.sources.matrix import SAMPLES, Hints, Matrix, read_matrix
from netassets.sources.numbers import NumberReader
from netassets.sources.table import InputTable, as_text
from netassets.sources.table.base import HEAD_ROWS

# Current symbols that are also clinical measurements: event-free survival, time to recurrence, serum levels.
ALSO_CLINICAL = {"EFS", "TTR", "AFP", "ALB", "CRP", "GPT", "PTH", "TG", "HR", "AR", "PGR"}
# Aliases of genes that, as a column's heading, are clinical variables.
CLINICAL_ALIASES = {
    *("AGE", "RACE", "ID", "OS", "PFS", "DFS", "RFS", "CSS", "FU", "T", "PT", "PM", "TNM", "RT", "ER", "PR"),
    *("NPI", "PNI", "ROR", "FAB", "TIL", "MMR", "HRD", "PLT", "HGB", "ALT"),
}
SHORTEST_RUN = 3  # of genes side by side
MOST_CODES = 5  # in a column of codes, such as a mutation's 0 and 1 or a copy number's -2 to 2


def read_genes_alone(table: InputTable, hints: Hints, names: GeneNames) -> Matrix:
    """The matrix, without the columns that are named by a word (`age`) where most are named by a gene."""

    def worded_columns(rows: list[str]) -> set[int]:
        if names.are_genes([row for row in rows if not (row.isdecimal() or hints.is_sample(row))]):
            return set()
        genes = _genes_named(table.columns, names)
        if 2 * sum(genes) < len(genes):
            return set()
        words = {at for at, heading in enumerate(table.columns) if not genes[at] and _is_word(heading)}
        return {at for at in words if not hints.is_sample(table.columns[at])}

    return read_matrix(table, hints, clinical_columns=worded_columns)


def _is_word(heading: str) -> bool:
    """Genes that are not in the gene table have a number in their name, and no spaces or underscores."""
    return "_" in heading or " " in heading or heading.replace(".", "").isalpha()


def read_one_table(
    table: InputTable, hints: Hints, names: GeneNames, clinical: Collection[str], sample_column: str | None
) -> Matrix:
    """The genes, with all else as `Matrix.clinical`. `clinical` are the headings that the study names."""
    headings = list(table.columns)
    require_room(table.path, table.least_rows, len(headings))
    named = set(map(column_key, clinical))
    in_columns = bool(named.intersection(map(column_key, headings)))
    if not table.head or not (in_columns or _has_row(table, named) or names.are_genes(headings)):
        return read_matrix(table, hints)
    columns = pa.concat_tables(table.blocks(pad=False)).columns
    if not in_columns and not names.are_genes(headings):
        headings, columns = _turned(headings, columns)
    filled = np.any([as_text(column).to_numpy() != "" for column in columns[:HEAD_ROWS]], axis=0)
    columns = columns if filled.all() else [column.filter(filled) for column in columns]
    human = [each.lower() if each == each.capitalize() else each for each in headings]  # a mouse has Brca1
    candidates = [
        at
        for at, gene in enumerate(_genes_named(human, names))
        if gene
        and column_key(headings[at]) not in named
        and not is_text(as_text(columns[at][:HEAD_ROWS]).to_pylist())
    ]
    numbers = NumberReader(hints.decimal, table.separator)
    values = _values(table, headings, columns, candidates, numbers)
    is_gene = _in_blocks(headings, candidates, values, names)
    genes = [at for at, kept in zip(candidates, is_gene, strict=True) if kept]
    others = sorted(set(range(len(headings))) - set(genes))
    cells = pd.DataFrame(
        {at: as_text(columns[at]).to_pylist() for at in others}, range(filled.sum()), dtype="str"
    )
    cells.columns = [headings[at] for at in others]
    notes = {
        "columns read as clinical variables, not as genes": list(cells.columns),
        "columns read as clinical variables, though named like genes": [
            headings[at] for at in candidates if at in others
        ],
    }
    rows, samples = [headings[at] for at in genes], _sample_names(table, cells, named, sample_column, notes)
    notes = table.notes | numbers.notes | notes
    return Matrix(table.path, values[is_gene], rows, samples, True, notes=notes, clinical=cells)


def _genes_named(headings: Sequence[str], names: GeneNames) -> list[bool]:
    capitals = [each.upper() if each.islower() and not PROBE.fullmatch(each) else each for each in headings]
    # A bare number could be an Entrez id, and is taken for one only if its neighbours are too.
    numbers_are_ids = names.are_genes([each for each in capitals if each.isdecimal()])
    worded = [each if numbers_are_ids or not each.isdecimal() else "" for each in capitals]
    return [
        bool(gene in names.symbols or ENSEMBL.match(name) or PROBE.fullmatch(name))
        and (name in names.symbols or name.upper() not in CLINICAL_ALIASES)
        for name, gene in zip(worded, names.resolve(worded, Notes(), ""), strict=True)
    ]


def _has_row(table: InputTable, named: set[str]) -> bool:
    return bool(named.intersection(map(column_key, table.frame([0]).iloc[:, 0])))


def _turned(headings: list[str], columns: list[pa.ChunkedArray]) -> tuple[list[str], list[pa.ChunkedArray]]:
    """A table with samples in columns, as one with samples in rows."""
    first, *samples = map(as_text, columns)
    flat = pa.chunked_array([chunk for column in samples for chunk in column.chunks], pa.string())
    flat = flat.take(np.arange(len(flat)).reshape(len(samples), -1).T.ravel())
    rows = [flat.slice(at * len(samples), len(samples)) for at in range(len(first))]
    return ["sample", *first.to_pylist()], [pa.chunked_array([headings[1:]], pa.string()), *rows]


def _values(
    table: InputTable,
    headings: list[str],
    columns: list[pa.ChunkedArray],
    genes: list[int],
    numbers: NumberReader,
) -> np.ndarray:
    """Genes x samples."""
    if not genes:
        raise InputError(
            f"{table.path} has no column named by a known gene (its columns: {', '.join(headings[:8])}), so "
            "its genes cannot be told from its clinical variables. Split it into two tables, and name them "
            "with `expression:` and `clinical:`."
        )
    samples = len(columns[0])

    def place(cell: int) -> str:
        return f"{table.path}, gene '{headings[genes[cell // samples]]}', sample {cell % samples + 1}"

    return numbers.read_columns([columns[at] for at in genes], place)


def _in_blocks(headings: list[str], places: list[int], values: np.ndarray, names: GeneNames) -> np.ndarray:
    """Which of the columns at `places` lie in a block of genes, and hold no codes.

    A block begins and ends with undoubted genes side by side, and has no column named by a word.
    """
    whole = ((values == np.floor(values)) | np.isnan(values)).all(axis=1)
    levels = 1 + np.count_nonzero(np.diff(np.sort(values, axis=1), axis=1) > 0, axis=1)
    coded = whole & (levels <= MOST_CODES) & (np.fmax.reduce(np.abs(values), axis=1) <= MOST_CODES)
    capitals = [headings[at].upper() for at in places]
    sure = np.zeros(len(headings), bool)
    sure[places] = [
        name not in ALSO_CLINICAL and (names.is_gene(name) or name not in names.aliases) for name in capitals
    ]
    measured = np.array(places)[~coded]
    runs = [run[sure[run]] for run in np.split(measured, np.flatnonzero(np.diff(measured) > 1) + 1)]
    shortest = max(1, min(SHORTEST_RUN, max(map(len, runs))))
    worded = np.array([_is_word(heading) and not names.is_gene(heading.upper()) for heading in headings])
    worded[places] = False
    stretch, in_block = np.cumsum(worded), np.zeros(len(headings), bool)
    starts: dict[int, int] = {}
    for run in runs:
        if len(run) >= shortest:
            in_block[starts.setdefault(stretch[run[0]], run[0]) : run[-1] + 1] = True
    inside = in_block[places]
    # Among counts, a few small whole numbers are a gene that is hardly expressed.
    return inside if whole.all() else inside & ~(coded & (levels > 1))


def _sample_names(
    table: InputTable,
    cells: pd.DataFrame,
    named: set[str],
    sample_column: str | None,
    notes: dict[str, list[str]],
) -> list[str]:
    keys = list(map(column_key, cells.columns))
    wanted = [column_key(sample_column)] if sample_column else [*SAMPLES, "id"]
    at = next((keys.index(key) for key in wanted if key in keys), None)
    if at is None and sample_column:
        raise InputError(
            f"{table.path} has no column '{sample_column}'. "
            f"Set `sample_column` to one of: {', '.join(cells.columns[:8])}."
        )
    if at is None:
        distinct = [at for at, key in enumerate(keys) if key not in named and cells.iloc[:, at].is_unique]
        at = next((at for at in distinct if is_text(list(cells.iloc[:, at])) or not keys[at]), None)
    if at is None:
        notes["tables whose samples are named by their row (see `sample_column`)"] = [table.path.name]
        return [str(row + 1) for row in range(len(cells))]
    return list(cells.iloc[:, at])
