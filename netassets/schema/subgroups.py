"""Groups of patients, and what each cohort knows of the covariates."""

from netassets.schema.accuracy import SUBGROUP, VARIABLE
from netassets.schema.table import COHORT, SAMPLE, Table, flag, integer, text

SECTION = "Data"
TABLES = (
    Table(
        "sample_groups",
        "Each patient's group for each column of `subgroups`. A patient with no value has no row.",
        (COHORT, SAMPLE, VARIABLE, SUBGROUP),
        key=("cohort", "sample", "variable"),
        summary=False,
    ),
    Table(
        "raw_groups",
        "The columns of `subgroups` as each cohort has them.",
        (COHORT, SAMPLE, VARIABLE, text("value", "Its value as text; NULL if missing.")),
        key=("cohort", "sample", "variable"),
        summary=False,
    ),
    Table(
        "covariate_coverage",
        "What the clinical control has of each covariate in each cohort.",
        (
            COHORT,
            text("covariate", "The column's name."),
            integer("patients", "The cohort's patients."),
            integer("known", "Those of them who have a value."),
            flag("lacking", "Whether that is under half of them."),
        ),
        key=("cohort", "covariate"),
    ),
)
