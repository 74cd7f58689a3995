"""Matching the samples of a matrix to the rows of a clinical table."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from netassets.core.errors import InputError
from netassets.prepare.barcodes import barcode, barcode_patient, barcode_tissue

ILLEGAL_IN_R = re.compile(r"\W")
R_RESERVED = {"na.", "nan.", "inf.", "null.", "true.", "false."}
SEPARATOR = re.compile(r"[\W_]")
MOST_CUTS = 8


def sample_key(name: str) -> str:
    """What a name shares with the one that R makes of it, in any case: `7B` and `X7B`, `P3-T` and `P3.T`."""
    key = ILLEGAL_IN_R.sub(".", unicodedata.normalize("NFKC", name).casefold())
    return key[:-1] if key in R_RESERVED else re.sub(r"^x(?=[\d_.])", "", key)


def patient_key(name: str) -> str:
    """As `sample_key`, and the same for all the barcodes of one patient."""
    return sample_key(barcode_patient(name) or name)


def undecorated(names: Sequence[str]) -> Iterator[list[str]]:
    """The names without whole words that all of them begin or end with, the least that can be cut first.

    Tools write `S01.AVG_Signal`, `counts/S01.bam` and, for GEO's files, `GSM36777_anything.CEL`.
    """
    accessions = [match[0] for name in names if (match := re.match(r"GSM\d+(?=[\W_])", name))]
    if len(accessions) == len(names):
        yield accessions
    lower = [name.lower() for name in names]
    starts, ends = _shared_words(lower), _shared_words([name[::-1] for name in lower])
    for start, end in sorted(((start, end) for start in starts for end in ends), key=sum)[1:]:
        yield [name[start : len(name) - end] for name in names]


def _shared_words(names: Sequence[str]) -> list[int]:
    """0, and the length of each beginning that all the names share and that ends in a separator."""
    first, last = min(names, default=""), max(names, default="")
    lengths = [each.end() for each in SEPARATOR.finditer(first) if last.startswith(first[: each.end()])]
    return [0, *lengths[-MOST_CUTS:]]


def require_distinct(names: Iterable[str], place: str) -> None:
    repeated = sorted(name for name, count in Counter(names).items() if count > 1)
    if repeated:
        raise InputError(
            f"{place} has the same sample more than once: {', '.join(repeated[:5])} "
            f"({len(repeated)} in all). Keep one of each, or give them different names."
        )


def match_samples(in_matrix: Sequence[str], in_table: Sequence[str], place: str) -> dict[str, list[str]]:
    """The clinical table's names for each of the matrix's samples that it has. Only barcodes have several."""
    matched = {ours: [theirs] for ours, theirs in _same_names(in_matrix, in_table, place).items()}
    by_patient = defaultdict(list)
    for name in sorted(set(in_table)):
        by_patient[barcode_patient(name)].append((name, barcode(name) or ""))
    for name in in_matrix:
        if name in matched or not (ours := barcode(name)):
            continue
        relatives = by_patient[barcode_patient(name)]
        shorter = [each for each, theirs in relatives if ours.startswith(theirs)]
        longer = [each for each, theirs in relatives if theirs.startswith(ours)]
        # A sample that is named for its patient alone is of the primary tumour, if there is one.
        longer = [each for each in longer if barcode_tissue(each) == "primary"] or longer
        if found := longer or sorted(shorter, key=len)[-1:]:
            matched[name] = found
    return matched


def _same_names(in_matrix: Sequence[str], in_table: Sequence[str], place: str) -> dict[str, str]:
    alike: dict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    for side, names in enumerate((in_matrix, in_table)):
        for name in filter(None, names):
            alike[sample_key(name)][side].add(name)
    matched = {}
    for ours, theirs in alike.values():
        if len(ours) == len(theirs) == 1:
            matched[ours.pop()] = theirs.pop()
        elif (ours <= theirs and not _may_be_renamed(ours, theirs - ours)) or theirs <= ours:
            matched |= {name: name for name in ours & theirs}
        else:
            raise InputError(
                f"{place}: {', '.join(sorted(ours))} in the matrix cannot be matched one to one with "
                f"{', '.join(sorted(theirs))} in the clinical table, since R rewrites such names. Give each "
                "sample the same, distinct name in both files (in R, read with check.names = FALSE)."
            )
    return matched


def _may_be_renamed(names: set[str], others: set[str]) -> bool:
    """Whether a name that is in both files is also what R makes of another patient's."""
    rewritten = {re.sub(r"^(?=[\d_]|\.\d)", "X", ILLEGAL_IN_R.sub(".", name)) for name in others}
    return bool(names & rewritten)
