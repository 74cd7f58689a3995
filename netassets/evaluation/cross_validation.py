"""Repeated cross-validation of every experiment on one dataset, as a job."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from netassets.core.dataset import Dataset
from netassets.core.jobs import Arrays, Job, Tables
from netassets.core.notes import Notes
from netassets.evaluation.auto_repeats import repeats_for
from netassets.evaluation.cv_tables import CvTables, Run
from netassets.evaluation.folds import FEWEST_IN_A_CLASS, class_counts
from netassets.evaluation.lineup import Label
from netassets.evaluation.repeat import REFIT, Scheme
from netassets.evaluation.subgroups import worth_judging
from netassets.evaluation.thresholds import BALANCED, OPTIMAL, needs_midpoint
from netassets.features.contract import NotApplicableError
from netassets.features.fitting import applicable
from netassets.features.published import note_differences
from netassets.prepare.groups import Subgroup
from netassets.stats.cv_error import FEWEST_REPEATS
from netassets.study.stages import Experiment


@dataclass(frozen=True)
class Planned:
    """An experiment as it can run on one dataset."""

    name: str
    settings: Experiment
    folds: int
    repeats: int
    schemes: dict[Label, Scheme]


def plan(
    data: Dataset, experiments: Mapping[str, Experiment], seed: int, subgroups: Sequence[Subgroup] = ()
) -> Job:
    """The work of those experiments that name this dataset, or that name none."""
    notes = Notes()
    wanted = {name: each for name, each in experiments.items() if data.name in (each.datasets or [data.name])}
    if wanted and not _can_be_validated(data, notes):
        wanted = {}
    planned = [_plan_experiment(data, name, settings, seed, notes) for name, settings in wanted.items()]
    repeats: dict[Scheme, int] = {}
    kinds: dict[Scheme, str] = {}
    for experiment in planned:
        for (features, classifier), scheme in experiment.schemes.items():
            repeats[scheme] = max(repeats.get(scheme, FEWEST_REPEATS), experiment.repeats)
            kinds.setdefault(scheme, f"{experiment.name}: {features} {classifier} on {data.name}")
    units = [unit for scheme in repeats for unit in scheme.units(data, repeats[scheme], kinds[scheme])]
    units += [scheme.unit(data, REFIT, kinds[scheme]) for scheme in repeats]
    units += [scheme.memory_unit(data, kinds[scheme]) for scheme in repeats]
    judged = worth_judging(data, subgroups, notes) if planned else []
    return Job(data, units, partial(_collect, data, seed, judged, planned, repeats, notes))


def _can_be_validated(data: Dataset, notes: Notes) -> bool:
    poor, good = class_counts(data.y)
    if min(poor, good) < FEWEST_IN_A_CLASS:
        reason = f"it has {data.target.labels.counted(poor, good)}, and needs {FEWEST_IN_A_CLASS} of each"
        notes.skipped(data.name, f"dataset skipped in cross-validation: {reason}", [data.name])
        return False
    return True


def _plan_experiment(data: Dataset, name: str, settings: Experiment, seed: int, notes: Notes) -> Planned:
    folds = min(settings.folds, *class_counts(data.y))
    if folds < settings.folds:
        change = f"{folds} folds, not {settings.folds}: the rarer class has {folds} patients"
        notes.add(data.name, f"experiment run with {change}", [name])
    schemes = {}
    for (features, classifier), method in settings.methods(list(data.networks)).items():
        try:
            remark = applicable(method, data)
        except NotApplicableError as reason:
            notes.skipped(data.name, f"feature type skipped: {reason}", [f"{features} in {name}"])
            continue
        if method.features.traits.on_signature:
            note_differences(method.features, data, notes)
        if remark:
            notes.add(
                data.name, f"feature type with fewer items than `top`: {remark}", [f"{features} in {name}"]
            )
        if settings.threshold not in (BALANCED, OPTIMAL, 0.5) and not method.gives_probability:
            kind = "method cut at 0, not at `threshold`: its scores are not probabilities"
            notes.add(data.name, kind, [f"{features} with {classifier} in {name}"])
        optimal, midpoint = settings.threshold == OPTIMAL, needs_midpoint(method, settings.threshold)
        schemes[Label(features, classifier)] = Scheme(method, folds, optimal, seed, midpoint)
    return Planned(name, settings, folds, repeats_for(data, settings.repeats), schemes)


def _collect(
    data: Dataset,
    seed: int,
    subgroups: list[Subgroup],
    planned: list[Planned],
    repeats: dict[Scheme, int],
    planning_notes: Notes,
    results: Iterator[Arrays],
) -> Tables:
    found = {scheme: list(islice(results, count)) for scheme, count in repeats.items()}
    refits = {scheme: next(results) for scheme in repeats}
    peaks = {scheme: next(results)["peak_bytes"][0] for scheme in repeats}
    notes = Notes()
    notes.rows += planning_notes.rows
    tables = CvTables(data, seed, subgroups)
    for experiment in planned:
        runs = {}
        for label, scheme in experiment.schemes.items():
            own = found[scheme][: max(experiment.repeats, FEWEST_REPEATS)]
            if reasons := [each["skipped"][0] for each in (*own, refits[scheme]) if "skipped" in each]:
                which = f"{label.features} with {label.classifier} in {experiment.name}"
                notes.skipped(data.name, f"method skipped: {reasons[0]}", [which])
            else:
                runs[label] = Run(scheme, own, refits[scheme], peaks[scheme])
        if runs:
            tables.add(experiment.name, experiment.settings, experiment.folds, experiment.repeats, runs)
    return {**tables.frames(), "input_notes": notes.frame()}
