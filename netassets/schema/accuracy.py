"""The tables of cross-validation, of the comparisons drawn from it, and of single edges."""

from netassets.core.verdict_terms import BEST_COVERED
from netassets.schema.table import (
    CLASSIFIER,
    COHORT,
    DATASET,
    FEATURES,
    NETWORK,
    SAMPLE,
    Column,
    Table,
    flag,
    integer,
    interval,
    number,
    text,
)

EXPERIMENT = text("experiment", "The experiment's name in the study file.")
METRIC = text("metric", "The column of `cv_scores` that is meant.")
BASELINE = text("baseline", "The feature type compared against: the experiment's first, a control, or genes.")
PREDICTION = text("prediction", "The predicted class: `poor`, `good` or the study's own label.")
WHERE = (EXPERIMENT, DATASET)
METHOD = (*WHERE, FEATURES, CLASSIFIER)
FOLD = (integer("repeat", "The repeat, from 1."), integer("fold", "The test fold, from 1."))
PATIENT = (COHORT, SAMPLE)
PAIR = (
    *METHOD,
    text("other", "The second method's feature type. Each pair is listed once."),
    text("other_classifier", "The second method's classifier."),
)


SURVIVAL = (
    integer("patients", "Patients with a follow-up time, with or without a class."),
    integer("events", "Those of them who had the event."),
    integer("predicted_poor", "Those of them who were predicted poor."),
    number("hazard_ratio", "Cox's, per standard deviation of the score; NULL with no finite estimate."),
    *interval("that ratio, widened where patients train each other's models"),
    number("group_hazard_ratio", "Of those predicted poor to the others; NULL with no finite estimate."),
    number("group_ci_low", "The lower end of its 95% interval, likewise widened."),
    number("group_ci_high", "The upper end."),
    number("log_rank", "The log-rank chi-square statistic of those two groups."),
)


def _table(name: str, meaning: str, key: tuple[Column, ...], *rest: Column, summary: bool = True) -> Table:
    return Table(name, meaning, (*key, *rest), tuple(column.name for column in key), summary)


EDGE_STATS = _table(
    "edge_stats",
    "How well each edge, and each of its genes, separates the classes on its own. On all patients, so "
    "the best are optimistic. An AUC under 0.5 means lower values in poor patients.",
    (DATASET, NETWORK, text("gene_a", "The edge's first gene by name."), text("gene_b", "Its second gene.")),
    number("auc", "The AUC of the sum of the two genes; NULL where the dataset lacks a class."),
    number("auc_a", "The AUC of `gene_a` alone."),
    number("auc_b", "The AUC of `gene_b` alone."),
    summary=False,
)

