"""Files that a user asks for by name, outside a results folder."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

from netassets.core.errors import InputError

FilePath = str | PathLike[str]


def require_replaceable(path: Path, what: str, is_ours: Callable[[bytes], bool]) -> None:
    """Refuse a file that holds anything else than `what`, which `is_ours` tells from its first bytes."""
    if not path.exists() or (not path.is_dir() and not path.stat().st_size):
        return
    try:
        with path.open("rb") as file:
            ours = is_ours(file.read(1000))
    except OSError:
        ours = False
    if not ours:
        raise InputError(f"{path} exists and is not {what}. Remove it, or give another --out.")


def require_replaceable_page(path: Path, kind: str) -> None:
    """`kind` is `report` or `validation`, which our pages name in their head."""
    mark = f'<meta name="generator" content="netassets {kind}">'.encode()
    require_replaceable(path, f"a {kind}", lambda start: mark in start)


def write_file(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Give another --out.") from None
