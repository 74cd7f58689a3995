"""Joining samples to their clinical tables by name."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.intake.clinical_files import read_clinical
from netassets.intake.cohort_clinical import ClinicalTable
from netassets.intake.cohort_patients import PATIENT, kept_rows
from netassets.prepare.samples import match_samples, patient_key, require_distinct, sample_key, undecorated
from netassets.sources.layout import column_key
from netassets.sources.matrix import SAMPLE_HEADINGS, Matrix
from netassets.study.cohorts import CohortEntry, Outcome


@dataclass(frozen=True, eq=False)
class Joined:
    matrix: Matrix  # with genes in rows
    clinical: ClinicalTable  # indexed by the matrix's names; a sample may have several rows, or none
    spelling: dict[str, str]  # the clinical table's name for a sample, where that differs


class Heading(IntEnum):
    """What a column's heading says that it names, the likeliest to name the samples first."""

    SAMPLES = 0
    PATIENTS = 1
    ID = 2
    OTHER = 3


class NameMatch(NamedTuple):
    """A list of names of the samples, and the column of a clinical table that has most of them."""

    share: float  # of those names that it has
    ours: list[str]  # both as they are compared: without any decoration
    theirs: pd.Series
    column: pd.Series  # as written


def join(
    matrix: Matrix, tables: list[ClinicalTable], entry: CohortEntry, notes: Notes, source: str
) -> Joined:
    if not tables and matrix.clinical is None:
        raise InputError(
            f"Cohort {source} has no outcomes. Name its clinical table with `clinical:` and, if that is a "
            "sheet or R object in the file of expression, with `clinical_sheet:` too."
        )
    if not matrix.genes_in_rows and _samples_in_rows(matrix, tables, entry):
        matrix = matrix.transposed()
        notes.add(source, "samples read from rows: the matrix was transposed", [], len(matrix.columns))
    require_distinct(matrix.columns, str(matrix.path))
    own = pd.DataFrame(index=matrix.columns) if matrix.clinical is None else matrix.clinical
    held = ClinicalTable(own.set_axis(matrix.columns), str(matrix.path), entry.decimal)
    # ACES classes every patient itself.
    clinical, spelling = _join_tables(held, tables, entry, matrix.corrected, notes, source)
    return Joined(matrix, clinical, spelling)


def join_clinical(
    paths: Sequence[Path],
    samples: Sequence[str],
    notes: Notes,
    source: str,
    *,
    sample_column: str | None = None,
    sheet: str | None = None,
    outcome: Outcome | None = None,
) -> ClinicalTable:
    """The clinical rows of these samples, found as they are for a cohort, and indexed by the names given.

    A sample with no row is left out. `outcome` helps to find the table's header.
    """
    entry = CohortEntry.model_construct(sample_column=sample_column, clinical_sheet=sheet)
    tables = read_clinical(paths, entry, outcome or Outcome(), notes, source)
    held = ClinicalTable(pd.DataFrame(index=list(samples)), "the expression file")
    require_distinct(samples, held.place)
    return kept_rows(_join_tables(held, tables, entry, False, notes, source)[0], {}, notes, source)


def name_columns(table: ClinicalTable, sample_column: str | None) -> list[pd.Series]:
    """The columns that may hold names, those with a heading that says so first."""
    if sample_column and (named := table.find(sample_column)) is not None:
        return [named]
    columns = sorted((column for _, column in table.cells.items()), key=_heading)
    # Many ages or grades are the names of numbered samples, but those columns are full of repeats.
    return [
        each
        for each in columns
        if _heading(each) is not Heading.OTHER
        or (each.nunique() > 2 and not _are_numbers(each))
        or _are_distinct(each)
    ]


def _heading(column: pd.Series) -> Heading:
    key = column_key(str(column.name))
    if key in SAMPLE_HEADINGS:
        return Heading.SAMPLES
    return Heading.PATIENTS if PATIENT.fullmatch(key) else Heading.ID if key == "id" else Heading.OTHER


def _are_numbers(names: pd.Series) -> bool:
    return bool(names.str.fullmatch(r"\d+").mean() > 0.5)


