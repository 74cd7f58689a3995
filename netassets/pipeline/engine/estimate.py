"""A dry run that stores nothing: it reads a study's inputs, and times a trial of each kind of unit."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from netassets.core.jobs import Job, Unit
from netassets.pipeline.contract import Step
from netassets.pipeline.engine.builder import Builder
from netassets.pipeline.engine.fingerprints import unit_fingerprint
from netassets.pipeline.engine.memory import keep_the_heap_small
from netassets.pipeline.engine.progress import Progress
from netassets.pipeline.engine.project import Project
from netassets.pipeline.engine.threads import Threads, one_blas_thread
from netassets.store.folder import ResultsFolder
from netassets.store.outputs import OutputStore


@dataclass(frozen=True)
class WorkEstimate:
    step: Step
    units: int  # still to compute
    reused: int
    seconds: float  # on one core


def input_steps(project: Project) -> list[Step]:
    """The steps that read the user's files, and those between them."""
    stages = project.stages.values()
    return project.steps(stage.name for stage in stages if stage.group in ("inputs", "networks"))


@contextmanager
def dry_run(project: Project, progress: Progress) -> Iterator[Builder]:
    """A builder whose input steps are current. Those that were not are made in a temporary folder."""
    keep_the_heap_small()
    steps = input_steps(project)
    for step in steps:
        project.output(step)
    with tempfile.TemporaryDirectory() as temporary, one_blas_thread():
        project.store = OutputStore(ResultsFolder(Path(temporary)))
        builder = Builder(project, progress, Threads(1))
        for step in steps:
            builder.ensure(step)
        yield builder


def estimates(builder: Builder, stale: list[Step]) -> Iterator[WorkEstimate]:
    """The work left in each stale step that has units, and whose inputs are at hand."""
    project = builder.project
    for step in stale:
        stage = project.stages[step.asset]
        if not stage.units or not all(map(project.output, project.upstream(step))):
            continue
        builder.progress.begin(f"trial of {step}")
        job = builder.plan(step)
        assert isinstance(job, Job)
        units = {unit_fingerprint(stage, unit): unit for unit in job.units}
        kinds: dict[str, list[Unit]] = {}
        for key, unit in units.items():
            if key not in builder.units:
                kinds.setdefault(unit.kind, []).append(unit)
        seconds = sum(len(alike) * unit_seconds(alike[0], job.shared) for alike in kinds.values())
        missing = sum(map(len, kinds.values()))
        builder.progress.end()
        yield WorkEstimate(step, missing, len(units) - missing, seconds)


def unit_seconds(unit: Unit, shared: Any) -> float:
    """The time of one unit, at the second try: the first also pays for compiling and for what units share."""
    trial, share = unit.trial or (unit.call, 1.0)
    trial(shared)
    start = time.perf_counter()
    trial(shared)
    return (time.perf_counter() - start) * share
