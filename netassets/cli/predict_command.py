"""`netassets predict`: from a model file and an expression file to a table of scores."""

from pathlib import Path
from typing import Any

from netassets.api.model import Model
from netassets.api.output_files import require_replaceable, write_file
from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.core.spreadsheet import tab_separated
from netassets.prediction.scoring import COLUMNS, FORMULA_COLUMNS
from netassets.prediction.signature_scaler import EXPLAINED


def predict_file(
    model: Model, expression: Path, out: Path, explain: Path | None = None, **options: Any
) -> Notes:
    """Write `out`, and return what was dropped, renamed or filled on the way. `options` are `predict`'s."""
    for option, path in (("--out", out), ("--explain", explain)):
        if path and path.is_dir():
            raise InputError(f"{path} is a folder. Give {option} the name of a file.")
    if explain and explain.resolve() == out.resolve():
        raise InputError("Give --out and --explain different files.")
    # Earlier scores may be replaced, and nothing else: a study has inputs that are not named here.
    require_replaceable(out, "a table of scores", _is_scores)
    tables = {}
    if explain:
        require_replaceable(explain, "a table of genes' shares", lambda start: _header(start) == EXPLAINED)
        shared = {key: options.get(key) for key in ("cohort", "reference", "probes", "scale", "reading")}
        tables[explain] = model.explain(expression, **shared)
    notes = Notes()
    tables[out] = model.predict(expression, **options, notes=notes)
    for path, table in tables.items():
        write_file(path, tab_separated(table))
    return notes


def _header(start: bytes) -> tuple[str, ...]:
    return tuple(start.splitlines()[0].decode(errors="replace").split("\t"))


def _is_scores(start: bytes) -> bool:
    """Release 0.1.0 wrote the first three columns. With any others, the user has worked on the table."""
    return _header(start) in (COLUMNS, FORMULA_COLUMNS, COLUMNS[:3])
