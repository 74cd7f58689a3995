"""Finds a method's module and runs it, whichever half of the contract it fulfils."""

from functools import cache
from importlib import import_module
from types import ModuleType

import numpy as np

from netassets.catalogue.feature_methods import FEATURE_METHODS
from netassets.catalogue.method import Method
from netassets.features.classifiers import classify, score_rows
from netassets.features.contract import Predictor, Scored, Training


@cache
def module_of(kind: str) -> ModuleType:
    return import_module(FEATURE_METHODS[kind].module)


def fit(training: Training, method: Method) -> Predictor:
    module = module_of(method.features.kind)
    if hasattr(module, "fit"):
        return module.fit(training, method)
    return classify(module.select(training, method), training, method)


def score(training: Training, method: Method, test: np.ndarray) -> Scored:
    """What `fit` would say of these rows of the dataset, by the shortest way."""
    module = module_of(method.features.kind)
    if hasattr(module, "score"):
        return module.score(training, method, test)
    if hasattr(module, "fit"):
        predictor = module.fit(training, method)
        everyone = len(test) == len(training.stratum)  # as when a midpoint is sought; it saves copying them
        scores = (
            predictor.score(training.patients)[test]
            if everyone
            else predictor.score(training.patients.take(test))
        )
        return Scored(scores, predictor.cutoff, None)
    selection = module.select(training, method)
    return Scored(*score_rows(selection, training, method, test), selection.ranking)
