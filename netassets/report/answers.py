"""The short answer to each of the reader's five questions, for the report and the terminal alike."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from netassets.core.verdict_terms import (
    ADDS_TO_CLINICAL,
    CANNOT_TELL,
    CHANCE,
    HEADLINE,
    HOLDS_UNSEEN,
    NO,
    NOT_ASKED,
    PREDICTABLE,
    YES,
    answer_in_words,
    metric_name,
)
from netassets.report import words
from netassets.report.results import StoredResults, classifier_label
from netassets.report.sections.experiment import ExperimentResults, experiments

NETWORK = "Does the network help?"
BEST = "What predicts best?"
MARKERS = "Which markers hold up?"
SETS = "What do they do?"
ELSEWHERE = "Does it hold elsewhere?"

# Only an answer about the network is coloured as a yes or a no.
FINDING = "finding"
SETS_NAMED = 3

_ADDS = {
    YES: "Expression adds to clinical data.",
    NO: "Expression adds nothing useful to clinical data.",
    CANNOT_TELL: "Expression is not shown to add to clinical data.",
}
_PREDICTS_ELSEWHERE = {
    YES: "Prediction holds",
    NO: "Prediction fails",
    CANNOT_TELL: "Prediction is not shown to hold",
}
_GAINS_ELSEWHERE = {
    YES: "the network beats genes there",
    NO: "the network adds nothing there",
    CANNOT_TELL: "the network is not shown to beat genes there",
}
_STAGES = {
    "corrected_expression": "Joining the cohorts",
    "target": "Outcome",
    "cv_scores": "Cross-validation",
    "transfer_scores": "Held-out cohorts",
    "marker_sets": "Gene sets of the markers",
    "go_enrichment": "Enrichment",
    "biomarkers": "Importance ranking",
    "model": "The saved model",
}


@dataclass(frozen=True)
class Answer:
    question: str
    tone: str  # one of the verdict's answers, or FINDING
    short: str
    sentence: str
    features: tuple[str, ...] = ()  # the feature types that it names

    @classmethod
    def of(cls, row: Any) -> "Answer":
        """From a row of `verdict`. A borderline answer has the colour of one that is not settled."""
        borderline = pd.notna(row.borderline) and bool(row.borderline)
        named = tuple(each for each in (row.features, row.baseline) if pd.notna(each) and each != CHANCE)
        tone = CANNOT_TELL if borderline else row.answer
        return cls(row.question, tone, answer_in_words(row.answer, borderline), row.sentence, named)


def answers(results: StoredResults) -> list[Answer]:
    return [each(results) for each in (_network, _best, _markers, _sets, _elsewhere)]


def warnings(checks: pd.DataFrame) -> list[str]:
    """Each failed check's finding once, with all the places where it was found."""
    places: dict[str, dict[str, None]] = {}
    for row in checks[~checks["passed"].astype(bool)].itertuples():
        place = words.text(row.partition) or _STAGES.get(row.asset, row.asset.replace("_", " "))
        places.setdefault(row.finding, {})[place] = None
    return [f"{', '.join(names)}: {finding}" for finding, names in places.items()]


def _not_asked(question: str, sentence: str) -> Answer:
    return Answer(question, NOT_ASKED, "Not asked.", sentence)


def _network(results: StoredResults) -> Answer:
    for row in results.verdict(HEADLINE).itertuples():
        answer = Answer.of(row)
        return replace(answer, question=NETWORK, short=f"{answer.short}.")
    return _not_asked(NETWORK, "The study has no experiment, so no accuracy was cross-validated.")


