"""What predicts best: cross-validated accuracy, experiment by experiment."""

from netassets.core.verdict_terms import ADDS_TO_CLINICAL, PREDICTABLE
from netassets.report import words
from netassets.report.answers import signature_experiment
from netassets.report.blocks import Blocks, Cell, PageTable, Text, folded, headed
from netassets.report.results import StoredResults
from netassets.report.sections import (
    accuracy_tables,
    classing,
    curves,
    gains,
    patients,
    signature,
    subgroups,
    survival,
    verdict,
)
from netassets.report.sections.experiment import WITHIN, ExperimentResults, described, experiments

IN_WORDS = "Is outcome predictable, and does expression add to clinical data?"
SURVIVAL = "Survival by prediction"
SUBGROUPS = "Within subgroups"


def blocks(results: StoredResults) -> Blocks:
    if ran := experiments(results):
        yield from _leading(ran[0])
        for experiment in ran[1:]:
            if experiment != signature_experiment(results):
                yield from folded(experiment.title, _whole(experiment))
        yield from folded("What each method is given", [_feature_types(results, ran)])
    yield from headed(signature.TITLE, signature.blocks(results))


def _leading(experiment: ExperimentResults) -> Blocks:
    """The experiment that the verdict rests on."""
    yield from gains.every_method(experiment)
    if len(rows := experiment.results.verdict(PREDICTABLE, ADDS_TO_CLINICAL)):
        yield from folded(IN_WORDS, [verdict.in_words(rows)])
    yield from folded(
        "Every metric, in each dataset", [Text(_design(experiment)), *accuracy_tables.scores(experiment)]
    )
    yield from folded(SUBGROUPS, subgroups.blocks(experiment))
    yield from folded(
        "Curves, and errors at the threshold", [*curves.blocks(experiment), *classing.blocks(experiment)]
    )
    yield from folded(SURVIVAL, survival.cross_validated(experiment))
    yield from folded("Which patients are classed correctly", patients.blocks(experiment))
    yield from folded("Time and memory", accuracy_tables.costs(experiment))


def _whole(experiment: ExperimentResults) -> Blocks:
    yield Text(_design(experiment))
    for part in (
        *(gains.every_method, accuracy_tables.scores, subgroups.blocks),
        *(curves.blocks, classing.blocks, patients.blocks, accuracy_tables.costs),
    ):
        yield from part(experiment)


def _feature_types(results: StoredResults, ran: list[ExperimentResults]) -> PageTable:
    names = dict.fromkeys(name for each in ran for name in each.settings["features"])
    return PageTable(
        "The feature types",
        "Each keeps its colour throughout the report. Shuffled controls are hollow or dashed.",
        ["Feature type", "What the classifier is given, and the name in the tables"],
        [[results.looks[name], Cell(results.types[name].meaning, below=name)] for name in names],
        numeric=range(0),
    )


def _design(experiment: ExperimentResults) -> str:
    settings, design = experiment.settings, experiment.design
    text = (
        f"{experiment.repeats} of {settings['folds']}-fold cross-validation, with "
        f"the same folds for every method. The baseline is {experiment.results.label(experiment.baseline)}."
    )
    if not all(experiment.results.types[name].traits.own_classifier for name in settings["features"]):
        classifiers = [
            described(each, settings) + (f" ({each['name']})" if each["name"] != each["type"] else "")
            for each in settings["classifiers"]
        ]
        text += f" The classifier{'s are' if len(classifiers) > 1 else ' is'} {words.listed(classifiers)}."
    if fewer := [
        f"{row.dataset} ({row.folds})" for row in design.itertuples() if row.folds < settings["folds"]
    ]:
        text += f" A small class left fewer folds in {words.listed(fewer)}."
    asked = settings.get("datasets", [*experiment.results.cohorts, experiment.results.main_dataset])
    if skipped := [name for name in dict.fromkeys(asked) if name not in experiment.datasets]:
        text += f" Skipped, for the reason given under Data: {words.listed(skipped)}."
    if WITHIN in experiment.metrics.values():
        text += (
            " AUC within cohort compares only patients of the same cohort and batch, so telling those apart "
            "earns nothing."
        )
    if "c_index" in experiment.metrics.values():
        text += " The C-index compares all patients with a time, within their cohort and batch."
        if by_auc := [name for name, metric in experiment.metrics.items() if metric != "c_index"]:
            text += f" For want of times, the AUC stands in for it in {words.listed(by_auc)}."
    return text
