"""New patients' expression and clinical data, from files or from tables in memory, read as a cohort's are."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, cast, get_args

import numpy as np
import pandas as pd
from pydantic import ValidationError

from netassets.api.frames import as_clinical, as_matrix, as_table
from netassets.api.output_files import FilePath
from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.intake.cohort_clinical import ClinicalTable
from netassets.intake.cohort_genes import gene_matrix
from netassets.intake.cohort_join import join_clinical
from netassets.intake.cohort_matrix import READING, lone_matrix
from netassets.prepare.gene_names import GeneNames
from netassets.prepare.samples import require_distinct
from netassets.sources.matrix import Hints
from netassets.study.cohorts import CohortEntry, Outcome, Scale

_SAMPLE_COLUMN = "--sample-column (in Python, `sample_column`)"


@dataclass(frozen=True, eq=False)
class Reader:
    names: GeneNames
    genes: np.ndarray  # the model's
    notes: Notes
    scale: str | None = None
    probes: FilePath | None = None
    sample_column: str | None = None
    reading: Mapping[str, Any] | None = None

    def expression(self, given: Any, label: str = "X") -> pd.DataFrame:
        """Genes x samples on a log2 scale, from a file, or a DataFrame or AnnData of samples x genes."""
        if self.scale is not None and self.scale not in get_args(Scale):
            raise InputError(f"'{self.scale}' is not a scale. Choose one of: {', '.join(get_args(Scale))}.")
        scale, probes = cast(Scale, self.scale or "auto"), Path(self.probes) if self.probes else None
        if isinstance(given, str | PathLike):
            # The model's genes show which way round a file is, even if the gene table lacks them.
            known = replace(self.names, symbols=self.names.symbols | set(self.genes))
            matrix = lone_matrix(Path(given), known, self.notes, self._hints(Path(given)))
        elif self.reading and label == "X":
            raise InputError("`reading` says how to read a file, and X is none. Leave it out.")
        else:
            matrix = as_matrix(as_table(given, label), label)
        require_distinct(matrix.columns, str(matrix.path))
        places = {sample: at for at, sample in enumerate(matrix.columns)}
        expression = gene_matrix(matrix, places, self.names, scale, probes, self.notes, matrix.path.name)
        expression = expression.rename(index=self._older_symbols())
        # A sample with no values keeps its row among the scores.
        return expression.reindex(
            columns=sorted(places) if isinstance(given, str | PathLike) else list(places)
        )

    def _hints(self, path: Path) -> Hints:
        written = dict(self.reading or {})
        if unknown := sorted(map(str, written.keys() - READING)):
            raise InputError(
                f"`reading` has no key '{unknown[0]}'. Its keys are {', '.join(sorted(READING))}."
            )
        try:
            entry = CohortEntry.model_validate({"expression": path, **written})
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"`reading`, {fault['loc'][0]}: {fault['msg']}.") from None
        return Hints(of_probes=bool(self.probes), **entry.model_dump(include=READING))

    def _older_symbols(self) -> dict[str, str]:
        """The model's name for each gene that has been renamed since it was trained."""
        current = self.names.resolve(self.genes, Notes(), "the model")
        its_own = set(self.genes)
        return {now: then for now, then in zip(current, self.genes, strict=True) if now not in its_own}

    def clinical(self, given: Any, samples: pd.Index, outcome: Outcome | None = None) -> ClinicalTable:
        """The rows of these samples, from one or more files, or a DataFrame indexed by sample."""
        if not isinstance(given, pd.DataFrame):
            paths = [Path(each) for each in (given if isinstance(given, list | tuple) else [given])]
            try:
                return join_clinical(
                    paths,
                    list(samples),
                    self.notes,
                    paths[0].name,
                    sample_column=self.sample_column,
                    outcome=outcome,
                )
            except InputError as error:
                raise InputError(str(error).replace("`sample_column:`", _SAMPLE_COLUMN)) from None
        names = self._sample_names(given, samples)
        cells = given.set_axis(names)[names.isin(samples)]
        if cells.empty:
            raise InputError(
                f"The clinical table names none of the samples ({', '.join(samples[:3])}). Index it by their "
                "names, or put those in a column `sample`."
            )
        require_distinct(cells.index, "The clinical table")
        return as_clinical(cells.loc[samples[samples.isin(names)]], "The clinical table")

    def _sample_names(self, table: pd.DataFrame, samples: pd.Index) -> pd.Index:
        """The sample of each row of a clinical DataFrame."""
        column = self.sample_column or "sample"
        if column in table:
            return pd.Index(table[column]).map(str)
        if self.sample_column and self.sample_column != table.index.name:
            raise InputError(
                f"The clinical table has no column '{column}'. It has: {', '.join(map(str, table))}."
            )
        if table.index.name is None and _may_be_row_numbers(table, samples):
            raise InputError(
                "The clinical table's index may be its row numbers, and not the samples' names. Name their "
                "column with `sample_column`, or say that the index holds them with .rename_axis('sample')."
            )
        return table.index.map(str)


def _may_be_row_numbers(table: pd.DataFrame, samples: pd.Index) -> bool:
    """Numbered samples find rows among pandas's own 0, 1, ..., whoever's those are."""
    names = table.index.map(str)
    if not pd.api.types.is_integer_dtype(table.index) or not samples.isin(names).any():
        return False
    for _, column in table.items():
        theirs = pd.Index(column.map(str))
        if column.is_unique and samples.isin(theirs).mean() > 0.9 and not theirs.equals(names):
            return True
    if not isinstance(table.index, pd.RangeIndex):
        return False
    reordered = len(samples) == len(names) and not samples.equals(names)
    return reordered or not samples.isin(names).all()
