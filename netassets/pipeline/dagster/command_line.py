"""`netassets run` as one Dagster run, in this process."""

import io
import sys
import uuid
from contextlib import AbstractContextManager, redirect_stderr
from functools import partial
from typing import Any

import dagster as dg

from netassets.pipeline.contract import Step
from netassets.pipeline.dagster.execution import materialize, refresh_job
from netassets.pipeline.dagster.instance import (
    COMMAND_LINE_ORIGIN,
    end_dead_runs,
    is_damage,
    open_instance,
    start_afresh,
)
from netassets.pipeline.dagster.launcher import stopping_on_request
from netassets.pipeline.engine.progress import Progress
from netassets.pipeline.engine.project import Project

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def build_in_new_run(project: Project, steps: list[Step], progress: Progress) -> None:
    """Call it while holding the results folder's lock."""
    try:
        _run(project, steps, progress)
    except Exception as error:
        if not is_damage(error):
            raise
        start_afresh(project.folder, progress.tell)
        _run(project, steps, progress)


def _run(project: Project, steps: list[Step], progress: Progress) -> None:
    terminal = sys.stderr

    def work(context: dg.OpExecutionContext) -> None:
        def emit(event: Any) -> None:
            with _silenced():
                context.log_event(event)

        with redirect_stderr(terminal):
            materialize(context.instance, emit, project, steps, progress)

    job, run_id = refresh_job(work), str(uuid.uuid4())
    with open_instance(project.folder, progress.tell) as instance, stopping_on_request(instance, run_id):
        end_dead_runs(instance, of_command_line=True)
        # Dagster can re-execute only a run that has an origin, and `execute_in_process` takes none.
        with_origin = partial(instance.create_run_for_job, remote_job_origin=COMMAND_LINE_ORIGIN)
        instance.create_run_for_job = with_origin  # type: ignore[method-assign]
        try:
            with _silenced():
                job.execute_in_process(_QUIET, instance, run_id=run_id)
        except dg.DagsterExecutionInterruptedError:
            raise KeyboardInterrupt from None


def _silenced() -> AbstractContextManager[object]:
    """Dagster prints the SQL of each event that it cannot store. It also raises the error, which we tell."""
    return redirect_stderr(io.StringIO())
