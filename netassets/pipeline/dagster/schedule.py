"""The job `refresh` as the UI launches it, and the study's schedule for it."""

from functools import partial

import dagster as dg

from netassets.core.errors import InputError
from netassets.pipeline.dagster.execution import as_dagster_failure, materialize, refresh_job
from netassets.pipeline.dagster.instance import REFRESH_JOB, is_refresh, unfinished_runs
from netassets.pipeline.dagster.refresh import refresh
from netassets.pipeline.engine.progress import Progress
from netassets.pipeline.engine.project import Options, Project


def ui_refresh_job(options: Options) -> dg.JobDefinition:
    def work(context: dg.OpExecutionContext) -> None:
        with as_dagster_failure():
            project = Project(options, refresh_downloads=True)
            build = partial(materialize, context.instance, context.log_event)
            stale = refresh(project, Progress(context.log.info), build)
        context.log.info(f"{len(stale)} steps were out of date. The results are in {project.folder.root}.")

    return refresh_job(work)


def refresh_schedule(project: Project) -> dg.ScheduleDefinition:
    def tick(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        if any(map(is_refresh, unfinished_runs(context.instance))):
            return dg.SkipReason("A refresh is already under way.")
        with as_dagster_failure():
            stale = Project(project.options, refresh_downloads=True).stale()
        return dg.RunRequest() if stale else dg.SkipReason("Everything is up to date.")

    study = project.study
    try:
        return dg.ScheduleDefinition(
            name="scheduled_refresh",
            job_name=REFRESH_JOB,
            cron_schedule=study.schedule,
            execution_timezone=study.timezone,
            execution_fn=tick,
            default_status=dg.DefaultScheduleStatus.RUNNING,
        )
    except dg.DagsterInvalidDefinitionError:
        raise InputError(
            f"{project.study_file}: `schedule: {study.schedule}` in `timezone: {study.timezone}` "
            'is not valid. Give five cron fields, such as "0 2 * * 1" for Mondays at 02:00, '
            "and a zone such as Europe/Paris."
        ) from None
