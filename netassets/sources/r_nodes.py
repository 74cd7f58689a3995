"""R's matrices and data frames, from the objects that the package `rdata` parses.

Its own conversion gives up on a whole file at a function, as in every DESeqDataSet, or at a column such as a
Surv, and silently keeps only the last of several columns of one name.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from netassets.sources.limits import require_room

Node = Any  # an RObject of `rdata`, or None
LATIN_1 = 4  # a flag of R's strings
UNITS_A_DAY = {"Date": 1, "POSIXct": 86_400}
NA_INTEGER64 = -(2**63)


def type_of(node: Node) -> str:
    return node.info.type.name if node else ""


def elements(node: Node) -> list[tuple[str, Node]]:
    """What a list, pairlist or environment holds, by name or else by number."""
    node = node and (node.referenced_object or node)
    if type_of(node) == "ENV":
        buckets = [node.value.frame, *(node.value.hash_table.value or ())]
        return [pair for bucket in buckets for pair in elements(bucket)]
    if type_of(node) == "VEC":
        return list(zip(_names(slots(node).get("names"), len(node.value)), node.value, strict=True))
    pairs = []
    while type_of(node) == "LIST":
        symbol, (element, node) = node.tag.referenced_object or node.tag, node.value
        pairs.append((_text(symbol.value) or "", element))
    return pairs


def slots(node: Node) -> dict[str, Node]:
    return dict(elements(node and node.attributes))


def classes(node: Node) -> list[str]:
    return [each.value.decode() for each in getattr(slots(node).get("class"), "value", ())]


def as_frame(path: Path, node: Node, row_names: Node = None) -> pd.DataFrame | None:
    """A matrix or data frame; None for anything else. A data frame's `row_names` may be kept outside it."""
    held, kinds = slots(node), classes(node)
    if "data.frame" in kinds:
        rows = _vector(held["row.names"])
        if len(rows) == 2 and pd.isna(rows[0]):  # of rows that are merely numbered, R keeps the count
            return _of_columns(path, node, pd.RangeIndex(1, abs(int(rows[1])) + 1))
        return _of_columns(path, node, _names(held["row.names"], 0))
    if "nrows" in held and "listData" in held:  # Bioconductor's DataFrame
        index = _names(row_names or held["rownames"], held["nrows"].value[0])
        return _of_columns(path, held["listData"], index)
    shape = tuple(map(int, _vector(held.get("dim") or held.get("Dim"))))
    if len(shape) != 2:
        return None
    require_room(path, *shape)
    if "dgCMatrix" in kinds:
        from scipy.sparse import csc_array

        sparse = csc_array((held["x"].value, held["i"].value, held["p"].value), shape)
        sparse.check_format()  # SciPy would follow a damaged index out of its array
        values = sparse.toarray()
    elif not (values := _vector(held["x"] if "dgeMatrix" in kinds else node)).size:
        return None
    names = [each for _, each in elements(held.get("dimnames") or held.get("Dimnames"))] or [None, None]
    columns = _names(names[1], shape[1]) if type_of(names[1]) == "STR" else None
    return pd.DataFrame(values.reshape(shape, order="F"), _names(names[0], shape[0]), columns, copy=False)


def _of_columns(path: Path, node: Node, rows: pd.Index) -> pd.DataFrame:
    """A table within a column is spread out as R prints it (`os.time`, `os.status`). Lists are left out."""
    columns: list[tuple[str, np.ndarray]] = []
    for name, column in elements(node):
        if len(values := _vector(column)) == len(rows):
            columns.append((name, values))
        elif (inner := as_frame(path, column)) is not None:
            columns += [(f"{name}.{key}", each.to_numpy()) for key, each in inner.items()]
    frame = pd.DataFrame(dict(enumerate(values for _, values in columns)), rows)
    return frame.set_axis([name for name, _ in columns], axis=1)


def _vector(node: Node) -> np.ndarray:
    """Numbers with NaN, or text with None, where R has NA. Empty if the node is no vector."""
    held, kinds = slots(node), classes(node)
    if "Rle" in kinds:
        return _vector(held["values"]).repeat(held["lengths"].value)
    if type_of(node) == "STR":
        return np.array(list(map(_text, node.value)), object)
    if type_of(node) not in ("LGL", "INT", "REAL"):
        return np.array([])
    raw = np.ma.masked_equal(node.value.view(np.int64), NA_INTEGER64) if "integer64" in kinds else node.value
    numbers: np.ndarray = np.ma.filled(raw.astype(float), np.nan) if np.ma.isMA(raw) else raw
    if "levels" in held or type_of(node) == "LGL":
        words = [None, *_vector(held["levels"])] if "levels" in held else ["false", "true", None]
        return np.array(words, object)[np.nan_to_num(numbers, nan=words.index(None)).astype(int)]
    for kind in UNITS_A_DAY.keys() & kinds:  # rounded, since midnight in another time zone is not UTC's
        dates = pd.to_datetime((numbers / UNITS_A_DAY[kind]).round(), unit="D", errors="coerce")
        return dates.strftime("%Y-%m-%d").to_numpy(object, na_value=None)
    return numbers


def _text(node: Node) -> str | None:
    encoding = "latin-1" if node.info.gp & LATIN_1 else "utf-8"
    return None if node.value is None else node.value.decode(encoding, "replace")


def _names(node: Node, count: int) -> pd.Index:
    """These names or, failing them, the numbers that R shows."""
    names = _vector(node) if type_of(node) in ("STR", "INT") else range(1, count + 1)
    return pd.Index(names, dtype="str").fillna("")
