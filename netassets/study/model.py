"""A whole study, with every stage that was left out filled in."""

import json
import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, PositiveInt, model_validator

from netassets.catalogue.feature_types import PUBLISHED, Features, parse_features
from netassets.core.errors import InputError
from netassets.core.names import POOLED
from netassets.core.settings import Section, StudyPath, UpToTenThousand
from netassets.core.target import Window
from netassets.study.cohorts import CohortEntry, Outcome
from netassets.study.networks import BUNDLED_LABEL, GeneSetEntry, NetworkEntry, collection_label
from netassets.study.stages import (
    Biomarkers,
    Experiment,
    Markers,
    Model,
    Repeats,
    Robustness,
    Several,
    Signature,
    Switch,
    Transfer,
    Verdict,
)

STUDY_FORMAT = 1


def _cohort_name(name: str) -> str:
    if name in (POOLED, "others"):
        raise ValueError(f"'{name}' stands for several cohorts together in the results. Choose another name")
    if not name.strip() or not name.isprintable() or "..." in name:
        raise ValueError("A cohort's name cannot be blank, or hold '...', a tab or a line break. Rename it")
    return name


def _network_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise ValueError("A network's name is a letter, then letters, digits or '_', such as ppi. Rename it")
    if name.endswith("_shuffled") or name.startswith("clinical_plus"):
        raise ValueError("This name would be confused with the name of a control. Rename the network")
    return name


