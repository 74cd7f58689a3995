"""The central question, asked of data in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any

from netassets.api.given_data import GivenData
from netassets.api.progress import notebook_progress
from netassets.api.results import Results, in_memory
from netassets.catalogue.estimators import EstimatorObject
from netassets.pipeline.contract import Stage
from netassets.pipeline.datasets import graph_asset
from netassets.pipeline.engine.in_memory import run_in_memory
from netassets.pipeline.engine.progress import Progress
from netassets.pipeline.engine.steps import StudySteps
from netassets.sources.downloads import Downloads
from netassets.store.database import database_in_memory
from netassets.store.outputs import user_files
from netassets.study.load import study_from_settings

_OFF = dict.fromkeys(("markers", "signature", "robustness", "biomarkers", "transfer", "model"), False)


def compare(
    X: Any,
    y: Any,
    network: Any = None,
    *,
    cohort: Any = None,
    covariates: Any = None,
    features: Sequence[str] | None = None,
    classifiers: Sequence[Any] = ("rf",),
    repeats: int = 10,
    folds: int = 5,
    seed: int = 0,
    workers: int | None = 1,
    scale: str = "auto",
    experiment: Mapping[str, Any] | None = None,
    **settings: Any,
) -> Results:
    """Cross-validate feature types and classifiers, compare them, and give the verdict. No file is written.

    `X` is samples x genes: a DataFrame, an AnnData or an array. `y` is two labels, or a table with `time`
    and `event`. `network` is two columns of genes, a networkx graph or a path, and is named `ppi`; several
    come as a dict. `cohort` gives each sample's cohort, or one name for all. `features` are by default genes,
    and each network's edges and shuffles. `classifiers` are names, a study's entries, or estimators.

    `experiment` holds other keys of an experiment, such as `trees`. `settings` are other top-level keys of a
    study, such as `outcome={"poor_before": 3}` or `signature=True`.
    """
    given = GivenData.of(X, y, cohort, covariates)
    networks = dict(network) if isinstance(network, Mapping) else {} if network is None else {"ppi": network}
    # A path, or a network's settings in a study, is read as a study reads it.
    held = {name: given.edge_names(each) for name, each in networks.items() if not _is_entry(each)}
    controls = [f"{name}_{kind}" for kind in ("edge", "shuffled_edge") for name in networks]
    clinical = ["clinical", "clinical_plus_gene"] if given.covariates else []
    main = {
        "features": ["gene", *controls, *clinical] if features is None else features,
        "classifiers": _entries(classifiers),
        "repeats": repeats,
        "folds": folds,
    }
    cohorts = {
        "expression": "X",
        "clinical": "y",
        "scale": scale,
        "batch_column": settings.pop("batch_column", None),
        "placeholders": settings.pop("placeholders", True),
    }
    study = study_from_settings(
        {"name": "comparison", **_OFF, **settings}
        | {
            "cohorts": dict.fromkeys(sorted(set(given.cohort)), cohorts),
            "outcome": given.outcome | dict(settings.get("outcome", {})),
            "covariates": given.covariates,
            "networks": {name: "memory" if name in held else _entry(each) for name, each in networks.items()},
            "experiments": {"main": main | dict(experiment or {}), **settings.get("experiments", {})},
            "seed": seed,
            "workers": workers,
        }
    )
    steps = StudySteps(study, Downloads(None))
    _replace_reading(steps.stages, "raw_expression", given.joined)
    for name, ends in held.items():
        _replace_reading(steps.stages, graph_asset(name), ends)
    outputs = list(
        run_in_memory(steps, study.workers, notebook_progress() or Progress(lambda _: None)).values()
    )
    return in_memory(database_in_memory(outputs), user_files(outputs))


def _is_entry(network: Any) -> bool:
    return isinstance(network, str | PathLike | Mapping)


def _entry(network: Any) -> Any:
    return {"path": network} if isinstance(network, PathLike) else network


def _entries(classifiers: Any) -> list[Any]:
    """An estimator is labelled by its class, or by the name in a pair (name, estimator)."""
    entries: list[Any] = []
    several = isinstance(classifiers, list | tuple)
    for each in classifiers if several else [classifiers]:
        if isinstance(each, str | Mapping):
            entries.append(each)
            continue
        name, estimator = each if isinstance(each, tuple) else (type(each).__name__, each)
        taken = sum(
            isinstance(other, Mapping) and other.get("name", "").startswith(name) for other in entries
        )
        label = f"{name}_{taken + 1}" if taken and not isinstance(each, tuple) else name
        entries.append({"name": label, "estimator": EstimatorObject(estimator)})
    return entries


def _replace_reading(stages: dict[str, Stage], name: str, given: Any) -> None:
    """Have a stage take what is `given`, and read no file."""
    stages[name] = replace(
        stages[name], compute=partial(stages[name].compute, given=given), files=lambda *_: {}
    )
