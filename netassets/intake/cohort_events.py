"""What the words and codes of a clinical column mean: an event or none, poor or good."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from netassets.core.errors import InputError
from netassets.core.missing import MISSING
from netassets.core.notes import Notes
from netassets.core.target import DEFAULT_LABELS
from netassets.intake.cohort_clinical import FEWEST_TO_JUDGE, ClinicalTable
from netassets.prepare.spelling import heading_words, word_key
from netassets.study.cohorts import Outcome

# Words that say by themselves what happened. They include cBioPortal's.
HAPPENED = (
    "event|dead|deceased|died|death|died of disease|dead of disease|dead with tumor|relapse|relapsed"
    "|recurred|recurrence|progressed|progression|recurred/progressed"
)
CENSORED = (
    "no event|censored|alive|living|alive or dead tumor free|no relapse|relapse free|no recurrence"
    "|not recurred|disease free|diseasefree|no progression|not progressed|progression free|progressionfree"
)
WORDS = dict.fromkeys(HAPPENED.split("|"), True) | dict.fromkeys(CENSORED.split("|"), False)
# Codes answer the question in the column's heading, which may be "died?" or "alive?".
YES, NO = "1|yes|y|true|t", "0|no|n|false|f"
CODES = dict.fromkeys(YES.split("|"), True) | dict.fromkeys(NO.split("|"), False)
CLASSES = {f"{word}{tail}": word for word in ("poor", "good") for tail in ("", " prognosis", " outcome")}

# Headings, as `heading_words` gives them.
ENDPOINTS = r"os|dss|pfi|dfi|[a-z]{1,3}fs"
EVENT_HEADING = re.compile(
    r"\b(?:events?|deaths?|dead|died|deceased|relapses?|relapsed|recur|recurred|recurrence|progression"
    r"|progressed|metastasis)\b"
)
NEGATED = re.compile(
    r"\b(?:cens\w*|cnsr|alive|living|surviv(?:ed|or)|free|no|non|none|not|never|without|absent|absence|lack)\b"
)
# Short for "event" and "event indicator". A `status` is not among them: its 1 is often "alive".
INDICATOR = re.compile(rf"e (?:{ENDPOINTS}|dm)|(?:{ENDPOINTS}) ind")
# TCGA's Clinical Data Resource, which Xena serves, defines 1 as the event in `OS` beside `OS.time`.
TCGA_ENDPOINT = re.compile(r"os|dss|pfi|dfi")
# A heading may explain its codes, as in `status (0=alive, 1=dead)`.
USUAL_ZERO = re.compile(rf"(?i)\b0 ?[=:] ?(?:{CENSORED}|{NO})\b|\b(?:{CENSORED}|{NO}) ?[=:] ?0\b")
OTHER_ZERO = re.compile(r"\b0 ?[=:]|[=:] ?0\b")


def read_events(
    clinical: ClinicalTable,
    column: pd.Series,
    written: Mapping[str, bool | None],
    setting: str,
    notes: Notes,
    source: str,
) -> pd.Series:
    """1.0, 0.0 or NaN. `written` is the study's own mapping, under the key `setting`."""
    words = _word_keys(column)
    own = {word_key(word): event for word, event in written.items()}
    known = WORDS | _plain_codes(clinical, column, set(words), own)
    known |= {word: event for word in set(words) if (event := _coded_word(word, known)) is not None}
    seen = {(known | own).get(word) for word in words}
    # With no word for "no event", a blank or a dash is as likely to be that as a missing value.
    only_events = True in seen and False not in seen
    doubtful = MISSING if words.isin(MISSING).mean() > 0.1 else ["none"]
    gaps = dict.fromkeys(word for word in MISSING if not (only_events and word in doubtful))
    form = f"`{setting}: {{%s}}` (1 happened, 0 did not)"
    events = _translate(column, gaps | known | own, clinical.place_of(column), form, "1 or 0").astype(float)
    assumed = words.isin(list(known.keys() - own.keys()))
    _refuse_reversed(clinical, column, events[assumed & words.isin(list(CODES))], setting)
    happened = sorted(column[assumed & (events == 1)].unique())
    if happened:
        kind = f"samples with the event, taken to be these values of the column '{column.name}'"
        notes.add(source, kind, happened, (events == 1).sum())
    return events


def read_classes(clinical: ClinicalTable, column: pd.Series, outcome: Outcome) -> pd.Series:
    """`poor` for the positive class and `good` for the other, whatever their labels."""
    labels = outcome.class_labels
    roles: dict[str | None, str] = dict(zip(labels, DEFAULT_LABELS, strict=True))
    # Where the positive class is the responders, a table's own `poor` would say the opposite of ours.
    usual = CLASSES if labels == DEFAULT_LABELS or not outcome.column else {}
    meanings = dict.fromkeys(MISSING) | usual | {word_key(label): roles[label] for label in labels}
    written = {word_key(word): roles.get(label) for word, label in outcome.class_values.items()}
    if outcome.positive:
        meanings = _by_positive_values(clinical, column, outcome, set(written))
    form, choice = "`class_values: {%s}`", " or ".join(labels)
    return _translate(column, meanings | written, clinical.place_of(column), form, choice).astype("str")


