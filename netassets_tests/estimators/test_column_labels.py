import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

from netassets import (
    ComBat,
    Combined,
    EdgeCox,
    EdgeFeatures,
    EdgeForest,
    EdgeLasso,
    EdgeSVM,
    InputError,
    Signature,
)

ENTREZ = [7157, 672, 3, 1, 2064, 2]
X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 6)), columns=ENTREZ)
Y = X[1] + X[2] > 0
EDGES = [(1, 2), (3, 1)]


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize("fitted_on", [X, X.rename(columns=str), X.rename(columns=float)])
@pytest.mark.parametrize("kind", [EdgeForest, EdgeLasso, EdgeSVM, EdgeCox, Signature, EdgeFeatures, ComBat])
def test_other_columns_than_those_of_fit_are_refused(kind, fitted_on):
    estimator = kind().fit(fitted_on, Y)
    apply = estimator.transform if hasattr(kind, "transform") else estimator.predict
    np.testing.assert_array_equal(apply(X), apply(X.to_numpy()))
    for other in (X[ENTREZ[::-1]], X.rename(columns={672: 675})):
        with pytest.raises(InputError, match=r"but was (7157|672)"):
            apply(other)


@pytest.mark.parametrize(
    "kind", [EdgeForest, EdgeLasso, EdgeSVM, EdgeCox, Signature, Combined, EdgeFeatures, ComBat]
)
def test_every_method_refuses_reordered_integer_labels(kind):
    estimator, reordered = kind().fit(X, Y), X[ENTREZ[::-1]]
    calls = dict.fromkeys(["predict", "predict_proba", "decision_function", "transform"], (reordered,))
    calls |= {"score": (reordered, Y), "get_feature_names_out": (reordered.columns,)}
    for method in filter(lambda name: hasattr(estimator, name), calls):
        with pytest.raises(InputError, match="but was 7157"):
            getattr(estimator, method)(*calls[method])


def test_integer_labels_pass_through_combat_to_the_edges():
    pipeline = make_pipeline(ComBat().set_output(transform="pandas"), EdgeSVM(EDGES)).fit(X, Y)
    assert pipeline[-1].edges_.tolist() == [[3, 5], [2, 3]]
    assert pipeline.score(X, Y) > 0.9
