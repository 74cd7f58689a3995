"""From a node's candidates to the few that can win.

Most of the time goes into reading codes. Where the floor is high, a part of the common samples is enough to
rule out most candidates. The others are put off, and screened together on all the samples.
"""

from netassets.core.vectors import lowest_bit
from netassets.models.forest.bounds import beats, no_floor
from netassets.models.forest.compiling import ZERO, inner
from netassets.models.forest.counting import rule_out
from netassets.models.forest.drawing import draw
from netassets.models.forest.exact import pure_gain
from netassets.models.forest.keys import read_keys
from netassets.models.forest.layout import Block, lay_out, part_with
from netassets.models.forest.sorting import BLOCK
from netassets.models.forest.workspace import AHEAD, Candidates, Node, Packed, Search, Source

# A part holds this many times the common copies that rule a side out, since not all will be on it.
_MARGIN = 1.6
_LEAST_SHARE = 0.25  # and at least this share of them; with fewer, too many rare samples lie beyond them all
_PUT_OFF = 16  # so many candidates are worth a block of their own


@inner
def _look_up(source: Source, drawn: Candidates, start: int, end: int) -> None:
    for place in range(start, end):
        drawn.recipes[place] = source.recipes[drawn.features[place]]


@inner
def screen_candidates(
    source: Source, packed: Packed, node: Node, seed: int, search: Search
) -> tuple[float, int, int, int]:
    """Draw the node's candidates and fill the shortlist. It stops early at a pure split.

    Returns the floor, the numbers drawn and listed, and the position reached in the random stream.
    """
    drawn, layout, screen, shortlist, _ = search
    tries, commons = source.tries, node.weight - node.rare
    whole, floor = lay_out(node, packed, layout), no_floor(node, screen.needed)
    screened, ahead = ZERO, min(BLOCK, tries)
    position = draw(source, drawn, screened, ahead, seed, screened)
    _look_up(source, drawn, screened, ahead)
    first_put_off = end_put_off = tries + AHEAD
    while True:
        more = screened < tries and floor.gain < pure_gain(node)
        looked_up = ahead
        if end_put_off - first_put_off >= (_PUT_OFF if more else 1):
            start, end, extent = first_put_off, min(first_put_off + BLOCK, end_put_off), whole
            first_put_off = end
        elif more:
            # Drawing runs a block ahead, so that edges are on their way from memory in good time.
            start, end, screened, ahead = screened, ahead, ahead, min(ahead + BLOCK, tries)
            position = draw(source, drawn, end, ahead, seed, position)
            looked_up = min(end + AHEAD, ahead)
            _look_up(source, drawn, end, looked_up)
            extent = part_with(int(max(_MARGIN * floor.enough, _LEAST_SHARE * commons)), whole, layout)
        else:
            break
        block = Block(start, end - start, source.blur, extent)
        read_keys(packed, node, block, search)
        _look_up(source, drawn, looked_up, ahead)
        floor, in_doubt = rule_out(node, block, floor, search)
        while in_doubt:
            turn = drawn.turns[end_put_off] = start + lowest_bit(in_doubt)
            drawn.recipes[end_put_off] = drawn.recipes[turn]
            end_put_off, in_doubt = end_put_off + 1, in_doubt & in_doubt - 1
    kept = 0
    for i in range(floor.listed):
        turn = shortlist.turns[kept] = shortlist.turns[i]
        kept += beats(shortlist.ceilings[turn], turn, floor) | (turn == floor.turn)
    return floor.gain, ahead, kept, position
