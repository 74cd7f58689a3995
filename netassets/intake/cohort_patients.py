"""Which rows and samples of a cohort stand for its patients."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.intake.cohort_clinical import CONFLICT, ClinicalTable, filled, heading_key, summary
from netassets.intake.cohort_events import EVENT_HEADING
from netassets.prepare.barcodes import barcode_patient, barcode_tissue
from netassets.prepare.spelling import heading_words, word_key
from netassets.sources.layout import column_key
from netassets.study.cohorts import SampleTypes

# Headings as `column_key` gives them.
PATIENT = re.compile(
    r"(?:bcr)?(?:patient|cases?|subject|individual|donor|participant)"
    r"(?:id|identifier|no|nr|num|number|name|code|barcode|submitterid)?|(?:p|pt|pat)id|mrn"
)
SAMPLE_TYPES = ("sampletype", "tumordescriptor")
TISSUES = (*SAMPLE_TYPES, "tissuetype", "tissue")
# Their values, as `word_key` gives them.
NORMAL = re.compile(
    r"^(?:matched |paired )?normal(?! like)\b|\bnormal(?: tissue)?$|^adjacent|^healthy\b"
    r"|\b(?:non|para) ?(?:tumou?r|cancer|malignant|neoplastic)(?:al|ous)?\b"
)
TUMOUR = re.compile(r"tumou?r|cancer|oma\b|primary|malignan")
SECONDARY = re.compile(
    r"(?:local |distant |additional )?(?:metastas[ie]s|metastatic|recurrence|recurrent .*)"
)


def kept_rows(
    clinical: ClinicalTable, keep: Mapping[str, Sequence[str]], notes: Notes, source: str
) -> ClinicalTable:
    """One row for each sample that has one of the listed values, or patterns, in each column of `keep`."""
    samples = clinical.cells.index
    kept = np.ones(len(samples), bool)
    for name, values in keep.items():
        columns = [samples.to_series(name="sample")] if name == "sample" else []
        if not columns or clinical.position(name) is not None:
            # Rows that differ are chosen between here, before they are merged.
            columns.append(clinical.require(name, "keep"))
        chosen = np.any([column.map(lambda cell, to=values: _fits(cell, to)) for column in columns], axis=0)
        if not chosen.any():
            raise InputError(
                f"{clinical.place_of(columns[0])}: no sample has '{values[0] if values else ''}'. "
                f"Under `keep:`, give some of its values: {summary(columns[0])}."
            )
        kept &= chosen
    notes.add(source, "samples dropped: not chosen by `keep`", samples.unique().difference(samples[kept]))
    return _one_row_a_sample(clinical.only(kept), notes, source)


def _fits(cell: str, values: Sequence[str]) -> bool:
    """`*` stands for any text and `?` for one character. A bracket is only a bracket."""
    return any(
        word_key(cell) == word_key(each) or fnmatchcase(cell.casefold(), each.casefold().replace("[", "[[]"))
        for each in values
    )


def _one_row_a_sample(clinical: ClinicalTable, notes: Notes, source: str) -> ClinicalTable:
    """The GDC gives a case a row for each diagnosis and treatment. A column that is used must agree."""
    if clinical.cells.index.is_unique:
        return clinical
    repeated = clinical.cells.index[clinical.cells.index.duplicated()].unique()
    notes.add(source, "samples whose several clinical rows were merged", repeated)
    if (flags := clinical.find("diagnosis_is_primary_disease")) is not None:
        primary = flags.str.lower() == "true"
        clinical = clinical.only((primary | ~primary.groupby(level=0).transform("any")).to_numpy())
    first = ~clinical.cells.index.duplicated()
    merged = clinical.cells[first].copy()
    varies = (clinical.cells.to_numpy() != merged.loc[clinical.cells.index].to_numpy()).any(axis=0)
    for at in np.flatnonzero(varies):
        column = clinical.cells.iloc[:, at]
        values: dict[str, dict[str, str]] = defaultdict(dict)
        for sample, cell in column[filled(column)].items():
            values[str(sample)].setdefault(word_key(cell), cell)
        joined = [CONFLICT.join(values[sample].values()) for sample in merged.index]
        merged.isetitem(at, pd.array(joined, "str"))
    return replace(clinical, cells=merged)


def choose_tumours(
    clinical: ClinicalTable, sample_types: SampleTypes, class_column: str | None, notes: Notes, source: str
) -> pd.Index:
    """The samples of the wanted types, and of a patient's several known tumours the first by name."""
    tissue = _tissues(clinical, class_column)
    chosen = pd.Series(True, tissue.index)
    # A cohort that has nothing else, such as one of metastases, stays whole.
    if sample_types != "all" and (tissue != "normal").any():
        chosen &= tissue != "normal"
        notes.add(source, "samples dropped: normal tissue", tissue.index[~chosen])
    if sample_types == "primary" and (tissue == "primary").any():
        secondary = tissue.index[tissue == "tumour"]
        kind = "samples dropped: metastases or recurrences, which `sample_types: tumour` keeps"
        notes.add(
            source, kind, secondary, severity="caution" if 5 * len(secondary) > chosen.sum() else "info"
        )
        chosen &= tissue != "tumour"
    ranks = tissue[chosen].map({"primary": 0, "tumour": 1, "normal": 2}).dropna()
    ranked = ranks.sort_index().sort_values(kind="stable").index
    for patients in patient_names(clinical):
        again = patients[ranked].dropna().duplicated()
        notes.add(source, "samples dropped: another of the same patient is used", again.index[again])
        chosen[again.index[again]] = False
        ranked = ranked.drop(again.index[again])
    return chosen.index[chosen]


def _tissues(clinical: ClinicalTable, class_column: str | None) -> pd.Series:
    """primary, tumour (any other), normal, or missing where neither the name nor the table says."""
    tissue = clinical.cells.index.to_series().map(barcode_tissue).astype(object)
    said = pd.Series(None, tissue.index, dtype=object)
    for heading, column in clinical.cells.items():
        key = heading_key(heading)
        if key == heading_key(class_column or "") or not (key in TISSUES or _tumour_or_normal(column)):
            continue
        words = column.map(word_key)
        if key in SAMPLE_TYPES:
            said[words.str.startswith("primary") & said.isna()] = "primary"
            said[words.map(SECONDARY.fullmatch).notna() & said.isna()] = "tumour"
        said[words.map(NORMAL.search).notna() & ~column.str.contains(CONFLICT, regex=False)] = "normal"
    return tissue.where(tissue.notna(), said)


def _tumour_or_normal(column: pd.Series) -> bool:
    """Whether every cell names a tissue. A subtype may be `normal` too, and a cause of death `non-cancer`."""
    words = map(word_key, column.unique())
    return (
        all(TUMOUR.search(word) or NORMAL.search(word) for word in words)
        and bool(column.map(word_key).str.contains(TUMOUR).any())
        and not EVENT_HEADING.search(heading_words(str(column.name)))
    )


def patient_names(clinical: ClinicalTable) -> list[pd.Series]:
    """Each sample's patient, or NaN: by its barcode, and by each column that names patients."""
    found = [clinical.cells.index.to_series(name="sample").map(barcode_patient)]
    for heading, column in clinical.cells.items():
        if heading in clinical.links or PATIENT.fullmatch(column_key(str(heading))):
            named = column.where(filled(column))
            # Under such a heading, a few values that many samples share are groups, not names.
            found += [named] if named.nunique() >= max(3, named.count() / 5) else []
    return found
