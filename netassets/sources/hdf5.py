"""Expression in HDF5: AnnData's h5ad, and the files of ACES."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd

from netassets.core.errors import InputError
from netassets.sources.aces import find_group, study_groups
from netassets.sources.files import incomplete
from netassets.sources.h5ad import read_h5ad
from netassets.sources.limits import require_room
from netassets.sources.matrix import Hints, Matrix


@contextmanager
def open_hdf5(path: Path) -> Iterator[h5py.File]:
    if not h5py.is_hdf5(path):
        raise InputError(f"{path} is a compressed HDF5 file. Unpack it and name the file inside.")
    try:
        with h5py.File(path, "r", locking=False) as file:
            yield file
    except (OSError, KeyError) as error:
        raise incomplete(path, str(error)) from None


def read_hdf5(path: Path, hints: Hints) -> Matrix:
    with open_hdf5(path) as file:
        if studies := study_groups(file):
            return _read_aces(path, file[find_group(path, file, studies, hints.study)])
        if {"obs", "var"} <= set(file) and isinstance(file["obs"], h5py.Group):
            return read_h5ad(path, file, hints)
    raise InputError(
        f"{path} is neither an ACES file nor an h5ad file (AnnData 0.7 or later). Export it as a table."
    )


def _read_aces(path: Path, group: h5py.Group) -> Matrix:
    values = group["ExpressionData"]
    genes, samples = _texts(group["GeneLabels"]), _texts(group["PatientLabels"])
    require_room(path, *values.shape)
    labels = [label.lower() for label in _texts(group["PatientClassLabels"])]
    if values.shape != (len(samples), len(genes)) or len(labels) != len(samples):
        raise incomplete(path, "it does not have a class and a value of each gene for each patient")
    classes = {"true": "poor", "1": "poor", "false": "good", "0": "good"}
    clinical = pd.DataFrame({"outcome": [classes.get(label, label) for label in labels]}, dtype="str")
    values = values.astype(np.float32)[()].T
    return Matrix(path, values, genes, samples, genes_in_rows=True, clinical=clinical, corrected=True)


def _texts(dataset: h5py.Dataset) -> list[str]:
    return [_text(cell) for cell in dataset[()].ravel()]


def _text(cell: Any) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="replace").strip(" \0")
    return str(cell).removesuffix(".0")
