"""The layout of ACES's files, as the code that writes and reads them gives it."""

import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from netassets.core.errors import InputError
from netassets.sources.files import refusing_damage
from netassets.sources.sample_files import archive_members

if TYPE_CHECKING:
    import pandas as pd

STUDIES_FILE = "U133A_combat_separate_studies.h5"
ANNOTATION_FILE = "@expdesc_breast_3597_qc_110916.xls"
ENDPOINT = "RFS"
# The annotation's columns of numbers, under our names. Its times are in years.
ANNOTATIONS = {
    "time": "RFS_time",
    "event": "RFS_event (1=relapse)",
    "age": "Age",
    "grade": "Grade",
    "size": "Size",
    "er": "ER status",
    "node": "Lymph node status",
}


def study_groups(file: Any) -> dict[str, str]:
    """The HDF5 group of each study. Of several endpoints, recurrence-free survival is taken."""
    groups = [name for name, node in file.items() if hasattr(node, "keys") and "ExpressionData" in node]
    groups = [name for name in groups if ENDPOINT in name.split("_")] or groups
    # A file may hold the pooled patients beside its studies.
    groups = [name for name in groups if not name.endswith(f"_{ENDPOINT}")] or groups
    studies = {name.rpartition("_")[2].strip(): name for name in groups}
    return studies if len(studies) == len(groups) else {name: name for name in groups}


def find_group(path: Path, file: Any, studies: dict[str, str], study: str | None) -> str:
    """`study` is a study's name or, for another endpoint, a group's whole name."""
    if study is None and len(studies) == 1:
        return next(iter(studies.values()))
    groups = {
        name.strip().lower(): group for name, group in ({name: name for name in file} | studies).items()
    }
    if study is None or study.strip().lower() not in groups:
        raise InputError(f"{path} holds the studies {', '.join(studies)}. Name one of them with `study:`.")
    return groups[study.strip().lower()]


def annotation_beside(path: Path | None) -> Path | None:
    """The workbook of times and covariates that the archive keeps beside its files of expression."""
    if path is None or not path.name.startswith("U133A_combat"):
        return None
    return table if (table := path.with_name(ANNOTATION_FILE)).is_file() else None


def read_annotation(path: Path, samples: list[str], study: str | None) -> "pd.DataFrame":
    """A row of text for each sample. The workbook lacks some of them, and has words for missing values."""
    import pandas as pd

    from netassets.sources.table import open_table

    table = open_table(path, expect=["AffyID", *ANNOTATIONS.values()])
    found = {name: at for name, heading in ANNOTATIONS.items() if (at := table.find(heading)) is not None}
    cells = table.frame([0, *found.values()]).set_axis(["sample", *found], axis=1)
    cells = cells.drop_duplicates("sample").set_index("sample").reindex(samples)
    cells = cells.where(cells.apply(pd.to_numeric, errors="coerce").notna())
    follow_up = cells.columns.intersection(["time", "event"])
    cells.loc[cells[follow_up].isna().any(axis=1), follow_up] = None
    if "DMFS" in (study or "").upper():  # another endpoint than that of these times
        cells = cells.drop(columns=follow_up)
    return cells.dropna(axis=1, how="all").fillna("").reset_index(drop=True)


def unpack(archive: Path, folder: Path) -> None:
    """Copy the separate studies and their annotation out of ACES.tar.gz. No name in it becomes a path."""
    folder.mkdir(parents=True, exist_ok=True)
    wanted = (ANNOTATION_FILE, STUDIES_FILE)  # the studies last: their presence says that all is unpacked
    with tempfile.TemporaryDirectory(dir=folder) as partial, refusing_damage(archive):
        for name, _, content in archive_members(archive, lambda name: Path(name).name in wanted):
            with Path(partial, Path(name).name).open("wb") as copy:
                shutil.copyfileobj(content, copy)
        if not Path(partial, STUDIES_FILE).exists():
            raise InputError(
                f"{archive} does not hold {STUDIES_FILE}. Find that file and name it with `expression:`."
            )
        for name in wanted:
            if Path(partial, name).exists():
                Path(partial, name).replace(folder / name)
