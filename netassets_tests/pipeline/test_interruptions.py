"""Runs that are stopped, that overlap, or that lose a worker."""

import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import dagster as dg
import numpy as np
import pytest
from distributed import Client

import netassets as package
from netassets.core.errors import InputError
from netassets.evaluation.cross_validation import plan
from netassets.pipeline.engine import cluster
from netassets.simulation import simulate_arrays, simulated_dataset
from netassets.study.stages import Experiment
from netassets_tests.running import (
    COMMAND,
    assert_same_tables,
    free_port,
    netassets,
    query,
    units_computed,
    wait_until,
)


def stored_units(results):
    return len(list(results.glob("_netassets/units/*/*.npz")))


def forget_work(study):
    results = study.parent / "results"
    for folder in ("units", "outputs"):
        shutil.rmtree(results / "_netassets" / folder)
    return results


def start(*arguments):
    return subprocess.Popen(
        [*COMMAND, *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def test_a_stopped_run_goes_on_from_its_finished_units(study, small_results):
    results, total = forget_work(study), stored_units(small_results)
    for stop, status in ((signal.SIGKILL, -9), (signal.SIGINT, 130)):
        enough = stored_units(results) + 5
        run = start("run", study)
        wait_until(lambda enough=enough: stored_units(results) >= enough)
        run.send_signal(stop)
        assert "Traceback" not in run.communicate()[0] and run.returncode == status
        assert query(results, "SELECT count(*) FROM samples") == [(300,)]

    left = total - stored_units(results)
    runs = [start("run", study), start("run", study)]  # two at once share the work that is left
    printed = "".join(run.communicate()[0] for run in runs)
    assert [run.returncode for run in runs] == [0, 0], printed
    assert units_computed(printed) == left and "Nothing was computed" in printed
    assert_same_tables(small_results, results)
    with dg.DagsterInstance.from_config(str(results / "_netassets" / "dagster")) as instance:
        assert all(run.is_finished for run in instance.get_runs())


@pytest.fixture
def dask(tmp_path):
    """The address of a scheduler on loopback, and a way to start workers for it."""
    address = f"tcp://127.0.0.1:{free_port()}"
    with ExitStack() as stack:

        def launch(*arguments, folder=Path(package.__file__).parent.parent):
            command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
            command += ["--dashboard-address", "127.0.0.1:0"]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        launch("scheduler", "--port", address.rpartition(":")[2])
        client = stack.enter_context(Client(address, timeout=120))

        def workers(count, **where):
            wanted = len(client.nthreads()) + count
            started = [
                launch("worker", address, "--nthreads", "1", "--no-nanny", **where) for _ in range(count)
            ]
            client.wait_for_workers(wanted, timeout=120)
            return started

        yield address, workers


def test_a_cluster_gives_the_same_tables_though_a_worker_is_killed(study, small_results, dask, tmp_path):
    address, workers = dask
    victim, _ = workers(2)
    results = forget_work(study)
    run = start("run", study, "--cluster", address)
    wait_until(lambda: stored_units(results) >= 10 or run.poll() is not None)
    victim.kill()
    printed = run.communicate()[0]
    assert run.returncode == 0, printed
    assert_same_tables(small_results, results)

    other = shutil.copytree(Path(package.__file__).parent, tmp_path / "other" / "netassets")
    with (other / "core" / "seeds.py").open("a") as file:
        file.write("# another release\n")
    workers(1, folder=other.parent)
    forget_work(study)
    assert "has another version" in netassets("run", study, "--cluster", address, status=2)


def test_a_users_estimator_scores_on_a_worker_as_it_does_here(dask, monkeypatch):
    address, workers = dask
    workers(1)
    own = {"estimator": "sklearn.ensemble.ExtraTreesClassifier", "params": {"n_estimators": 3}}
    experiment = Experiment(features=["ppi_edge"], classifiers=[own], folds=2, repeats=1)
    job = plan(simulated_dataset(simulate_arrays(80, 30)), {"main": experiment}, 0)
    units = {"first": job.units[0]}
    with closing(cluster.Cluster(address, print)) as executor:
        [(_, result)] = executor.map(job.shared, units)
        np.testing.assert_array_equal(result["scores"], job.units[0].call(job.shared)["scores"])

        monkeypatch.setattr(cluster, "_plugins", lambda: frozenset({"their-classifier 2.0"}))
        with pytest.raises(InputError, match=r"lacks a plug-in .* their-classifier 2\.0"):
            list(executor.map(job.shared, units))


def test_an_unreachable_scheduler_is_named(study):
    forget_work(study)
    address = f"tcp://127.0.0.1:{free_port()}"
    assert f"No Dask scheduler answers at {address}" in netassets(
        "run", study, "--cluster", address, status=2
    )
