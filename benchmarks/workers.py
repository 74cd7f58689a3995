"""Two workers against one, as threads and on Dask, and what a unit costs beyond its own work.

python -m benchmarks.workers. These are wall-clock times, so leave the machine otherwise idle.
"""

import logging
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from benchmarks.harness import peer, print_header, print_ratio, print_time, wall_seconds
from netassets.core.jobs import Arrays, Job, Unit
from netassets.evaluation.cross_validation import plan
from netassets.pipeline.engine.cluster import Cluster
from netassets.pipeline.engine.threads import Executor, Threads, one_blas_thread
from netassets.simulation import simulate_arrays, simulated_dataset
from netassets.store.folder import ResultsFolder
from netassets.store.units import UnitStore
from netassets.study.stages import Experiment

TARGET, UNITS, EMPTY_UNITS = 1.8, 40, 1000
AS_IN_THE_MANUAL = {"distributed.worker.profile.enabled": False, "distributed.admin.tick.interval": "1s"}


def no_work(shared: object) -> Arrays:
    return {"scores": np.zeros(1616)}


def seconds(executor: Executor, shared: object, units: list[Unit]) -> float:
    named = {str(number): unit for number, unit in enumerate(units)}
    return wall_seconds(lambda: deque(executor.map(shared, named), maxlen=0))


def once_started(executor: Executor, job: Job) -> float:
    """The first four units load the kernels and send the data."""
    job.shared.memo.clear()  # or threads would find the fits of the last timing there
    seconds(executor, job.shared, list(job.units[:4]))
    return seconds(executor, job.shared, list(job.units[4 : 4 + UNITS]))


@contextmanager
def on_dask(workers: int) -> Iterator[Cluster]:
    import dask
    from distributed import LocalCluster

    with (
        dask.config.set(AS_IN_THE_MANUAL),
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            silence_logs=logging.CRITICAL,
        ) as local,
        closing(Cluster(local.scheduler_address, print)) as cluster,
    ):
        yield cluster


def storing_seconds() -> float:
    with tempfile.TemporaryDirectory() as name, (folder := ResultsFolder(Path(name))).locked(print):
        store, keys = UnitStore(folder), [f"{number:032x}" for number in range(EMPTY_UNITS)]
        return wall_seconds(lambda: [(store.put(key, no_work(None)), store.get(key)) for key in keys])


def main() -> None:
    one_blas_thread()
    data = simulated_dataset(simulate_arrays())
    # Many units, as in a study: among a few, the last one alone would leave a worker idle for long.
    job = plan(data, {"main": Experiment(features=["ppi_edge"], repeats=4 + UNITS, trees=25)}, 0)
    print_header()
    one, two = (once_started(Threads(workers), job) for workers in (1, 2))
    print_ratio("Two threads on 40 units (wall time)", "one thread", one, two, TARGET)
    if peer("distributed"):
        with on_dask(1) as cluster:
            one = once_started(cluster, job)
        with on_dask(2) as cluster:
            print_ratio(
                "Two Dask workers on 40 units (wall time)",
                "one worker",
                one,
                once_started(cluster, job),
                TARGET,
            )
            # The scheduler runs in this process, beside the client.
            empty = [Unit((), partial(no_work), "")] * EMPTY_UNITS
            before = sum(psutil.Process().cpu_times()[:2])
            wall = seconds(cluster, None, empty)
            cpu = sum(psutil.Process().cpu_times()[:2]) - before
        print_time("An empty unit through Dask (wall time)", wall / EMPTY_UNITS)
        print_time("An empty unit through Dask: CPU time of the scheduler and client", cpu / EMPTY_UNITS)
    print_time("Storing a unit and reading it back (wall time)", storing_seconds() / EMPTY_UNITS)


if __name__ == "__main__":
    main()
