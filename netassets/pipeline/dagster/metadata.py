"""What the Dagster UI shows of an asset: its schema, counts, notes, preview and checks.

Users' text goes only where Dagster shows plain text: in Markdown it could become a link or an image.
"""

from typing import Any

import dagster as dg
import pandas as pd

from netassets.core.target import Target
from netassets.core.verdict_terms import row_in_words
from netassets.pipeline.contract import Stage, Step
from netassets.pipeline.dagster import links
from netassets.pipeline.engine.project import Project
from netassets.schema import TABLES
from netassets.store.database import Connection, query_outputs
from netassets.store.folder import REPORT
from netassets.store.outputs import Output
from netassets.store.parquet import read_table
from netassets.study.model import Study

PREVIEW_ROWS, MOST_ROWS_SHOWN_WHOLE = 10, 50
LONGEST_CELL = 2000
PROBLEM = "preview failed"
_TARGET = Step("target")


def declared_metadata(stage: Stage) -> dict[str, Any]:
    if stage.table is None:
        return {}
    return {"dagster/table_name": stage.table, "dagster/column_schema": _schema(stage.table)}


def _schema(table: str) -> dg.TableSchema:
    return dg.TableSchema(
        [dg.TableColumn(each.name, each.type, each.meaning) for each in TABLES[table].columns]
    )


def step_metadata(project: Project, step: Step, reused: bool) -> dict[str, Any]:
    stage, output = project.stages[step.asset], project.outputs[step]
    metadata: dict[str, Any] = {"reused": reused}
    metadata |= {f"rows of {name}": rows for name, rows in output.rows.items() if name != "checks"}
    if output.units:
        metadata["units"] = len(output.units)
    for name in output.published:
        if "/" not in name:
            metadata[name] = dg.MetadataValue.path(project.folder.root / name)
    if REPORT in output.published:
        metadata["open the report"] = dg.MetadataValue.url(f"{links.RESULTS_ROUTE}/{REPORT}")
    if step == _TARGET:
        metadata |= {f"classes of {cohort}": counts for cohort, counts in _classes(output).items()}
    elif stage.per == "cohort" and _TARGET in project.outputs:
        metadata["classes"] = _classes(project.outputs[_TARGET])[step.partition]
    if stage.table:
        metadata["dagster/row_count"] = output.rows.get(stage.table, 0)
        try:
            _add_preview(metadata, stage.table, output, project.study)
        except Exception as error:  # the results are whole, and a preview is not worth a run
            metadata[PROBLEM] = f"{type(error).__name__}: {error}"
    return metadata


def observations(project: Project, step: Step) -> list[dg.AssetObservation]:
    """What a step tells of earlier assets: a cohort's classes are settled only after all cohorts are read."""
    classes = _classes(project.outputs[step]) if step == _TARGET else {}
    return [
        dg.AssetObservation("raw_expression", metadata={"classes": counts}, partition=cohort)
        for cohort, counts in classes.items()
    ]


def _classes(target: Output) -> dict[str, str]:
    cohorts, settled = (read_table([target.table_file(name)], TABLES[name]) for name in ("cohorts", "target"))
    labels = Target.from_frame(settled).labels
    return {
        row.cohort: f"{labels.counted(row.poor, row.good)}; {row.no_class} in neither class"
        for row in cohorts.itertuples()
    }


def _add_preview(metadata: dict[str, Any], table: str, output: Output, study: Study) -> None:
    from netassets.report.previews import preview_plot

    with query_outputs([output]) as connection:
        metadata |= _counts(connection, output)
        if output.rows.get("input_notes"):
            metadata |= _notes(connection)
        if not output.rows.get(table):
            return
        if table == "verdict":
            metadata |= _verdict(connection)
        rows = output.rows[table] if output.rows[table] <= MOST_ROWS_SHOWN_WHOLE else PREVIEW_ROWS
        metadata["preview"] = _as_table(connection.sql(f"FROM {table} LIMIT {rows}").df(), table)
        if plot := preview_plot(table, connection, study):
            metadata |= links.plot_metadata(plot)


def _counts(connection: Connection, output: Output) -> dict[str, str]:
    """The one row that sums up a cohort, the target or a network."""
    return {
        name: cell
        for table in ("raw_cohorts", "target", "networks")
        if output.rows.get(table) == 1
        for name, value in connection.sql(f"FROM {table}").df().iloc[0].items()
        if (cell := _cell(value))
    }


def _notes(connection: Connection) -> dict[str, str]:
    """All that was dropped, renamed or skipped."""
    notes = connection.sql("SELECT source, count, kind, examples, severity FROM input_notes").fetchall()
    return _numbered(
        "note",
        [
            f"{source}: {count} {kind}"
            + (f" ({examples})" if examples else "")
            + ("" if severity == "info" else f" [{severity}]")
            for source, count, kind, examples, severity in notes
        ],
    )


def _verdict(connection: Connection) -> dict[str, str]:
    rows = connection.sql("FROM verdict ORDER BY line").df().itertuples()
    return _numbered("answer", list(map(row_in_words, rows)))


def _numbered(label: str, lines: list[str]) -> dict[str, str]:
    """Dagster sorts entries by their labels."""
    return {f"{label} {number:0{len(str(len(lines)))}}": line for number, line in enumerate(lines, 1)}


def _cell(value: object) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    return f"{value:.4g}" if pd.api.types.is_float(value) else str(value)[:LONGEST_CELL]


def _as_table(rows: pd.DataFrame, table: str) -> dg.TableMetadataValue:
    records = [dict(zip(rows.columns, map(_cell, row), strict=True)) for row in rows.to_numpy(object)]
    return dg.MetadataValue.table([*map(dg.TableRecord, records)], _schema(table))


def check_findings(project: Project, step: Step) -> dict[str, str | None]:
    """What each of the step's checks found wrong; None where it passed."""
    output = project.outputs[step]
    stored = read_table([output.table_file("checks")] if "checks" in output.rows else [], TABLES["checks"])
    return {row.name: None if row.passed else row.finding for row in stored.itertuples()}
