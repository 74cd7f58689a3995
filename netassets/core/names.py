"""Names that stand in the results where a cohort's name could."""

POOLED = "pooled"
# Whose batch correction new patients got, where it is not a training cohort's.
REFERENCE, OWN_BATCH = "reference samples", "own batch"
