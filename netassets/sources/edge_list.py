"""Edge lists, SIF and Cytoscape's edge table: which columns hold the two genes, and which the score."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from netassets.core.errors import InputError
from netassets.sources.layout import NUMBER, is_text
from netassets.sources.ragged import ragged_rows
from netassets.sources.scores import STRING_SCALE
from netassets.sources.table import InputTable

IsGene = Callable[[str], bool]

# Where a table has several of these pairs, the first is taken: genes before proteins and bare ids, and
# `source` last, since beside `tf` and `target` it names a database.
_STEMS = ("preferred name", "gene symbol", "symbol", "gene name", "gene", "entrez", "node", "protein")
END_HEADINGS = [
    ("source genesymbol", "target genesymbol"),
    *(
        (f"{stem} {a}", f"{stem} {b}")
        for stem in (*_STEMS, "interactor", "participant")
        for a, b in ("ab", "12")
    ),
    *(("bait", "prey"), ("tf", "target"), ("regulator", "target"), ("from", "to"), ("source", "target")),
]
SCORE_HEADINGS = ("score", "weight", "confidence")
# Numbers of which more is not better.
NO_SCORE = re.compile(
    r"^[pq]\b|[pq]\W?val|p\W?adj|adj\W?p|fdr|dist|cost|rank|year|pubmed|pmid|\b(su)?id\b", re.IGNORECASE
)
CYTOSCAPE_HEADINGS = ("shared name", "name")
CYTOSCAPE_EDGE = r"^(?P<a>.+?) \(.*\) (?P<b>.+)$"  # TP53 (interacts with) MDM2
SIF_BLOCK = 200_000
LEAST_KNOWN = 0.1  # a column holds genes if more than this share of its cells are known genes


class Ends(NamedTuple):
    a: int
    b: int


def named_ends(table: InputTable, names: tuple[str, str]) -> Ends:
    """The columns that the study names."""
    if ends := ends_by_heading(table, [names]):
        return ends
    raise InputError(
        f"{table.path} lacks the columns {' and '.join(names)}. Its first row is "
        f"{', '.join(table.columns[:20])}. Name two of these under `columns`, or number them from 1."
    )


def numbered_ends(table: InputTable, numbers: tuple[str, str]) -> Ends:
    """The columns that the study numbers, from 1."""
    ends = Ends(*(int(number) - 1 for number in numbers))
    if min(ends) < 0 or max(ends) >= len(table.columns):
        raise InputError(
            f"{table.path} has columns 1 to {len(table.columns)}. Give two of these as `columns`."
        )
    return ends


def ends_by_heading(table: InputTable, headings: Sequence[tuple[str, str]]) -> Ends | None:
    for first, second in headings:
        a, b = table.find(first), table.find(second)
        if a is not None and b is not None and a != b:
            return Ends(a, b)
    return None


def ends_by_content(table: InputTable, is_gene: IsGene) -> Ends:
    """The two columns of genes, judged on the first rows of a table with no header that we know."""
    columns = _columns(table)
    words = [at for at, cells in columns.items() if not _numeric(cells)]
    genes = [at for at in words if _holds_genes(columns[at], is_gene)]
    if is_sif(table, is_gene):
        genes = [0, 2]
    elif not genes:
        # A wrong choice among words that are no genes gives no edges, and is refused for that.
        genes = _entrez_columns(columns, words) or words[:2]
    if len(genes) != 2:
        fault = f"has {len(genes)} columns of genes" if genes[2:] else "does not have two columns of genes"
        beginning = " / ".join(" | ".join(row[:6])[:80] for row in table.head[:2])
        raise InputError(
            f"{table.path} {fault} that can be told from the others; it begins: {beginning}. A network file "
            "has a row for each edge, with its two genes separated by a tab, a comma or a space. Name or "
            "number the two columns, as in `columns: [bait, prey]` or `columns: [1, 2]`."
        )
    return Ends(*genes)


def _entrez_columns(columns: dict[int, list[str]], words: list[int]) -> list[int]:
    """Two columns of whole numbers, in a usual place and with no rival: any number may be an Entrez id."""
    whole = [at for at, cells in columns.items() if at not in words and all(map(str.isdecimal, cells[1:]))]
    rivals = [at for at in whole[2:] if any(float(n) > STRING_SCALE for n in columns[at] if n.isdecimal())]
    places = [list(columns).index(at) for at in whole[:2]]
    # Side by side, around a relation, or each after a name.
    usual = places == [0, 1] or (places in ([0, 2], [1, 3]) and words)
    return whole[:2] if usual and not rivals else []


def is_sif(table: InputTable, is_gene: IsGene) -> bool:
    """Whether rows are a gene, a relation and any number of partners, and hold nothing else."""
    columns = _columns(table)
    if not columns.keys() >= {0, 1, 2} or _numeric(columns[1]):
        return False
    first, relations, partners, *further = columns.values()
    if _numeric(first) != _numeric(partners) or any(_numeric(each) != _numeric(first) for each in further):
        return False
    if ".sif" not in map(str.lower, table.path.suffixes) and (
        _holds_genes(relations, is_gene) or len(set(relations)) > len(set(partners))
    ):
        return False
    # A column that every row fills is a score or a source, unless it plainly holds genes.
    return all(
        len(cells) < len(partners) or (_holds_genes(cells, is_gene) and not _numeric(cells))
        for cells in further
    )


def sif_pairs(table: InputTable) -> Iterator[pa.Table]:
    pairs = ((row[0], partner) for row in ragged_rows(table) for partner in row[2:] if partner)
    while block := list(islice(pairs, SIF_BLOCK)):
        yield pa.table(list(zip(*block, strict=True)), names=["a", "b"])


def cytoscape_column(table: InputTable) -> int | None:
    """The column in which Cytoscape's edge table names both genes."""
    found = (at for at in map(table.find, CYTOSCAPE_HEADINGS) if at is not None)
    return next((at for at in found if any(re.match(CYTOSCAPE_EDGE, row[at]) for row in table.head)), None)


