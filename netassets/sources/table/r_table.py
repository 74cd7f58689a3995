"""A data frame in an R file, or the table of samples of an experiment there."""

from collections.abc import Collection
from pathlib import Path

from netassets.sources.r_objects import Experiment, read_r_objects
from netassets.sources.table.base import best_table
from netassets.sources.table.frame import FrameTable


def open_r_table(path: Path, expect: Collection[str], name: str | None, setting: str | None) -> FrameTable:
    objects = read_r_objects(path, name, setting).items()
    frames = {key: each.samples if isinstance(each, Experiment) else each for key, each in objects}
    headings = {key: map(str, frame.columns) for key, frame in frames.items()}
    chosen = next(iter(frames)) if name else best_table(path, headings, expect, setting)
    return FrameTable(path, frames[chosen])
