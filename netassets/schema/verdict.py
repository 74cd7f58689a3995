"""The verdict's table."""

from netassets.schema.table import Table, flag, integer, number, text

VERDICT = Table(
    "verdict",
    "Whether the network helps (the first line), then a line for each contrast that bears on five questions.",
    (
        integer("line", "The order in which to read the rows, from 1."),
        integer("number", "The question's number, from 1 to 5; 0 for the headline."),
        text("question", "The question, in plain words."),
        text("features", "The feature type judged; NULL where the question was not asked."),
        text("baseline", "The feature type that it is set against, or `chance`."),
        text("answer", "`yes`, `no`, `cannot tell` or `not asked`."),
        text("sentence", "The answer in plain words, or what is needed to ask the question."),
        number("auc", "The mean of `metric` for `features`."),
        number("effect", "That mean minus the baseline's, which for chance is 0.5."),
        number("ci_low", "The lower end of the effect's 95% interval, which is not adjusted."),
        number("ci_high", "Its upper end: the largest gain that the data still allow."),
        number("p_value", "Two-sided: as in `comparisons`, or DeLong's in unseen cohorts."),
        number("p_adjusted", "Holm's, over the methods set against this baseline. It decides a `yes`."),
        text("experiment", "The experiment that the row rests on; NULL for unseen cohorts."),
        text("dataset", "The dataset that it rests on; NULL for unseen cohorts."),
        text("classifier", "The classifier used with `features`."),
        text("metric", "`auc_within_cohort` over several cohorts or batches, `auc` in one, or `c_index`."),
        integer("patients_needed", "With `cannot tell`: about how many patients in all would settle it."),
        flag("borderline", "Whether another seed could give another answer on the same patients."),
    ),
    key=("line",),
)

SECTION = "Verdict"
TABLES = (VERDICT,)
