"""Accuracy in held-out cohorts, and the saved model."""

from netassets.schema.accuracy import SURVIVAL
from netassets.schema.table import (
    CLASSIFIER,
    COHORT,
    FEATURES,
    SAMPLE,
    Table,
    integer,
    interval,
    number,
    text,
)

_METHOD = (FEATURES, CLASSIFIER)
_TEST = text("test", "The held-out cohort, or `pooled` for all held-out cohorts combined.")
_CLASSES = (integer("poor", "Poor patients scored."), integer("good", "Good patients scored."))
_PREDICTION = text("prediction", "`poor`, `good` or the study's own label.")


SECTION = "New patients"
TABLES = (
    Table(
        "transfer_scores",
        "Accuracy in a cohort that took no part in training, in ComBat or in the co-expression graph. "
        "Patients who are also in a training cohort are not scored.",
        (
            *_METHOD,
            text("train", "The training cohort, or `others` for all but the test cohort."),
            text("test", "The held-out cohort."),
            *_CLASSES,
            number("auc", "The AUC over pairs from one batch; NULL where there is no such pair."),
            *interval("the AUC, by DeLong's method"),
            number("c_index", "Harrell's C, patients with no class included."),
            number("c_index_low", "The lower end of its 95% interval."),
            number("c_index_high", "Its upper end."),
        ),
        key=("features", "classifier", "train", "test"),
    ),
    Table(
        "transfer_summary",
        "Tests of the study's metric in held-out cohorts: against 0.5, the baseline and the controls.",
        (
            _TEST,
            *_METHOD,
            text("baseline", "The feature type compared with; NULL for the test against 0.5."),
            integer("cohorts", "Held-out cohorts behind the row: those in which the metric has an interval."),
            integer("patients", "Their patients who were scored, with or without a class."),
            *_CLASSES,
            number("auc", "The AUC; in `pooled`, the cohorts' mean weighted by poor x good / (poor + good)."),
            number("c_index", "Harrell's C; in `pooled`, the cohorts' mean weighted by their events."),
            text("metric", "The one of `auc` and `c_index` that is tested, by DeLong's method."),
            number("difference", "That metric less the baseline's, or less 0.5."),
            *interval("the difference; in `pooled`, widened because each cohort trains the others' models"),
            number("p_value", "Two-sided."),
            number("p_adjusted", "Holm's, over all methods that share this test and baseline."),
            integer("tried", "How many those are."),
            number("seed_error", "How much the difference would vary between seeds; NULL with one repeat."),
            integer("repeats", "The fits with other seeds whose scores are averaged."),
        ),
        key=("test", "features", "classifier", "baseline"),
    ),
    Table(
        "transfer_predictions",
        "Each patient's mean score from the models trained on all other cohorts, with or without a class.",
        (*_METHOD, COHORT, SAMPLE, number("score", "Higher for poor."), _PREDICTION),
        key=("features", "classifier", "cohort", "sample"),
        summary=False,
    ),
    Table(
        "transfer_survival",
        "How survival goes with `transfer_predictions`, stratified by cohort and batch. In `pooled` the "
        "variance is doubled, as in `transfer_summary`.",
        (
            _TEST,
            *_METHOD,
            *SURVIVAL,
            number("c_index", "Harrell's C of the scores, over pairs from one cohort and batch."),
            number("p_value", "Of the log-rank test; NULL where a predicted group has under 10 patients."),
        ),
        key=("test", "features", "classifier"),
    ),
    Table(
        "transfer_survival_curves",
        "The Kaplan-Meier curves of the groups of `transfer_survival`.",
        (
            _TEST,
            *_METHOD,
            _PREDICTION,
            number("time", "Years: 0, each event time, and the last follow-up."),
            number("survival", "The share free of the event, from this time until the next."),
            *interval("that share"),
            integer("at_risk", "Patients still followed just before this time."),
        ),
        key=("test", "features", "classifier", "prediction", "time"),
    ),
    Table(
        "model",
        "The saved model, in one row; none if it could not be fitted.",
        (
            *_METHOD,
            integer("patients", "Training patients, with or without a class."),
            integer("poor", "Those of them who are poor."),
            integer("good", "Those of them who are good."),
            integer("genes", "The genes that it was trained on."),
            integer("genes_read", "Those of them that the classifier reads."),
            number("horizon", "Scores are risks of the event within this many years; NULL without times."),
            number("threshold", "A risk above this is predicted poor."),
            number("mean_risk", "The training patients' risk at the horizon, allowing for censoring."),
            number("auc", "The out-of-fold AUC, over pairs from one cohort and batch."),
            number("c_index", "The same for Harrell's C; NULL without times."),
            number("brier", "The mean squared error of out-of-fold risks, with censoring weights."),
            number("brier_null", "The same if everybody were given `mean_risk`."),
        ),
    ),
    Table(
        "model_calibration",
        "Predicted against observed risk, in equal groups by out-of-fold score. "
        "The calibration's two numbers were fitted on these same scores.",
        (
            integer("bin", "The group, from 1 for the lowest risks."),
            integer("patients", "Its patients whose state at the horizon is known."),
            number("predicted", "Their mean predicted risk."),
            number("observed", "The share of them with the event, with censoring weights."),
            *interval("that share (Wilson's, on the weights' effective sample size)"),
        ),
        key=("bin",),
    ),
)
