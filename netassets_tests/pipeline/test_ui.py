"""A real `netassets ui` on a tiny study. The tests share one server, and each leaves the study as it was."""

import os
import shutil
import signal
import threading
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client
from playwright.sync_api import expect, sync_playwright
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from netassets.pipeline.engine.project import Options, Project
from netassets.simulation import write_simulation
from netassets_tests.running import assert_same_tables, edit, free_port, netassets, query, wait_until
from netassets_tests.server import Publisher
from netassets_tests.ui_server import PATIENCE, UI, is_alive

TINY = {
    "workers": 1,
    "networks": {"ppi": "ppi.tsv"},
    "experiments": {"main": {"features": ["gene", "ppi_edge"], "repeats": 1, "folds": 3}},
    **dict.fromkeys(("robustness", "biomarkers", "transfer", "model", "markers", "signature"), False),
}
LATEST = "https://example.org/latest/ppi.tsv"


@pytest.fixture(scope="module")
def publisher(tmp_path_factory):
    publisher = Publisher(tmp_path_factory.mktemp("cache"))
    threading.Thread(target=publisher.serve_forever, daemon=True).start()
    yield publisher
    publisher.go_offline()


@pytest.fixture(scope="module")
def ui(tmp_path_factory, publisher):
    """The server, started with no results. The first cohort fails a check, for its missing values."""
    folder = tmp_path_factory.mktemp("ui") / "study"
    write_simulation(folder, 200, 100, 300, 2, "edges", 0)
    edit(folder / "study.yaml", lambda study: study.update(TINY))
    expression = pd.read_csv(folder / "cohort1" / "expression.tsv", sep="\t", index_col=0)
    missing = np.random.default_rng(0).random(expression.shape) < 0.07
    expression.mask(missing).to_csv(folder / "cohort1" / "expression.tsv", sep="\t")
    environment = os.environ | {
        "NETASSETS_MIRROR": f"http://127.0.0.1:{publisher.server_port}",
        "NETASSETS_CACHE": str(publisher.cache),
        "NETASSETS_UI_TOKEN": "",
        "no_proxy": "127.0.0.1",
    }
    with UI(folder / "study.yaml", environment) as ui:
        yield ui


@pytest.fixture
def built(ui):
    """The server, once it shows every step as current."""
    if Project(Options(ui.study)).stale():
        assert ui.outcome(ui.launch()) == "SUCCESS"
    marked(ui)
    return ui


def marked(ui):
    """Wait until Dagster has the study's steps and marks those that the store lacks. Returns the latter."""
    project = Project(Options(ui.study))
    wanted = {tuple(step): step in project.stale() for step in project.steps()}
    ui.wait(lambda: {step: mark != "FRESH" for step, mark in ui.marks().items()} == wanted)
    return {step for step, is_stale in wanted.items() if is_stale}


@contextmanager
def restoring(*paths):
    contents = {path: path.read_bytes() for path in paths}
    try:
        yield
    finally:
        for path, content in contents.items():
            path.write_bytes(content)


def drop_last_line(path):
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))


def test_materialize_all_builds_everything_from_nothing(ui, tmp_path):
    assert set(ui.marks().values()) == {"MISSING"} and not (ui.results / "netassets.duckdb").exists()
    assert ui.materialize_all() == "COMPLETED_SUCCESS"
    assert set(ui.marks().values()) == {"FRESH"} and ("cv_scores", "pooled") in ui.marks()
    assert (ui.results / "report.html").is_file()
    tags = [{tag["key"]: tag["value"] for tag in run["tags"]} for run in ui.runs().values()]
    ranges = {
        tuple(each.get(f"dagster/asset_partition_range_{end}") for end in ("start", "end")) for each in tags
    }
    assert {("cohort1", "cohort2"), ("cohort1", "pooled")} <= ranges  # and not a run for each partition

    netassets("run", ui.study, "--results", tmp_path / "results")
    assert_same_tables(tmp_path / "results", ui.results)


