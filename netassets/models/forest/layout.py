"""Where a node's members are among the codes, and the way of their keys to rows of their own.

Codes are read in chunks of 32 samples, of which few are members in most nodes. So each half of a chunk is
shuffled to free slots in the same half of a vector, and several chunks share a vector. The vectors of 16
candidates are a tile. Once it is transposed, each slot's 16 keys lie together and are copied to their row.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir

from netassets.core.vectors import I8, I32, Code, bits_set, instruction
from netassets.models.forest.compiling import inner
from netassets.models.forest.workspace import CHUNK, GROUP, TILE, Layout, Node, Packed, copies_of, row_of

_WORTHWHILE = 0.7  # the largest share of the chunks that a part may have
_MOST_COPIES = 255  # that a byte can count


class Extent(NamedTuple):
    """How much of a `Layout` is in use."""

    chunks: int
    tiles: int
    commons: int
    runs: int
    with_rare: int  # the first so many chunks hold all the rare members
    whole: bool


class Block(NamedTuple):
    """Candidates that are screened together, one in each lane."""

    start: int  # their first place in `Candidates`
    lanes: int
    blur: int  # as in `Source`
    extent: Extent  # of the members whose keys are read


@instruction()
def _keep_all(code: Code, shuffles: Any, chunk: Any) -> None:
    """Set a chunk's shuffle to -1 throughout, which leaves each slot as it is."""
    code.write(code.at(shuffles, chunk, CHUNK), ir.VectorType(I8, CHUNK)(-1))


@instruction()
def _write_four(code: Code, array: Any, start: Any, value: Any) -> None:
    code.write(code.at(array, start, 4), code.spread(code.trunc(value, I32), 4))


@instruction()
def _write_copies(code: Code, table: Any, row: Any, copies: Any) -> None:
    code.write(code.at(table, row, GROUP), code.spread(code.trunc(copies, I8), GROUP))


@inner
def _share_tiles(chunks_in_all: int, layout: Layout) -> tuple[int, int]:
    """List the chunks that hold a member, and give their halves slots. Returns the chunks and tiles used."""
    listed = tile = low = high = 0
    for chunk in range(chunks_in_all):
        present = layout.present[chunk]
        in_low, in_high = bits_set(present & 0xFFFF), bits_set(present >> GROUP)
        fits = max(low + in_low, high + in_high) <= GROUP
        tile, low, high = tile + 1 - fits, low * fits, high * fits
        layout.slots[2 * chunk], layout.slots[2 * chunk + 1] = low, GROUP + high
        low, high = low + in_low, high + in_high
        layout.copies_by[listed] = 0
        _keep_all(layout.shuffles, chunk)
        layout.listed[chunk], layout.targets[listed] = listed, tile * TILE
        layout.chunks[listed] = chunk * CHUNK
        listed += present > 0
    return listed, tile + 1


@inner
def lay_out(node: Node, packed: Packed, layout: Layout) -> Extent:
    """Give each rare copy and each common member a row of keys."""
    rare_label, members, columns = 2 * node.positive <= node.weight, node.members, packed.columns
    for chunk in range(packed.stride // CHUNK):
        layout.present[chunk] = 0
    chunk = present = 0
    for i in range(node.size):
        column = columns[row_of(members[i])]
        chunk, present = column // CHUNK, present * (column // CHUNK == chunk) | 1 << column % CHUNK
        layout.present[chunk] = present
    chunks, tiles = _share_tiles(packed.stride // CHUNK, layout)
    rares = commons = runs = in_run = with_rare = total = 0
    for i in range(node.size):
        column, copies = columns[row_of(members[i])], copies_of(members[i])
        before = layout.present[column // CHUNK] >> (column & GROUP) & (1 << column % GROUP) - 1
        slot = layout.slots[column // GROUP] + bits_set(before)
        layout.shuffles[(column & -CHUNK) + slot] = column % GROUP
        listed = layout.listed[column // CHUNK]
        place = layout.targets[listed] + (slot & GROUP - 1) * CHUNK + (slot & GROUP)
        if members[i] & 1 == rare_label:
            for copy in range(0, copies, 4):  # nearly always once, which the CPU can predict
                _write_four(layout.rare, rares + copy, place)
            rares, with_rare = rares + copies, listed + 1
            continue
        total += copies
        while in_run + copies > _MOST_COPIES:  # this member ends a run, and begins the next
            part = _MOST_COPIES - in_run
            layout.common[commons] = place
            _write_copies(layout.copies, commons, part)
            commons, copies, in_run = commons + (part > 0), copies - part, 0
            layout.runs[runs], runs = commons, runs + 1
        layout.common[commons] = place
        _write_copies(layout.copies, commons, copies)
        commons, in_run = commons + 1, in_run + copies
        layout.commons_by[listed], layout.copies_by[listed] = commons, total
    layout.runs[runs] = commons
    return Extent(chunks, tiles, commons, runs + 1, with_rare, True)


@inner
def part_with(copies: int, whole: Extent, layout: Layout) -> Extent:
    """The first chunks, with all the rare members and so many common copies, or else the whole."""
    for last in range(whole.with_rare - 1, int(_WORTHWHILE * whole.chunks)):
        ends_a_line = layout.chunks[last] ^ layout.chunks[last + 1] != CHUNK
        if ends_a_line and layout.copies_by[last] >= max(copies, 1):
            tiles, commons = layout.targets[last] // TILE + 1, int(np.int64(layout.commons_by[last]))
            return Extent(last + 1, tiles, commons, whole.runs, whole.with_rare, False)
    return whole
