"""From a matrix as read to log2 values, one row a gene."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from netassets.core.blocks import row_blocks
from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.intake.probe_names import CONTROL, look_like_probes
from netassets.prepare.gene_names import GeneNames
from netassets.prepare.gene_rows import average_by_gene
from netassets.prepare.placeholders import REMEDY, empty_averages, empty_floors, failed_samples
from netassets.prepare.scale import find_scale, to_log2
from netassets.sources.limits import require_few_samples
from netassets.sources.matrix import Matrix
from netassets.sources.probes import read_probes
from netassets.study.cohorts import Scale

# The last rows of HTSeq, the first of STAR, and what people add under a spreadsheet.
SUMMARY = re.compile(
    r"__[a-z_]+|no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique"
    r"|N_(unmapped|multimapping|noFeature|ambiguous)|(?i:(grand |sub)?totals?|sum|mean|average|median):?"
)
SECOND_NAMES = "genes named by the file's second column of names"
CONTROLS_DROPPED = "rows dropped: spike-ins and control probes"


def gene_matrix(
    matrix: Matrix,
    samples: dict[str, int],
    names: GeneNames,
    scale: Scale,
    probes: Path | None,
    notes: Notes,
    source: str,
    not_genes: Sequence[str] = (),
    placeholders: bool = False,
) -> pd.DataFrame:
    """Genes x `samples` (each with its column), both sorted. The matrix's values are overwritten.

    With `placeholders`, numbers that stand for missing values are looked for, and emptied.
    """
    require_few_samples(matrix.path, len(samples))
    for kind, examples in matrix.notes.items():
        notes.add(source, kind, examples)
    if probes is None:
        matrix = _with_best_names(matrix, names, notes, source)
    values, rows, columns = _observed_part(matrix, samples, set(not_genes), placeholders, notes, source)
    genes = _genes(matrix, rows, names, probes, notes, source)
    place = f"{source} ({matrix.path})"
    if scale == "auto":
        scale = find_scale(values, rows, np.array([gene in names.symbols for gene in genes]), columns, place)
        notes.add(source, f"samples whose scale was told from their values: {scale}", [], len(columns))
    if placeholders:
        empty_averages(values, notes, source)
    to_log2(values, scale, notes, source)
    if placeholders:
        empty_floors(values, notes, source)
    means, index = average_by_gene(values, genes, notes, source)
    if index.empty:
        raise InputError(
            f"{place}: no row names a single gene (first: {', '.join(rows[:3])}). "
            "Check `probes:`, or name the column of genes with `gene_column:`."
        )
    return pd.DataFrame(means, index, pd.Index(columns, dtype="str", name="sample"), copy=False)


def _with_best_names(matrix: Matrix, names: GeneNames, notes: Notes, source: str) -> Matrix:
    """Where a row's name is blank, old or unknown, its second name stands in if that is a known gene."""
    if not matrix.other_names or matrix.other_names == matrix.rows:
        return matrix
    if not names.are_genes(matrix.rows) and names.are_genes(matrix.other_names):  # the rows are probes
        notes.add(source, SECOND_NAMES, [], len(matrix.rows))
        # Some of Affymetrix's controls are annotated as genes: ACTB, GAPDH and STAT1.
        pairs = zip(matrix.rows, matrix.other_names, strict=True)
        return replace(matrix, rows=[probe if CONTROL.fullmatch(probe) else gene for probe, gene in pairs])
    genes = list(map(names.gene_of, matrix.rows))
    rows, taken, renamed = list(matrix.rows), set(genes), []
    for at, other in enumerate(matrix.other_names):
        # Copies of a gene share its symbol, and a copy's zeros must not be averaged into the gene.
        if genes[at] is None and (gene := names.gene_of(other)) and gene not in taken:
            rows[at] = gene
            renamed.append(f"{matrix.rows[at] or '(blank)'} -> {other}")
    notes.add(source, SECOND_NAMES, sorted(renamed))
    return replace(matrix, rows=rows)