def _best(results: StoredResults) -> Answer:
    ran = experiments(results)
    if not ran:
        return _not_asked(BEST, "No cross-validation ran.")
    experiment = ran[0]
    means = experiment.main_rows("cv_summary", metric=experiment.metric).dropna(subset="mean")
    controls = [name for name, each in results.types.items() if each.shuffled or each.kind == "cohort"]
    means = means[~means["features"].isin(controls)]
    if means.empty:
        return Answer(BEST, CANNOT_TELL, "Cannot tell.", "Too few patients can be compared.")
    best = means.loc[means["mean"].idxmax()]
    short, against, named = _lead(experiment, best, means, controls)
    if not any(results.verdict(PREDICTABLE)["answer"] == YES):
        short = "Expression is not shown to predict outcome."
    metric = words.METRICS[experiment.metric]
    subject = f"The highest {metric}" if len(means) > 1 else f"The {metric}"
    found = words.interval(best["mean"], best["ci_low"], best["ci_high"])
    sentences = [f"{subject} is {found}, with {results.types[best['features']].phrase}{against}."]
    sentences += [_ADDS[each] for each in results.verdict(ADDS_TO_CLINICAL)["answer"] if each in _ADDS]
    if size := len(results.rows("signature")):
        sentences.append(
            f"A signature of {words.several(size, 'gene')} has {signature_accuracy(results)[1]}."
        )
    return Answer(BEST, FINDING, short, " ".join(sentences), (best["features"], *named))


def _lead(
    experiment: ExperimentResults, best: pd.Series, means: pd.DataFrame, controls: list[str]
) -> tuple[str, str, list[str]]:
    """The short answer, the clause that sets the best method against the baseline, and who else is named."""
    types, gains = experiment.results.types, experiment.gains
    baseline, phrase = types[experiment.baseline].phrase, types[best["features"]].phrase
    own = gains[(gains["features"] == best["features"]) & (gains["classifier"] == best["classifier"])]
    if means["features"].nunique() == 1:
        return f"No other method was compared with {phrase}.", "", []
    if own.empty:
        return f"Nothing beats {phrase}.", "", []
    against = f", against {words.number(own['baseline_mean'].iloc[0])} with {baseline}"
    named = [experiment.baseline]
    clear = gains[(gains["p_adjusted"] < words.SIGNIFICANT) & (gains["difference"] > 0)]
    if own.index[0] in clear.index:
        several = len(experiment.settings["classifiers"]) > 1
        classifier = f" ({classifier_label(best.classifier)})" if several else ""
        return f"Best: {phrase}{classifier}.", against, named
    if others := [name for name in clear["features"].unique() if name not in controls]:
        better = words.listed(types[name].phrase for name in others)
        return f"Clearly better than {baseline}: {better}.", against, [*named, *others]
    return f"Nothing clearly beats {baseline}.", against, named


def signature_experiment(results: StoredResults) -> ExperimentResults | None:
    """The experiment that sets other methods against the saved signature, if one ran."""
    for each in experiments(results):
        same_size = each.settings["signature_genes"] == results.settings.get("signature", {}).get("genes")
        if each.baseline == "signature" and same_size and each.dataset == results.main_dataset:
            return each
    return None


def signature_accuracy(results: StoredResults) -> tuple[str, str]:
    """The metric's name and its cross-validated value, with the size chosen anew in each training part."""
    if experiment := signature_experiment(results):
        for row in experiment.main_rows(
            "cv_summary", features="signature", metric=experiment.metric
        ).itertuples():
            return words.METRICS[row.metric], words.interval(row.mean, row.ci_low, row.ci_high)
    metric = results.target.metric
    return metric_name(metric), words.number(results.rows("signature_model")[metric].max())


def marker_counts(results: StoredResults) -> pd.DataFrame:
    """Of each feature type that was tested, genes first."""
    return results.query(
        """
        SELECT features, count(*) AS tested, count(*) FILTER (holds_up) AS holding FROM markers
        GROUP BY features ORDER BY features != 'gene', features
        """
    )


