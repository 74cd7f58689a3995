"""Names that stand for several cohorts together in the results."""

POOLED = "pooled"
# Whose batch correction new patients got, where it is not a training cohort's.
REFERENCE, OWN_BATCH = "reference samples", "own batch"