def _observed_part(
    matrix: Matrix,
    samples: dict[str, int],
    not_genes: set[str],
    placeholders: bool,
    notes: Notes,
    source: str,
) -> tuple[np.ndarray, list[str], list[str]]:
    """The rows and samples that hold expression, moved to the top left of the matrix's own array."""
    values = matrix.values
    is_gene = np.array([name not in not_genes and not SUMMARY.fullmatch(name) for name in matrix.rows], bool)
    rows = np.array(matrix.rows, dtype=object)
    notes.add(source, "rows dropped: totals or clinical variables", sorted(rows[~is_gene]))
    is_control = np.array([bool(CONTROL.fullmatch(name)) for name in matrix.rows], bool)
    notes.add(source, CONTROLS_DROPPED, sorted(rows[is_control]))
    is_gene &= ~is_control
    columns = np.array(sorted(samples), dtype=object)
    order = np.array([samples[name] for name in columns], dtype=np.intp)
    by_row, by_sample = np.zeros(len(rows), np.int64), np.zeros(len(order), np.int64)
    infinite = 0
    for part in row_blocks(*values.shape):
        block = values[part].take(order, axis=1)
        block[~is_gene[part]] = np.nan
        seen = np.isfinite(block)
        if seen.all():
            by_row[part] = len(order)
            by_sample += len(block)
        else:
            infinite += int(np.count_nonzero(np.isinf(block)))
            block[~seen] = np.nan
            by_row[part] = np.count_nonzero(seen, axis=1)
            by_sample += np.count_nonzero(seen, axis=0)
        values[part, : len(order)] = block
    if not by_sample.any():
        raise InputError(f"{matrix.path} holds no values for the samples of {source}. Check the file.")
    notes.add(source, "infinite values read as missing", [], infinite)
    notes.add(source, "rows dropped: no values", sorted(rows[is_gene & (by_row == 0)]))
    notes.add(source, "samples dropped: no values", columns[by_sample == 0])
    if placeholders:
        failed = np.flatnonzero(failed_samples(values[:, : len(order)]))
        kind = f"samples dropped as failed: even their highest genes are mostly at one lowest value. {REMEDY}"
        notes.caution(source, kind, columns[failed])
        by_row -= np.isfinite(values[:, failed]).sum(axis=1)
        by_sample[failed] = 0
    kept_rows, kept = np.flatnonzero(by_row), np.flatnonzero(by_sample)
    observed = values[: len(kept_rows), : len(kept)]
    if observed.shape != (len(rows), len(order)):
        for part in row_blocks(*observed.shape):
            observed[part] = values[np.ix_(kept_rows[part], kept)]
    notes.add(source, "values missing", [], observed.size - by_row.sum())
    return observed, list(rows[kept_rows]), list(columns[kept])


def _genes(
    matrix: Matrix, rows: list[str], names: GeneNames, probes: Path | None, notes: Notes, source: str
) -> np.ndarray:
    if probes is None:
        _refuse_unmapped_probes(matrix, rows, names)
        return names.resolve(rows, notes, source)
    table = read_probes(probes)
    genes = table.reindex(rows)
    if genes.count() < min(len(rows), len(table)) / 2:
        if names.are_genes(rows):
            notes.add(source, "probe table not used: the rows are genes already", [probes.name])
            return names.resolve(rows, notes, source)
        raise InputError(
            f"{probes} has only {genes.count()} of the {len(rows)} probes of {matrix.path} (its own: "
            f"{', '.join(table.index[:3])}; the matrix's: {', '.join(rows[:3])}). "
            f"Give `probes:` the table of this cohort's platform {matrix.platform or ''}".rstrip()
            + "."
        )
    notes.add(source, "probes dropped: not in the probe table", sorted(genes.index[genes.isna()]))
    notes.add(source, "probes dropped: no gene", sorted(genes.index[genes == ""]))
    is_control = genes.fillna("").str.fullmatch(CONTROL.pattern)
    notes.add(source, CONTROLS_DROPPED, sorted(genes.index[is_control]))
    mapped = ((genes.fillna("") != "") & ~is_control).to_numpy()
    resolved = np.full(len(rows), None, dtype=object)
    resolved[mapped] = names.resolve(genes[mapped], notes, source)
    notes.add(source, "probes mapped to genes", sorted(genes.index[pd.notna(resolved)]))
    return resolved


def _refuse_unmapped_probes(matrix: Matrix, rows: list[str], names: GeneNames) -> None:
    """Any unknown name is kept, but not GEO's probes, nor numbers that are Entrez ids only by chance."""
    numbered = len(rows) >= 100 and all(map(str.isdecimal, rows))
    by_chance = numbered and 0.05 < names.share_of_ids(rows) < 0.7
    if by_chance or (matrix.platform is not None and look_like_probes(rows) and not names.are_genes(rows)):
        raise InputError(
            f"{matrix.path} names its rows by probe ({', '.join(rows[:3])}). Give the cohort `probes:` with "
            f"the platform's table, or `platform: {matrix.platform or 'GPL...'}` to download it."
        )
