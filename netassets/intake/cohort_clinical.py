"""A clinical table, and its columns as numbers, categories and covariates."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from netassets.core.errors import InputError
from netassets.core.missing import MISSING
from netassets.core.notes import Notes
from netassets.prepare.spelling import lost_spellings, one_spelling
from netassets.sources.layout import NUMBER, column_key
from netassets.sources.numbers import NumberReader
from netassets.study.cohorts import Outcome

OUTCOME_WORDS = re.compile(
    r"time|surv|event|status|relaps|recur|death|dead|metast|follow|outcome|progn|cens|month|year|day"
    r"|(?<![a-z])(os|[a-z]{1,2}fs|dss|pfi)(?![a-z])",
    re.IGNORECASE,
)
WITH_UNIT = re.compile(r"^(?P<number>-?[0-9][0-9.,]*)(?P<unit> ?%| [^\W\d]+?)s?$")
# What the GDC, Xena and GEOquery put around a heading, and the outer key of a nested GEO characteristic.
GDC_PARTS = "cases|demographic|diagnoses|treatments|exposures|follow_ups|samples|project"
QUALIFIER = re.compile(rf"^(?:{GDC_PARTS})\.|\.(?:{GDC_PARTS})$|:ch1$|^[^:()]+: ")
# Between the values of one cell, where a sample has several rows and they differ.
CONFLICT = " \u2260 "
MOST_LISTED = 30
# Fewer patients say too little about how a column was filled in.
FEWEST_TO_JUDGE = 10


@dataclass(frozen=True, eq=False)
class ClinicalTable:
    """Text, a row a sample, with what is needed to read it and to say where a fault is."""

    cells: pd.DataFrame
    place: str
    decimal: str | None = None
    separator: str = ""
    links: tuple[str, ...] = ()  # the columns by which a further table was joined: they name patients

    def find(self, name: str) -> pd.Series | None:
        """A column by its name, in any case and punctuation: `vital_status`, `demographic.vital_status`."""
        at = self.position(name)
        if at is None:
            return None
        column = self.cells.iloc[:, at]
        if (conflicts := column[column.str.contains(CONFLICT, regex=False)]).size:
            raise InputError(
                f"{self.place_of(column)}: sample {conflicts.index[0]} has several rows, which differ "
                f"({conflicts.iloc[0][:80]}). Choose among the rows with `keep:`, or leave one a sample."
            )
        return column

    def position(self, name: str) -> int | None:
        headings = list(self.cells.columns)
        key = column_key(name.removesuffix(":ch1"))
        found = [at for at, each in enumerate(headings) if each == name]
        for key_of in (column_key, heading_key):
            found = found or [at for at, each in enumerate(headings) if key and key_of(each) == key]
        if any(not self.cells.iloc[:, at].equals(self.cells.iloc[:, found[0]]) for at in found):
            raise InputError(
                f"{self.place} has {len(found)} columns named '{name}' "
                f"({', '.join(headings[at] for at in found)}). Give one's whole name, or rename the others."
            )
        return found[0] if found else None

    def require(self, name: str, setting: str) -> pd.Series:
        column = self.find(name)
        if column is None:
            raise InputError(
                f"{self.place} has no column '{name}'. Set `{setting}` to one of:{self.listing()}"
            )
        return column

    def only(self, rows: pd.Index | np.ndarray) -> "ClinicalTable":
        return replace(self, cells=self.cells.loc[rows])

    def place_of(self, column: pd.Series) -> str:
        return f"{self.place}, column '{column.name}'"

    def numbers(self, column: pd.Series, notes: Notes, source: str) -> pd.Series:
        def place(row: int) -> str:
            return f"{self.place_of(column)}, sample {column.index[row]}"

        cells = pa.chunked_array([column.tolist()], pa.string())
        reader = NumberReader(self.decimal, self.separator)
        values = reader.read(cells, place)
        for kind, examples in reader.notes.items():
            notes.add(source, f"clinical {kind}", examples)
        return pd.Series(values, column.index, name=column.name)

    def listing(self) -> str:
        """The columns with their values, a line each, those that sound like outcomes first."""
        columns = [column for name, column in self.cells.items() if name]
        columns.sort(key=lambda column: not OUTCOME_WORDS.search(str(column.name)))
        lines = [f"{column.name}: {summary(column)}" for column in columns[:MOST_LISTED]]
        more = [f"and {len(columns) - MOST_LISTED} more"] if len(columns) > MOST_LISTED else []
        return "".join(f"\n  {line}" for line in lines + more)


def heading_key(heading: object) -> str:
    """As `column_key`, and without what a portal puts around a heading: `sample_type.samples`."""
    return column_key(QUALIFIER.sub("", str(heading)))


def filled(column: pd.Series) -> pd.Series:
    """For each cell, whether it holds a value."""
    return ~column.str.lower().isin(MISSING)


def summary(column: pd.Series) -> str:
    counts = column[filled(column)].value_counts().sort_index()
    numbers = pd.to_numeric(counts.index, errors="coerce")
    if len(counts) > 6 and numbers.notna().all():
        return f"numbers from {numbers.min():g} to {numbers.max():g}"
    shown = [f"{word[:60]} ({count})" for word, count in counts.items()]
    return ", ".join(shown if len(shown) <= 6 else [*shown[:3], "..."]) or "empty"


def without_unit(column: pd.Series) -> tuple[pd.Series, str]:
    """The cells without a unit that all of them end in, as in `45 years`, and that unit."""
    written = column[filled(column)]
    matches = [WITH_UNIT.fullmatch(cell) for cell in written.unique()]
    units = {match and match["unit"].strip().lower() for match in matches}
    if len(units) != 1 or None in units:
        return column, ""
    return column.map(lambda cell: WITH_UNIT.sub(r"\g<number>", cell)), str(units.pop())


def outcome_keys(outcome: Outcome) -> set[str]:
    """The headings of the columns that the classes come from, as `column_key` gives them."""
    return set(map(column_key, (*outcome.time_columns, outcome.event, outcome.column or "outcome")))


def read_covariates(
    clinical: ClinicalTable, covariates: Sequence[str], outcome: Outcome, notes: Notes, source: str
) -> pd.DataFrame:
    """The listed columns that this cohort has, under the study's names for them."""
    reserved = outcome_keys(outcome) | {column_key(outcome.relapse or "")}
    if leaking := [name for name in covariates if column_key(name) in reserved]:
        raise InputError(f"'{leaking[0]}' defines the outcome of {source}. Remove it from `covariates`.")
    return read_listed(clinical, covariates, "covariates", notes, source)


