"""Runs units on a Dask cluster. Workers need the same netassets, and no shared disk."""

import hashlib
import logging
import pickle
import uuid
import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError
from functools import cache
from importlib.metadata import entry_points, version
from importlib.resources import files
from pathlib import Path
from typing import Any

from netassets.catalogue import estimators, plugins
from netassets.core.errors import InputError
from netassets.core.jobs import Arrays, Unit
from netassets.pipeline.engine.fingerprints import NUMERIC_LIBRARIES
from netassets.pipeline.engine.threads import one_blas_thread

Needs = tuple[str, frozenset[str]]  # of a worker: the build of netassets, and the plug-ins

CONNECT_SECONDS = 10
_REMEDY = "Install the same netassets, with the cluster extra, wherever the scheduler and its workers run."


class Cluster:
    """Connects on first use, so that a run with no heavy work needs no cluster."""

    def __init__(self, address: str, tell: Callable[[str], None]) -> None:
        self._address = address
        self._tell = tell
        self._client: Any = None
        self._sent: dict[str, Any] = {}

    def connect(self) -> Any:
        if self._client is None:
            try:
                from distributed import Client
            except ImportError:
                raise InputError('A cluster needs the cluster extra: pip install ".[cluster]"') from None
            logging.getLogger("distributed").setLevel(logging.CRITICAL)
            try:
                self._client = Client(self._address, timeout=CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError):
                raise InputError(
                    f"No Dask scheduler answers at {self._address}. Start one with `dask scheduler` "
                    "and give the address that it prints, such as tcp://HOST:8786, or run without a cluster."
                ) from None
            self._check_versions()
        return self._client

    def _check_versions(self) -> None:
        try:
            found = {"the scheduler": self._client.run_on_scheduler(_build)}
            found |= {
                f"the worker at {address}": build for address, build in self._client.run(_build).items()
            }
        except ImportError:
            raise InputError(f"The cluster at {self._address} cannot import netassets. {_REMEDY}") from None
        for who, build in found.items():
            _require_same(who, build, _build())
        if len(found) == 1:
            self._tell(f"The cluster at {self._address} has no workers yet. Waiting for one.")

    def _send(self, shared: Any) -> Any:
        """The data as a task's result: each worker fetches it once, and it is remade if all of them die."""
        arrays: list[pickle.PickleBuffer] = []  # hashed where they lie, with no copy
        hashed = hashlib.sha256(pickle.dumps(shared, 5, buffer_callback=arrays.append))
        for array in arrays:
            hashed.update(array.raw())
        digest = hashed.hexdigest()
        if digest not in self._sent:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                key = f"data-{uuid.uuid4().hex}"
                self._sent[digest] = self._client.submit(_receive, _needs(), pickle.dumps(shared, 5), key=key)
        return self._sent[digest]

    def map(self, shared: Any, units: Mapping[str, Unit]) -> Iterator[tuple[str, Arrays]]:
        client = self.connect()
        from distributed import KilledWorker, as_completed

        names = {f"unit-{key}-{uuid.uuid4().hex[:8]}": key for key in units}
        calls = [pickle.dumps(unit.call) for unit in units.values()]
        finished = as_completed(
            client.map(_run, calls, key=list(names), needs=_needs(), shared=self._send(shared)),
            loop=client.loop,
            with_results=True,
        )
        try:
            for future, result in finished:
                if isinstance(result, CancelledError):
                    raise result
                yield names[future.key], result
        except (CancelledError, OSError):
            raise InputError(
                f"The scheduler at {self._address} was lost. Restart it and rerun: finished work is kept."
            ) from None
        except KilledWorker:
            raise InputError(
                f"Workers at {self._address} keep dying on one unit, most likely for want of memory. "
                "Give each worker more (--memory-limit), and rerun. Finished work is kept."
            ) from None

    def close(self) -> None:
        if self._client is not None:
            self._client.close()


@cache
def _build() -> str:
    """Names the installed code exactly, since a worker runs its own copy of each function that it is sent."""
    sources = sorted(Path(str(files("netassets"))).rglob("*.py"), key=Path.as_posix)
    code = hashlib.sha256("".join(file.read_text(encoding="utf-8") for file in sources).encode()).hexdigest()
    libraries = ", ".join(f"{name} {version(name)}" for name in NUMERIC_LIBRARIES)
    return f"netassets {version('netassets')} (code {code[:8]}; {libraries})"


def _require_same(who: str, theirs: str, ours: str) -> None:
    if theirs != ours:
        raise InputError(f"This run has {ours}, but {who} has another version, {theirs}. {_REMEDY}")


@cache
def _plugins() -> frozenset[str]:
    """The installed packages that add a method or a classifier. Their versions are part of a unit's key."""
    points = (*entry_points(group=plugins.ENTRY_POINTS), *entry_points(group=estimators.ENTRY_POINTS))
    return frozenset(f"{point.dist.name} {point.dist.version}" for point in points if point.dist)


def _needs() -> Needs:
    return _build(), _plugins()


@cache
def _make_ready(needs: Needs) -> None:
    """Prepare a worker, which may have joined after the run began."""
    build, packages = needs
    _require_same("a worker", _build(), build)
    if missing := sorted(packages - _plugins()):
        raise InputError(
            f"A worker lacks a plug-in that this run has: {', '.join(missing)}. "
            "Install that version wherever the workers run, and restart them."
        )
    plugins.load_plugins()
    one_blas_thread()


def _receive(needs: Needs, shared: bytes) -> Any:
    _make_ready(needs)
    return pickle.loads(shared)


def _run(call: bytes, needs: Needs, shared: Any) -> Arrays:
    _make_ready(needs)
    return pickle.loads(call)(shared)
