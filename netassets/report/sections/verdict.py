"""The first screen, and the evidence on whether the network helps."""

import pandas as pd

from netassets.catalogue.feature_types import CLINICAL_PLUS
from netassets.core.target import DEFAULT_LABELS
from netassets.core.verdict_terms import (
    BEATS_GENES,
    BEATS_SHUFFLES,
    CANNOT_TELL,
    CHANCE,
    HEADLINE,
    HOLDS_UNSEEN,
    NO,
    YES,
    metric_name,
)
from netassets.report import words
from netassets.report.answers import Answer, answers, warnings
from netassets.report.blocks import Blocks, Figure, Opening, Questions, Text, folded, one_of
from netassets.report.charts.canvas import Chart
from netassets.report.charts.intervals import ChartColumn, Mark, Row, intervals
from netassets.report.looks import Look
from netassets.report.results import Settings, StoredResults, classifier_label, dataset_label
from netassets.report.sections import accuracy_tables, gains
from netassets.report.sections.experiment import experiments

TONES = {YES: "#12684a", NO: "#a8321f", CANNOT_TELL: "#8a5a00"}
FIGURE_TITLE = "The network against genes and shuffles"
UNSEEN = "Does it beat genes in unseen cohorts?"


def opening(results: StoredResults) -> Opening:
    first, *others = answers(results)
    return Opening(
        facts=_facts(results),
        headline=first,
        basis=_basis(results),
        warnings=warnings(results.rows("checks")),
        answers=others,
        terms=_terms(results, [name for each in (first, *others) for name in each.features]),
    )


def _terms(results: StoredResults, named: list[str]) -> dict[str, str]:
    """What the networks are, and the methods that the answers name. Single genes need no explaining."""
    terms = {name: _network_in_words(name, entry) for name, entry in results.settings["networks"].items()}
    for name in named:
        features = results.types[name]
        if features.plus_clinical:
            features = results.types[name.removeprefix(CLINICAL_PLUS)]
        if features.kind == "edge":
            terms["edges"] = "the summed expression of each pair of genes that a network links."
        elif features.kind != "gene":
            terms[features.label] = features.meaning[0].lower() + features.meaning[1:]
    return terms


def _network_in_words(name: str, entry: Settings) -> str:
    if "coexpression" in entry:
        return "a network of genes whose expression is correlated in these patients."
    if "string" in entry:
        links = "protein-protein interactions" if entry["links"] == "physical" else "associated proteins"
        return f"a network of {links}, from STRING."
    if "biogrid" in entry:
        return "a network of protein-protein interactions, from BioGRID."
    links = "protein-protein interactions" if name.lower() == "ppi" else "genes"
    return f"a network of {links}, from {entry.get('path', 'a download')}."


def blocks(results: StoredResults) -> Blocks:
    rows = network_contrasts(results)
    if rows.empty:
        return
    meaning = results.types[rows["features"].iloc[0]].meaning
    yield Text(
        "To help, a network must predict better than single genes, and better than its own shuffles, which "
        f"link the same genes at random. With {results.label(rows['features'].iloc[0])}, the classifier is "
        f"given {meaning[0].lower()}{meaning[1:]}"
    )
    yield Figure("verdict", FIGURE_TITLE, _caption(results), effects(rows, results.looks))
    yield from folded("Each comparison, in words", [in_words(rows)])
    ran = experiments(results)
    for summary, parts in (
        (
            "Against the baseline and the controls, in each dataset",
            lambda each: [*gains.by_dataset(each), *gains.controls(each)],
        ),
        ("One network against another", lambda each: [*accuracy_tables.agreement(each)]),
    ):
        yield from folded(summary, one_of({each.title: parts(each) for each in ran}))


def network_contrasts(results: StoredResults) -> pd.DataFrame:
    """The verdict's rows that bear on the network. Beating chance says nothing of it."""
    rows = results.verdict(BEATS_GENES, BEATS_SHUFFLES, HOLDS_UNSEEN)
    rows = rows[rows["features"].notna() & (rows["baseline"] != CHANCE)]
    return rows.assign(question=rows["question"].mask(rows["number"] == HOLDS_UNSEEN, UNSEEN))