def _are_distinct(names: pd.Series) -> bool:
    return bool(2 * names.nunique() > (names != "").sum())


def _samples_in_rows(matrix: Matrix, tables: list[ClinicalTable], entry: CohortEntry) -> bool:
    def best_share(names: list[str]) -> float:
        matches = (_name_matches(names, name_columns(table, entry.sample_column)) for table in tables)
        return max((each[0].share for each in matches if each), default=0)

    in_columns = best_share(matrix.columns)
    return in_columns < 1 and best_share(matrix.rows) > in_columns


def _join_tables(
    held: ClinicalTable,
    tables: list[ClinicalTable],
    entry: CohortEntry,
    keep_all: bool,
    notes: Notes,
    source: str,
) -> tuple[ClinicalTable, dict[str, str]]:
    """Each table beside what the expression file holds. Of columns of one name, the first listed is used."""
    if not tables:
        return held, {}
    if entry.sample_column and all(table.position(entry.sample_column) is None for table in tables):
        tables[0].require(entry.sample_column, "sample_column")
    samples = held.cells.index
    rows: dict[ClinicalTable, pd.DataFrame] = {}
    spelling: dict[str, str] = {}
    links = []
    # A table of samples comes first, since it leads to those of their patients.
    pending = sorted(tables, key=lambda table: min(_heading(each) for _, each in table.cells.items()))
    while pending:
        known = [each[~each.index.duplicated()].reindex(samples) for each in (*rows.values(), held.cells)]
        found = ((table, *way) for table in pending for way in _routes_to(table, samples, known, entry))
        table, link, match = next(found, (None, None, None))
        if table is None or match is None:
            raise _no_match(held, pending[0], entry, source)
        pending.remove(table)
        rows[table], names = _rows_of(samples, table, match, held.place, notes, source)
        if link is None:
            spelling = names | spelling
            changes = sorted(f"{ours} -> {theirs}" for ours, theirs in names.items())
            notes.add(source, "samples matched to the clinical table's spelling", changes)
        elif link != "title":
            links.append(link)
    listed = samples[samples.isin([sample for each in rows.values() for sample in each.index])]
    if not keep_all:
        notes.add(source, "samples dropped: not in the clinical table", samples.difference(listed))
    cells = pd.DataFrame(index=samples if keep_all else listed)
    for part in (*(rows[table] for table in tables), held.cells):
        is_new = ~part.columns.map(column_key).isin(cells.columns.map(column_key))
        cells = cells.join(part.loc[:, is_new])
    place = " with ".join(dict.fromkeys(table.place for table in tables))
    return replace(tables[0], cells=cells.fillna("").sort_index(), place=place, links=tuple(links)), spelling


def _routes_to(
    table: ClinicalTable, samples: pd.Index, known: list[pd.DataFrame], entry: CohortEntry
) -> Iterator[tuple[str | None, NameMatch]]:
    """How the table can be reached: by the samples' names (None), or by a column that is already joined."""
    candidates = name_columns(table, entry.sample_column)
    headings = {column_key(str(each.name)) for each in candidates}
    columns = [column for part in known for _, column in part.fillna("").items()]
    shared = [each for each in columns if column_key(str(each.name)) in headings - {""}]
    # Numbered samples are not the patients of the same numbers, if another table says whose they are.
    of_patients = (
        bool(candidates) and _heading(candidates[0]) is not Heading.SAMPLES and not entry.sample_column
    )
    first = [each for each in shared if of_patients and _heading(each) is Heading.PATIENTS]
    last = [each for each in columns if _heading(each) is not Heading.OTHER or each.name == "title"]
    last += [each for each in shared if not _are_numbers(each) and _are_distinct(each)]
    for link in (*first, None, *last):
        if matches := _name_matches(list(samples if link is None else link), candidates):
            yield None if link is None else str(link.name), _unambiguous(table, matches, entry)


