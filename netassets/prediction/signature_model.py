"""The signature fitted on all patients, as a model of its own genes, and its accuracy at each size."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd

from netassets.catalogue.feature_types import parse_features
from netassets.core.dataset import Dataset
from netassets.core.jobs import Arrays, Job, Unit
from netassets.evaluation.fold_metrics import HeldOut, measure, orderings
from netassets.evaluation.folds import class_counts, fold_numbers
from netassets.features.classifiers import Classified
from netassets.features.fitting import patients_of, training_of
from netassets.features.signature import shortlist, sizes_up_to
from netassets.models.linear import LinearModel
from netassets.prediction import final_model
from netassets.prediction.final_model import FinalModel
from netassets.prediction.new_batch import BatchScaler
from netassets.prediction.saved_model import SavedModel
from netassets.prediction.signature_scaler import SignatureScaler
from netassets.prepare.cohort import Cohort
from netassets.schema import TABLES
from netassets.stats.significance import mean_of_known, t_test
from netassets.study.stages import Model, Signature

REPEATS = 10


def plan(
    cohorts: Mapping[str, Cohort],
    data: Dataset,
    settings: Signature,
    seed: int,
    provenance: Mapping[str, str] | None = None,
    only_genes: Collection[str] | None = None,
) -> Job[FinalModel]:
    """The tables `signature`, `signature_curve` and `signature_model`, with the model."""
    as_model = Model(features="signature", signature_genes=settings.genes)
    fit = final_model.plan(cohorts, data, as_model, seed, provenance, only_genes)
    chosen_from: Dataset = fit.shared
    if not fit.units:
        return fit
    folds, sizes = (
        min(final_model.FOLDS, *class_counts(data.y)),
        sizes_up_to(settings.genes, len(chosen_from.genes)),
    )
    method = as_model.method(as_model.features, as_model.classifier, [])
    curve = [
        Unit(
            ("signature curve", data.name, chosen_from.digest(), method, folds, repeat, seed),
            partial(_one_repeat, sizes, folds, repeat, seed),
            "signature: accuracy by size",
        )
        for repeat in range(1, REPEATS + 1)
    ]

    def collect(results: Iterator[Arrays]) -> FinalModel:
        repeats = list(islice(results, REPEATS))
        tables, model = fit.collect(results)
        if model is None:
            return FinalModel(tables, None)
        model = _on_its_own_genes(model, cohorts, data)
        return FinalModel(
            {
                "signature": _genes(model, chosen_from, repeats),
                "signature_curve": _curve(chosen_from, sizes, len(model.genes), repeats),
                "signature_model": tables["model"],
                "input_notes": tables["input_notes"].assign(source="signature"),
            },
            model,
        )

    return Job(chosen_from, [*curve, *fit.units], collect)


def _one_repeat(sizes: np.ndarray, folds: int, repeat: int, seed: int, data: Dataset) -> Arrays:
    """Each patient's held-out score at each size, and each fold's shortlist."""
    fold_of = fold_numbers(data, folds, repeat, seed)
    scores, lists = np.empty((len(sizes), len(fold_of))), []
    for fold in range(folds):
        test = fold_of == fold
        training = training_of(parse_features("signature", []), data, np.flatnonzero(~test), seed, seed)
        lists.append(shortlist(training, sizes[-1]))
        scores[:, test] = lists[-1].scores(training.patients.x[test], sizes)
    return {"fold": fold_of, "scores": scores, "shortlists": np.array(lists)}


def _on_its_own_genes(model: SavedModel, cohorts: Mapping[str, Cohort], data: Dataset) -> SavedModel:
    """The same signature as a bare formula, with no need of the other genes or of a batch's correction."""
    fitted = getattr(model.predictor, "predictor", model.predictor)
    assert isinstance(fitted, Classified)
    weights = pd.Series(fitted.model.weights, model.genes[model.predictor.genes_read()])
    corrected = model.predictor.score(patients_of(data, np.arange(len(data.x))))
    assert isinstance(model.scaler, BatchScaler)
    spreads = float(corrected.std(ddof=1)), model.calibration.spread
    return replace(
        model,
        genes=weights.index.to_numpy(object),
        scaler=SignatureScaler.of(weights, cohorts, *spreads, model.scaler, model.genes),
        predictor=replace(fitted, model=LinearModel(np.arange(len(weights)), weights.to_numpy(), 0.0)),
    )


def _genes(model: SavedModel, data: Dataset, repeats: list[Arrays]) -> pd.DataFrame:
    assert isinstance(model.scaler, SignatureScaler)
    lists = np.concatenate([each["shortlists"] for each in repeats])[:, :, : len(model.genes) // 2]
    times = np.bincount(lists.ravel(), minlength=len(data.genes))[
        pd.Index(data.genes).get_indexer(model.genes)
    ]
    table = pd.DataFrame(
        {"gene": model.genes, "weight": model.scaler.weights, "chosen_share": times / len(lists)}
    )
    return table.sort_values(["weight", "chosen_share"], ascending=False, kind="stable")


def _curve(data: Dataset, sizes: np.ndarray, chosen: int, repeats: list[Arrays]) -> pd.DataFrame:
    # At a fixed size the method draws nothing at random, so its refit is the first repeat again.
    fold, scores = (np.stack([each[name] for each in (*repeats, repeats[0])]) for name in ("fold", "scores"))
    rows = []
    for size, own in zip(sizes, scores.swapaxes(0, 1), strict=True):
        for metric, measured in measure(data, HeldOut(fold, own, own > 0)).items():
            if metric in orderings(data):
                error = measured.error(len(repeats), min(class_counts(data.y)))
                estimate = t_test(
                    mean_of_known(measured.values), error.standard_error, error.degrees_of_freedom
                )
                rows.append((size, size == chosen, metric, *np.clip(estimate[:3], 0, 1)))
    return pd.DataFrame(rows, columns=TABLES["signature_curve"].names)
