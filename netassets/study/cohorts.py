"""The `cohorts` and `outcome` entries."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from netassets.core.errors import InputError
from netassets.core.settings import Section, StudyPath
from netassets.core.target import DEFAULT_LABELS, FIVE_YEARS, Labels, Window

Scale = Literal["auto", "log2", "log10", "ln", "linear", "counts"]
Unit = Literal["years", "months", "weeks", "days"]
SampleTypes = Literal["primary", "tumour", "all"]
LONGEST_WINDOW = 30
LONGEST_LABEL = 40
AUTO = "auto"


def _spellings(word: Any) -> list[str]:
    """YAML reads a bare yes or no as a truth value, which loses how the table spells it."""
    if isinstance(word, bool):
        return ["yes", "true"] if word else ["no", "false"]
    return [str(word)]


def _keys_as_words(mapping: Any) -> Any:
    if not isinstance(mapping, dict):
        return mapping
    return {word: meaning for key, meaning in mapping.items() for word in _spellings(key)}


def _as_words(values: Any) -> list[str]:
    return [word for each in (values if isinstance(values, list) else [values]) for word in _spellings(each)]


def _in_years(limit: float) -> float:
    if not 0 < limit <= LONGEST_WINDOW:
        raise ValueError(
            f"{limit:g} is not between 0 and {LONGEST_WINDOW}. The window is in years, whatever `unit` is: "
            "for 60 months write 5"
        )
    return limit


def _two_labels(written: Any) -> list[str]:
    labels = [str(each).strip() for each in written] if isinstance(written, list | tuple) else []
    if len(labels) != 2 or labels[0].casefold() == labels[1].casefold() or None in written:
        raise ValueError(
            "Give two labels that differ, the positive class's first: [responder, non-responder]"
        )
    if not all(0 < len(label) <= LONGEST_LABEL and label.isprintable() for label in labels):
        raise ValueError(f"A label is one line of 1 to {LONGEST_LABEL} characters. Rename it")
    return labels


EventValues = Annotated[dict[str, bool | None], BeforeValidator(_keys_as_words)]
ClassValues = Annotated[dict[str, str | None], BeforeValidator(_keys_as_words)]
Years = Annotated[float, AfterValidator(_in_years)] | Literal["auto"]
Words = Annotated[list[str], BeforeValidator(_as_words)]


class Outcome(Section):
    endpoint: str | None = None  # in words, for the report: "overall survival"
    time: str | Annotated[list[str], Field(min_length=1)] = "time"  # or the event's and the follow-up's
    start: str | None = None  # a column; `time` then holds the dates on which follow-up ended
    event: str = "event"
    event_values: EventValues = {}
    unit: Unit = "years"
    poor_before: Years = FIVE_YEARS.poor_before
    good_after: Years = FIVE_YEARS.good_after
    relapse: str | None = None  # a column; the good class then also needs "no" in it
    relapse_values: EventValues = {}
    column: str | None = None  # a column of ready-made classes, which then decides
    class_values: ClassValues = {}
    positive: Words | None = None  # the values of `column` that are the positive class
    negative: Words | None = None  # needed where the column has several others
    labels: Annotated[list[str], BeforeValidator(_two_labels)] | None = None

    @field_validator("unit", mode="before")
    @classmethod
    def _plural(cls, unit: Any) -> Any:
        return unit.lower().removesuffix("s") + "s" if isinstance(unit, str) else unit

    @model_validator(mode="before")
    @classmethod
    def _auto_is_for_both_ends(cls, written: Any) -> Any:
        if not isinstance(written, dict):
            return written
        ends = [key for key in Window._fields if str(written.get(key)).lower() == AUTO]
        return dict.fromkeys(Window._fields, AUTO) | written | dict.fromkeys(ends, AUTO) if ends else written

    @model_validator(mode="after")
    def _check_written_window(self) -> Self:
        # With one end written, the other may yet come from the study or the cohort.
        if self.model_fields_set.issuperset(Window._fields):
            self._check_window()
        return self

    @property
    def writes_window(self) -> bool:
        return not self.model_fields_set.isdisjoint(Window._fields)

    @property
    def window(self) -> Window:
        """As written. Until the stage `target` has seen all cohorts, five years stands in for `auto`."""
        if isinstance(self.poor_before, str) or isinstance(self.good_after, str):
            return FIVE_YEARS
        return Window(float(self.poor_before), float(self.good_after))

    @property
    def class_labels(self) -> Labels:
        return Labels(*self.labels) if self.labels else DEFAULT_LABELS

    def as_written(self) -> dict[str, Any]:
        """Without the defaults, since writing one out can settle a doubt about a table, or fix the window."""
        return {key: getattr(self, key) for key in sorted(self.model_fields_set)}

    @property
    def time_columns(self) -> list[str]:
        return [self.time] if isinstance(self.time, str) else self.time

    def overridden_by(self, other: "Outcome | None") -> "Outcome":
        """These settings, with those that a cohort writes out in their place."""
        written = other.as_written() if other else {}
        merged = self.model_copy(update=written)
        merged._check_window()
        merged._check_classes()
        return merged

    def _check_window(self) -> None:
        if (self.poor_before == AUTO) != (self.good_after == AUTO):
            raise InputError(
                "`auto` chooses both ends of the window. Write `poor_before: auto` alone, or a number for "
                "each of `poor_before` and `good_after`"
            )
        poor_before, good_after = self.window
        if poor_before > good_after:
            raise InputError(
                f"`poor_before` ({poor_before:g}) is later than `good_after` ({good_after:g}), so "
                f"a patient could be in both classes. Set `good_after` to {poor_before:g} or more"
            )

    def _check_classes(self) -> None:
        labels = self.class_labels
        if unknown := [each for each in self.class_values.values() if each not in (*labels, None)]:
            raise InputError(f"'{unknown[0]}' in `class_values` is not a class. Write {' or '.join(labels)}")
        if (self.positive or self.negative) and not (self.positive and self.column):
            raise InputError(
                "Name both the column of classes and its positive value: `{column: response, positive: 1}`"
            )
        if both := set(self.positive or ()) & set(self.negative or ()):
            raise InputError(f"'{min(both)}' is both `positive` and `negative`. Remove it from one")


class CohortEntry(Section):
    expression: StudyPath | None = None
    geo: str | None = None
    aces: bool = False  # download ACES
    series_table: bool = False  # also download the clinical table on the series' GEO page
    clinical: StudyPath | list[StudyPath] | None = None
    probes: StudyPath | None = None
    platform: str | None = None
    study: str | None = None  # within an ACES file
    sheet: str | None = None
    clinical_sheet: str | None = None
    sample_sheet: StudyPath | None = None  # names the sample of each file, where each has its own
    value_column: str | None = None  # in such files
    layer: str | None = None  # of an h5ad file (or `raw`), or an assay of an R object
    object: str | None = None  # of an R file that holds several
    gene_column: str | None = None
    sample_column: str | None = None
    subtype_column: str | None = None
    # Technical batches within the cohort. Left out, they are looked for; `false` says that there are none.
    batch_column: Literal[False] | str | list[str] | None = None
    decimal: Literal[".", ","] | None = None  # for a table whose numbers leave it open
    scale: Scale = "auto"
    placeholders: bool = True  # whether zeros or averages that stand for missing values are looked for
    centre: bool | None = None  # whether each sample loses its mean. Left out: unless it is a selected panel
    keep: dict[str, Words] = {}
    sample_types: SampleTypes = "primary"
    outcome: Outcome | None = None

    @property
    def clinical_files(self) -> list[Path]:
        return [self.clinical] if isinstance(self.clinical, Path) else self.clinical or []

    @field_validator("batch_column", mode="before")
    @classmethod
    def _false(cls, written: Any) -> Any:
        """Read the word `false` as False, since a study file's values arrive as text."""
        return False if str(written).lower() in ("false", "no", "off") else written

    @field_validator("sample_types", mode="before")
    @classmethod
    def _either_spelling(cls, written: Any) -> Any:
        return "tumour" if written == "tumor" else written

    @field_validator("geo")
    @classmethod
    def _series(cls, written: str | None) -> str | None:
        return _accession(written, "GSE", "series, such as GSE2034. Name its platform with `platform:`")

    @field_validator("platform")
    @classmethod
    def _platform(cls, written: str | None) -> str | None:
        return _accession(written, "GPL", "platform, such as GPL96. Name a file with `probes:`")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if [bool(self.expression), bool(self.geo), self.aces].count(True) != 1:
            raise ValueError(
                "a cohort needs exactly one of `expression:` (a file), `geo:` (an accession) and `aces: true`"
            )
        if self.series_table and not self.geo:
            raise ValueError(
                "`series_table` needs `geo:`. Name a family SOFT file of your own with `clinical:`"
            )
        if self.study and self.geo:
            raise ValueError("`study` picks a study of an ACES file. Pick samples of a series with `keep:`")
        return self


def _accession(written: str | None, prefix: str, meant: str) -> str | None:
    if written is not None and not re.fullmatch(rf"{prefix}[0-9]+", written.strip().upper()):
        raise ValueError(f"'{written}' is not the accession of a GEO {meant}")
    return written and written.strip().upper()
