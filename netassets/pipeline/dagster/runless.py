"""Stores events that belong to no run."""

from contextlib import suppress
from typing import Any

import dagster as dg
from dagster._core.events import AssetMaterializationPlannedData
from dagster._core.storage.event_log.schema import AssetCheckExecutionsTable
from sqlalchemy.exc import IntegrityError


def report_planned(instance: dg.DagsterInstance, asset: str, partition: str | None) -> None:
    """Dagster shows the failure of the last run that planned a step, until something else plans it."""
    planned = AssetMaterializationPlannedData(dg.AssetKey(asset), partition)
    instance.report_dagster_event(
        dg.DagsterEvent.build_asset_materialization_planned_event("", "", planned), ""
    )


def report_without_run(instance: dg.DagsterInstance, event: Any) -> None:
    if not isinstance(event, dg.AssetCheckEvaluation) or event.partition is None:
        instance.report_runless_asset_event(event)
        return
    # Dagster's table of check results has room for one a partition and run, and takes "no run" for a run.
    columns = AssetCheckExecutionsTable.c
    earlier = AssetCheckExecutionsTable.delete().where(
        columns.asset_key == event.asset_key.to_string(),
        columns.check_name == event.check_name,
        columns.partition == event.partition,
        columns.run_id == "",
    )
    storage: Any = instance.event_log_storage
    with storage.index_connection() as connection:
        connection.execute(earlier)
    with suppress(IntegrityError):  # the UI and a run reported it at the same moment
        instance.report_runless_asset_event(event)
