"""AnnData's h5ad files."""

import warnings
from pathlib import Path

import h5py

from netassets.core.errors import InputError
from netassets.sources.annotated import annotated_matrix, choose_layer
from netassets.sources.files import incomplete
from netassets.sources.limits import require_room
from netassets.sources.matrix import Hints, Matrix


def read_h5ad(path: Path, file: h5py.File, hints: Hints) -> Matrix:
    """Only the chosen layer is read, since the others may be as large."""
    try:
        from anndata.io import read_elem
    except ImportError:
        raise InputError(f"{path} is an h5ad file. To read it: pip install 'netassets[h5ad]'") from None
    places = {"X": "X", **{name: f"layers/{name}" for name in file.get("layers", ())}, "raw": "raw/X"}
    nodes = {name: file[place] for name, place in places.items() if place in file}
    # A sparse matrix is a group of arrays, with its shape beside them.
    shapes = {name: node.attrs.get("shape", getattr(node, "shape", None)) for name, node in nodes.items()}
    layers = [name for name, shape in shapes.items() if shape is not None and len(shape) == 2]
    layer = choose_layer(path, layers, hints.layer, "X")
    require_room(path, *map(int, shapes[layer]))
    try:
        with warnings.catch_warnings(action="ignore"):  # about files of older versions
            values, samples = read_elem(nodes[layer]), read_elem(file["obs"])
            genes = read_elem(file["raw/var" if places[layer] == "raw/X" else "var"])
        if hasattr(values, "toarray"):
            values.check_format()  # SciPy would follow a damaged index out of its array
            values = values.astype("float32").toarray()
    except Exception as error:  # the library has no error of its own for a file that it cannot read
        raise incomplete(path, f"anndata cannot read it ({error})") from None
    return annotated_matrix(path, values.T, genes, samples, hints, layer, layers)
