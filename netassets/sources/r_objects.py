"""The tables and experiments in an R file (.rds or .RData)."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from netassets.core.errors import InputError
from netassets.sources.files import open_bytes
from netassets.sources.r_nodes import Node, as_frame, classes, elements, slots, type_of

EXPORT = "Save the table alone, as in saveRDS(as.matrix(assay(x)), 'x.rds'), or export it with write.csv()."
# The elements that hold the values, genes and samples in the lists of edgeR and limma.
LISTS = {"DGEList": ("counts", "genes", "samples"), "EList": ("E", "genes", "targets")}


@dataclass(frozen=True, eq=False)
class Experiment:
    """Matrices of genes x samples, the usual one first. None stands for one of a kind that is not read."""

    assays: dict[str, pd.DataFrame | None]
    genes: pd.DataFrame
    samples: pd.DataFrame


Table: TypeAlias = pd.DataFrame | Experiment


def read_r_objects(path: Path, wanted: str | None, setting: str | None) -> dict[str, Table]:
    """Each by its name, the `wanted` one first. A list's element is `list$element`."""
    try:
        from rdata.parser import parse_data
    except ImportError:
        raise InputError(f"{path} is an R file. To read it: pip install 'netassets[r]'") from None
    with open_bytes(path) as stream:
        content = stream.read()
    try:
        with warnings.catch_warnings(action="ignore"):  # about the file's ending, and R's NA, which signals
            found = dict(_tables(path, parse_data(content).object, ""))
    except InputError:
        raise
    except Exception as error:  # the library has no error of its own for a file that it cannot read
        raise InputError(f"{path} cannot be read as an R object ({error!r:.200}). {EXPORT}") from None
    if not found:
        raise InputError(f"{path} holds no matrix, data frame or experiment of Bioconductor. {EXPORT}")
    fitting = {name: each for name, each in found.items() if wanted in (name, name.rpartition("$")[2])}
    if wanted and len(fitting) != 1:
        choices = f", or set it to one of: {', '.join(found)}" if any(found) else ""
        raise InputError(f"{path} has no one object '{wanted}'. Remove `{setting}:`{choices}.")
    return fitting | found


def _tables(path: Path, node: Node, name: str) -> Iterator[tuple[str, Table]]:
    if (frame := as_frame(path, node)) is not None:
        yield name, frame
    elif experiment := _experiment(path, node):
        yield name, experiment
    # A list that has a class, beside other objects, is a result such as a fitted model.
    elif type_of(node) in ("LIST", "S4") or (type_of(node) == "VEC" and not (name and classes(node))):
        for key, element in elements(node) or slots(node).items():
            yield from _tables(path, element, f"{name}${key}" if name else key)


def _experiment(path: Path, node: Node) -> Experiment | None:
    held = slots(node)
    if "assayData" in held:
        assays = sorted(elements(held["assayData"]), key=lambda pair: (pair[0] != "exprs", pair[0]))
        genes, samples = (as_frame(path, slots(held[each])["data"]) for each in ("featureData", "phenoData"))
    elif "assays" in held and "colData" in held:
        inner, ranges = slots(held["assays"]), slots(held.get("rowRanges"))
        # Before Bioconductor 3.10, the assays were in an environment.
        assays = elements(slots(inner.get("data") or dict(elements(inner[".xData"]))[".->data"])["listData"])
        names = (slots(ranges.get("ranges") or ranges.get("partitioning")) or held)["NAMES"]
        genes = as_frame(path, (ranges or held)["elementMetadata"], names)
        samples = as_frame(path, held["colData"])
    elif kind := next(filter(LISTS.get, classes(node)), None):
        held = dict(elements(node))
        values, genes, samples = (as_frame(path, held.get(key)) for key in LISTS[kind])
        return None if values is None else _of_list(LISTS[kind][0], values, genes, samples)
    else:
        return None
    if genes is None or samples is None:
        return None
    return Experiment({key: as_frame(path, each) for key, each in assays}, genes, samples)


def _of_list(name: str, values: pd.DataFrame, *tables: pd.DataFrame | None) -> Experiment:
    """The matrix names the genes and samples: their tables may be missing, or have rows that are numbered."""
    genes, samples = (
        pd.DataFrame(index=names) if table is None else table.set_axis(names)
        for table, names in zip(tables, values.axes, strict=True)
    )
    return Experiment({name: values}, genes, samples)
