"""`netassets validate`: a locked model on a cohort with outcomes."""

import math
from pathlib import Path
from typing import Any

from netassets.api.model import Model
from netassets.api.validation import PAGE, require_free
from netassets.api.validation_settings import cohort_settings
from netassets.cli.terminal import say, show_notes, show_table
from netassets.core.notes import Notes
from netassets.report.validation.answers import opening


def validate_files(
    model: Model, expression: Path, clinical: list[Path], out: Path, outcome: dict[str, Any], **options: Any
) -> None:
    """`options` are those of `Model.validate`."""
    require_free(out)
    cohort_settings(model.saved, outcome)  # so that a stray key is not taken for another option
    notes = Notes()
    validation = model.validate(expression, clinical, **options, **outcome, notes=notes)
    validation.write(out)
    show_notes(notes.rows)
    rows = [
        [metric, *map(_shown, numbers)] for metric, *numbers in validation.metrics.itertuples(index=False)
    ]
    show_table(list(validation.metrics), rows, "Validation")
    first = opening(validation.findings, validation.subject)
    say(f"\n{first.headline.question} {first.headline.short}", "bold")
    say(f"{first.headline.sentence} {first.basis}")
    for answer in first.questions:
        say(f"\n{answer.question} {answer.short}", "bold")
        say(answer.sentence)
    say(f"\nSee {out / PAGE}. It is for research, not for clinical decisions.")


def _shown(value: float) -> float | None:
    if math.isnan(value):
        return None
    return value if value.is_integer() else float(f"{value:.3g}")
