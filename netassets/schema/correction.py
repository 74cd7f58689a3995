"""What came of putting the cohorts together."""

from netassets.schema.table import COHORT, SAMPLE, Table, number, text

_STAGE = text("stage", "`before` or `after` correction. Only `after` where there was nothing to correct.")

SECTION = "Data"
TABLES = (
    Table(
        "duplicates",
        "Samples whose values show them to be another sample's patient. A dataset holds each patient once.",
        (
            COHORT,
            SAMPLE,
            text("kept_cohort", "The cohort of the copy that `pooled` keeps."),
            text("kept_sample", "That copy's name."),
            number("correlation", "With the sample's match, once the leading components are damped."),
        ),
        key=("cohort", "sample"),
    ),
    Table(
        "principal_components",
        "Each sample on the first two principal components of all cohorts' expression.",
        (_STAGE, COHORT, SAMPLE, number("pc1", "The first component."), number("pc2", "The second.")),
        key=("stage", "cohort", "sample"),
    ),
    Table(
        "batch_effect",
        "Shares of the variance in expression, summed over genes.",
        (
            _STAGE,
            number("cohort_share", "The share that lies between the cohorts' means."),
            number("chance_share", "What `cohort_share` would be if patients were dealt out at random."),
            number("pc1_share", "The share along the first principal component."),
            number("pc2_share", "The share along the second."),
        ),
        key=("stage",),
    ),
)
