"""What every run does, whether it is of the job `refresh` or of some assets: build steps, and report them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import dagster as dg

from netassets.core.errors import InputError
from netassets.pipeline.contract import Step
from netassets.pipeline.dagster.instance import REFRESH_JOB
from netassets.pipeline.dagster.reconcile import Emit, Reporter
from netassets.pipeline.engine.progress import Progress
from netassets.pipeline.engine.project import Project
from netassets.store.disk import FULL_DISK, is_full_disk

if TYPE_CHECKING:
    from netassets.pipeline.engine.builder import Builder


class Session:
    """One run's hold on the results folder. All of its steps share one view of the study."""

    def __init__(self, builder: "Builder", instance: dg.DagsterInstance) -> None:
        self.builder = builder
        self.reporter = Reporter(builder.project, instance)

    def in_order(self, steps: Iterable[Step]) -> list[Step]:
        """Within a stage the largest dataset goes first: its faults and its time matter most."""
        stages, main = list(self.builder.project.stages), self.builder.project.study.main_dataset
        return sorted(steps, key=lambda step: (stages.index(step.asset), step.partition != main))

    def build(self, step: Step, emit: Emit) -> dg.AssetMaterialization:
        """Make the step current. Earlier steps that it needs are reported; its own event is returned."""

        def report_earlier(earlier: Step) -> None:
            self.reporter.report(self.reporter.materialization(earlier, reused=False), emit)

        computed = self.builder.ensure(step, report_earlier)
        return self.reporter.materialization(step, reused=not computed)


@contextmanager
def open_session(project: Project, instance: dg.DagsterInstance, progress: Progress) -> Iterator[Session]:
    from netassets.pipeline.engine.builder import building  # the code server has no use for the numerics

    with building(project, progress) as builder:
        session = Session(builder, instance)
        session.reporter.reconcile()  # the events of this run will point to those of what it reads
        yield session


def materialize(
    instance: dg.DagsterInstance, emit: Emit, project: Project, steps: list[Step], progress: Progress
) -> None:
    """Build the steps within one op, and leave Dagster's picture equal to the store's."""
    with open_session(project, instance, progress) as session:
        for step in session.in_order(steps):
            session.reporter.report(session.build(step, emit), emit)
        session.reporter.reconcile()


def refresh_job(work: Callable[[dg.OpExecutionContext], None]) -> dg.JobDefinition:
    @dg.op
    def refresh_study(context: dg.OpExecutionContext) -> None:
        work(context)

    @dg.job(
        name=REFRESH_JOB,
        description="Reads the study again, and brings whatever is out of date up to date.",
        executor_def=dg.in_process_executor,
    )
    def job() -> None:
        refresh_study()

    return job


@contextmanager
def as_dagster_failure() -> Iterator[None]:
    """Show a fault in the user's input, or a full disk, as the run's plain message."""
    try:
        yield
    except Exception as error:
        if is_full_disk(error):
            raise dg.Failure(FULL_DISK, allow_retries=False) from None
        if isinstance(error, InputError):
            raise dg.Failure(str(error), allow_retries=False) from None
        raise
