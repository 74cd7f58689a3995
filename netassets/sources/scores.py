"""Keeping the edges whose score reaches `min_score`."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from netassets.core.errors import InputError
from netassets.sources.numbers import NumberReader
from netassets.sources.sieve import Sieve

STRING_SCALE = 1000


def scoring_at_least(
    least: float, blocks: Iterable[pa.Table], sieve: Sieve, path: Path
) -> Iterator[pa.Table]:
    cutoff, highest, whole = None, -math.inf, True
    numbers = NumberReader(None, "\t")
    for rows in blocks:
        if "score" not in rows.column_names:
            raise InputError(f"{path} has no scores that can be compared between rows. Remove min_score.")
        scores = numbers.read(rows["score"], lambda _: f"{path}, the column of scores (`score` sets it)")
        rows = pa.table({"a": rows["a"], "b": rows["b"], "score": scores})
        rows = sieve.drop(rows, pc.is_nan(rows["score"]), "no score")
        if not rows.num_rows:
            continue
        highest = max(highest, pc.max(rows["score"]).as_py())
        whole = whole and pc.all(pc.equal(rows["score"], pc.floor(rows["score"]))).as_py()
        earlier, cutoff = cutoff, _on_scale(least, highest, whole)
        if earlier not in (None, cutoff):
            raise InputError(
                f"{path}: by the first rows min_score means {earlier:g}, and by later ones {cutoff:g}. "
                "Write it on the file's own scale, with the rows sorted from the highest score down."
            )
        if cutoff != least:
            sieve.guessed("min_score moved to the file's scale, as for STRING", [f"{least:g} -> {cutoff:g}"])
        yield sieve.drop(rows, pc.less(rows["score"], cutoff), f"score under {cutoff:g}")


def _on_scale(least: float, highest: float, whole: bool) -> float:
    """STRING's site gives scores from 0 to 1, and its files from 0 to 1000. Either may be meant.

    A cutoff is moved only where, as written, it would tell no positive score from another.
    """
    if STRING_SCALE / 10 <= least <= STRING_SCALE and highest <= 1:
        return least / STRING_SCALE
    if 0 < least < 1 and whole and STRING_SCALE / 10 < highest <= STRING_SCALE:
        return round(least * STRING_SCALE, 6)
    return least
