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
from netassets.intake.cohort_batches import with_barcode_plates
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
        entry = self._entry()
        if isinstance(given, str | PathLike):
            hints = Hints(of_probes=bool(self.probes), **entry.model_dump(include=READING))
            # The model's genes show which way round a file is, even if the gene table lacks them.
            known = replace(self.names, symbols=self.names.symbols | set(self.genes))
            matrix = lone_matrix(Path(given), known, self.notes, hints)
        elif entry.model_fields_set & READING and label == "X":
            raise InputError("`reading` says how to read a file, and X is none. Leave it out.")
        else:
            matrix = as_matrix(as_table(given, label), label)
        require_distinct(matrix.columns, str(matrix.path))
        places = {sample: at for at, sample in enumerate(matrix.columns)}
        source, placeholders = matrix.path.name, entry.placeholders
        expression = gene_matrix(
            matrix, places, self.names, scale, probes, self.notes, source, (), placeholders
        )
        expression = expression.rename(index=self._older_symbols())
        # A sample with no values keeps its row among the scores.
        return expression.reindex(
            columns=sorted(places) if isinstance(given, str | PathLike) else list(places)
        )

    def _entry(self) -> CohortEntry:
        """`reading`, checked as a cohort's settings are."""
        written, keys = dict(self.reading or {}), sorted({*READING, "placeholders"})
        if unknown := sorted(map(str, written.keys() - keys)):
            raise InputError(f"`reading` has no key '{unknown[0]}'. Its keys are {', '.join(keys)}.")
        try:
            return CohortEntry.model_validate({"expression": "X", **written})
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"`reading`, {fault['loc'][0]}: {fault['msg']}.") from None

    def _older_symbols(self) -> dict[str, str]:
        """The model's name for each gene that has been renamed since it was trained."""
        current = self.names.resolve(self.genes, Notes(), "the model")
        its_own = set(self.genes)
        return {now: then for now, then in zip(current, self.genes, strict=True) if now not in its_own}

    def clinical(
        self, given: Any, X: Any, samples: pd.Index, outcome: Outcome | None = None
    ) -> ClinicalTable:
        """The rows of `X`'s samples, from one or more files, or a DataFrame indexed by sample."""
        names = self._sample_names(given) if isinstance(given, pd.DataFrame) else None
        if names is None or not names.map(str).equals(samples):
            _refuse_row_numbers(None if isinstance(X, str | PathLike) else as_table(X, "X").index, "X")
            _refuse_row_numbers(names, "the clinical table")
        rows = (
            self._file_rows(given, samples, outcome) if names is None else _frame_rows(given, names, samples)
        )
        return with_barcode_plates(rows)

    def _file_rows(self, given: Any, samples: pd.Index, outcome: Outcome | None) -> ClinicalTable:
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

    def _sample_names(self, table: pd.DataFrame) -> pd.Index:
        """The sample of each row of a clinical DataFrame."""
        column = self.sample_column or "sample"
        if column in table:
            return pd.Index(table[column])
        if self.sample_column and self.sample_column != table.index.name:
            raise InputError(
                f"The clinical table has no column '{column}'. It has: {', '.join(map(str, table))}."
            )
        return table.index


def _frame_rows(table: pd.DataFrame, names: pd.Index, samples: pd.Index) -> ClinicalTable:
    """`names` has the sample of each row."""
    names = names.map(str)
    cells = table.set_axis(names)[names.isin(samples)]
    if cells.empty:
        raise InputError(
            f"The clinical table names none of the samples ({', '.join(samples[:3])}). Index it by their "
            "names, or put those in a column `sample`."
        )
    require_distinct(cells.index, "The clinical table")
    return as_clinical(cells.loc[samples[samples.isin(names)]], "The clinical table")


def _refuse_row_numbers(index: pd.Index | None, label: str) -> None:
    """Numbered samples would find partners among pandas's own 0, 1, ..., whoever's those are."""
    if index is not None and index.name is None and pd.api.types.is_integer_dtype(index):
        raise InputError(
            f"The index of {label} may be its row numbers, and not the samples' names. Index it by their "
            "names, or say that these numbers are the names with .rename_axis('sample')."
        )
