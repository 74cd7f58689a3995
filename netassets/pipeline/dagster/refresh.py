"""Brings the whole study up to date. A run with nothing to do does not wait for Dagster to be imported."""

from collections.abc import Callable

from netassets.pipeline.contract import Step
from netassets.pipeline.engine.progress import Progress
from netassets.pipeline.engine.project import Project
from netassets.store.folder import DATABASE, MODEL, REPORT
from netassets.store.publish import Publisher

Build = Callable[[Project, list[Step], Progress], None]


def _in_new_run(project: Project, stale: list[Step], progress: Progress) -> None:
    if stale:
        from netassets.pipeline.engine.compiling_ahead import compiling_ahead

        with compiling_ahead(1 if project.cluster else project.threads):
            from netassets.pipeline.dagster.command_line import build_in_new_run

            build_in_new_run(project, stale, progress)


def refresh(project: Project, progress: Progress, build: Build = _in_new_run) -> list[Step]:
    """Bring the study up to date, and return the steps that were out of date."""
    project.fingerprint(project.steps()[-1])  # a missing file is named before a results folder is made
    with project.writing(progress.tell):
        stale = project.stale()
        if stale:
            Publisher(project.folder, progress.tell).refuse_foreign([DATABASE, MODEL, REPORT])
            progress.plan(len(stale))
        build(project, stale, progress)
        project.store.keep_only({project.fingerprint(step) for step in project.steps()})
    return stale