# What cross-validating one dataset gives.
CV_TABLES = (
    _table(
        "cv_design",
        "How each experiment ran on each dataset. A dataset that was skipped has no row.",
        WHERE,
        integer("folds", "The number of folds: fewer than asked for where a class is smaller than that."),
        integer("repeats", "The number of repeats."),
        text("threshold", "`balanced`, a probability, or `optimal`."),
        integer("poor", "Patients of the poor class."),
        integer("good", "Patients of the good class."),
        integer("no_class", "Patients with no class, who count in survival statistics only."),
        text("headline_metric", "The metric that the verdict and the main figures rest on."),
    ),
    _table(
        "cv_scores",
        "The metrics of each test fold. All methods share the same folds. An undefined metric is NULL.",
        (*METHOD, *FOLD),
        number("auc", "The area under the ROC curve."),
        number("auc_within_cohort", "The AUC over pairs from one cohort and batch; where there are several."),
        number("f1", "F1, with poor as the positive class; 0 if nobody is predicted poor."),
        number("kappa", "Cohen's kappa; 0 if nobody is predicted poor."),
        number("error", "The share of patients classed wrongly."),
        number("error_poor", "The share of poor patients predicted good."),
        number("error_good", "The share of good patients predicted poor."),
        number(
            "c_index", "Harrell's C over pairs from one cohort and batch, patients with no class included."
        ),
        number("sensitivity", "The share of poor patients predicted poor."),
        number("specificity", "The share of good patients predicted good."),
        number("ppv", "The share of those predicted poor who are poor; NULL if nobody is predicted poor."),
        number("npv", "The share of those predicted good who are good; NULL if nobody is predicted good."),
    ),
    _table(
        "cv_errors",
        "The standard error of each method's mean, and of the difference between two with one classifier. "
        "Every interval and p-value of cross-validation follows from it.",
        (
            *METHOD,
            text("other", "The second method's feature type; NULL for the first's own mean."),
            text("other_classifier", "The second method's classifier. Each pair is listed once."),
            METRIC,
        ),
        number("standard_error", "How much the estimate would vary between studies of this size."),
        number("degrees_of_freedom", "Those of its t distribution."),
        number("seed_error", "How much it would vary between seeds, on the same patients."),
        summary=False,
    ),
    Table(
        "predictions",
        "The held-out score of each patient who has a class, in each repeat.",
        (
            *METHOD,
            *FOLD,
            *PATIENT,
            number("score", "A probability or a decision value; higher is poor."),
            PREDICTION,
        ),
        ("experiment", "dataset", "features", "classifier", "repeat", "cohort", "sample"),
        summary=False,
    ),
    _table(
        "costs",
        "What one fold costs, apart from compiling and from what is prepared once for all folds.",
        METHOD,
        number("seconds_per_fold", "The median CPU time to fit and score one fold, on one thread."),
        number("peak_mb", "The most memory that one fold allocated at once, on top of the dataset, in MB."),
    ),
    _table(
        "roc_curves",
        "The mean of the test folds' ROC curves.",
        (*METHOD, number("false_positive_rate", "The share of good patients called poor, in steps of 0.01.")),
        number("true_positive_rate", "The mean share of poor patients called poor at that rate."),
    ),
    _table(
        "precision_recall",
        "The mean of the repeats' precision-recall curves, each over all of its test folds.",
        (*METHOD, number("recall", "The share of poor patients called poor, in steps of 0.01.")),
        number("precision", "The share of those called poor who are, at the highest cut with that recall."),
    ),
    _table(
        "cv_survival",
        "How survival goes with the held-out scores, stratified by cohort, batch and fold. The groups are "
        "those of the first repeat. It has no p-value: on cross-validated groups the log-rank test's is too "
        "small.",
        METHOD,
        *SURVIVAL,
    ),
    _table(
        "cv_survival_curves",
        "The Kaplan-Meier curves of the groups of `cv_survival`, over all of the dataset's cohorts.",
        (*METHOD, PREDICTION, number("time", "Years: 0, each event time, and the last follow-up.")),
        number("survival", "The share free of the event, from this time until the next."),
        *interval("that share"),
        integer("at_risk", "Patients still followed just before this time."),
    ),
    _table(
        "selections",
        "What each ranker selected in each training part: its best `top` items, and at least 50.",
        (*WHERE, FEATURES, *FOLD, integer("rank", "The item's place, from 1 for the best.")),
        text("item", "A gene, or the hub of a subnetwork."),
        flag("used", "Whether it is among the `top` that the classifier was given."),
        summary=False,
    ),
    _table(
        "stability",
        "How far a ranker's selections agree, over all pairs of folds.",
        (*WHERE, FEATURES, integer("top", "How many of each fold's best items are compared.")),
        number("mean_overlap", "The mean number of items that two folds share."),
        number("share", "That number as a share of `top`, or of all items where there are fewer."),
    ),
    _table(
        "patient_accuracy",
        "How often each method classes each patient correctly.",
        (*METHOD, *PATIENT),
        number("accuracy", "The share of repeats with the right prediction."),
    ),
    _table(
        "patient_difficulty",
        "Each patient's accuracy over all methods of an experiment.",
        (*WHERE, *PATIENT),
        text("outcome", "The patient's class: `poor` or `good`."),
        number("mean_accuracy", "The mean over the methods."),
        number("lowest", "The accuracy under the worst method."),
        number("highest", "The accuracy under the best method."),
        text("difficulty", "`easy` (0.9 or more under every method), `hard` (0.1 or less), or `mixed`."),
    ),
    _table(
        "method_pairs",
        "For two methods with one classifier, how many patients each gets right in most repeats.",
        PAIR,
        integer("both_right", "Patients whom both get right."),
        integer("only_features", "Patients whom only `features` gets right."),
        integer("only_other", "Patients whom only `other` gets right."),
        integer("neither_right", "Patients whom neither gets right."),
    ),
    _table(
        "pair_patients",
        "The patients whom only one of two methods gets right in most repeats.",
        (*PAIR, *PATIENT),
        number("accuracy", "The patient's accuracy under `features`."),
        number("other_accuracy", "The patient's accuracy under `other`."),
        summary=False,
    ),
)

