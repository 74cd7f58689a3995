"""Brings one step up to date, computing only the units that are not stored."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import pandas as pd

from netassets.core.dataset import Memo
from netassets.core.errors import InputError
from netassets.core.jobs import Arrays, Job, Tables
from netassets.intake.gene_table import forget_gene_names
from netassets.pipeline.contract import Outputs, Stage, Step
from netassets.pipeline.engine.cluster import Cluster
from netassets.pipeline.engine.fingerprints import unit_fingerprint
from netassets.pipeline.engine.memory import forget_prepared, keep_the_heap_small, release_memory
from netassets.pipeline.engine.progress import Progress
from netassets.pipeline.engine.project import Project
from netassets.pipeline.engine.threads import Executor, Threads, one_blas_thread
from netassets.schema import TABLES
from netassets.store.fingerprint import has_checksum
from netassets.store.outputs import Output
from netassets.store.units import UnitStore


class Builder:
    """Use it while holding the results folder's lock, as `building` does."""

    def __init__(self, project: Project, progress: Progress, executor: Executor) -> None:
        self.project = project
        self.progress = progress
        self._memo = Memo()
        self.units = UnitStore(project.folder)
        self._executor = executor

    def ensure(self, step: Step, on_earlier: Callable[[Step], None] = lambda step: None) -> bool:
        """Make the step current, after any earlier step that is not. Returns whether there was work to do."""
        if self.project.output(step):
            return False
        for earlier in self.project.upstream(step):
            if self.ensure(earlier, on_earlier):
                on_earlier(earlier)
        self.progress.begin(str(step))
        self.project.outputs[step] = self._build(step)
        release_memory()
        self.progress.end()
        return True

    def plan(self, step: Step) -> Outputs | Job[Outputs]:
        """Call the stage with what it declares. The steps that it reads must be current."""
        project, stage = self.project, self.project.stages[step.asset]
        if not stage.per:  # the partitions of a stage share what they read; any other step has the memory
            self._memo = Memo()
            release_memory()
        memo = self._memo if stage.per else Memo()
        return project.call(
            step, project.outputs, self.progress.tell, memo, project.fingerprint(step), project.folder
        )

    def _build(self, step: Step) -> Output:
        project, stage = self.project, self.project.stages[step.asset]
        made = self.plan(step)
        keys: list[str] = []
        if isinstance(made, Job):
            forget_gene_names()
            release_memory()
            keys = [unit_fingerprint(stage, unit) for unit in made.units]
            made = self._run(made, keys)
        for file, checksum in project.checksums(step).items():
            if not has_checksum(file.path, checksum):
                raise InputError(f"{file.path} changed during the run. Run again once it is fully written.")
        tables, files = tables_with_checks(stage, step, made), project.file_rows(step)
        return project.store.put(project.fingerprint(step), tables, made.files, made.published, keys, files)

    def _run(self, job: Job[Outputs], keys: list[str]) -> Outputs:
        units = dict(zip(keys, job.units, strict=True))
        missing = {key: unit for key, unit in units.items() if key not in self.units}
        self.progress.expect([unit.kind for unit in missing.values()], len(units) - len(missing))
        if missing:
            for key, result in self._executor.map(job.shared, missing):
                self.units.put(key, result)
                self.progress.advance(units[key].kind)
        forget_prepared(job.shared)

        def stored(key: str) -> Arrays:
            result = self.units.get(key)
            if result is None:
                self.progress.tell(f"A stored unit of {units[key].kind} is damaged, and is computed again.")
                [(_, result)] = self._executor.map(job.shared, {key: units[key]})
                self.units.put(key, result)
            return result

        return job.collect(map(stored, keys))


def tables_with_checks(stage: Stage, step: Step, made: Outputs) -> Tables:
    if undeclared := made.tables.keys() - stage.tables:
        raise RuntimeError(f"{stage.name} made tables that it does not declare: {sorted(undeclared)}")
    findings = {check.__name__: check(made.tables) for check in stage.checks}
    rows = [(step.asset, step.partition or None, name, not found, found) for name, found in findings.items()]
    return made.tables | {"checks": pd.DataFrame(rows, columns=TABLES["checks"].names)}


@contextmanager
def building(project: Project, progress: Progress) -> Iterator[Builder]:
    executor: Executor = (
        Cluster(project.cluster, progress.tell) if project.cluster else Threads(project.threads)
    )
    keep_the_heap_small()
    with project.writing(progress.tell), one_blas_thread():
        try:
            yield Builder(project, progress, executor)
        finally:
            executor.close()
