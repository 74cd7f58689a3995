"""What a folder downloaded from the GDC, cBioPortal or Xena holds, as a cohort's settings."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.intake.clinical_files import LAST_VISIT, VISITS, read_clinical
from netassets.intake.cohort_clinical import ClinicalTable, filled
from netassets.sources.sample_files import is_sample_table
from netassets.sources.sample_sheet import is_sample_sheet, read_sample_sheet
from netassets.sources.sample_tables import GDC_FILE
from netassets.sources.table import open_table
from netassets.study.cohorts import CohortEntry, Outcome

ENDPOINTS = {
    "OS": "overall survival",
    "DSS": "disease-specific survival",
    "PFI": "progression-free interval",
    "PFS": "progression-free survival",
    "DFI": "disease-free interval",
    "DFS": "disease-free survival",
    "RFS": "relapse-free survival",
}
GDC = {"event": "vital_status", "unit": "days", "endpoint": ENDPOINTS["OS"]}
GDC_TIMES = ["days_to_death", "days_to_last_follow_up"]
WEBSITE = {"event": "Overall Survival Status", "unit": "months", "endpoint": ENDPOINTS["OS"]}  # cBioPortal's
# The columns of the endpoints in Xena, cBioPortal and the GDC, the most wanted first.
OUTCOMES: list[dict[str, Any]] = [
    *(
        {"time": time % key, "event": event % key, "unit": unit, "endpoint": name}
        for time, event, unit in (("%s.time", "%s", "days"), ("%s_MONTHS", "%s_STATUS", "months"))
        for key, name in ENDPOINTS.items()
    ),
    {"time": "Overall Survival (Months)"} | WEBSITE,
    {"time": GDC_TIMES} | GDC,
]
# Files go by the names that the portals give them.
CLINICAL = re.compile(r"(?i)^(?!meta_).*(?:clinical|survival|phenotype|tcga-cdr)")
EXPRESSION = re.compile(r"(?i)rna|expression|hiseq|htseq|star|rsem|tpm|fpkm|count|agilent|u133")
OTHER_ASSAY = re.compile(r"(?i)^meta_|mirna|exon|isoform|isopct|outlier|clinical|survival|probemap|\.json$")
LAST_RESORTS = [
    re.compile(each, re.IGNORECASE)
    for each in ("z.?scores?", "array|agilent|u133", "count|pancan|percentile")
]
FEWEST_TIMED = 0.05  # a column that has a time for no more of the rows is one that the portal left empty


@dataclass(frozen=True)
class Download:
    """Of `matrices` and of `outcomes`, the first is proposed and the others are alternatives."""

    matrices: list[Path]
    sample_sheet: Path | None
    clinical: list[Path]
    outcomes: list[dict[str, Any]]


def describe_download(folder: Path) -> Download:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Unpack the download, and give --from its folder.")
    found = (path for pattern in ("*", "*/*") for path in sorted(folder.glob(pattern)))
    files = [path for path in found if path.is_file() and not path.name.startswith((".", "~$"))]
    clinical, outcomes = _clinical_files(folder, files)
    if sheet := next(filter(_is_sheet, files), None):
        return Download(_gdc_files(folder, files, sheet), sheet, clinical, outcomes)
    matrices = [path for path in files if EXPRESSION.search(path.name) and not OTHER_ASSAY.search(path.name)]
    # Files further down are of another kind, such as cBioPortal's normals. The GDC's hold one sample each.
    matrices = [path for path in matrices if path.parent in (folder, clinical[0].parent)]
    matrices = [path for path in matrices if not GDC_FILE.fullmatch(path.name)]
    if not matrices:
        raise InputError(
            f"{folder} has no sample sheet of the GDC, and no expression matrix under a portal's name "
            "(data_mrna*.txt, HiSeqV2, *.star_tpm.tsv). Add it, or leave out --from and name your files."
        )
    matrices.sort(key=lambda path: [bool(each.search(path.name)) for each in LAST_RESORTS])
    return Download(matrices, None, clinical, outcomes)


def _is_sheet(path: Path) -> bool:
    """Under any name but a matrix's, since people rename it."""
    with suppress(InputError):
        if is_sample_table(path.name) and ("sheet" in path.name.lower() or not EXPRESSION.search(path.name)):
            return is_sample_sheet(open_table(path))
    return False


