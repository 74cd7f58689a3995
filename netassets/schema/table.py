"""How a table is declared. Storage, database comments, Dagster's metadata and the manual follow from it."""

from dataclasses import dataclass
from typing import Literal

# The parts of the data dictionary, in order.
Section = Literal["Verdict", "Accuracy", "New patients", "Biomarkers", "Data"]


@dataclass(frozen=True)
class Column:
    name: str
    type: Literal["VARCHAR", "INTEGER", "BIGINT", "FLOAT", "FLOAT[]", "DOUBLE", "BOOLEAN"]
    meaning: str


@dataclass(frozen=True)
class Table:
    name: str
    meaning: str
    columns: tuple[Column, ...]
    key: tuple[str, ...] = ()  # no two rows agree in all of these
    summary: bool = True  # small enough to be exported as CSV

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]


def text(name: str, meaning: str) -> Column:
    return Column(name, "VARCHAR", meaning)


def integer(name: str, meaning: str) -> Column:
    return Column(name, "INTEGER", meaning)


def number(name: str, meaning: str) -> Column:
    return Column(name, "DOUBLE", meaning)


def flag(name: str, meaning: str) -> Column:
    return Column(name, "BOOLEAN", meaning)


def interval(of: str) -> tuple[Column, Column]:
    return (
        number("ci_low", f"The lower end of the 95% interval of {of}."),
        number("ci_high", f"The upper end of the 95% interval of {of}."),
    )


COHORT = text("cohort", "The cohort's name in the study file.")
SAMPLE = text("sample", "The patient's name within the cohort.")
DATASET = text("dataset", "A cohort, or `pooled` for all of them together.")
NETWORK = text("network", "The network's name in the study file.")
FEATURES = text("features", "The feature type, such as `gene` or `ppi_edge`.")
CLASSIFIER = text("classifier", "The classifier's label; `own` for a method that brings its own.")
