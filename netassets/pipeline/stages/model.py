"""Fits the model that scores new patients."""

from collections import UserDict
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from netassets.core.jobs import Job
from netassets.core.notes import Notes
from netassets.pipeline.checks import skipped_nothing
from netassets.pipeline.contract import Files, Inputs, Outputs, Stage
from netassets.pipeline.datasets import (
    dataset_assets,
    gene_table_file,
    read_cohorts,
    read_dataset,
    read_gene_names,
)
from netassets.pipeline.stages import cv_scores
from netassets.store.folder import MODEL
from netassets.study.model import Study
from netassets.study.stages import GenesOf, Model, Signature

UNITS = {"model": 1, **cv_scores.UNITS}


def declare(study: Study) -> Iterator[Stage]:
    if model := study.model:
        shared, files = shared_declarations(study, model.genes_of, "model")
        yield Stage(
            "model",
            "new_patients",
            "The model fitted on all patients and calibrated to risk, which `netassets predict` uses.",
            compute,
            version=1,
            tables=("model", "model_calibration", "input_notes"),
            upstream=dataset_assets(study, [model.features]),
            settings=lambda _: {"model": model, **shared},
            files=lambda *_: files,
            methods=lambda _: [model.method(model.features, model.classifier, list(study.networks))],
            units=UNITS,
            checks=(skipped_nothing,),
        )


def compute(
    inputs: Inputs, model: Model, name: str, seed: int, gene_table: Path | None = None
) -> Job[Outputs]:
    from netassets.prediction import final_model, model_file

    def with_file(fitted: final_model.FinalModel) -> Outputs:
        return Outputs(fitted.tables, {MODEL: model_file.to_bytes(fitted.model)} if fitted.model else {})

    return planned(final_model.plan, inputs, model, name, seed, gene_table).then(with_file)


def shared_declarations(study: Study, genes_of: GenesOf | None, source: str) -> tuple[dict[str, Any], Files]:
    """The settings and files of any stage that saves a model."""
    settings = {"name": study.name, "seed": study.seed}
    if genes_of is None:
        return settings, {}
    paths = {"genes_of": genes_of.expression, "probes": genes_of.probes}
    files = {source: {role: path for role, path in paths.items() if path}, **gene_table_file(study)}
    return settings | {"gene_table": study.gene_table}, files


def planned(
    plan: Callable[..., Job],
    inputs: Inputs,
    settings: Model | Signature,
    name: str,
    seed: int,
    gene_table: Path | None,
) -> Job:
    """The job that `plan` makes of the stage's inputs."""
    from netassets.intake.cohort import load_expression
    from netassets.prediction.new_batch import measured_genes

    only_genes = None
    if new := settings.genes_of:
        names = read_gene_names(inputs, gene_table)
        only_genes = measured_genes(load_expression(new.expression, names, Notes(), new.scale, new.probes))
    origin = {"study": name} | {
        f"{source}: {role}": f"{file} sha256:{checksum}"
        for output in inputs.upstream.values()
        for source, role, file, checksum in output.input_files
    }
    return plan(_CohortsWhenNeeded(inputs), read_dataset(inputs), settings, seed, origin, only_genes)


class _CohortsWhenNeeded(UserDict):
    """The uncorrected cohorts are used only after the fits, which need the memory."""

    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs

    @cached_property
    def data(self) -> dict:  # type: ignore[override]
        return read_cohorts(self._inputs)