def _clinical_files(folder: Path, files: list[Path]) -> tuple[list[Path], list[dict[str, Any]]]:
    """The table of outcomes, with any that gives each sample's patient or type; and its endpoints."""
    tables: dict[Path, ClinicalTable] = {}
    usual = Outcome(**OUTCOMES[0])  # which picks the sheet of a workbook
    for path in filter(lambda path: CLINICAL.match(path.name), files):
        with suppress(InputError):  # such as a description of the columns
            tables[path] = read_clinical([path], CohortEntry.model_construct(), usual, Notes(), "")[0]

    def has(path: Path, *headings: str) -> bool:
        return all(tables[path].position(heading) is not None for heading in headings)

    def has_outcome(path: Path, written: dict[str, Any]) -> bool:
        times = Outcome(**written).time_columns
        if not has(path, *times, written["event"]):
            return False
        return bool(filled(tables[path].require(times[-1], "time")).mean() > FEWEST_TIMED)

    best = next((path for each in OUTCOMES for path in tables if has_outcome(path, each)), None)
    outcomes = [each for each in OUTCOMES if best and has_outcome(best, each)]
    if gdc := next((path for path in tables if has(path, "days_to_death")), None):
        with_visits = [gdc, *(path for path in files if path == gdc.with_name(VISITS))]
        if best is None:
            return with_visits, [{"time": ["days_to_death", LAST_VISIT]} | GDC]
        if best == gdc and outcomes[0]["time"] == GDC_TIMES and _has_visits(with_visits):
            return with_visits, [{"time": [*GDC_TIMES, LAST_VISIT]} | GDC]
    if best is None:
        raise InputError(
            f"{folder} has no table of outcomes: the GDC's clinical.tsv, cBioPortal's "
            "data_clinical_patient.txt or Xena's survival table. Unpack the archive that holds it, add it, "
            "or leave out --from and name yours."
        )
    for wanted in (("SAMPLE_ID", "PATIENT_ID"), ("sample_type",)):
        if not has(best, *wanted) and (other := next((path for path in tables if has(path, *wanted)), None)):
            return [best, other], outcomes
    return [best], outcomes


def _has_visits(paths: list[Path]) -> bool:
    """The GDC's table of visits may follow the living for longer than its clinical table does."""
    with suppress(InputError):
        tables = read_clinical(paths, CohortEntry.model_construct(), Outcome(time=LAST_VISIT), Notes(), "")
        return any((days := each.find(LAST_VISIT)) is not None and filled(days).any() for each in tables)
    return False


def _gdc_files(folder: Path, files: list[Path], sheet: Path) -> list[Path]:
    """A pattern for the files that the sheet lists, or the archive that holds them."""
    names = [path.relative_to(folder).as_posix() for path in folder.rglob("*")]
    listed = [
        Path(name)
        for name in read_sample_sheet(open_table(sheet), list(filter(is_sample_table, names)))[0].index
    ]
    if listed:
        # Each file is in a folder of its own, and named by an id and its kind.
        parent = Path(os.path.commonpath([path.parent for path in listed]))
        endings = sorted({"".join(path.suffixes) for path in listed}, key=lambda each: "count" not in each)
        levels = ["*"] * (len(listed[0].parent.parts) - len(parent.parts))
        return [Path(folder, parent, *levels, f"*{ending}") for ending in endings]
    if archives := [path for path in files if path.name.startswith("gdc_download")]:
        return archives
    raise InputError(
        f"{folder} has none of the files that {sheet.name} lists. Put the cart's download there."
    )
