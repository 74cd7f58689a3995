"""Reading a cohort's expression as its entry asks."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.intake.cohort_clinical import ClinicalTable
from netassets.intake.cohort_files import PART, holds_clinical
from netassets.intake.cohort_join import name_columns
from netassets.intake.one_table import read_genes_alone, read_one_table
from netassets.prepare.gene_names import GeneNames
from netassets.prepare.samples import sample_key
from netassets.sources.expression import read_expression
from netassets.sources.layout import NUMBER
from netassets.sources.matrix import Hints, Matrix
from netassets.sources.sample_files import find_sample_files
from netassets.sources.sample_tables import STAR_FIRST_ROW, merge_samples
from netassets.sources.table import InputTable
from netassets.study.cohorts import CohortEntry, Outcome

# The settings of a cohort that say how its file of expression is read.
READING = {"gene_column", "decimal", "sheet", "study", "object", "layer", "value_column", "sample_sheet"}


def cohort_matrix(
    entry: CohortEntry,
    files: Mapping[str, Path],
    tables: list[ClinicalTable],
    names: GeneNames,
    outcome: Outcome,
    covariates: Sequence[str],
) -> Matrix:
    """The matrix as it is in the files. The clinical `tables` show which of its headings are samples."""
    columns = [column for table in tables for column in name_columns(table, entry.sample_column)[:1]]
    # A header that is repeated among the rows names no sample.
    known = {sample_key(cell) for column in columns for cell in column if cell != column.name}
    hints = Hints(
        is_sample=lambda each: sample_key(each) in known,
        sample_heading=str(columns[0].name) if columns else "sample",
        of_probes="probes" in files,
        has_clinical=True,
        **entry.model_dump(include=READING),
    )
    if entry.expression and "expression" not in files:
        parts = {role.removeprefix(PART): path for role, path in files.items() if role.startswith(PART)}
        return read_expression(entry.expression, hints, parts)
    if tables and not holds_clinical(entry):
        return read_expression(files["expression"], hints, read_table=partial(read_genes_alone, names=names))
    named = [*outcome.time_columns, outcome.event, outcome.column or "outcome", outcome.relapse, *covariates]
    named += [*entry.keep, entry.subtype_column]
    named += entry.batch_column if isinstance(entry.batch_column, list) else [entry.batch_column or None]
    clinical = [each for each in named if isinstance(each, str)]
    read_table = partial(read_one_table, names=names, clinical=clinical, sample_column=entry.sample_column)
    return read_expression(files["expression"], hints, read_table=read_table)


def lone_matrix(path: Path, names: GeneNames, notes: Notes, hints: Hints) -> Matrix:
    """A matrix that has no clinical table, with genes in rows. The genes' names show which way it lies."""
    matrix = read_expression(path, hints, find_sample_files(path), partial(_read_lone_table, names=names))
    if matrix.genes_in_rows:
        return matrix
    if not _genes_in_columns(matrix, names):
        return matrix
    notes.add(path.name, "samples read from rows: the matrix was transposed", [], len(matrix.rows))
    return matrix.transposed()


def _read_lone_table(table: InputTable, hints: Hints, names: GeneNames) -> Matrix:
    """With no clinical table to gainsay it, a first row of values could pass for the samples' names."""
    first, *others = table.columns
    if others and NUMBER.fullmatch(others[-1]):
        if first == STAR_FIRST_ROW or (names.is_gene(first) and len(others) == 1):
            return merge_samples(table.path, [(table.path.name, table.path)], hints)
        if names.is_gene(first) or ("." in "".join(others) and all(map(NUMBER.fullmatch, others))):
            raise InputError(f"{table.path} begins with numbers. Add a header row with the samples' names.")
    return read_genes_alone(table, hints, names)


def _genes_in_columns(matrix: Matrix, names: GeneNames) -> bool:
    if not names.are_genes(matrix.columns):
        return False
    if not names.are_genes(matrix.rows):
        return True
    # Numbered patients can pass for Entrez ids.
    numbered_rows, numbered_columns = (
        all(map(str.isdecimal, side)) for side in (matrix.rows, matrix.columns)
    )
    if numbered_rows == numbered_columns:
        raise InputError(
            f"{matrix.path}: both its rows ({', '.join(matrix.rows[:3])}) and its columns "
            f"({', '.join(matrix.columns[:3])}) could be genes. Put a word before each sample's name, "
            f"as in `patient_{matrix.columns[0]}`."
        )
    return numbered_rows