def split_cytoscape_names(rows: pa.Table) -> pa.Table:
    """`a` and `b` both hold an edge's name. One that has been renamed stays whole, and matches no gene."""
    parts = pc.extract_regex(rows["a"], CYTOSCAPE_EDGE)
    for at, end in enumerate("ab"):
        rows = rows.set_column(at, end, pc.coalesce(pc.struct_field(parts, end), rows[end]))
    return rows


def has_header(table: InputTable, ends: Ends, is_gene: IsGene) -> bool:
    """Whether the first row has words above the columns of genes, or one above a column of numbers."""
    first, *others = ([is_gene(row[end]) for end in ends] for row in table.head)
    if all(first):
        return False
    if not any(first) and 2 * sum(map(all, others)) > len(others):
        return True
    return any(_numeric(cells) and not _numeric(cells[:1]) for cells in _columns(table).values())


def score_column(table: InputTable, ends: Ends, name: str | None) -> int:
    """The named column, or else the only one with a score's heading, or else the only one of numbers."""
    headings = [name] if name else ["combined_score"] if table.find("combined_score") else SCORE_HEADINGS
    found = [at for at in map(table.find, headings) if at is not None]
    if not found and name and name.isdecimal() and 0 < int(name) <= len(table.columns):
        found = [int(name) - 1]
    elif not found and not name:
        numbers = [at for at, cells in _columns(table).items() if at not in ends and _numeric(cells)]
        numbers = [at for at in numbers if table.columns[at] or not any(table.columns)]  # R's row names
        found = [at for at in numbers if not NO_SCORE.search(table.columns[at].replace("_", " "))]
    if len(found) != 1 or found[0] in ends:
        have = f"Its columns are {', '.join(table.columns)}" if any(table.columns) else "It has no header"
        which = f"column '{name}'" if name else "single column of scores"
        raise InputError(
            f"{table.path} has no {which} for min_score. {have}. Name or number one with `score:`, or "
            "remove min_score."
        )
    return found[0]


def _columns(table: InputTable) -> dict[int, list[str]]:
    """The filled cells of the first rows by column, without a leading column of row numbers."""
    columns = {at: list(filter(None, cells)) for at, cells in enumerate(zip(*table.head, strict=True))}
    columns = {at: cells for at, cells in columns.items() if cells}
    if len(columns) > 2 and 0 in columns and _counts_rows(columns[0]):
        del columns[0]
    return columns


def _counts_rows(cells: list[str]) -> bool:
    numbers = [float(cell) for cell in cells if cell.isdecimal()]
    return len(numbers) >= max(2, len(cells) - 1) and all(b == a + 1 for a, b in pairwise(numbers))


def _holds_genes(cells: list[str], is_gene: IsGene) -> bool:
    return sum(map(is_gene, cells)) > LEAST_KNOWN * len(cells)


def _numeric(cells: list[str]) -> bool:
    return any(map(NUMBER.fullmatch, cells)) and not is_text(cells)
