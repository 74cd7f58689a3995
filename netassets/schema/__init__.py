"""Every table, declared once. A module here lists its `TABLES`, and names the `SECTION` that they go in."""

from importlib import import_module
from pkgutil import iter_modules
from typing import get_args

from netassets.schema.inputs import EDGE_FEATURES
from netassets.schema.table import Section, Table

_WITHOUT_STORED_TABLES = ("dictionary", "table", "validation")


def _sections() -> dict[Section, list[Table]]:
    sections: dict[Section, list[Table]] = {title: [] for title in get_args(Section)}
    for found in iter_modules(__path__):
        if found.name not in _WITHOUT_STORED_TABLES:
            module = import_module(f"{__name__}.{found.name}")
            sections[module.SECTION] += module.TABLES
    return sections


VIEWS = (EDGE_FEATURES,)
SECTIONS = _sections()
TABLES = {table.name: table for tables in SECTIONS.values() for table in tables}
