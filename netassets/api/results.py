"""A study's results, from a results folder or from `compare`."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import duckdb
import pandas as pd

from netassets.api.output_files import FilePath, require_replaceable_page, write_file
from netassets.core.errors import InputError
from netassets.core.verdict_terms import row_in_words
from netassets.schema import TABLES
from netassets.store.database import Connection, identifier, open_database
from netassets.store.folder import DATABASE, MODEL, SIGNATURE, ResultsFolder

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from netassets.api.model import Model

_MODEL_FILES = {"model": MODEL, "signature": SIGNATURE}


class Results:
    """Every table, figure and model of a study. A notebook shows it as the verdict and its figure."""

    def __init__(
        self,
        connect: Callable[[], AbstractContextManager[Connection]],
        read_file: Callable[[str], bytes | None],
    ) -> None:
        self._connect, self._read_file = connect, read_file

    @property
    def verdict(self) -> pd.DataFrame:
        """The headline, then a row for each contrast behind the five questions."""
        return self.sql("FROM verdict ORDER BY line")

    @property
    def tables(self) -> list[str]:
        """The names that `table` takes. The data dictionary describes them."""
        return list(self.sql("SHOW TABLES")["name"])

    def table(self, name: str) -> pd.DataFrame:
        return self.sql(f"FROM {identifier(_one_of(name, self.tables, 'table'))}")

    def sql(self, query: str, parameters: Any = None) -> pd.DataFrame:
        """The result of a DuckDB query. `parameters` fill its `?` or `$name` places."""
        with self._connect() as connection:
            try:
                return connection.execute(query, parameters).df()
            except duckdb.Error as error:
                raise InputError(str(error)) from None

    def figures(self) -> dict[str, "Figure"]:
        """All of the report's figures, under the names of their files."""
        from netassets.report.parts import draw, figures_of

        with self._connect_to_draw() as connection:
            return {name: draw(figure) for name, figure in figures_of(connection).items()}

    def figure(self, name: str) -> "Figure":
        """One of `figures`. The end of a name will do: `roc` is the first experiment's ROC curves."""
        from netassets.report.parts import draw, figures_of

        with self._connect_to_draw() as connection:
            figures = figures_of(connection)
            ending = next((each for each in figures if each.endswith(f"_{name}")), name)
            return draw(figures[_one_of(name if name in figures else ending, list(figures), "figure")])

    def report(self, path: FilePath) -> Path:
        """Write the report as one HTML file. It replaces an earlier report, and no other file."""
        from netassets.report.parts import page_of

        require_replaceable_page(Path(path), "report")
        with self._connect_to_draw() as connection:
            write_file(Path(path), page_of(connection))
        return Path(path)

    def model(self, which: Literal["model", "signature"] = "model") -> "Model":
        """The saved model, or the signature, to score or validate with."""
        from netassets.api.model import model_from_bytes

        name = _MODEL_FILES[_one_of(which, list(_MODEL_FILES), "model")]
        if (content := self._read_file(name)) is None:
            raise InputError(
                f"These results have no {which}. Give `compare` {which}=True, or keep that stage in the "
                "study; if it was skipped, the table input_notes says why."
            )
        return model_from_bytes(content, name)

    def __repr__(self) -> str:
        return "\n".join(map(row_in_words, self.verdict.itertuples())) or "<Results>"

    def _repr_html_(self) -> str | None:
        """The verdict, for a notebook. Given None, a notebook shows the plain text."""
        from netassets.report.parts import verdict_html

        if not self._has_every_table():
            return None
        with self._connect() as connection:
            return verdict_html(connection)

    def _has_every_table(self) -> bool:
        return set(TABLES) <= set(self.tables)

    def _connect_to_draw(self) -> AbstractContextManager[Connection]:
        if not self._has_every_table():
            raise InputError(
                "These results are from an earlier release, and lack tables that figures are now drawn from. "
                "Their own report and figures are in their folder. Run the study again for new ones."
            )
        return self._connect()


def open_results(path: FilePath) -> Results:
    """The results in a folder, or in its netassets.duckdb. Nothing is computed, and no file is held open."""
    path = Path(path).resolve()
    folder = ResultsFolder(path.parent if path.name == DATABASE else path)
    with open_database(folder):  # a missing or damaged database is told now, not at the first query
        pass

    def read_file(name: str) -> bytes | None:
        return file.read_bytes() if (file := folder.root / name).is_file() else None

    return Results(lambda: open_database(folder), read_file)


def in_memory(database: Connection, files: Mapping[str, bytes]) -> Results:
    return Results(database.cursor, files.get)


def _one_of(name: str, known: list[str], what: str) -> str:
    if name not in known:
        nearest = ", ".join(get_close_matches(name, known, n=3, cutoff=0)) or "none"
        raise InputError(f"There is no {what} '{name}'. The nearest are: {nearest}.")
    return name
