from importlib import import_module
from pathlib import Path

import pytest

from benchmarks import harness
from benchmarks.results import rows_printed, updated_page

ROOT = Path(__file__).parent.parent
MODULES = sorted(path.stem for path in (ROOT / "benchmarks").glob("[a-z]*.py"))


@pytest.mark.parametrize("name", MODULES)
def test_each_benchmark_still_finds_what_it_imports(name):
    assert import_module(f"benchmarks.{name}").__doc__


def test_printed_rows_replace_their_benchmarks_rows_in_the_page(capsys):
    def rows(ours):
        harness.print_header()
        harness.print_ratio("A fold", "a peer", 6.0, ours, 20)
        print("(a remark)")
        harness.print_time("A query", 0.02)
        return rows_printed(capsys.readouterr().out.splitlines())

    page = (ROOT / "docs" / "speed.md").read_text("utf-8")
    for name, ours in (("second", 0.5), ("first", 3.0), ("first", 0.2)):
        page = updated_page(page, {name: rows(ours)}, ["first", "second"])
    assert [line for line in page.splitlines() if line.endswith(("`first` |", "`second` |"))] == [
        "| A fold | a peer | 6.00 s | 0.20 s | 30.0x | 20x | `first` |",
        "| A fold | a peer | 6.00 s | 0.50 s | 12.0x | 20x: **missed** | `second` |",
        "| A query |  |  | 20.0 ms |  | `first` |",
        "| A query |  |  | 20.0 ms |  | `second` |",
    ]
