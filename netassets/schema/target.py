"""What is predicted, and each patient's outcome."""

from netassets.schema.table import COHORT, SAMPLE, Table, flag, integer, number, text

_PATIENTS = integer("patients", "Samples with expression values.")
_MEASURED = (
    integer("genes", "Genes measured, before the cohorts are reduced to those that they share."),
    number("missing", "The share of expression values that are missing."),
    flag("already_corrected", "Whether the source had corrected it for batch, so that ComBat is skipped."),
    flag("centre", "The cohort's setting `centre`; NULL if it was left out."),
)
_OF_A_PATIENT = (
    number("time", "Years to the event, or to the end of follow-up."),
    integer("event", "1 if the event happened at `time`, 0 if follow-up ended there."),
    text("subtype", "The tumour subtype, where the clinical table has one."),
    text("batch", "The technical batch, from `batch_column` or a column that was taken for it."),
)

SECTION = "Data"
TABLES = (
    Table(
        "target",
        "One row: what the study predicts. In the names and descriptions of all columns, `poor` is the "
        "positive class and `good` the negative one.",
        (
            text("kind", "`survival` where patients have times to an event, and otherwise `classes`."),
            text("positive", "The label of the class that a higher score stands for: `poor` by default."),
            text("negative", "The other class's label: `good` by default."),
            text("endpoint", "The endpoints that the cohorts declare."),
            number("poor_before", "The window's start, in years: the earliest, if cohorts differ."),
            number("good_after", "That window's end."),
            text("window_source", "`written`, `default` (five years) or `follow-up` (chosen from it)."),
            text("metric", "What the verdict rests on: `auc` or `c_index`."),
        ),
    ),
    Table(
        "cohorts",
        "One row per cohort, with the classes that were used.",
        (
            COHORT,
            _PATIENTS,
            integer("poor", "Patients with a poor outcome."),
            integer("good", "Patients with a good outcome."),
            integer("no_class", "Patients in neither class, such as those censored early."),
            *_MEASURED,
            text("endpoint", "The endpoint, if the study declares it."),
            number("poor_before", "Poor is an event before so many years; NULL for ready-made classes."),
            number("good_after", "Good is so many years or more without one."),
        ),
        key=("cohort",),
    ),
    Table(
        "samples",
        "One row per patient in each cohort.",
        (
            COHORT,
            SAMPLE,
            text("outcome", "`poor`, `good` or the study's own label; NULL for a patient in neither class."),
            *_OF_A_PATIENT,
        ),
        key=("cohort", "sample"),
    ),
    Table(
        "raw_cohorts",
        "One row per cohort as it was read, before the window is settled. `cohorts` has all of it.",
        (COHORT, _PATIENTS, *_MEASURED),
        key=("cohort",),
        summary=False,
    ),
    Table(
        "raw_samples",
        "One row per patient as read, before the window is settled. `samples` has the classes used.",
        (
            COHORT,
            SAMPLE,
            text("outcome", "`poor` or `good`: as given, or by the window as written, or at five years."),
            *_OF_A_PATIENT,
            flag("classed_by_time", "Whether the cohort's classes follow from its times."),
            flag("may_be_good", "False if the column `relapse` bars the patient from the good class."),
        ),
        key=("cohort", "sample"),
        summary=False,
    ),
)