def read_listed(
    clinical: ClinicalTable, names: Sequence[str], what: str, notes: Notes, source: str
) -> pd.DataFrame:
    """Those of these columns that the cohort has, as text. `what` names them in a note."""
    found = {name: clinical.find(name) for name in names}
    notes.add(source, f"{what} that the cohort lacks", [name for name in found if found[name] is None])
    columns = {
        name: _covariate(clinical, each, notes, source) for name, each in found.items() if each is not None
    }
    return pd.DataFrame(columns, clinical.cells.index, dtype="str")


def _covariate(clinical: ClinicalTable, column: pd.Series, notes: Notes, source: str) -> pd.Series:
    column, _ = without_unit(column)
    words = set(column[filled(column)])
    numbers = sum(bool(NUMBER.fullmatch(word)) for word in words)
    # A stray `>89` among ages is refused, where it would turn every age into a category of its own.
    if numbers == len(words) or numbers > max(10, 0.8 * len(words)):
        values = clinical.numbers(column, notes, source)
        return values.map(lambda value: repr(value).removesuffix(".0"), na_action="ignore")
    return read_categories(column, notes, source)


def read_categories(column: pd.Series, notes: Notes, source: str) -> pd.Series:
    """Words, with one spelling for those that differ only in form. `none` is a treatment, not a gap."""
    words = column.mask(column.str.lower().isin(set(MISSING) - {"none"}))
    merged = one_spelling(words)
    notes.add(source, f"spellings merged in the column '{column.name}'", lost_spellings(words, merged))
    return merged