# What comparing the methods over all datasets gives.
COMPARISON_TABLES = (
    _table(
        "cv_summary",
        "Each method's mean of each metric, with its interval.",
        (*METHOD, METRIC),
        number("mean", "The mean over all folds of all repeats."),
        *interval("the mean, cut to the metric's range"),
    ),
    _table(
        "comparisons",
        "Each feature type against the experiment's first, its own controls and what the verdict sets it "
        "against, on the same folds.",
        (*WHERE, CLASSIFIER, METRIC, FEATURES, BASELINE),
        text("baseline_classifier", "The baseline's classifier. It differs where one method has its own."),
        number("mean", "The mean of the metric for `features`."),
        number("baseline_mean", "The mean of the metric for `baseline`."),
        number("difference", "`mean` minus `baseline_mean`. For the error rates, below 0 is better."),
        *interval("the difference, not adjusted"),
        number("p_value", "Two-sided, by a t-test with the standard error in `cv_errors`."),
        number("p_adjusted", "Holm's, over all methods that share this baseline. Verdicts use it."),
        integer("tried", "How many those are."),
        number(
            "p_paired_t", "A plain paired t-test on per-repeat means. Too small: only to match the paper."
        ),
        text("stars", "One, two or three stars for `p_adjusted` under 0.05, 0.005 or 0.0005."),
        text("stars_paired_t", "The same for `p_paired_t`."),
    ),
    _table(
        "win_lose",
        "The number of datasets, `pooled` included, on which a feature type beats or loses to a baseline.",
        (
            *(EXPERIMENT, CLASSIFIER, METRIC, FEATURES, BASELINE),
            text("test", "What decides significance: `corrected` (`p_adjusted`), or the paper's `paired_t`."),
        ),
        integer("significant_wins", "Better, with p under 0.05."),
        integer("wins", "Better, but not significantly."),
        integer("ties", "Exactly level."),
        integer("losses", "Worse, but not significantly."),
        integer("significant_losses", "Worse, with p under 0.05."),
    ),
    _table(
        "network_agreement",
        "For a method run on two networks, whether both lead to the same conclusion against the baseline.",
        (
            *(*WHERE, CLASSIFIER, METRIC, BASELINE),
            text("method", "The feature type without its network, such as `edge` or `netrank`."),
            text("network_a", "The first network."),
            text("network_b", "The second network."),
        ),
        number("difference_a", "The method on the first network, minus the baseline."),
        number("difference_b", "The method on the second network, minus the baseline."),
        text("conclusion_a", "By `p_adjusted`, on the first: `better`, `worse` or `no clear difference`."),
        text("conclusion_b", "The same on the second."),
        flag("agree", "Whether the two conclusions are the same."),
        number("difference", "The method on the first network, minus the same on the second."),
        *interval("that difference"),
        number("p_value", "Of that difference, not adjusted."),
    ),
)

VARIABLE = text("variable", "The clinical column, as `subgroups` names it.")
SUBGROUP = text("subgroup", "Its value; for a number with many values, the side of the median.")

SUBGROUPS = Table(
    "subgroups",
    "Cross-validation's held-out scores, judged within each subgroup by the headline metric. Rows with the "
    f"variable `{BEST_COVERED}` judge the clinical question in the cohorts that lack the fewest covariates.",
    (
        *(*WHERE, VARIABLE, SUBGROUP, FEATURES, CLASSIFIER),
        text("baseline", "The feature type compared against; NULL for the test against 0.5."),
        text("baseline_classifier", "Its classifier."),
        integer("patients", "The subgroup's patients, with or without a class."),
        integer("poor", "Those of the poor class."),
        integer("good", "Those of the good class."),
        METRIC,
        number("mean", "The method's mean over the test folds in which the subgroup defines the metric."),
        number("difference", "That mean less the baseline's, or less 0.5."),
        number("ci_low", "The lower end of the difference's 95% interval."),
        number("ci_high", "Its upper end."),
        number("p_value", "Two-sided."),
        number(
            "p_adjusted", "Holm's, over all of the study's subgroups and methods that share the baseline."
        ),
        integer("tried", "How many those are."),
        number("seed_error", "How much the difference would vary between seeds."),
    ),
    key=(*(column.name for column in METHOD), "variable", "subgroup", "baseline"),
)

SECTION = "Accuracy"
TABLES = (EDGE_STATS, *CV_TABLES, *COMPARISON_TABLES, SUBGROUPS)