def test_only_the_token_gets_in(ui):
    body = {"json": {"query": "{version}"}}
    for method, path, options in [
        ("GET", "/runs", {}),
        ("GET", "/results/report.html", {}),
        ("POST", "/graphql", body),
    ]:
        assert ui.request(method, path, **options).status_code == 401
        assert ui.request(method, path, params={"token": "guess"}, **options).status_code == 401
    cookies = ui.request("GET", "/", params={"token": ui.token}).cookies
    assert ui.request("POST", "/graphql", cookies=cookies, **body).json()["data"]["version"] == dg.__version__

    def open_socket(**headers):
        address = f"ws://127.0.0.1:{ui.port}/graphql"
        with connect(
            address,
            subprotocols=["graphql-ws"],
            additional_headers=headers,
            proxy=None,
            open_timeout=PATIENCE,
        ) as socket:
            socket.send('{"type": "connection_init"}')
            return socket.recv(PATIENCE)

    assert "connection_ack" in open_socket(Authorization=f"Bearer {ui.token}")
    with pytest.raises(InvalidStatus, match="403"):
        open_socket()

    processes = ui.processes()
    assert not any(ui.token in word for process in processes for word in process.cmdline())
    listening = [
        each for process in processes for each in process.net_connections() if each.status == "LISTEN"
    ]
    assert [tuple(each.laddr) for each in listening] == [("127.0.0.1", ui.port)]
    sockets = {each.laddr for process in processes for each in process.net_connections("unix") if each.laddr}
    assert sockets and all(Path(path).parent.stat().st_mode & 0o077 == 0 for path in sockets)


def test_a_second_ui_on_the_same_results_is_refused(ui):
    assert "Another `netassets ui`" in netassets("ui", ui.study, "--port", free_port(), status=2)


def test_edits_are_marked_unasked_and_so_is_their_undoing(built):
    ui, folder = built, built.study.parent
    with restoring(folder / "ppi.tsv"):
        drop_last_line(folder / "ppi.tsv")
        stale = marked(ui)
        assert {("ppi_graph", ""), ("cv_scores", "pooled"), ("verdict", ""), ("report", "")} <= stale
        assert ("corrected_expression", "") not in stale
    with restoring(ui.study):
        edit(ui.study, lambda study: study["experiments"]["main"].update(repeats=2))
        stale = marked(ui)
        assert ("cv_scores", "cohort2") in stale and ("ppi_graph", "") not in stale
        edit(ui.study, lambda study: study["cohorts"].update(added=study["cohorts"]["cohort2"]))
        stale = marked(ui)
        assert ("raw_expression", "added") in stale and ("raw_expression", "cohort2") not in stale
    assert not marked(ui)


def test_a_check_has_a_result_for_each_partition_and_a_later_pass_hides_no_failure(built):
    checks = built.ask(
        """{assetNodes(assetKeys: [{path: ["raw_expression"]}]) {assetChecksOrError {... on AssetChecks {
            checks {name executionForLatestMaterialization {status} partitionStatuses {
                ... on AssetCheckDefaultPartitionStatuses {succeededPartitions failedPartitions}}
        }}}}}"""
    )[0]["assetChecksOrError"]["checks"]
    [check] = [each for each in checks if each["name"] == "has_few_missing_values"]
    assert check["partitionStatuses"] == {"succeededPartitions": ["cohort2"], "failedPartitions": ["cohort1"]}
    assert check["executionForLatestMaterialization"]["status"] == "FAILED"


def test_a_partition_that_failed_is_green_again_once_its_file_is_mended(built):
    ui, expression = built, built.study.parent / "cohort1" / "expression.tsv"

    def failed():
        return ui.assets("partitionStats {numFailed}")["raw_expression"]["partitionStats"]["numFailed"]

    with restoring(expression):
        expression.write_text("nothing\n")
        assert ui.outcome(ui.launch("raw_expression", "cohort1")) == "FAILURE" and failed() == 1
    ui.wait(lambda: failed() == 0)
    blamed = 'latestRunForPartition(partition: "cohort1") {status}'  # the page has a red banner for it
    ui.wait(lambda: ui.assets(blamed)["raw_expression"]["latestRunForPartition"] is None)
    assert not marked(ui)


