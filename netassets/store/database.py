"""Builds netassets.duckdb from the current outputs, and opens it."""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from netassets.core.errors import InputError
from netassets.schema import TABLES, VIEWS
from netassets.schema.inputs import LONG_FORMS
from netassets.schema.table import Table
from netassets.store.folder import DATABASE, RESULTS_FORMAT, WAL, ResultsFolder
from netassets.store.outputs import StepOutput
from netassets.store.publish import Publisher

Connection = duckdb.DuckDBPyConnection

_WRITING: dict[str, Any] = {
    "storage_compatibility_version": "v1.0.0",  # users' clients may be older than our DuckDB
    "force_compression": "dictionary",  # trying the other kinds on millions of repeated names is slow
    "memory_limit": "200MB",
    "threads": 2,
}


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _files(table: Table, outputs: Sequence[StepOutput]) -> list[Path]:
    return [output.table_file(table.name) for output in outputs if output.rows.get(table.name)]


def _scan(files: Sequence[Path]) -> str:
    # Brackets make DuckDB take a folder's name as it is, not as a pattern.
    paths = ("".join(f"[{letter}]" if letter in "[*?" else letter for letter in str(file)) for file in files)
    return f"SELECT * FROM read_parquet([{', '.join(map(literal, paths))}], hive_partitioning = false)"


def _create(table: Table) -> str:
    columns = ", ".join(f"{identifier(column.name)} {column.type}" for column in table.columns)
    return f"CREATE TABLE {table.name} ({columns})"


def _comments(kind: str, table: Table) -> Iterator[str]:
    yield f"COMMENT ON {kind} {table.name} IS {literal(table.meaning)}"
    for column in table.columns:
        yield f"COMMENT ON COLUMN {table.name}.{identifier(column.name)} IS {literal(column.meaning)}"


def _connect(path: Path | str = ":memory:", read_only: bool = False, **config: Any) -> Connection:
    connection = duckdb.connect(path, read_only=read_only, config=config)
    # In a notebook without ipywidgets the bar is off, and DuckDB refuses to set it either way.
    if connection.execute("SELECT current_setting('enable_progress_bar')").fetchall() == [(True,)]:
        connection.execute("SET enable_progress_bar = false")
    return connection


def query_outputs(outputs: Sequence[StepOutput]) -> Connection:
    """An in-memory database with a view of each table that these outputs hold."""
    connection = _connect()
    for name in {name for output in outputs for name in output.rows}:
        files = _files(TABLES[name], outputs)
        connection.execute(f"CREATE VIEW {name} AS {_scan(files)}" if files else _create(TABLES[name]))
    return connection


def build_database(path: Path, outputs: Sequence[StepOutput]) -> None:
    """A self-contained database with every declared table, empty where its stage did not run."""
    with _connect(path, **_WRITING) as connection:
        _fill(connection, outputs, _scan)


def database_in_memory(outputs: Sequence[StepOutput]) -> Connection:
    """The database of outputs that are held in memory."""
    connection = _connect()

    def scan(buffers: Sequence[Any]) -> str:
        connection.register("incoming", pa.concat_tables(pq.ParquetFile(each).read() for each in buffers))
        return "FROM incoming"

    _fill(connection, outputs, scan)
    connection.unregister("incoming")
    return connection


def _fill(
    connection: Connection, outputs: Sequence[StepOutput], scan: Callable[[Sequence[Any]], str]
) -> None:
    connection.execute("BEGIN")
    for table in (table for name, table in TABLES.items() if name not in LONG_FORMS):
        connection.execute(_create(table))
        if files := _files(table, outputs):
            connection.execute(f"INSERT INTO {table.name} {scan(files)}")
        connection.execute(";".join(_comments("TABLE", table)))
    for view, query in (*VIEWS, *((TABLES[name], query) for name, query in LONG_FORMS.items())):
        connection.execute(";".join([f"CREATE VIEW {view.name} AS {query}", *_comments("VIEW", view)]))
    connection.execute("COMMIT")


def protect_users_work(
    folder: ResultsFolder, publisher: Publisher, new: Path, tell: Callable[[str], None]
) -> None:
    """Before a swap: keep a database that someone has written to, and carry their tables into the new one."""
    old, wal = folder.root / DATABASE, folder.root / WAL
    if old.exists() and (wal.exists() or not publisher.is_as_published(DATABASE) or _has_writer(old)):
        # A writer that still has it open goes on writing to the kept file.
        old = publisher.set_aside(DATABASE, "has changed, or is open for writing")
        if wal.exists():
            wal.rename(f"{old}.wal")
        with suppress(duckdb.Error):  # a damaged file has nothing to carry over, and stays as it is kept
            if carried := _carry_over(old, new):
                tell(f"Your own tables are in the new database too: {', '.join(carried)}.")
    elif wal.exists():
        publisher.set_aside(WAL, "was left by a writer")
    elif old.exists():
        _carry_over(old, new)


def _has_writer(path: Path) -> bool:
    try:
        _connect(path, read_only=True).close()
    except duckdb.Error:
        return True
    return False


def _carry_over(old: Path, new: Path) -> list[str]:
    with _readable(old, with_log=True) as source, _connect(new) as connection:
        connection.execute(f"ATTACH {literal(source)} AS earlier (READ_ONLY)")
        theirs = connection.execute(
            "SELECT schema_name, table_name FROM duckdb_tables() "
            "WHERE database_name = 'earlier'"
            " AND NOT (schema_name = 'main' AND list_contains(?, table_name))",
            [[*TABLES, *(view.name for view, _ in VIEWS)]],
        ).fetchall()
        for schema, table in theirs:
            name = f"{identifier(schema)}.{identifier(table)}"
            connection.execute(f"CREATE SCHEMA IF NOT EXISTS {identifier(schema)}")
            connection.execute(f"CREATE TABLE {name} AS FROM earlier.{name}")
    return [table for _, table in theirs]


@contextmanager
def _readable(path: Path, with_log: bool = False) -> Iterator[Path]:
    """The database, or a copy of it while a writer (such as a notebook) locks readers out."""
    if not _has_writer(path):
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copy(path, folder))
        if with_log and Path(f"{path}.wal").exists():
            shutil.copy(f"{path}.wal", folder)
        yield copy


@contextmanager
def open_database(folder: ResultsFolder) -> Iterator[Connection]:
    """A read-only connection to the published database."""
    path = folder.root / DATABASE
    if not path.is_file():
        raise InputError(f"There are no results in {folder.root} yet. Make them with `netassets run STUDY`.")
    with _readable(path) as source:
        try:
            connection = _connect(source, read_only=True)
            stamp = connection.sql("SELECT value::INTEGER FROM provenance WHERE name = 'format'")
            [(found,)] = stamp.fetchall()
        except duckdb.Error:
            raise InputError(
                f"{path} is damaged or is not from netassets. `netassets run` rebuilds it."
            ) from None
        with connection:
            if found > RESULTS_FORMAT:
                raise InputError(f"{path} is in format {found}, which needs a newer netassets.")
            yield connection
