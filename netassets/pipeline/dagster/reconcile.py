"""Keeps Dagster's picture of the assets equal to the store's, by reporting each difference as an event."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from itertools import groupby
from typing import Any

import dagster as dg
from dagster._core.definitions.asset_checks.asset_check_evaluation import (
    AssetCheckEvaluationTargetMaterializationData,  # a field of a public class, but not itself exported
)

from netassets.core.errors import InputError
from netassets.pipeline.contract import Step
from netassets.pipeline.dagster import inputs
from netassets.pipeline.dagster.instance import is_refresh
from netassets.pipeline.dagster.metadata import check_findings, observations, step_metadata
from netassets.pipeline.dagster.runless import report_planned, report_without_run
from netassets.pipeline.engine.project import Project
from netassets.store.fingerprint import fingerprint

Emit = Callable[[Any], None]  # stores an event about an asset, in a run or outside one

# The tags from which Dagster works out staleness. It writes them itself only for an asset's returned
# output, which has one version for all partitions of a run and cannot speak of other assets.
_DATA_VERSION = "dagster/data_version"
_IS_OUR_VERSION = "dagster/data_version_is_user_provided"
_CODE_VERSION = "dagster/code_version"
_INPUT_VERSION = "dagster/input_data_version"
_INPUT_EVENT = "dagster/input_event_pointer"

_RECENT_RUNS = 50
_ENDED_BADLY = [dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED]


class Reporter:
    """Tells Dagster of one view of the project. Events that belong to no run go straight to the instance."""

    def __init__(self, project: Project, instance: dg.DagsterInstance) -> None:
        self._project = project
        self._instance = instance
        self._without_run = partial(report_without_run, instance)
        self._file_readers = inputs.file_readers(project)
        self._findings = cache(partial(check_findings, project))
        self._records: dict[Step, dg.EventLogRecord | None] = {}
        self._load_latest([*map(inputs.settings_of, project.steps()), *project.steps()])

    def reconcile(self) -> None:
        """Report each input that has changed, and each current step that Dagster shows otherwise."""
        self.observe_inputs()
        ended_badly = self._last_failures()
        with inputs.without_downloading(self._project):
            current = list(filter(self._is_current, self._project.steps()))
        for step in current:
            record = self._latest(step)
            shows_failure = step.asset in ended_badly and self._last_plan_failed(step)
            if shows_failure:
                report_planned(self._instance, step.asset, step.partition or None)
            if (
                record is None
                or shows_failure
                or record.timestamp < ended_badly.get(step.asset, 0)
                or _versions(_tags(record)) != _versions(self._provenance(step))
            ):
                self.report(self.materialization(step, reused=True), self._without_run)

    def observe_inputs(self) -> None:
        with inputs.without_downloading(self._project):
            for step in self._project.steps():
                self._observe_inputs_of(step)

    def materialization(self, step: Step, reused: bool) -> dg.AssetMaterialization:
        """The event for a current step."""
        self._observe_inputs_of(step)
        metadata = step_metadata(self._project, step, reused)
        return dg.AssetMaterialization(
            step.asset, None, metadata, step.partition or None, self._provenance(step)
        )

    def report(self, event: dg.AssetMaterialization, emit: Emit) -> None:
        emit(event)
        self.follow_up(event, emit)

    def follow_up(self, event: dg.AssetMaterialization, emit: Emit) -> None:
        """Follow a materialization, once Dagster has it, with the results of the step's checks."""
        project, step = self._project, Step(event.asset_key.to_user_string(), event.partition or "")
        self._records[step] = self._fetch(step)
        for name, finding in self._findings(step).items():
            emit(self._check_result(step, name, finding))
            # Dagster heads a check with its latest result, so a failure elsewhere must come after a pass.
            if finding is None and step.partition and (failure := self._failure_of(step.asset, name)):
                self._without_run(failure)
        for observation in observations(project, step):
            emit(observation)

    def _failure_of(self, asset: str, check: str) -> dg.AssetCheckEvaluation | None:
        """The failed result of any partition that is current, and that Dagster has as such."""
        project = self._project
        for step in project.steps([asset]):
            shown = step in project.outputs and _version(self._latest(step)) == project.fingerprint(step)
            if shown and (finding := self._findings(step).get(check)):
                return self._check_result(step, check, finding)
        return None

    def _check_result(self, step: Step, name: str, finding: str | None) -> dg.AssetCheckEvaluation:
        record = self._latest(step)
        assert record is not None
        return dg.AssetCheckEvaluation(
            asset_key=dg.AssetKey(step.asset),
            check_name=name,
            partition=step.partition or None,
            passed=finding is None,
            severity=dg.AssetCheckSeverity.WARN,
            # A finding may hold a user's names, so it goes where Dagster shows plain text.
            metadata={} if finding is None else {"finding": dg.MetadataValue.text(finding)},
            target_materialization_data=AssetCheckEvaluationTargetMaterializationData(
                storage_id=record.storage_id, run_id=record.run_id, timestamp=record.timestamp
            ),
        )

    def _is_current(self, step: Step) -> bool:
        with suppress(InputError):  # a file that it rests on cannot be read
            return self._project.output(step) is not None
        return False

    def _observe_inputs_of(self, step: Step) -> None:
        if step.asset in self._file_readers:
            self._observe(inputs.files_of(step), inputs.observe_files(self._project, step))
        settings = inputs.observe_settings(self._project, step)
        if _version(self._latest(step)) == settings.version and not self._is_current(step):
            problem = {"problem": "The stored result was changed, damaged or deleted."}
            settings = inputs.Observed(f"lost-{settings.version}", settings.metadata | problem)
        self._observe(inputs.settings_of(step), settings)

    def _observe(self, source: Step, observed: inputs.Observed) -> None:
        if _version(self._latest(source)) == observed.version:
            return
        report, tags = self._without_run, {_DATA_VERSION: observed.version}
        report(dg.AssetMaterialization(source.asset, None, observed.metadata, source.partition or None, tags))
        if self._is_observed(source):
            report(dg.AssetObservation(source.asset, partition=source.partition, tags=tags))
        self._records[source] = self._fetch(source)

    def _is_observed(self, step: Step) -> bool:
        """Dagster shows an external partition's materialization, but its version is an observation's."""
        return step.asset not in self._project.stages and bool(step.partition)

    def _provenance(self, step: Step) -> dict[str, str]:
        """The step's version, and the events that Dagster now has for all that it reads."""
        project = self._project
        tags = {
            _DATA_VERSION: project.fingerprint(step),
            _IS_OUR_VERSION: "true",
            _CODE_VERSION: str(project.stages[step.asset].version),
        }
        read = [inputs.settings_of(step), *project.upstream(step)]
        if step.asset in self._file_readers:
            read.append(inputs.files_of(step))
        for asset, steps in groupby(sorted(read), lambda each: each.asset):
            records = [record for each in steps if (record := self._latest(each))]
            versions = [str(_version(record)) for record in records]
            tags[f"{_INPUT_VERSION}/{asset}"] = versions[0] if len(versions) == 1 else fingerprint(versions)
            tags[f"{_INPUT_EVENT}/{asset}"] = str(max((each.storage_id for each in records), default="NULL"))
        return tags

    def _last_failures(self) -> dict[str, float]:
        """When a run of each asset last failed or was canceled, which shows until it is reported again."""
        ended: dict[str, float] = {}
        for record in self._instance.get_run_records(
            dg.RunsFilter(statuses=_ENDED_BADLY), limit=_RECENT_RUNS
        ):
            if not is_refresh(record.dagster_run):
                for asset in self._assets_of(record.dagster_run):
                    ended[asset] = max(ended.get(asset, 0), record.end_time or 0)
        return ended

    def _last_plan_failed(self, step: Step) -> bool:
        key, instance = dg.AssetKey(step.asset), self._instance
        planned = instance.get_latest_planned_materialization_info(key, step.partition or None)
        run = instance.get_run_by_id(planned.run_id) if planned else None
        return run is not None and run.status in _ENDED_BADLY

    def _assets_of(self, run: dg.DagsterRun) -> list[str]:
        keys = [*(run.asset_selection or ()), *(check.asset_key for check in run.asset_check_selection or ())]
        return [key.to_user_string() for key in keys] or list(self._project.stages)

    def _latest(self, step: Step) -> dg.EventLogRecord | None:
        if step not in self._records:
            self._records[step] = self._fetch(step)
        return self._records[step]

    def _fetch(self, step: Step) -> dg.EventLogRecord | None:
        return next(iter(self._query([step]).records), None)

    def _load_latest(self, steps: list[Step]) -> None:
        """One query for an asset usually finds all of its partitions, where `_latest` makes one for each."""
        for _, group in groupby(steps, lambda step: step.asset):
            wanted = list(group)
            found = self._query(wanted)
            latest = {Step(wanted[0].asset, each.partition_key or ""): each for each in found.records[::-1]}
            is_all = len(found.records) < len(wanted)
            self._records |= {step: latest.get(step) for step in wanted if is_all or step in latest}

    def _query(self, steps: list[Step]) -> dg.EventRecordsResult:
        """The newest events of these partitions of one asset, as many as there are partitions."""
        first, instance = steps[0], self._instance
        fetch = instance.fetch_observations if self._is_observed(first) else instance.fetch_materializations
        partitions = [step.partition for step in steps] if first.partition else None
        return fetch(dg.AssetRecordsFilter(dg.AssetKey(first.asset), partitions), limit=len(steps))


def _tags(record: dg.EventLogRecord | None) -> dict[str, str]:
    event = record and (record.asset_materialization or record.asset_observation)
    return dict(event.tags or {}) if event else {}


def _version(record: dg.EventLogRecord | None) -> str | None:
    return _tags(record).get(_DATA_VERSION)


def _versions(tags: dict[str, str]) -> dict[str, str]:
    names = (_DATA_VERSION, _CODE_VERSION, _INPUT_VERSION)
    return {name: value for name, value in tags.items() if name.startswith(names)}
