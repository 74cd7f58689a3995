"""Runs one of Dagster's commands for `netassets ui`, and ends with it even if that is killed.

python -m netassets.cli.ui.service SUPERVISOR_PID COMMAND ARGUMENT...
"""

import os
import sys
import threading
import time
from contextlib import suppress
from importlib.metadata import entry_points

import psutil

from netassets.cli.ui.processes import kill


def _end_with(supervisor_pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        supervisor = psutil.Process(supervisor_pid)
        while supervisor.is_running() and supervisor.status() != psutil.STATUS_ZOMBIE:
            time.sleep(1)
    kill(psutil.Process().children(recursive=True))
    os._exit(1)


def main() -> None:
    _, supervisor_pid, *sys.argv = sys.argv
    threading.Thread(target=_end_with, args=[int(supervisor_pid)], daemon=True).start()
    command = entry_points(group="console_scripts")[sys.argv[0]].load()
    if sys.argv[0] == "dagster-webserver":
        from netassets.cli.ui.webserver import serve_pages

        serve_pages(command, int(sys.argv[sys.argv.index("--port") + 1]))
        return
    if sys.argv[0] == "dagster-daemon":
        from netassets.cli.ui.backfills import quicken_backfills

        quicken_backfills()
    command()


if __name__ == "__main__":
    main()
