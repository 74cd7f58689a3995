"""The small signature that a laboratory can assay."""

from dataclasses import replace

from netassets.schema import transfer
from netassets.schema.table import Table, flag, integer, number, text

_MODEL = next(table for table in transfer.TABLES if table.name == "model")

SECTION = "New patients"
TABLES = (
    Table(
        "signature",
        "The signature fitted on all patients. A sample's score is the sum of weight times log2 expression.",
        (
            text("gene", "The gene's symbol."),
            number("weight", "Positive for an adverse gene. The weights sum to 0."),
            number("chosen_share", "The share of cross-validation's training parts that chose it too."),
        ),
        key=("gene",),
    ),
    Table(
        "signature_curve",
        "Cross-validated accuracy at each size, with the genes chosen anew in each training part.",
        (
            integer("genes", "The signature's size."),
            flag("chosen", "Whether it is the size of the saved signature."),
            text("metric", "As in `cv_scores`."),
            number("mean", "Its mean over folds and repeats."),
            number("ci_low", "The lower end of its 95% interval."),
            number("ci_high", "Its upper end."),
        ),
        key=("genes", "metric"),
    ),
    replace(
        _MODEL,
        name="signature_model",
        meaning="The saved signature, in one row. Its size was chosen anew for each out-of-fold score.",
    ),
)