def _markers(results: StoredResults) -> Answer:
    counts = marker_counts(results)
    if counts.empty:
        return _not_asked(MARKERS, "The stage `markers` did not run.")
    rate = f"a false discovery rate of {100 * results.settings['markers']['fdr']:g}%"
    tested = words.listed(_counted(results, row.features, row.tested) for row in counts.itertuples())
    found = [_counted(results, row.features, row.holding) for row in counts.itertuples() if row.holding]
    if not found:
        return Answer(
            MARKERS, FINDING, "None.", f"Of {tested}, none holds up at {rate}.", tuple(counts["features"])
        )
    [first] = results.query("FROM markers WHERE holds_up ORDER BY abs(z) DESC, features LIMIT 1").itertuples()
    effect = f"{first.measure} per SD {words.interval(first.effect, first.ci_low, first.ci_high, '.2f')}"
    sentence = f"That is at {rate}. The strongest is {marker_name(first)}: {first.direction}, {effect}."
    lacking = "gene" if not counts["holding"].iloc[0] else "edge" if len(found) == 1 < len(counts) else ""
    short = f"{words.listed(found)}, and no {lacking}." if lacking else f"{words.listed(found)}."
    return Answer(MARKERS, FINDING, short, sentence, tuple(counts.loc[counts["holding"] > 0, "features"]))


def _counted(results: StoredResults, features: str, amount: int) -> str:
    network = results.types[features].network
    return words.several(amount, f"{network} edge" if network else "gene")


def marker_name(marker: Any) -> str:
    return marker.gene_a if pd.isna(marker.gene_b) else f"{marker.gene_a} + {marker.gene_b}"


def standing_sets(results: StoredResults) -> pd.DataFrame:
    """The gene sets that hold up: those of genes first, then of edges that hold up. The strongest lead."""
    return results.query(
        """
        SELECT * REPLACE (coalesce(nullif(name, ''), term) AS name) FROM marker_sets WHERE holds_up
        ORDER BY features != 'gene', sum(adverse + protective) OVER (PARTITION BY features) DESC, features,
            p_value, mean_z DESC, collection, term
        """
    )


def _sets(results: StoredResults) -> Answer:
    [(tested,)] = results.tuples("SELECT count(DISTINCT (collection, term)) FROM marker_sets")
    if not tested:
        return _not_asked(SETS, "No gene set was tested.")
    found = standing_sets(results)
    if found.empty:
        sentence = f"Of {tested:,} tested, none is shown to go with outcome more than other genes do."
        return Answer(SETS, FINDING, "No gene set stands out.", sentence)
    features = found["features"].iloc[0]
    found = found[found["features"] == features]
    among = "" if features == "gene" else f" among the {results.label(features)}"
    short = f"{words.several(len(found), 'gene set')} stand{'s' if len(found) == 1 else ''} out{among}."
    lead = "The strongest" if len(found) > SETS_NAMED else f"Of {tested:,} tested"
    return Answer(SETS, FINDING, short, f"{lead}: {'; '.join(found['name'].head(SETS_NAMED))}.")


def _elsewhere(results: StoredResults) -> Answer:
    rows = results.verdict(HOLDS_UNSEEN)
    chance, gains = rows[rows["baseline"] == CHANCE], rows[rows["baseline"].fillna(CHANCE) != CHANCE]
    if chance.empty:
        reason = "No cohort was held out." if len(results.cohorts) > 1 else "The study has one cohort."
        return _not_asked(ELSEWHERE, f"{reason} `netassets validate` tests the saved model in another.")
    predicts = _most_hopeful(chance)
    short = _PREDICTS_ELSEWHERE[predicts]
    if len(gains):
        gain = _most_hopeful(gains)
        short += f", {'and' if (gain == YES) == (predicts == YES) else 'but'} {_GAINS_ELSEWHERE[gain]}"
    found = (
        f"{words.interval(row.auc, max(0.5 + row.ci_low, 0), min(0.5 + row.ci_high, 1))} with "
        f"{results.types[row.features].phrase}"
        for row in chance.itertuples()
    )
    metric = metric_name(chance["metric"].iloc[0])
    sentence = f"In cohorts that training never saw, the {metric} is {words.listed(found)}."
    if predicts != YES and (chance["ci_low"] > 0).any():
        sentence += " With several methods tried, so small a lead over 0.5 could be luck."
    return Answer(ELSEWHERE, FINDING, f"{short}.", sentence, tuple(chance["features"]))


def _most_hopeful(rows: pd.DataFrame) -> str:
    """One method's yes is enough, since its p-value allows for the others. A no needs them all."""
    return next(answer for answer in (YES, CANNOT_TELL, NO) if answer in set(rows["answer"]))
