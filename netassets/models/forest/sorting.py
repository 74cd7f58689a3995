"""Sorting every lane of a table at once, by a bitonic network over runs of 16 rows.

A row is 32 byte keys or 8 keys of 64 bits. Every comparison leaves the larger key in the later row,
so one run of largest keys can stand for all the runs that a power of two would need.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir

from netassets.core.vectors import I8, I64, Code, instruction
from netassets.models.forest.compiling import inner

Pairs = list[tuple[int, int]]

BLOCK = 32  # candidates whose byte keys are sorted together
EXACT_LANES = 8  # and whose exact keys are
_RUN = 16
SPARE_ROWS = 2 * _RUN


def _odd_even_merge(rows: list[int]) -> Iterator[tuple[int, int]]:
    if len(rows) == 2:
        yield rows[0], rows[1]
    else:
        yield from _odd_even_merge(rows[::2])
        yield from _odd_even_merge(rows[1::2])
        yield from zip(rows[1:-1:2], rows[2::2], strict=True)


def _sorter(rows: list[int]) -> Pairs:
    """Batcher's network, for rows in any order."""
    half = len(rows) // 2
    return [*_sorter(rows[:half]), *_sorter(rows[half:]), *_odd_even_merge(rows)] if half else []


def _halver(size: int, widest: int) -> Pairs:
    """The stages of a bitonic merge that compare rows at most `widest` apart."""
    gaps = [gap for gap in (8, 4, 2, 1) if gap <= widest]
    return [(row, row + gap) for gap in gaps for row in range(size) if not row & gap]


def _folder(size: int) -> Pairs:
    """A bitonic merge of two ascending halves."""
    return [(row, size - 1 - row) for row in range(size // 2)] + _halver(size, size // 4)


def _size(row: ir.VectorType) -> int:
    return row.count * row.element.width // 8


def _apply(code: Code, pairs: Pairs, key: ir.VectorType, rows: list) -> None:
    """Order these pairs of rows, a register's width at a time, so that they fit in a narrow CPU too."""
    kind = ir.VectorType(key.element, min(key.count, 8 * code.register_bytes // key.element.width))
    for offset in range(0, _size(key), _size(kind)):
        held = [code.read(code.at(row, offset), kind) for row in rows]
        for i, j in pairs:
            held[i], held[j] = (code.llvm(which, held[i], held[j]) for which in ("smin", "smax"))
        for row, value in zip(rows, held, strict=True):
            code.write(code.at(row, offset), value)


def _within_run(pairs: Pairs, key: ir.VectorType) -> Any:
    @instruction()
    def apply(code: Code, keys: Any, run: Any) -> None:
        first = code.at(keys, run, _RUN * _size(key))
        _apply(code, pairs, key, [code.at(first, i, _size(key)) for i in range(_RUN)])

    return apply


def _across_runs(size: int, key: ir.VectorType, *, fold: bool) -> Any:
    """An instruction that merges `size` runs, `step` apart: half from `lower` on and half from `upper` on."""
    pairs = _folder(size) if fold else _halver(size, size // 2)

    @instruction()
    def apply(code: Code, keys: Any, lower: Any, upper: Any, step: Any, end: Any) -> None:
        runs = [code.add(first, code.mul(step, I64(i))) for first in (lower, upper) for i in range(size // 2)]
        runs = [code.select(code.icmp_signed("<", run, end), run, end) for run in runs]
        starts = [code.at(keys, run, _RUN * _size(key)) for run in runs]
        with code.loop(I64(_RUN)) as row:
            mirrored = code.sub(I64(_RUN - 1), row) if fold else row
            rows = [
                code.at(start, row if 2 * i < size else mirrored, _size(key))
                for i, start in enumerate(starts)
            ]
            _apply(code, pairs, key, rows)

    return apply


def _lane_sort(key: ir.VectorType) -> Any:
    sort_run, halve_run = (_within_run(pairs, key) for pairs in (_sorter(list(range(16))), _halver(16, 8)))
    fold2, fold4, fold8, fold16 = (_across_runs(size, key, fold=True) for size in (2, 4, 8, 16))
    halve4 = _across_runs(4, key, fold=False)

    @instruction()
    def pad(code: Code, keys: Any, first: Any, count: Any) -> None:
        with code.loop(count) as row:
            code.write(code.at(keys, code.add(first, row), _size(key)), key(2 ** (key.element.width - 1) - 1))

    @inner
    def sort_lanes(keys: np.ndarray, count: int) -> None:
        """Sort the first `count` rows in every lane. The next `SPARE_ROWS` are overwritten."""
        end = (count + _RUN - 1) // _RUN
        pad(keys, count, (end + (end > 2)) * _RUN - count)
        for run in range(end):
            sort_run(keys, run)
        size, stages = 2, 1
        while size // 2 < end:
            # A merge opens with up to four stages, and goes on two at a time.
            opening = stages if stages <= 4 else 4 - stages % 2
            first = 0
            while first + size // 2 < end:
                step, last = size >> opening, min(first + size, end)
                for i in range(step):
                    lower, upper = first + i, first + size // 2 + step - 1 - i
                    if opening == 1:
                        fold2(keys, lower, upper, step, end)
                    elif opening == 2:
                        fold4(keys, lower, upper, step, end)
                    elif opening == 3:
                        fold8(keys, lower, upper, step, end)
                    else:
                        fold16(keys, lower, upper, step, end)
                while step > 1:
                    step >>= 2
                    for lower in range(first, last - step):
                        if lower & 3 * step == 0:
                            halve4(keys, lower, lower + 2 * step, step, end)
                for run in range(first, last):
                    halve_run(keys, run)
                first += size
            size, stages = 2 * size, stages + 1

    return sort_lanes


sort_bytes = _lane_sort(ir.VectorType(I8, BLOCK))
sort_words = _lane_sort(ir.VectorType(I64, EXACT_LANES))
