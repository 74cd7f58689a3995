"""The clinical columns that tell in which technical batch each sample was measured."""

from dataclasses import replace
from typing import Literal

import pandas as pd

from netassets.core.notes import Notes
from netassets.intake.cohort_clinical import ClinicalTable, read_categories
from netassets.prepare.barcodes import barcode_plate
from netassets.prepare.batch_detection import columns_that_show, crossed
from netassets.prepare.batch_groupings import mostly_alone, mostly_distinct_numbers
from netassets.prepare.batch_names import names_a_batch, names_an_order


def with_barcode_plates(clinical: ClinicalTable) -> ClinicalTable:
    """With a column `plate` from the samples' barcodes, if they name plates and the table does not."""
    plates = [barcode_plate(sample) or "" for sample in clinical.cells.index]
    if not any(plates) or clinical.find("plate") is not None:
        return clinical
    return replace(clinical, cells=clinical.cells.assign(plate=plates))


def read_batches(
    clinical: ClinicalTable,
    setting: Literal[False] | str | list[str] | None,
    expression: pd.DataFrame,
    notes: Notes,
    source: str,
) -> pd.Series | None:
    """The batch of each sample of `expression`, if the cohort has any. `setting` is its `batch_column`.

    Without the setting, a column that is named like a batch is one if it shows in expression. Whether it
    also goes with outcome is not asked, so that no test sample's outcome decides how it is scored.
    """
    if setting is False:
        return None

    def read(column: pd.Series, notes: Notes) -> pd.Series:
        return read_categories(column, notes, source).reindex(expression.columns).rename(column.name)

    headings = [setting] if isinstance(setting, str) else setting or []
    named = [read(clinical.require(heading, "batch_column"), notes) for heading in headings]
    others = [
        read(column, Notes()) for heading, column in clinical.cells.items() if names_a_batch(str(heading))
    ]
    # A measurement of the tumour shows in expression as well as a run order does.
    others = [each for each in others if names_an_order(str(each.name)) or not mostly_distinct_numbers(each)]
    # Times and running numbers make no batches as they are written.
    periods = columns_that_show(expression, [column for column in named if mostly_alone(column)], [])
    named = [*periods, *named]
    found = columns_that_show(expression, others, named)
    if named:
        kind = "columns that look like further batches, and show in expression: add them to `batch_column`"
    else:
        kind = "columns taken as batches: they show in expression. If they are not, set `batch_column: false`"
    notes.caution(source, kind, list(dict.fromkeys(column.name for column in found)))
    return crossed(named or found) if named or found else None