def _name_matches(names: list[str], candidates: list[pd.Series]) -> list[NameMatch]:
    """The columns that have about as many of the names as any, by the plainest comparison that finds them."""

    def compare(
        ours: list[str], columns: list[tuple[pd.Series, pd.Series]], key: Callable[[str], str]
    ) -> list[NameMatch]:
        keys, matches = set(map(key, set(ours))) - {""}, []
        for theirs, column in columns:
            their_keys = set(map(key, theirs.unique())) - {""}
            count = len(keys & their_keys)
            if count and 2 * count >= min(len(keys), len(their_keys)):
                matches.append(NameMatch(count / len(keys), ours, theirs, column))
                if count == len(keys) and _heading(column) is Heading.SAMPLES:
                    break  # no later column could be preferred to it
        return [match for match in matches if match.share >= 0.9 * max(each.share for each in matches)]

    def attempts() -> Iterator[list[NameMatch]]:
        plain = [(column, column) for column in candidates]
        yield compare(names, plain, sample_key)
        yield compare(names, plain, patient_key)
        for bare in undecorated(names):
            yield compare(bare, plain, patient_key)
        for column in candidates:
            for bare in undecorated(list(column)):
                yield compare(names, [(pd.Series(bare, column.index, dtype="str"), column)], patient_key)

    return next(filter(None, attempts()), [])


def _unambiguous(table: ClinicalTable, matches: list[NameMatch], entry: CohortEntry) -> NameMatch:
    """The first match, unless it could be chance: numbers are in many columns, in any order."""
    match, heading = matches[0], _heading(matches[0].column)
    rivals = [
        each.column
        for each in matches[1:]
        if heading is not Heading.SAMPLES
        and not each.theirs.map(patient_key).equals(match.theirs.map(patient_key))
    ]
    is_first = table.cells.columns[0] == match.column.name
    unheaded = heading is Heading.OTHER and not (
        is_first and all(_heading(each) is Heading.OTHER for _, each in table.cells.items())
    )
    if rivals or (unheaded and _are_numbers(match.theirs) and not entry.sample_column):
        other = f"'{rivals[0].name}'" if rivals else "another"
        raise InputError(
            f"{table.place}: the samples' names could be in the column '{match.column.name}' or in {other}. "
            "Name the right one with `sample_column:`."
        )
    return match


def _rows_of(
    samples: pd.Index, table: ClinicalTable, match: NameMatch, place: str, notes: Notes, source: str
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The table's rows, indexed by sample, and its name for each sample that it spells otherwise."""
    matched = match_samples(match.ours, list(match.theirs), f"{place} and {table.place}")
    positions = match.theirs.groupby(match.theirs).indices
    found = {
        sample: matched[name] for sample, name in zip(samples, match.ours, strict=True) if name in matched
    }
    pairs = [(sample, at) for sample, names in found.items() for name in names for at in positions[name]]
    used = [at for _, at in pairs]
    if _heading(match.column) is not Heading.SAMPLES:
        notes.add(
            source, "samples found by this column of the clinical table", [match.column.name], len(found)
        )
    unused = match.column.drop(match.column.index[used])
    notes.add(source, "clinical rows dropped: no expression", sorted(unused))
    spelling = {sample: names[0] for sample, names in found.items() if len(names) == 1 and names != [sample]}
    return table.cells.iloc[used].set_axis([sample for sample, _ in pairs]), spelling


def _no_match(held: ClinicalTable, table: ClinicalTable, entry: CohortEntry, source: str) -> InputError:
    samples = held.cells.index
    theirs = next(iter(name_columns(table, entry.sample_column)), table.cells.iloc[:, 0])
    count = len(set(map(sample_key, theirs)).intersection(map(sample_key, samples)))
    of_samples = _heading(theirs) is Heading.SAMPLES
    through = (
        " If it names patients, also list the table that gives each sample's patient, as in "
        f"`clinical: [{Path(table.place).name}, data_clinical_sample.txt]`."
    )
    return InputError(
        f"Cohort {source}: {count} of the {len(samples)} samples of {held.place} ({', '.join(samples[:3])}) "
        f"are in {table.place_of(theirs)} ({', '.join(theirs[:3])}). Give the samples the same names in both "
        f"files, or name the right column with `sample_column:`.{'' if of_samples else through}"
    )
