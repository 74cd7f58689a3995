"""Reading the files that a cohort names under `clinical`."""

from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

import pandas as pd

from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.intake.cohort_clinical import ClinicalTable
from netassets.sources import geo
from netassets.sources.files import file_kind
from netassets.sources.sample_files import unpacked_one_by_one
from netassets.sources.series_matrix import characteristics
from netassets.sources.table import InputTable, open_table
from netassets.study.cohorts import CohortEntry, Outcome

# Some releases of the GDC have the follow-up of the living only in this table, with a row for each visit.
VISITS, LAST_VISIT = "follow_up.tsv", "days_to_follow_up"


def read_clinical(
    paths: Sequence[Path], entry: CohortEntry, outcome: Outcome, notes: Notes, source: str
) -> list[ClinicalTable]:
    """The tables in these files, as they are written."""
    expect = [
        entry.sample_column or "sample",
        *outcome.time_columns,
        outcome.event,
        outcome.column or "outcome",
    ]
    found = []
    for path in paths:
        if file_kind(path) == "text" and not geo.is_soft(path) and geo.is_series_matrix(path):
            cells = characteristics(path, geo.read_series_header(path), [])
            found.append(ClinicalTable(cells, str(path), entry.decimal))
            continue
        for table in _tables(path, expect, entry.clinical_sheet):
            if not table.head:
                raise InputError(f"{path} has a header but no patients. Add a row for each sample.")
            found.append(ClinicalTable(_cells(table), str(path), entry.decimal, table.separator))
            for kind, examples in table.notes.items():
                notes.add(source, f"clinical {kind}", examples)
    return found


def _cells(table: InputTable) -> pd.DataFrame:
    """Of the GDC's table of visits, only the day of each case's last."""
    case, day = table.find("cases.submitter_id"), table.find(f"follow_ups.{LAST_VISIT}")
    if case is None or day is None or table.find("demographic.vital_status") is not None:
        return table.frame()
    visits = table.frame([case, day])
    days = pd.to_numeric(visits.iloc[:, 1], errors="coerce").sort_values(ascending=False)
    return visits.loc[days.index].drop_duplicates(table.columns[case]).reset_index(drop=True)


def _tables(path: Path, expect: list[str], sheet: str | None) -> Iterator[InputTable]:
    kind = file_kind(path)
    if kind == "archive":  # the GDC packs its clinical.tsv with tables of exposure, follow-up and so on
        wanted = {"clinical.tsv", *(VISITS for each in expect if each.endswith(LAST_VISIT))}
        for name, copy in unpacked_one_by_one(path):
            if PurePosixPath(name).name in wanted:
                yield open_table(copy, expect=expect)
                if not (wanted := wanted - {PurePosixPath(name).name}):
                    return
        raise InputError(f"{path} holds no {min(wanted)}. Unpack it, and name the table with `clinical:`.")
    if kind == "text" and geo.is_soft(path):
        yield from (open_table(path, skip=lines, end=geo.TABLE_END) for lines in geo.series_tables(path))
    else:
        yield open_table(path, expect=expect, sheet=sheet, sheet_setting="clinical_sheet")
