"""What a page is made of. All text is plain: the template escapes it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import pandas as pd

from netassets.report.answers import Answer
from netassets.report.charts.canvas import Chart
from netassets.report.looks import Look


@dataclass
class Heading:
    text: str


@dataclass
class Text:
    text: str
    lead: str = ""  # written before it, in bold


@dataclass
class Figure:
    name: str  # what its file is named after
    title: str
    caption: str  # how to read it
    chart: Chart


@dataclass
class Cell:
    text: str
    tone: str = ""  # a class of report.css, such as `better`, `worse` or `quiet`
    below: str = ""  # a second, quieter line
    stars: str = ""
    daggers: str = ""
    links: Sequence[str] = ()  # the titles of parts of the page


Entry = str | Cell | Look


def text_of(entry: Entry) -> str:
    return entry if isinstance(entry, str) else entry.text if isinstance(entry, Cell) else entry.label


@dataclass
class PageTable:
    title: str
    caption: str
    header: Sequence[Entry]
    rows: Sequence[Sequence[Entry]]  # a row of one entry heads the rows after it
    numeric: range = field(default=range(1, 1000))  # the columns that are aligned right
    stored: pd.DataFrame | None = None  # saved as its CSV file, in place of the rounded cells


@dataclass
class Items:
    """A numbered list."""

    items: Sequence[str]


@dataclass
class Questions:
    """Short answers with their sentences, under their questions."""

    answers: Sequence[Answer]


@dataclass
class Tabs:
    """Alternatives, of which the reader sees one at a time."""

    panes: dict[str, list["Block"]]


@dataclass
class Details:
    """Blocks that are folded away until the reader opens them."""

    summary: str
    blocks: list["Block"]


Block = Heading | Text | Figure | PageTable | Items | Questions | Tabs | Details
Blocks = Iterator[Block]


@dataclass
class Opening:
    """The first screen."""

    facts: list[str]
    headline: Answer
    basis: str  # what the answer rests on
    warnings: list[str]
    questions: Sequence[Answer] = ()  # as in `Questions`
    answers: Sequence[Answer] = ()  # each leads to the section that has its question as its title
    terms: dict[str, str] = field(default_factory=dict)  # the names that the answers use, and their meanings


def one_of(panes: dict[str, list[Block]]) -> list[Block]:
    """Tabs, where there is a choice."""
    filled = {label: blocks for label, blocks in panes.items() if blocks}
    return [Tabs(filled)] if len(filled) > 1 else next(iter(filled.values()), [])


def headed(heading: str, blocks: Iterable[Block]) -> list[Block]:
    found = list(blocks)
    return [Heading(heading), *found] if found else []


def folded(summary: str, blocks: Iterable[Block]) -> list[Block]:
    found = list(blocks)
    return [Details(summary, found)] if found else []


def walk(blocks: Iterable[Block]) -> Blocks:
    for block in blocks:
        yield block
        if isinstance(block, Tabs):
            for pane in block.panes.values():
                yield from walk(pane)
        elif isinstance(block, Details):
            yield from walk(block.blocks)
