"""The files of a folder, pattern or archive with one table a sample. Its imports are light."""

import re
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import IO

from netassets.core.errors import InputError
from netassets.sources.bounded import require_modest_unpacking
from netassets.sources.files import is_zip, open_bytes, open_member, refusing_damage

PACKED = re.compile(r"\.(gz|bz2|xz)$", re.IGNORECASE)
TABLE = re.compile(r"\.(tsv|txt|csv|tab|counts?|htseq|results|sf|out|xlsx?|parquet)$", re.IGNORECASE)
# What portals and pipelines leave beside the samples' tables.
BYSTANDER = re.compile(r"(manifest|annotations|readme|filelist|md5sums?)\.txt|log\..*out", re.IGNORECASE)


def is_sample_table(name: str) -> bool:
    """Whether this file, named from the top of a folder or archive, may hold a sample."""
    path = PurePosixPath(PACKED.sub("", name))
    hidden = any(part.startswith((".", "~$")) for part in path.parts)
    return bool(TABLE.search(path.name)) and not hidden and not BYSTANDER.fullmatch(path.name)


def find_sample_files(path: Path) -> dict[str, Path] | None:
    """The files of a folder or pattern, by their names within it. None if `path` is neither."""
    if path.is_dir():
        files = {file.relative_to(path).as_posix(): file for file in path.rglob("*")}
        files = {name: file for name, file in files.items() if is_sample_table(name)}
    elif not path.exists() and re.search(r"[*?[]", str(path)):
        folder = next(parent for parent in path.parents if parent.is_dir())
        try:
            found = list(folder.glob(path.relative_to(folder).as_posix()))
        except ValueError as error:
            raise InputError(f"{path} is not a valid pattern: {error}.") from None
        files = {file.relative_to(folder).as_posix(): file for file in found if file.name[0] != "."}
    else:
        return None
    return require_some(path, {name: file for name, file in sorted(files.items()) if file.is_file()})


def require_some(path: Path, files: dict) -> dict:
    if not files:
        raise InputError(
            f"{path} holds no tables. Name a matrix, or a folder, archive or pattern (counts/*.tsv) of one "
            "table a sample. Raw files (CEL, IDAT, FASTQ) must first be turned into values a gene."
        )
    return files


def unpacked_one_by_one(archive: Path) -> Iterator[tuple[str, Path]]:
    """Each table's name, and a copy that lasts until the next. No name in the archive becomes a path."""
    with tempfile.TemporaryDirectory() as folder, refusing_damage(archive):
        copy, total = Path(folder, "table"), 0
        for name, size, stream in archive_members(archive, is_sample_table):
            total += size
            require_modest_unpacking(archive, archive.stat().st_size, total)
            with copy.open("wb") as target:
                shutil.copyfileobj(stream, target)
            yield name, copy


def archive_members(archive: Path, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, int, IO[bytes]]]:
    """The name, size and content of each wanted file of a zip or tar."""
    if is_zip(archive):
        with zipfile.ZipFile(archive) as packed:
            for entry in packed.infolist():
                if is_wanted(entry.filename):
                    with open_member(archive, packed, entry) as member:
                        yield entry.filename, entry.file_size, member
        return
    with open_bytes(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as members:
        for each in members:
            if each.isfile() and is_wanted(each.name) and (content := members.extractfile(each)):
                yield each.name.removeprefix("./"), each.size, content
        while stream.read(1 << 20):  # a compressed file's checksum is at its end
            pass


def samples_named_by(files: Sequence[str]) -> list[str]:
    """What is left of each file's name without the ending that all share: `S1.counts.tsv`, `S1/quant.sf`."""
    pieces = [re.split(r"(?=[./])", TABLE.sub("", PACKED.sub("", name))) for name in files]
    while all(len(each) > 1 and each[-1] == pieces[0][-1] and each[-1][1:2].isalpha() for each in pieces):
        pieces = [each[:-1] for each in pieces]
    names = ["".join(each) for each in pieces]
    without_folders = [name.rpartition("/")[2] for name in names]
    return without_folders if len(set(without_folders)) == len(set(names)) else names