def test_a_mistyped_study_shows_its_reason_and_then_the_graph(built):
    ui = built
    with restoring(ui.study):
        edit(ui.study, lambda study: study.update(experimnets={}))
        error = ui.wait(lambda: ui.assets("description").get("the_study_has_an_error"))
        assert "experimnets" in error["description"]
    assert not marked(ui)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_browser_reaches_the_verdict_the_classes_and_the_report(built):
    ui = built
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1800, "height": 1400})
        page.set_default_timeout(PATIENCE * 1000)
        page.context.route(lambda url: not url.startswith(ui.address), lambda route: route.abort())

        def shows(text):
            expect(page.get_by_text(text).filter(visible=True).first).to_be_visible(timeout=PATIENCE * 1000)

        page.goto(f"{ui.address}/assets/verdict?token={ui.token}")
        for (sentence,) in query(ui.results, "SELECT sentence FROM verdict"):
            shows(sentence)
        plot = page.locator("img[src='/plots/verdict.png']").first
        assert plot.evaluate("image => image.decode().then(() => image.naturalWidth)") > 200
        page.get_by_role("link", name="Open the report").click()
        page.wait_for_url("**/results/report.html")
        shows("Does the network help?")

        page.goto(f"{ui.address}/assets/raw_expression?view=partitions&partition=cohort1")
        [(poor, good)] = query(ui.results, "SELECT poor, good FROM cohorts WHERE cohort = 'cohort1'")
        shows(f"{poor} poor and {good} good")
        for (kind,) in query(ui.results, "SELECT kind FROM input_notes WHERE source = 'cohort1'")[:1]:
            shows(kind)


def test_a_tick_fetches_a_new_release(built, publisher):
    ui, network = built, built.study.parent / "ppi.tsv"
    lines = network.read_bytes().splitlines(keepends=True)
    publisher.put(LATEST, b"".join(lines))
    with restoring(ui.study):
        edit(ui.study, lambda study: study.update(networks={"ppi": {"url": LATEST}}, report=False))
        ui.wait(lambda: ui.marks().get(("ppi_graph", "")) == "STALE" and "report" not in ui.assets())
        assert not publisher.answers  # looking at a study downloads nothing
        assert ui.outcome(ui.launch("ppi_graph")) == "SUCCESS"

        publisher.put(LATEST, b"".join(lines[:-50]))
        edit(ui.study, lambda study: study.update(schedule="* * * * *"))
        ui.wait(lambda: query(ui.results, "SELECT edges FROM networks") == [(250,)])
        [run] = [run for run in ui.runs().values() if "dagster/schedule_name" in str(run["tags"])]
        assert run["jobName"] == "refresh" and ui.outcome(run["id"]) == "SUCCESS"
    ui.wait(lambda: "report" in ui.assets())


def test_a_run_goes_to_a_dask_cluster(ui):
    options = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with Client(host="127.0.0.1", **options) as client, restoring(ui.study):
        edit(ui.study, lambda study: study.update(cluster=client.scheduler.address, seed=1))
        assert ui.outcome(ui.launch("cv_scores", "cohort2")) == "SUCCESS"
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 2


def test_a_command_line_run_can_be_run_again_and_terminated_and_a_killed_run_fails(ui):
    def again(run):
        query = """mutation($run: String!) {
            launchRunReexecution(reexecutionParams: {parentRunId: $run, strategy: ALL_STEPS}) {
                ... on LaunchRunSuccess {run {id}} ... on Error {message}}}"""
        new = ui.ask(query, run=run)["run"]["id"]
        ui.wait(lambda: ui.runs()[new]["status"] == "STARTED")
        return new

    with restoring(ui.study):
        edit(ui.study, lambda study: study.update(report=False))
        netassets("run", ui.study)
        first = next(iter(ui.runs()))
        edit(ui.study, lambda study: study["experiments"]["main"].update(repeats=1000))
        run = again(first)
        ui.ask("mutation($run: String!) {terminateRun(runId: $run) {__typename}}", run=run)
        assert ui.outcome(run) == "CANCELED"
        run = again(first)
        max(ui.processes(), key=psutil.Process.create_time).kill()
        assert ui.outcome(run) == "FAILURE"


def test_closing_the_terminal_during_a_run_leaves_nothing_behind(ui):
    """It comes last, since it stops the server."""
    edit(ui.study, lambda study: study["experiments"]["main"].update(repeats=1000))
    run = ui.launch()
    ui.wait(lambda: ui.runs()[run]["status"] == "STARTED")
    processes = ui.processes()
    ui.process.send_signal(signal.SIGHUP)
    assert ui.process.wait(PATIENCE) == 0
    wait_until(lambda: not any(map(is_alive, processes)))
    assert ui.port not in {each.laddr.port for each in psutil.net_connections() if each.status == "LISTEN"}
    with dg.DagsterInstance.from_config(str(ui.results / "_netassets" / "dagster")) as instance:
        assert instance.get_run_by_id(run).status == dg.DagsterRunStatus.CANCELED
