"""Has a backfill, such as "Materialize all", launch its next runs as soon as the last ones end."""

import time
from collections.abc import Iterable
from typing import Any

from dagster._daemon import backfill, controller

from netassets.pipeline.dagster.instance import unfinished_runs

POLL_SECONDS = 0.5


def quicken_backfills() -> None:
    """Dagster looks at a backfill every 30 s, and has no setting for that.

    A look is costly, and during a run it splits what is left into more runs. So that pace stays while a run
    is under way, unless the backfill is being canceled.
    """
    advance, usual_seconds = backfill.execute_backfill_jobs, controller.DEFAULT_DAEMON_INTERVAL_SECONDS
    last_look = time.monotonic()

    def advance_if_due(context: Any, logger: Any, backfills: Any, **options: Any) -> Iterable[Any]:
        nonlocal last_look
        waiting = all(each.status.name == "REQUESTED" for each in backfills) and unfinished_runs(
            context.instance
        )
        if waiting and time.monotonic() - last_look < usual_seconds:
            return ()
        last_look = time.monotonic()
        return advance(context, logger, backfills, **options)

    backfill.execute_backfill_jobs = advance_if_due  # type: ignore[assignment]
    controller.DEFAULT_DAEMON_INTERVAL_SECONDS = POLL_SECONDS  # type: ignore[assignment]