def _by_positive_values(
    clinical: ClinicalTable, column: pd.Series, outcome: Outcome, explained: set[str]
) -> dict[str, str | None]:
    """Without `negative`, the other class is the one value that is left."""
    seen = set(column.map(word_key))
    positive, negative = (set(map(word_key, each or ())) for each in (outcome.positive, outcome.negative))
    others = seen - positive - negative - explained - set(MISSING)
    unclear = not seen & (positive | negative) if negative else len(others) > 1 or not seen & positive
    if unclear:
        raise InputError(
            f"{clinical.place_of(column)}: `positive` ({', '.join(outcome.positive or ())}) does not divide "
            f"it into two classes. The values are {_counted(column)}. Under `outcome:`, list those of each "
            "class, as in `positive: [CR, PR], negative: [SD, PD]`. A value in neither list gives no class."
        )
    return dict.fromkeys(seen) | dict.fromkeys(negative or others, "good") | dict.fromkeys(positive, "poor")


def _counted(column: pd.Series) -> str:
    counts = column.value_counts().sort_index().head(12)
    return ", ".join(f"'{word}' ({count})" for word, count in counts.items())


def _plain_codes(
    clinical: ClinicalTable, column: pd.Series, words: set[str], own: Mapping[str, bool | None]
) -> dict[str, bool]:
    """The codes whose meaning is certain in this column."""
    # Beside a 2, or once another code is turned round, 1 need not be the event nor 0 its absence.
    numbers = {word for word in words if word.removeprefix("-").isdecimal()}.difference(CODES)
    if any(own.get(number, True) is not None for number in numbers):
        return {}
    if any(own.get(code) is (not event) for code, event in CODES.items()):
        return {}
    heading = USUAL_ZERO.sub(" ", str(column.name))
    if OTHER_ZERO.search(heading):
        return {}
    # "Relapse-free survival" names an endpoint, and says nothing about the codes.
    heading = re.sub(r"\w+ free (?:survival|interval)", "", heading_words(heading))
    if EVENT_HEADING.search(heading) and not NEGATED.search(heading):
        return CODES
    from_tcga = TCGA_ENDPOINT.fullmatch(heading) and clinical.position(f"{heading}.time") is not None
    return {"1": True, "0": False} if from_tcga or INDICATOR.fullmatch(heading) else {}


def _coded_word(word: str, known: Mapping[str, bool]) -> bool | None:
    """cBioPortal's `1:DECEASED`, if the word is known and agrees with the code."""
    match = re.fullmatch(r"([01]) ?[:=] ?(.+)", word)
    return known[match[2]] if match and known.get(match[2]) is (match[1] == "1") else None


def _refuse_reversed(clinical: ClinicalTable, column: pd.Series, events: pd.Series, setting: str) -> None:
    """Codes are checked against any other column that says in words who died or relapsed."""
    cells = clinical.cells.loc[events.index]
    for _, other in cells.loc[:, cells.nunique().between(2, FEWEST_TO_JUDGE).to_numpy()].items():
        meanings = {each: WORDS.get(re.sub(r"^[01]: ?", "", word_key(each))) for each in other.unique()}
        if not {True, False} <= set(meanings.values()):
            continue
        said = other.map(meanings).dropna().astype(float)
        if len(said) >= FEWEST_TO_JUDGE and events[said.index].nunique() == 2 and said.corr(events) < -0.5:
            sample = (said != events[said.index]).idxmax()
            raise InputError(
                f"{clinical.place_of(column)} goes against the column '{other.name}': sample {sample} has "
                f"'{column[sample]}' and '{other[sample]}'. Under `outcome:`, say what its values mean (1 "
                f'happened, 0 did not), as in `{setting}: {{"1": 0, "0": 1}}`.'
            )


def _word_keys(column: pd.Series) -> pd.Series:
    return column.map({word: word_key(word) for word in column.unique()})


def _translate(
    column: pd.Series, meanings: Mapping[str, Any], place: str, form: str, choice: str
) -> pd.Series:
    unknown = [word for word in sorted(column.unique()) if word_key(word) not in meanings]
    if unknown:
        seen = _counted(column)
        example = form % ", ".join(f'"{word}": {choice}' for word in unknown[:4])
        raise InputError(
            f"{place}: the meaning of '{unknown[0]}' (sample {(column == unknown[0]).idxmax()}) is not "
            f"certain. The values are {seen}. Under `outcome:`, say what they mean, or null where it is "
            f"unknown: {example}."
        )
    return pd.Series([meanings[word] for word in _word_keys(column)], column.index, dtype=object)
