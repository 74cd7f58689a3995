"""Starts the UI's runs, and lets its Terminate button stop any run, even one of `netassets run`."""

import _thread
import multiprocessing
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from typing import Any

import dagster as dg

POLL_SECONDS = 1
# Importing these takes a run longer than most steps do. netassets is not among them, so that a run sees
# the plug-ins as they are now; nor is DuckDB, some of whose releases start threads on import.
_LIBRARIES = [
    *("dagster._cli.api", "dagster._core.storage.event_log", "dagster._core.storage.runs"),
    *("pandas", "pyarrow.parquet", "numba", "scipy.stats", "sklearn.linear_model", "sklearn.svm"),
    *("matplotlib.figure", "networkx", "distributed"),
]


class Launcher(dg.DefaultRunLauncher):
    """A "Materialize all" is several runs, so each is forked from a process that has the libraries loaded."""

    def launch_run(self, context: Any) -> None:
        run = context.dagster_run
        processes: Any = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
        processes.set_forkserver_preload(_LIBRARIES)
        process = processes.Process(target=_execute, args=(self._instance.get_ref(), run.run_id))
        process.start()
        threading.Thread(
            target=_see_to_its_end, args=(self._instance, run.run_id, process), daemon=True
        ).start()

    def terminate(self, run_id: str) -> bool:
        run = self._instance.get_run_by_id(run_id)
        if not run or run.is_finished:
            return False
        self._instance.report_run_canceling(run)
        return True


def _execute(instance_ref: Any, run_id: str) -> None:
    """In the run's own process: the command `dagster api execute_run`, which all launchers call."""
    from dagster._cli.api import ExecuteRunArgs, execute_run_command

    with dg.DagsterInstance.from_ref(instance_ref) as instance, stopping_on_request(instance, run_id):
        run: Any = instance.get_run_by_id(run_id)
        execute_run_command([dg.serialize_value(ExecuteRunArgs(run.job_code_origin, run_id, instance_ref))])


def _see_to_its_end(instance: dg.DagsterInstance, run_id: str, process: BaseProcess) -> None:
    """A run whose process was killed would otherwise show as started for ever."""
    process.join()
    run = instance.get_run_by_id(run_id)
    if run and run.status == dg.DagsterRunStatus.CANCELING:
        instance.report_run_canceled(run)
    elif run and not run.is_finished:
        instance.report_run_failed(
            run,
            f"The run's process ended with status {process.exitcode}. Status -9 usually means that memory "
            "ran out: try fewer `workers`. Finished work is kept.",
        )


@contextmanager
def stopping_on_request(instance: dg.DagsterInstance, run_id: str) -> Iterator[None]:
    """Interrupt this process, as Ctrl-C would, if the run is terminated in the UI meanwhile."""
    over = threading.Event()

    def watch() -> None:
        while not over.wait(POLL_SECONDS):
            run = instance.get_run_by_id(run_id)
            if run and run.status in (dg.DagsterRunStatus.CANCELING, dg.DagsterRunStatus.CANCELED):
                _thread.interrupt_main()
                return

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        over.set()
