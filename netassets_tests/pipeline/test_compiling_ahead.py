"""A second process compiles kernels for the first."""

import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from netassets.pipeline.engine import compiling_ahead as module
from netassets.pipeline.engine.compiling_ahead import compiling_ahead

SLOW_TO_COMPILE = """
import sys, time
from pathlib import Path
from numba.core import event
from netassets.core.compiling import kernel, taking_turns

@kernel
def double(value):
    return 2 * value

class Slow(event.Listener):
    def on_start(self, _):
        print("compiling", flush=True)
        time.sleep(1)
    def on_end(self, _):
        pass

print("ready", flush=True)
sys.stdin.readline()
with taking_turns(Path(".")), event.install_listener("numba:compile", Slow()):
    print(double(2))
"""


def test_two_processes_compile_a_kernel_once(tmp_path):
    (tmp_path / "program.py").write_text(SLOW_TO_COMPILE)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    both = [
        subprocess.Popen([sys.executable, "program.py"], cwd=tmp_path, env=environment, **pipes) for _ in "ab"
    ]
    assert [each.stdout.readline() for each in both] == ["ready\n"] * 2
    for each in both:
        print(file=each.stdin, flush=True)
    assert sorted(each.communicate()[0] for each in both) == ["4\n", "compiling\n4\n"]


def helpers():
    return [each for each in psutil.Process().children() if module.__name__ in each.cmdline()]


def test_the_helper_runs_until_it_has_left_its_stamp_and_ends_with_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "cache_folder", lambda: tmp_path)
    with pytest.raises(KeyboardInterrupt), compiling_ahead(2):
        [helper] = helpers()
        locks = Path(helper.cmdline()[-1])
        raise KeyboardInterrupt
    assert not helper.is_running() and not locks.exists()

    module.compile_and_stamp(tmp_path)
    with compiling_ahead(2):
        assert not helpers()


@pytest.mark.parametrize(("threads", "writable"), [(1, True), (2, False)])
def test_there_is_no_helper_on_one_thread_or_with_nowhere_to_write(threads, writable, tmp_path, monkeypatch):
    monkeypatch.setattr(module, "cache_folder", lambda: tmp_path if writable else None)
    with compiling_ahead(threads):
        assert not helpers()
