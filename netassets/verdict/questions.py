"""Which contrasts of cross-validation bear on each question of the verdict.

Every choice here rests on what was run, and never on how it came out.
"""

from collections.abc import Callable, Sequence
from typing import Any

from netassets.catalogue.feature_types import Features
from netassets.core.verdict_terms import USEFUL_OVER_CHANCE
from netassets.evaluation.fold_scores import FoldScores
from netassets.evaluation.lineup import (
    Label,
    Lineup,
    Pair,
    holm_within,
    network_free_names,
    reads_real_expression,
    uses_real_network,
)
from netassets.verdict.answers import Evidence


def _methods(lineup: Lineup, wanted: Callable[[Features], bool]) -> list[Label]:
    return [method for method in lineup.leading() if wanted(lineup.types[method.features])]


def _on_expression_alone(lineup: Lineup, wanted: Callable[[Features], bool]) -> list[Label]:
    """Forms with clinical data count only where there are no others."""
    found = _methods(lineup, wanted)
    return [method for method in found if not lineup.types[method.features].plus_clinical] or found


def network_methods(lineup: Lineup) -> list[Label]:
    return _on_expression_alone(lineup, uses_real_network)


def _paired(lineup: Lineup, methods: list[Label], names: Callable[[Features], Sequence[str]]) -> list[Pair]:
    return [
        (method, other)
        for method in methods
        if (other := lineup.counterpart(method, names(lineup.types[method.features])))
    ]


def against_genes(lineup: Lineup) -> list[Pair]:
    return _paired(lineup, network_methods(lineup), network_free_names)


def against_shuffles(lineup: Lineup) -> list[Pair]:
    return _paired(lineup, network_methods(lineup), lambda features: features.controls[:1])


def against_clinical(lineup: Lineup) -> list[Pair]:
    """Every use of expression, those with clinical data first.

    Expression that beats clinical data on its own has something to add to them.
    """
    methods = _methods(lineup, reads_real_expression)
    methods.sort(key=lambda method: not lineup.types[method.features].plus_clinical)
    return _paired(lineup, methods, lambda _: ["clinical"])


def joined_with_clinical(lineup: Lineup) -> list[Label]:
    return [method for method, _ in against_clinical(lineup) if lineup.types[method.features].plus_clinical]


def most_suitable(runs: Sequence[FoldScores], dataset: str) -> FoldScores:
    """The experiment and dataset that best answer whether the network helps; the first of equals."""

    def merit(scores: FoldScores) -> tuple:
        lineup = scores.lineup
        genes = {method for method, _ in against_genes(lineup)}
        controlled = genes & {method for method, _ in against_shuffles(lineup)}
        edges = [method for method in genes if lineup.types[method.features].kind == "edge"]
        return (
            bool(genes or against_shuffles(lineup)),
            *_size(scores, dataset),
            len(controlled),
            len(edges),
            len(genes),
            bool(_methods(lineup, reads_real_expression)),
            *_precision(scores),
        )

    return max(runs, key=merit)


def most_suitable_for_clinical(runs: Sequence[FoldScores], main: FoldScores, dataset: str) -> FoldScores:
    def merit(scores: FoldScores) -> tuple:
        joined = bool(joined_with_clinical(scores.lineup))
        return joined, *_size(scores, dataset), scores is main, *_precision(scores)

    return max(runs, key=merit)


def _size(scores: FoldScores, dataset: str) -> tuple[bool, int]:
    return scores.dataset == dataset, scores.classed


def _precision(scores: FoldScores) -> tuple[bool, int]:
    """An optimal threshold costs a fifth of the training patients."""
    return scores.settings.threshold != "optimal", scores.repeats


def evidence_of(scores: FoldScores, pairs: list[Pair], margin: float) -> list[Evidence]:
    """These pairs' rows of `comparisons`."""
    contrasts = scores.contrasts(scores.headline_metric)
    return [
        _evidence(
            scores,
            pair,
            auc=test.mean,
            effect=test.difference,
            margin=margin,
            **{name: getattr(test, name) for name in ("ci_low", "ci_high", "p_value", "p_adjusted", "tried")},
        )
        for pair in pairs
        for test in [contrasts[pair]]
    ]


def against_chance(scores: FoldScores) -> list[Evidence]:
    """Every use of expression. A control stands in only in an experiment that has nothing else."""
    lineup = scores.lineup
    methods = [*_on_expression_alone(lineup, reads_real_expression), *network_methods(lineup)]
    methods = list(dict.fromkeys(methods)) or [(lineup.leading() or lineup.methods)[0]]
    tests = [scores.mean(scores.headline_metric, method, less=0.5) for method in methods]
    adjusted, tried = holm_within([test.p_value for test in tests], [None] * len(tests))
    return [
        _evidence(
            scores,
            (method,),
            auc=test.mean + 0.5,
            effect=test.mean,
            margin=USEFUL_OVER_CHANCE,
            ci_low=test.ci_low,
            ci_high=test.ci_high,
            p_value=test.p_value,
            p_adjusted=adjusted[place],
            tried=tried[place],
        )
        for place, (method, test) in enumerate(zip(methods, tests, strict=True))
    ]


def _evidence(scores: FoldScores, methods: tuple[Label, ...], **numbers: Any) -> Evidence:
    """Of one method against chance, or of a pair."""
    types = [scores.lineup.types[method.features] for method in methods]
    return Evidence(
        features=types[0],
        baseline=types[1] if len(types) > 1 else None,
        seed_error=scores.error(scores.headline_metric, *methods).seed_error,
        patients=scores.patients,
        experiment=scores.experiment,
        dataset=scores.dataset,
        classifier=methods[0].classifier,
        metric=scores.headline_metric,
        **numbers,
    )
