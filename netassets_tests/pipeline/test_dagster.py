"""The Dagster definitions, and how Dagster's picture follows the store, without a server."""

import sqlite3
from functools import partial
from itertools import islice
from unittest.mock import Mock

import dagster as dg
import pytest
from sqlalchemy import Engine, event

from netassets.cli.ui import backfills
from netassets.core.errors import InputError
from netassets.pipeline.contract import Step
from netassets.pipeline.dagster import reconcile
from netassets.pipeline.dagster.definitions import build_definitions, load_definitions
from netassets.pipeline.dagster.instance import COMMAND_LINE_ORIGIN, is_from_command_line, open_instance
from netassets.pipeline.dagster.metadata import PROBLEM
from netassets.pipeline.dagster.refresh import refresh
from netassets.pipeline.dagster.runless import report_without_run
from netassets.pipeline.dagster.sensor import Watcher
from netassets.pipeline.engine.progress import Progress
from netassets.pipeline.engine.project import Options, Project
from netassets.store.disk import is_full_disk
from netassets.store.folder import ResultsFolder
from netassets_tests.running import edit


def launch(study, instance, *assets, **options):
    definitions = build_definitions(Project(Options(study)))
    return dg.materialize(
        definitions.assets, selection=assets, instance=instance, resources=definitions.resources, **options
    )


def latest(instance, step):
    wanted = dg.AssetRecordsFilter(dg.AssetKey(step.asset), [step.partition] if step.partition else None)
    return instance.fetch_materializations(wanted, limit=1).records[0].asset_materialization


def assert_same_versions(study, instance):
    project = Project(Options(study))
    for step in project.steps():
        assert latest(instance, step).tags["dagster/data_version"] == project.fingerprint(step), step


@pytest.fixture
def instance(study):
    with open_instance(Project(Options(study)).folder, print) as instance:
        yield instance


def test_the_lineage_is_what_each_stage_reads(small_study):
    project = Project(Options(small_study))
    definitions = build_definitions(project)
    dg.Definitions.validate_loadable(definitions)
    specs = {spec.key.to_user_string(): spec for spec in definitions.resolve_all_asset_specs()}
    assert all(spec.description for spec in specs.values())
    for name, stage in project.stages.items():
        files = {f"{name}_files"} if project.files(project.steps([name])[0]) else set()
        read = {dep.asset_key.to_user_string() for dep in specs[name].deps}
        assert read == {"study", *files, *stage.upstream} and read <= specs.keys()
        assert stage.table is None or "dagster/column_schema" in specs[name].metadata


def test_a_command_line_run_is_one_named_run_that_reports_every_step(study, instance):
    [run] = [record.dagster_run for record in instance.get_run_records()]
    assert run.job_name == "refresh" and is_from_command_line(run)
    assert_same_versions(study, instance)
    for step in Project(Options(study)).steps():
        assert PROBLEM not in latest(instance, step).metadata


def test_an_asset_launched_alone_reports_what_it_built_and_an_undone_edit_is_followed(study, instance):
    written = study.read_bytes()
    edit(study, lambda settings: settings["biomarkers"].update(top_genes=20))
    result = launch(study, instance, "go_enrichment", "comparisons")
    events = [event.materialization for event in result.get_asset_materialization_events()]
    reused = {event.asset_key.to_user_string(): event.metadata["reused"].value for event in events}
    assert reused == {"biomarkers": False, "go_enrichment": False, "comparisons": True}
    version = Project(Options(study)).fingerprint(Step("biomarkers"))
    assert latest(instance, Step("biomarkers")).tags["dagster/data_version"] == version
    assert "biomarkers" in {each.asset_key.to_user_string() for each in result.get_asset_check_evaluations()}

    study.write_bytes(written)
    project = Project(Options(study))
    watcher = Watcher(project.options, project.folder)
    watcher.look(instance)
    assert_same_versions(study, instance)
    assert [watcher.look(instance) for _ in range(2)][-1] == "Nothing has changed."


def test_a_range_of_partitions_keeps_their_own_versions_and_checks(study, instance):
    cohorts = list(Project(Options(study)).study.cohorts)
    ends = {
        "dagster/asset_partition_range_start": cohorts[0],
        "dagster/asset_partition_range_end": cohorts[-1],
    }
    result = launch(study, instance, "raw_expression", "corrected_expression", tags=ends)
    assert result.asset_materializations_for_node("corrected_expression")
    assert_same_versions(study, instance)
    checked = {(each.check_name, each.partition) for each in result.get_asset_check_evaluations()}
    assert {("has_few_missing_values", cohort) for cohort in cohorts} <= checked


def test_a_failed_partition_heads_its_check_however_many_pass_after_it(study, instance, monkeypatch):
    def findings(project, step):
        return {"has_few_missing_values": "Too many." if step.partition == "cohort1" else None}

    monkeypatch.setattr(reconcile, "check_findings", findings)
    reporter = reconcile.Reporter(Project(Options(study)), instance)
    reporter.reconcile()
    event = reporter.materialization(Step("raw_expression", "cohort2"), reused=True)
    key = dg.AssetCheckKey(dg.AssetKey("raw_expression"), "has_few_missing_values")
    for _ in range(3):
        reporter.report(event, partial(report_without_run, instance))
        history = instance.event_log_storage.get_asset_check_execution_history(key, limit=2)
        shown = [(each.partition, each.status.value) for each in history]
        assert shown == [("cohort1", "FAILED"), ("cohort2", "SUCCEEDED")]