def in_words(rows: pd.DataFrame) -> Questions:
    """Of rows of `verdict`."""
    return Questions([Answer.of(row) for row in rows.itertuples()])


def _caption(results: StoredResults) -> str:
    target, metric = results.target, metric_name(results.target.metric)
    first, second = (f"a patient of the class {label}" for label in target.labels)
    if target.metric == "c_index":
        first, second = "a patient who has the event", "one who outlasts them"
    elif target.labels == DEFAULT_LABELS:
        first, second = "a patient who did poorly", "one who did well"
    return (
        f"The {metric} is how often {first} scores above {second}: 0.5 is a coin toss, and 1 is perfect. "
        "Each point is the gain of the first method over the second, and its line is the 95% interval. "
        "Yes: a clear gain. A line that only just clears 0 is not enough, since one of several methods may "
        f"lead by luck. No: the line rules out a gain of {results.settings['verdict']['margin']:g}. Cannot "
        "tell: the data allow both. Borderline: another seed could give another answer."
    )


def effects(contrasts: pd.DataFrame, looks: dict[str, Look]) -> Chart:
    rows = []
    for line in contrasts.itertuples():
        note = words.interval(line.effect, line.ci_low, line.ci_high, "+.3f")
        mark = Mark(looks[line.features], line.effect, line.ci_low, line.ci_high, note)
        other = "shuffled" if line.number == BEATS_SHUFFLES else looks[line.baseline].label
        answer = Answer.of(line)
        tag = answer.short, TONES[answer.tone]
        rows.append(Row(f"{mark.look.label} vs {other}", [mark], line.question, tag))
    column = ChartColumn(axis=f"Gain in {metric_name(contrasts['metric'].iloc[0])}", reference=0)
    return intervals(rows, [column], label_room=300)


def _target_facts(results: StoredResults) -> list[str]:
    target = results.target
    facts = [target.endpoint] if target.endpoint else []
    if target.labels != DEFAULT_LABELS:
        facts.append(" or ".join(target.labels))
    if target.window and target.window_source == "follow-up":
        facts.append(f"classes at {words.several(target.window.poor_before, 'year')}, chosen from follow-up")
    return facts


def _facts(results: StoredResults) -> list[str]:
    cohorts = results.rows("cohorts")
    networks = list(results.settings["networks"])
    set_aside = {
        "with no class": cohorts["no_class"].sum(),
        "taken as copies": len(results.rows("duplicates")),
    }
    aside = ", ".join(f"{count:,} {why}" for why, count in set_aside.items() if count)
    return [
        *_target_facts(results),
        words.several(len(cohorts), "cohort"),
        words.several(cohorts["patients"].sum(), "patient") + (f" ({aside})" if aside else ""),
        words.several(len(results.genes), "gene"),
        f"{words.several(len(networks), 'network')}: {', '.join(networks)}" if networks else "no network",
    ]


def _basis(results: StoredResults) -> str:
    for headline in results.verdict(HEADLINE).dropna(subset="experiment").itertuples():
        design = results.rows("cv_design", experiment=headline.experiment, dataset=headline.dataset).iloc[0]
        within, patients = "", results.target.labels.counted(design["poor"], design["good"])
        if headline.metric == "c_index":
            patients = f"the times of {design['poor'] + design['good'] + design['no_class']:,} patients"
        if headline.metric == "auc_within_cohort":
            within = " The AUC is within cohort: it compares only patients of one cohort and batch."
        return (
            f"This rests on {patients} in {dataset_label(headline.dataset)}, and on "
            f"{words.several(design['repeats'], 'repeat')} of {design['folds']}-fold cross-validation "
            f"({classifier_label(headline.classifier)}).{within}"
        )
    return ""
