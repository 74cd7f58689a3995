"""Dagster's run history, kept in the results folder so that the command line and the UI share it."""

import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dagster as dg
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteJobOrigin, RemoteRepositoryOrigin

from netassets.core.errors import InputError, causes
from netassets.store.disk import explaining_full_disk
from netassets.store.folder import ResultsFolder, remove

Tell = Callable[[str], None]

REFRESH_JOB = "refresh"
DEFINITIONS = "netassets.pipeline.dagster.definitions"  # the module, which also names the UI's code location
# Where the UI finds the job of a `netassets run`, to run it again. Runs that the UI launches name a server.
COMMAND_LINE_ORIGIN = RemoteJobOrigin(
    RemoteRepositoryOrigin(RegisteredCodeLocationOrigin(DEFINITIONS), "__repository__"), REFRESH_JOB
)

SETTINGS = """\
telemetry: {enabled: false}
nux: {enabled: false}
python_logs: {python_log_level: INFO}
compute_logs: {module: dagster.core.storage.noop_compute_log_manager, class: NoOpComputeLogManager}
run_launcher: {module: netassets.pipeline.dagster.launcher, class: Launcher}
run_queue: {max_concurrent_runs: 3, dequeue_interval_seconds: 1}
retention: {sensor: {purge_after_days: 1}}
"""

_STATUS = dg.DagsterRunStatus
_UNFINISHED = [_STATUS.QUEUED, _STATUS.NOT_STARTED, _STATUS.STARTING, _STATUS.STARTED, _STATUS.CANCELING]


@contextmanager
def open_instance(folder: ResultsFolder, tell: Tell) -> Iterator[dg.DagsterInstance]:
    with explaining_full_disk(folder.own), ExitStack() as stack:
        if not folder.dagster_home.exists():
            with folder.locked(tell):
                _create_home(folder)
        settings = folder.dagster_home / "dagster.yaml"
        if not settings.is_file() or settings.read_bytes() != SETTINGS.encode():
            folder.write(settings, SETTINGS.encode())
        try:
            instance = stack.enter_context(_opened(folder.dagster_home))
        except Exception as error:
            if not is_damage(error):
                raise
            start_afresh(folder, tell)
            instance = stack.enter_context(_opened(folder.dagster_home))
        yield instance


def is_damage(error: BaseException) -> bool:
    """Whether SQLite found one of the history's files corrupt."""
    codes = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
    return any(getattr(cause, "sqlite_errorcode", 0) & 0xFF in codes for cause in causes(error))


def start_afresh(folder: ResultsFolder, tell: Tell) -> None:
    tell("Dagster's run history is damaged, and starts afresh. No result is lost.")
    with folder.locked(tell):
        remove(folder.dagster_home)
        _create_home(folder)


def _create_home(folder: ResultsFolder) -> None:
    """It is set up aside, since Dagster cannot open a home that a kill left half made."""
    if not folder.dagster_home.exists():
        with folder.scratch() as scratch:
            (scratch / "dagster.yaml").write_text(SETTINGS)
            with _opened(scratch):
                pass
            scratch.rename(folder.dagster_home)


@contextmanager
def _opened(home: Path) -> Iterator[dg.DagsterInstance]:
    with _plain_path(home) as path, dg.DagsterInstance.from_config(path) as instance:
        # Each of these creates one of its three stores, or meets the damage in it.
        instance.get_run_records(limit=1)
        instance.get_asset_keys(limit=1)
        instance.all_instigator_state()
        yield instance


@contextmanager
def _plain_path(folder: Path) -> Iterator[str]:
    """Dagster takes its home's path for a pattern and for part of a URL, so an odd one is given as a link."""
    if set(str(folder)).isdisjoint("[*?#%"):
        yield str(folder)
        return
    with tempfile.TemporaryDirectory() as temporary:
        link = Path(temporary) / "home"
        try:
            link.symlink_to(folder, target_is_directory=True)
        except OSError as error:  # Windows allows it only with special privileges
            raise InputError(
                f"Dagster cannot keep its run history in {folder}, whose path holds one of [ * ? # %, and a "
                f"link to it could not be made: {error.strerror}. Choose another folder with --results."
            ) from error
        yield str(link)


def unfinished_runs(instance: dg.DagsterInstance) -> list[dg.DagsterRun]:
    return [record.dagster_run for record in instance.get_run_records(dg.RunsFilter(statuses=_UNFINISHED))]


def is_from_command_line(run: dg.DagsterRun) -> bool:
    return run.remote_job_origin == COMMAND_LINE_ORIGIN


def is_refresh(run: dg.DagsterRun) -> bool:
    """Whether it updates the whole study, as opposed to some assets."""
    return run.job_name == REFRESH_JOB


def end_dead_runs(instance: dg.DagsterInstance, of_command_line: bool) -> None:
    """Mark as canceled the runs whose process is gone; they would otherwise show as started for ever.

    The command line's are surely dead once the folder's lock is held, and the UI's when it starts or ends.
    """
    for run in unfinished_runs(instance):
        if is_from_command_line(run) == of_command_line:
            instance.report_run_canceled(run, "The process was stopped. Its finished work is kept.")