class Study(Section):
    """A stage that is turned off is None. Build a study with `netassets.study.load.load_study`."""

    format: PositiveInt = STUDY_FORMAT
    name: str
    protocol: Literal["adnan2020", "barter2014"] | None = None
    cohorts: Annotated[dict[Annotated[str, AfterValidator(_cohort_name)], CohortEntry], Field(min_length=1)]
    outcome: Outcome = Outcome()
    covariates: Several[str] = []
    subgroups: Several[str] = []
    gene_table: StudyPath | None = None
    networks: dict[Annotated[str, AfterValidator(_network_name)], NetworkEntry]
    gene_sets: Several[GeneSetEntry] | None = None  # None: the bundled GO sets
    repeats: Repeats | None = None
    experiments: dict[str, Experiment]
    signatures: dict[str, StudyPath] = {}
    signature: Switch[Signature] = Signature()
    markers: Switch[Markers] = Markers()
    robustness: Robustness | None
    biomarkers: Biomarkers | None
    transfer: Transfer | None
    model: Model | None
    verdict: Verdict = Verdict()
    report: bool = True
    seed: Annotated[int, Field(ge=0, le=2**64 - 1)] = 0
    results: StudyPath | None = None
    workers: UpToTenThousand | None = None
    cluster: str | None = None
    schedule: str | None = None
    timezone: str = "UTC"

    @property
    def datasets(self) -> list[str]:
        return [*self.cohorts, POOLED] if len(self.cohorts) > 1 else list(self.cohorts)

    @property
    def main_dataset(self) -> str:
        """What the verdict, the biomarkers and the model rest on: `pooled`, or the only cohort."""
        return self.datasets[-1]

    @property
    def outcomes(self) -> dict[str, Outcome]:
        """The settings in force in each cohort."""
        return {name: self.outcome.overridden_by(entry.outcome) for name, entry in self.cohorts.items()}

    @property
    def experiment_features(self) -> list[str]:
        return [name for experiment in self.experiments.values() for name in experiment.features]

    @property
    def collections(self) -> list[str]:
        """The labels of the collections of gene sets."""
        return [collection_label(entry) for entry in self.gene_sets] if self.gene_sets else [BUNDLED_LABEL]

    @property
    def feature_types(self) -> list[Features]:
        """The feature types that any stage names."""
        return [parse_features(name, list(self.networks)) for _, name in self._named_features()]

    def experiments_on(self, dataset: str) -> dict[str, Experiment]:
        """The experiments that run on a dataset. The control `cohort` is meant for the main one alone."""
        found = {}
        for name, each in self.experiments.items():
            features = [kind for kind in each.features if kind != "cohort" or dataset == self.main_dataset]
            if features and dataset in (each.datasets or [dataset]):
                repeats = (
                    each.repeats if dataset == self.main_dataset else each.cohort_repeats or each.repeats
                )
                changes = {"features": features, "repeats": repeats, "cohort_repeats": None}
                found[name] = each.model_copy(update=changes)
        return found

    def as_run(self) -> str:
        """JSON of every setting that bears on the results, with files by name alone."""
        settings = self.model_dump(
            exclude={"results", "workers", "cluster", "schedule", "timezone"}, exclude_none=True
        )
        settings["outcome"] = self._outcome_as_run(self.outcome)
        for name, in_force in self.outcomes.items():
            if self.cohorts[name].outcome:  # alone, it would show defaults where the study's settings apply
                settings["cohorts"][name]["outcome"] = self._outcome_as_run(in_force)
        return json.dumps(
            settings, default=lambda named: named.name
        )  # a path, or an estimator given in Python

    def _outcome_as_run(self, outcome: Outcome) -> dict[str, Any]:
        """A window that is left out depends on the data, so only the table `target` can give it."""
        fixed = outcome.writes_window or self.protocol
        return outcome.model_dump(exclude_none=True, exclude=None if fixed else set(Window._fields))

    def _named_features(self) -> Iterator[tuple[str, str]]:
        stages: dict[str, Any] = {f"experiments.{name}": each for name, each in self.experiments.items()}
        stages |= {name: getattr(self, name) for name in ("robustness", "biomarkers", "transfer")}
        for place, stage in stages.items():
            for name in stage.features if stage else ():
                yield place, name
        if self.model:
            yield "model", self.model.features

    @model_validator(mode="after")
    def _features_can_run(self) -> Self:
        published = [PUBLISHED + name for name in self.signatures]
        for place, name in self._named_features():
            try:
                features = parse_features(name, list(self.networks))
            except ValueError as error:
                raise MisplacedError(f"{place}.features", str(error)) from None
            ranks = features.kind in ("gene", "edge") and not features.plus_clinical
            if place in ("robustness", "biomarkers") and not ranks:
                problem = (
                    f"{place} ranks genes or edges, not '{name}'. Use gene, <net>_edge or <net>_shuffled_edge"
                )
            elif features.traits.on_signature and features.sets not in published:
                entry = f"{name.split(PUBLISHED, 1)[1]}: genes.txt"
                problem = f"'{name}' needs its file, as in `signatures: {{{entry}}}`"
            elif features.traits.on_gene_sets and features.sets not in self.collections:
                have = ", ".join(self.collections)
                problem = f"There is no collection '{features.sets}'. The labels in `gene_sets` are: {have}"
            elif features.reads_covariates and not self.covariates:
                problem = f"'{name}' needs clinical columns. List them, as in `covariates: [age, grade]`"
            elif features.kind == "cohort" and place in ("transfer", "model"):
                problem = "A cohort's name says nothing of a new cohort. Use 'cohort' only in an experiment"
            else:
                continue
            raise MisplacedError(f"{place}.features", problem)
        return self

    @model_validator(mode="after")
    def _signatures_are_used(self) -> Self:
        used = {each.sets for each in self.feature_types}
        for name in self.signatures:
            if PUBLISHED + name not in used:
                raise MisplacedError(
                    f"signatures.{name}",
                    f"Nothing uses it. List `{PUBLISHED}{name}` in an experiment's `features`, or remove it",
                )
        return self

    @model_validator(mode="after")
    def _numbers_name_listed_features(self) -> Self:
        for place in ("robustness", "biomarkers"):
            stage = getattr(self, place)
            for key, value in stage or ():
                if isinstance(value, dict) and (unknown := sorted(set(value) - set(stage.features))):
                    problem = f"'{unknown[0]}' is not among {place}.features ({', '.join(stage.features)})"
                    raise MisplacedError(f"{place}.{key}", f"{problem}. List it there, or remove it here")
        return self

    @model_validator(mode="after")
    def _outcomes_agree(self) -> Self:
        labels = set()
        for name, entry in self.cohorts.items():
            place = ("cohorts", name, "outcome") if entry.outcome else ("outcome",)
            try:
                labels.add(self.outcome.overridden_by(entry.outcome).class_labels)
            except InputError as error:
                raise MisplacedError(place, str(error)) from None
            if len(labels) > 1:
                raise MisplacedError(
                    place, "The cohorts' labels differ. Give `labels` once, in the study's `outcome`"
                )
        return self

    @model_validator(mode="after")
    def _datasets_exist(self) -> Self:
        for name, experiment in self.experiments.items():
            if unknown := sorted(set(experiment.datasets or ()) - set(self.datasets)):
                problem = f"There is no dataset '{unknown[0]}'. Choose from: {', '.join(self.datasets)}"
                raise MisplacedError(f"experiments.{name}.datasets", problem)
        if self.transfer and len(self.cohorts) < 2:
            raise MisplacedError("transfer", "This needs two cohorts or more. Add one, or remove `transfer`")
        return self


class MisplacedError(ValueError):
    """A fault that shows only in the study as a whole, with the entry to blame."""

    def __init__(self, place: str | tuple[str, ...], problem: str) -> None:
        super().__init__(problem)
        self.place = tuple(place.split(".")) if isinstance(place, str) else place
