"""The files behind a cohort's entry. This runs for every fingerprint, so heavy imports wait for their use."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from netassets.core.errors import InputError
from netassets.intake.probe_names import PROBE, look_like_probes
from netassets.sources import aces, addresses, geo
from netassets.sources.cache import cache_folder
from netassets.sources.downloads import Downloads, NotFoundError
from netassets.sources.files import file_kind
from netassets.sources.sample_files import find_sample_files
from netassets.study.cohorts import CohortEntry

PART = "expression/"


def expand_cohorts(
    cohorts: Mapping[str, CohortEntry], downloads: Downloads | None = None
) -> dict[str, CohortEntry]:
    """The cohorts, with an ACES file of several studies replaced by one cohort for each of them."""
    expanded: dict[str, CohortEntry] = {}
    for name, entry in cohorts.items():
        studies = [] if entry.study else _studies(entry, downloads or Downloads(None))
        if len(studies) < 2:
            expanded[name] = entry
            continue
        taken = {other.lower() for other in (*cohorts, *expanded) if other != name}
        prefix = f"{name}_" if taken.intersection(map(str.lower, studies)) else ""
        expanded |= {prefix + study: entry.model_copy(update={"study": study}) for study in studies}
    return expanded


def cohort_files(name: str, entry: CohortEntry, downloads: Downloads) -> dict[str, Path]:
    """The local file of each role: `expression`, and `clinical` and `probes` where there are any.

    A folder or pattern has, in place of `expression`, the role `expression/NAME` for each of its files.
    """
    written = {"expression": entry.expression, "probes": entry.probes, "sample_sheet": entry.sample_sheet}
    written |= {f"clinical {n}".removesuffix(" 1"): path for n, path in enumerate(entry.clinical_files, 1)}
    files = {role: path for role, path in written.items() if path}
    if holds_clinical(entry):
        files = {
            role: path for role, path in files.items() if role == "expression" or path != entry.expression
        }
    if entry.expression and (parts := find_sample_files(entry.expression)):
        del files["expression"]
        named = {path.resolve() for path in files.values()}
        files |= {PART + part: path for part, path in parts.items() if path.resolve() not in named}
    for role, path in files.items():
        if not path.is_file():
            cause = "is a folder" if path.is_dir() else "does not exist"
            raise InputError(
                f"Cohort {name}: {path} {cause}. Correct `{role.split()[0]}:`; paths start at the study file."
            )
    platform = entry.platform
    if entry.aces:
        files["expression"] = _aces_file(downloads)
    if (table := aces.annotation_beside(files.get("expression"))) and not entry.clinical:
        files["annotation"] = table
    if entry.geo and entry.series_table:
        files["clinical series"] = downloads.fetch(addresses.geo_family(entry.geo), check=geo.series_tables)
    if entry.geo:
        files["expression"] = _series_file(name, entry.geo, platform, downloads)
        header = geo.read_series_header(files["expression"])
        platform = platform or next(iter(header.platforms), None)
        insisted = entry.platform and look_like_probes(header.first_rows)
        if entry.probes or not (insisted or _need_platform(header.first_rows)):
            platform = None
    if platform and not entry.probes:
        files["probes"] = downloads.fetch(*addresses.geo_platform(platform), check=_require_whole_platform)
    return files


def holds_clinical(entry: CohortEntry) -> bool:
    """Whether the table of expression is also named as a clinical table."""
    return entry.expression in entry.clinical_files and entry.sheet == entry.clinical_sheet


def _need_platform(rows: Sequence[str]) -> bool:
    if not rows or any(map(PROBE.fullmatch, rows)):
        return bool(rows)
    from netassets.intake.gene_table import load_gene_names

    return not load_gene_names(None).are_genes(rows)


def _series_file(name: str, series: str, platform: str | None, downloads: Downloads) -> Path:
    urls = [addresses.geo_series_matrix(series, each) for each in dict.fromkeys((platform, None))]
    try:
        return downloads.fetch(*urls, check=lambda path: geo.require_end(path, geo.SERIES_END))
    except NotFoundError:
        # A series on several platforms has a file for each, and none under the plain name.
        listed = " ".join(downloads.listing(addresses.geo_matrix_folder(series)))
        platforms = sorted(set(re.findall(rf"{series}-(GPL\d+)_series_matrix", listed)))
        if not platforms or platform in platforms:
            raise
    raise InputError(
        f"Cohort {name}: {series} is on the platforms {', '.join(platforms)}. Choose one, as in "
        f"`platform: {platforms[0]}`; to use several, make a cohort of each."
    )


def _require_whole_platform(path: Path) -> None:
    geo.lines_above_platform(path)
    geo.require_end(path, geo.PLATFORM_END)


def _studies(entry: CohortEntry, downloads: Downloads) -> list[str]:
    path = _aces_file(downloads) if entry.aces else entry.expression
    # A missing file is reported by `cohort_files`, with its cohort.
    if path is None or not path.is_file() or file_kind(path) != "hdf5":
        return []
    from netassets.sources.hdf5 import open_hdf5

    with open_hdf5(path) as file:
        return sorted(aces.study_groups(file))


def _aces_file(downloads: Downloads) -> Path:
    archive = downloads.fetch(addresses.ACES)
    # The cache keeps each release of a download at a path of its own.
    folder = cache_folder() / "unpacked" / hashlib.sha256(b"ACES " + bytes(archive)).hexdigest()[:16]
    if not (folder / aces.STUDIES_FILE).exists():
        aces.unpack(archive, folder)
    return folder / aces.STUDIES_FILE