def test_a_preview_that_fails_stops_no_run(study, instance, monkeypatch):
    monkeypatch.setattr("netassets.report.previews.preview_plot", lambda *_: 1 / 0)
    assert launch(study, instance, "verdict").success
    metadata = latest(instance, Step("verdict")).metadata
    assert "ZeroDivisionError" in metadata[PROBLEM].value and "preview" in metadata


def test_a_killed_command_line_run_does_not_stay_started(study, instance):
    project, run_id = Project(Options(study)), "0" * 8 + "-0000" * 3 + "-" + "0" * 12
    status = dg.DagsterRunStatus
    instance.add_run(
        dg.DagsterRun("refresh", run_id, status=status.STARTED, remote_job_origin=COMMAND_LINE_ORIGIN)
    )
    watcher = Watcher(project.options, project.folder)
    with Project(Options(study)).writing(print):  # as a living run does
        watcher.look(instance)
    assert instance.get_run_by_id(run_id).status == status.STARTED
    watcher.look(instance)
    assert instance.get_run_by_id(run_id).status == status.CANCELED


def test_terminate_stops_a_command_line_run(study, instance):
    def press_terminate(_):
        if not (run := instance.get_run_records(limit=1)[0].dagster_run).is_finished:
            assert instance.run_coordinator.cancel_run(run.run_id)

    edit(study, lambda settings: settings["experiments"]["main"].update(repeats=1000))
    with pytest.raises(KeyboardInterrupt):
        refresh(Project(Options(study, workers=1)), Progress(press_terminate, interval=0))
    assert instance.get_run_records(limit=1)[0].dagster_run.status == dg.DagsterRunStatus.CANCELED


def test_a_disk_that_fills_while_dagster_writes_is_told_as_that(study, capfd):
    def allow_no_growth(connection, _):
        connection.execute("PRAGMA max_page_count = 1")

    edit(study, lambda settings: settings["biomarkers"].update(top_genes=20))
    event.listen(Engine, "connect", allow_no_growth)
    try:
        with pytest.raises(Exception) as failure:
            refresh(Project(Options(study, workers=1)), Progress(print))
    finally:
        event.remove(Engine, "connect", allow_no_growth)
    assert is_full_disk(failure.value) and capfd.readouterr().err == ""
    assert not is_full_disk(sqlite3.OperationalError("a cohort named 'disk is full'"))


def test_the_reason_for_a_mistyped_study_is_not_markdown(tmp_path):
    (tmp_path / "study.yaml").write_text("'![x](x.png)': 1\n")
    [spec] = load_definitions(Options(tmp_path)).resolve_all_asset_specs()
    assert r"\!\[x\]\(x\.png\)" in spec.description


def test_a_tick_skips_until_a_file_changes(study):
    edit(study, lambda settings: settings.update(schedule="0 2 * * *"))
    definitions = build_definitions(Project(Options(study)))
    [schedule] = definitions.schedules
    with dg.instance_for_test() as instance, dg.build_schedule_context(instance) as context:
        assert schedule.evaluate_tick(context).skip_message
        with (study.parent / "gene_sets.gmt").open("a") as file:
            file.write("new\tset\tA\tB\n")
        assert schedule.evaluate_tick(context).run_requests


@pytest.mark.parametrize(
    ("status", "running", "looks"),
    [("REQUESTED", False, True), ("REQUESTED", True, False), ("CANCELING", True, True)],
)
def test_a_backfill_goes_on_at_once_unless_it_waits_for_a_run(monkeypatch, status, running, looks):
    from dagster._core.execution.backfill import BulkActionStatus
    from dagster._daemon import backfill, controller

    monkeypatch.setattr(controller, "DEFAULT_DAEMON_INTERVAL_SECONDS", 30)  # these fail if the name is gone
    monkeypatch.setattr(backfill, "execute_backfill_jobs", advance := Mock(return_value=[]))
    backfills.quicken_backfills()
    context, shutdown = Mock(), Mock()
    context.instance.get_backfills.return_value = [
        Mock(status=BulkActionStatus[status], backfill_timestamp=0)
    ]
    context.instance.get_run_records.return_value = [Mock()] if running else []
    list(islice(backfill.execute_backfill_iteration_loop(context, Mock(), shutdown), 3))
    assert advance.called == looks and shutdown.wait.call_args.args[0] <= backfills.POLL_SECONDS


def test_an_odd_results_folder_is_named_where_links_cannot_be_made(tmp_path, monkeypatch):
    monkeypatch.setattr("pathlib.Path.symlink_to", Mock(side_effect=OSError(1, "A privilege is not held")))
    refusal = pytest.raises(InputError, match="Choose another folder with --results")
    with refusal, open_instance(ResultsFolder(tmp_path / "run #2"), print):
        pass
