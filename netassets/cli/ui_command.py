"""`netassets ui`: Dagster's code server, daemon and web server, pointed at one study."""

import os
import signal
import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import dagster as dg
import requests
import yaml
from filelock import FileLock, Timeout

from netassets.cli.terminal import say, warn
from netassets.cli.ui.access import TOKEN_VARIABLE, choose_token
from netassets.cli.ui.processes import Services
from netassets.cli.ui.webserver import HOST
from netassets.core.errors import InputError
from netassets.pipeline.dagster.definitions import build_definitions, outline
from netassets.pipeline.dagster.instance import DEFINITIONS, end_dead_runs, open_instance
from netassets.pipeline.dagster.links import SERVED_VARIABLE
from netassets.pipeline.engine.project import Project

WATCH_SECONDS = 2
LONG_SECONDS = "3600"


def serve(project: Project, port: int) -> int:
    """Serve until we are stopped (0), or one of Dagster's processes ends (1)."""
    token = choose_token()
    _require_free(port)
    build_definitions(project)  # a fault in the schedule is told here, not in the server's log
    _on_stop_signals(signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        open_instance(project.folder, warn) as instance,
        _only_ui_of(project),
        tempfile.TemporaryDirectory(prefix="netassets-") as private,
    ):
        say(f"The Dagster UI for {project.study.name} is starting. Ctrl-C stops it.")
        end_dead_runs(instance, of_command_line=False)
        try:
            environment = _environment(project, instance, private)
            with closing(Services(instance.root_directory, environment)) as services:
                try:
                    _start(services, Path(private), port, token)
                    _reload_on_edits(project, services, port, token)
                finally:
                    _on_stop_signals(signal.SIG_IGN)  # a second Ctrl-C must not cut the tidying short
        finally:
            end_dead_runs(instance, of_command_line=False)
        warn("One of Dagster's processes ended, so the UI has stopped. Finished work is kept.")
        return 1
    return 0


def _require_free(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise InputError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Choose another with --port."
        ) from None


def _on_stop_signals(handler: "signal._HANDLER") -> None:
    """Those that this system has. One that is ignored, as SIGHUP is under `nohup`, stays so."""
    for number in signal.Signals:
        stops = number.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
        if stops and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, handler)


@contextmanager
def _only_ui_of(project: Project) -> Iterator[None]:
    """Two daemons on one run history would launch each other's runs."""
    try:
        held = FileLock(project.folder.own / "ui.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another `netassets ui` is serving {project.folder.root}. Use that one, or stop it first."
        ) from None
    with held:
        yield


def _environment(project: Project, instance: dg.DagsterInstance, private: str) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name != TOKEN_VARIABLE}
    return {
        **inherited,
        **project.options.environment(),
        "NETASSETS_RESULTS": str(project.folder.root),
        SERVED_VARIABLE: "1",
        "DAGSTER_HOME": instance.root_directory,
        "DAGSTER_SCHEDULE_GRPC_TIMEOUT_SECONDS": LONG_SECONDS,  # a tick may download a new release
        "DAGSTER_SENSOR_GRPC_TIMEOUT_SECONDS": LONG_SECONDS,  # or take the checksums of large files
        "PYTHONWARNINGS": "ignore",
        "TMPDIR": private,  # Dagster puts its sockets there, where no other user can reach them
    }


def _start(services: Services, private: Path, port: int, token: str) -> None:
    """One code server, which the web server and the daemon share, so that a reload reaches both."""
    address: str | tuple[str, int]
    if hasattr(socket, "AF_UNIX"):
        family, address = socket.AF_UNIX, str(private / "code")
        location = {"socket": address}
    else:
        with socket.create_server((HOST, 0)) as free:
            family, address = socket.AF_INET, free.getsockname()
        location = {"host": HOST, "port": address[1]}
    options = [f"--{name}={value}" for name, value in location.items()]
    options += ["--module-name", DEFINITIONS, "--location-name", DEFINITIONS, "--heartbeat-ttl", LONG_SECONDS]
    services.start(["dagster", "code-server", "start", *options, "--log-level", "error"])
    while services.are_running() and not _answers(family, address):
        time.sleep(0.2)

    workspace = private / "workspace.yaml"
    workspace.write_text(
        yaml.safe_dump({"load_from": [{"grpc_server": {**location, "location_name": DEFINITIONS}}]})
    )
    shared = ["--workspace", str(workspace)]
    services.start(
        ["dagster-webserver", *shared, "--host", HOST, "--port", str(port), "--dagster-log-level", "error"],
        **{TOKEN_VARIABLE: token},
    )
    services.start(["dagster-daemon", "run", *shared, "--log-level", "error"])


def _answers(family: int, address: str | tuple[str, int]) -> bool:
    with socket.socket(family) as probe:
        return probe.connect_ex(address) == 0


def _reload_on_edits(project: Project, services: Services, port: int, token: str) -> None:
    """For as long as Dagster runs, have it load new cohorts, stages and schedules as the study gains them."""
    loaded = outline(project.options)
    while services.are_running():
        if (current := outline(project.options)) != loaded:
            # A server that is still starting is tried again at the next turn.
            with suppress(requests.RequestException), requests.Session() as session:
                session.trust_env = False  # no proxy stands between us and our own server
                session.post(
                    f"http://{HOST}:{port}/graphql",
                    json={"query": "mutation { reloadWorkspace { __typename } }"},
                    headers={"Authorization": f"Bearer {token}"},
                    timeout=300,
                ).raise_for_status()
                loaded = current
                if isinstance(current, str):
                    warn(f"The study cannot be read: {current}")
        time.sleep(WATCH_SECONDS)
