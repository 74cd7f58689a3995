"""The headings that plainly name a technical batch."""

import re

from netassets.prepare.spelling import heading_words

# Each pattern is matched against the words that `heading_words` gives.
_STEP = (
    r"scan(?:ned|ning)?|hyb|hybridi[sz](?:ation|ed)|(?:rna ?)?seq|sequenc(?:ing|ed)|process(?:ing|ed)"
    r"|(?:micro)?array|extract(?:ion|ed)|isolation|prep|preparation|labell?ing|library|lib|run"
)
_DATED_STEP = rf"{_STEP}|assay(?:ed)?|experiment|rna|cel"
_DATE = r"date|dt|datetime|timestamp|year"
_PART_OF_A_STEP = r"day|week|month|time|order|round|wave|group|pool|kit|site|cent(?:er|re)|lab"
_UNIT = (
    rf"[a-z]*batch|(?:{_STEP}|rna|pcr)?(?:plate|run)|(?:bead|gene)?chip|sentrix|flow ?cell|lane|slide"
    r"|cartridge|codeset|scanner|sequencer|instrument|platform|operator|technician|lot"
)
_BATCH = re.compile(
    rf"\b(?:(?:{_UNIT})(?:es|s|id|no|nr|num|number|name|code|barcode|date)?"
    rf"|(?:{_DATED_STEP}) ?(?:{_DATE})|(?:{_STEP}) ?(?:{_PART_OF_A_STEP})"
    rf"|(?:{_DATE}|day|month) ?(?:of )?(?:{_DATED_STEP})"
    r"|(?:scanned|hybridi[sz]ed|sequenced|processed|extracted)(?: on| at)?$"
    r"|^(?:lab|laboratory|library prep)(?: id| name)?$)\b"
)
_NO_BATCH = re.compile(
    # A scan of the patient, a place on a plate, a trial's run-in, or clonal haematopoiesis.
    r"\b(?:ct|mri|pet|bone|well|position|run in|chip (?:status|mutation)"
    # What was measured on a slide or in a run, clusters of expression, or the line of therapy.
    r"|percent(?:age)?|pct|fraction|purity|content|cellularity|scores?|counts?|grade|diagnosis|histology"
    r"|(?:rna ?seq|(?:micro)?array) group|^lot$)\b"
)
_ORDER = re.compile(rf"\b(?:{_UNIT}|{_DATED_STEP})?(?:{_DATE}|day|time|order|id|no|nr|num|number|barcode)\b")


def names_a_batch(heading: str) -> bool:
    words = heading_words(heading)
    return bool(_BATCH.search(words)) and not _NO_BATCH.search(words) and "%" not in heading


def names_an_order(heading: str) -> bool:
    """Whether the numbers under a batch's heading say when a sample was measured, and not what was found."""
    words = heading_words(heading)
    return bool(_BATCH.fullmatch(words) or _ORDER.search(words))
