"""The verdict: whether the network helps, and the five questions behind that, in plain words."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from netassets.catalogue.feature_types import CLINICAL_PLUS
from netassets.core.jobs import Tables
from netassets.core.names import POOLED
from netassets.core.verdict_terms import (
    ADDS_TO_CLINICAL,
    BEATS_GENES,
    BEATS_SHUFFLES,
    CANNOT_TELL,
    CHANCE,
    HEADLINE,
    HOLDS_UNSEEN,
    NOT_ASKED,
    PREDICTABLE,
    YES,
)
from netassets.evaluation.fold_scores import FoldScores, fold_scores
from netassets.evaluation.lineup import Lineup, network_free_names, reads_real_expression
from netassets.schema.verdict import VERDICT
from netassets.study.stages import Experiment, Verdict
from netassets.verdict import questions
from netassets.verdict.answers import Evidence
from netassets.verdict.claims import Claim
from netassets.verdict.clinical import ClinicalData
from netassets.verdict.headline import headline
from netassets.verdict.unseen import in_unseen_cohorts

QUESTIONS = {
    HEADLINE: "Does the network help?",
    PREDICTABLE: "Is outcome predictable?",
    BEATS_GENES: "Does the network beat genes?",
    BEATS_SHUFFLES: "Does the network beat its own shuffles?",
    ADDS_TO_CLINICAL: "Does expression add to clinical data?",
    HOLDS_UNSEEN: "Does it hold in an unseen cohort?",
}
NOTHING_RAN = (
    "No cross-validation ran: the study has no experiment, or `input_notes` says why it was skipped."
)

NONE_HELD_OUT = (
    "No cohort was held out. That needs the `transfer` stage, and two cohorts with enough patients of both "
    "classes. `input_notes` says what was skipped."
)
BORDERLINE = "This is borderline: another seed could give another answer, and more `repeats` would steady it."

Row = dict[str, Any]


def verdict(
    tables: Tables,
    experiments: Mapping[str, Experiment],
    networks: Sequence[str],
    dataset: str,
    settings: Verdict | None = None,
) -> Tables:
    """The table `verdict`, on `dataset` (pooled, or the only cohort) or else on the largest cohort that ran.

    Of `tables` it reads those in `fold_scores.READS` and, if they are there, `transfer_summary` and
    those in `clinical.READS`.
    """
    margin = (settings or Verdict()).margin
    runs = list(fold_scores(tables, experiments, networks))
    unseen = in_unseen_cohorts(tables, networks, margin)
    if runs:
        rows = _cross_validated(tables, runs, unseen, networks, dataset, margin)
    else:
        rows = [_not_asked(number, NOTHING_RAN) for number in QUESTIONS if number != HOLDS_UNSEEN]
    rows += _row_for_each(HOLDS_UNSEEN, unseen) or [_not_asked(HOLDS_UNSEEN, NONE_HELD_OUT)]
    for line, row in enumerate(rows, start=1):
        row.update(line=line, question=QUESTIONS[row["number"]])
    table = pd.DataFrame(rows, columns=VERDICT.names)
    return {"verdict": table.astype({"patients_needed": "Int64", "borderline": "boolean"})}


def _cross_validated(
    tables: Tables,
    runs: list[FoldScores],
    unseen: list[Evidence],
    networks: Sequence[str],
    dataset: str,
    margin: float,
) -> list[Row]:
    main = questions.most_suitable(runs, dataset)
    chance = questions.against_chance(main)
    genes = questions.evidence_of(main, questions.against_genes(main.lineup), margin)
    shuffles = questions.evidence_of(main, questions.against_shuffles(main.lineup), margin)

    def not_asked(number: int) -> list[Row]:
        return [_not_asked(number, _remedy(main.lineup, networks, number))]

    rows = [
        *([_row(HEADLINE, *headline(genes, shuffles, chance, unseen))] if genes else not_asked(HEADLINE)),
        _row(PREDICTABLE, Claim.that_one_gains(chance)),
        *(_row_for_each(BEATS_GENES, genes) or not_asked(BEATS_GENES)),
        *(_row_for_each(BEATS_SHUFFLES, shuffles) or not_asked(BEATS_SHUFFLES)),
        _adds_to_clinical(tables, questions.most_suitable_for_clinical(runs, main, dataset), margin),
    ]
    for row in rows:
        if row.get("dataset", dataset) != dataset:
            row["sentence"] += f" This rests on the cohort {row['dataset']} alone, not on {POOLED}."
    return rows


def _adds_to_clinical(tables: Tables, scores: FoldScores, margin: float) -> Row:
    """It is a `no` only if no method that was left unjoined with clinical data is clearly the better one."""
    lineup = scores.lineup
    joined = {
        method.features.removeprefix(CLINICAL_PLUS) for method in questions.joined_with_clinical(lineup)
    }
    if not joined:
        remedy = (
            "This needs `covariates` in the study, and `clinical` and `clinical_plus_gene` in one experiment."
        )
        return _not_asked(ADDS_TO_CLINICAL, remedy)
    rivals = [
        (method, baseline)
        for method, baseline in lineup.pairs()
        if method in lineup.leading() and baseline.features in joined and method.features not in joined
    ]
    better = [
        each.features
        for each in questions.evidence_of(scores, rivals, margin)
        if each.answer == YES and reads_real_expression(each.features) and not each.features.plus_clinical
    ]
    contrasts = questions.evidence_of(scores, questions.against_clinical(lineup), margin)
    clinical = ClinicalData.of(tables, scores)
    claim = Claim(tuple(clinical.case(each, can_fail=not better) for each in contrasts))
    row = _row(ADDS_TO_CLINICAL, claim, remark=clinical.account(claim.deciding))
    if better and row["answer"] == CANNOT_TELL:
        row["sentence"] += (
            f" Expression predicts better with {better[0].phrase}: "
            f"add `{CLINICAL_PLUS}{better[0].name}` to the experiment."
        )
    return row


def _remedy(lineup: Lineup, networks: Sequence[str], number: int) -> str:
    if not networks:
        return "The study has no network."
    methods = questions.network_methods(lineup)
    features = lineup.types[methods[0].features if methods else f"{networks[0]}_edge"]
    other = features.controls[0] if number == BEATS_SHUFFLES else network_free_names(features)[0]
    needs = f"This needs `{features.name}` and `{other}` to run in one experiment."
    listed = {features.name, other} <= set(lineup.settings.features)
    return f"{needs} `input_notes` says why that could not be done." if listed else needs


def _not_asked(number: int, sentence: str) -> Row:
    return {"number": number, "answer": NOT_ASKED, "sentence": sentence}


def _row_for_each(number: int, contrasts: list[Evidence]) -> list[Row]:
    return [_row(number, Claim.that_one_gains([each])) for each in contrasts]


def _row(number: int, claim: Claim, sentence: str = "", remark: str = "") -> Row:
    shown, needed = claim.deciding.contrasts[0], claim.patients_needed
    sentences = [sentence or shown.sentence, *([remark] if remark else [])]
    if not sentence and len(claim.cases) > 1 and claim.answer != YES:
        sentences.append("No other use of expression makes a stronger case.")
    if needed:
        sentences.append(f"About {needed:,} patients should settle it, where there are {shown.patients:,}.")
    if claim.borderline:
        sentences.append(BORDERLINE)
    return {name: getattr(shown, name, None) for name in VERDICT.names} | {
        "number": number,
        "features": shown.features.name,
        "baseline": shown.baseline.name if shown.baseline else CHANCE,
        "answer": claim.answer,
        "sentence": " ".join(sentences),
        "patients_needed": needed,
        "borderline": claim.borderline,
    }
