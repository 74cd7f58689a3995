"""Opening a file, whatever it is packed in and however its text is encoded."""

import bz2
import errno
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any

from netassets.core.errors import InputError
from netassets.sources.bounded import Bounded, require_modest_unpacking
from netassets.sources.decoding import Text

BUFFER_BYTES = 1 << 18
COMPRESSIONS: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh[1-9]": bz2, rb"\xfd7zXZ": lzma}
SIGNATURES = {
    b"PAR1": "parquet",
    b"\x89HDF": "hdf5",
    b"PK\x03\x04": "workbook",  # any other zip has been unpacked by the time this is asked
    b"\xd0\xcf\x11\xe0": "workbook",
    **dict.fromkeys((b"RDX2", b"RDX3", b"RDA2", b"RDA3", b"X\n\0\0", b"A\n2\n", b"A\n3\n"), "r"),
}
UNPACKING_ERRORS = (
    EOFError,
    NotImplementedError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
)
WORKBOOK_MEMBERS = {"[Content_Types].xml", "mimetype"}
WEB_PAGE = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*|<!--.*?-->\s*)*<(!doctype\s+html|html|head|body)\b", re.I | re.S
)


@contextmanager
def open_bytes(path: Path, member: str | None = None, text: bool = False) -> Iterator[IO[bytes]]:
    """The unpacked bytes of a plain, gzip, bzip2, xz or zip file.

    `member` is a pattern (`*Homo_sapiens*`) that picks one file of a zip that holds several. `text` limits
    the length of lines. A file that is missing, empty, a web page, cut short or damaged raises InputError.
    """
    with ExitStack() as stack:
        try:
            file: IO[bytes] = stack.enter_context(path.open("rb"))
        except OSError as error:
            cause = "it is a folder" if path.is_dir() else (error.strerror or "").lower()
            raise InputError(f"{path} cannot be opened: {cause}. Check the path.") from None
        with refusing_damage(path):
            stream = file
            if _peek(stream).startswith(b"PK\x03\x04"):
                stream = _zip_member(path, stream, member, stack)
            for signature, module in COMPRESSIONS.items():
                if re.match(signature, _peek(stream)):
                    stream = stack.enter_context(module.open(stream))
            _refuse_stand_ins(path, _peek(stream))
            if text or stream is not file:
                stream = io.BufferedReader(Bounded(stream, file, path, text), BUFFER_BYTES)
            yield stream


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    """Turn what the unpackers raise about this file into an InputError."""
    try:
        yield
    except (*UNPACKING_ERRORS, OSError, UnicodeDecodeError) as error:
        # The unpackers report some damage as an OSError. Any other, such as a full disk, is not ours.
        if getattr(error, "errno", None) not in (None, errno.EINVAL):
            raise
        raise incomplete(path, "it cannot be unpacked to its end") from None


@contextmanager
def open_text(path: Path, member: str | None = None) -> Iterator[Text]:
    """As `open_bytes`, decoded, with every kind of line end read as a newline."""
    with open_bytes(path, member, text=True) as stream, Text(stream) as text:
        if b"\0" in text.head:
            raise InputError(
                f"{path} is not a text file, nor in another format that can be read here. "
                "Export it as tab-separated text (in R: write.table(x, file, sep = '\\t'))."
            )
        yield text


def first_lines(path: Path, count: int, member: str | None = None) -> list[str]:
    """The file's first lines, without their ends."""
    with open_text(path, member) as text:
        return [line.rstrip("\n") for line in islice(text, count)]


def file_kind(path: Path, member: str | None = None) -> str:
    """`parquet`, `hdf5`, `workbook`, `r`, `archive` or `text`, by content: file names are often wrong."""
    if member is None and is_zip(path):
        with suppress(*UNPACKING_ERRORS, OSError, UnicodeDecodeError), zipfile.ZipFile(path) as archive:
            if len(_visible(archive)) > 1 and WORKBOOK_MEMBERS.isdisjoint(archive.namelist()):
                return "archive"
    with open_bytes(path, member) as stream:
        head = stream.read(262)
    return "archive" if head[257:] == b"ustar" and b"\0" in head else SIGNATURES.get(head[:4], "text")


def is_zip(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"
    return False


def incomplete(path: Path, evidence: str) -> InputError:
    return InputError(f"{path} is incomplete or damaged: {evidence}. Download or copy it again.")


def _peek(stream: IO[bytes]) -> bytes:
    head = stream.read(2048)
    stream.seek(0)
    return head


def _refuse_stand_ins(path: Path, head: bytes) -> None:
    if not head:
        raise InputError(f"{path} is empty. Download or export it again.")
    if WEB_PAGE.match(head):
        raise InputError(f"{path} is a web page, not a data file. Download the file that the page links to.")
    if head.startswith(b"version https://git-lfs"):
        raise InputError(f"{path} is a Git LFS pointer, not the data. Fetch it with `git lfs pull`.")


def _visible(archive: zipfile.ZipFile) -> list[str]:
    """The names of its files. macOS adds a hidden twin of each."""
    files = (name for name in archive.namelist() if not name.endswith("/"))
    return [name for name in files if not PurePosixPath(name).name.startswith(".")]


def _zip_member(path: Path, stream: IO[bytes], member: str | None, stack: ExitStack) -> IO[bytes]:
    archive = stack.enter_context(zipfile.ZipFile(stream))
    if WORKBOOK_MEMBERS & set(archive.namelist()):
        require_modest_unpacking(path, path.stat().st_size, sum(each.file_size for each in archive.filelist))
        stream.seek(0)
        return stream
    names = _visible(archive)
    wanted = [name for name in names if fnmatchcase(PurePosixPath(name).name, member or "*")]
    chosen = wanted or names
    if len(chosen) != 1:
        raise InputError(
            f"{path} holds {len(names)} files ({', '.join(names[:5])}). Unzip it and name the one to read."
        )
    return stack.enter_context(open_member(path, archive, chosen[0]))


def open_member(path: Path, archive: zipfile.ZipFile, member: str | zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(member)
    except RuntimeError:
        raise InputError(
            f"{path} has a password or an unusual compression. Unzip it and name the file inside."
        ) from None
