"""Technical batches are centred anew in each fold, and the folds still share one Gram matrix."""

from dataclasses import replace

import numpy as np
import pytest

from netassets.features.fitting import score_fold
from netassets.models.linear import InnerProduct
from netassets.simulation import simulate_arrays, simulated_dataset
from netassets_tests.features.helpers import halves, method_of


@pytest.mark.parametrize("classifier", ["cox", "svm"])
@pytest.mark.parametrize("features", ["gene", "ppi_edge", "ppi_shuffled_edge"])
def test_folds_share_a_gram_matrix_and_score_as_with_their_own(features, classifier, monkeypatch):
    data = simulated_dataset(simulate_arrays(90, 120, cohorts=2))
    plates = np.random.default_rng(0).choice(["a", "b", "c"], len(data.x))
    data = replace(data, batch=np.where(data.cohort == data.cohort[0], plates, "").astype(object))
    method, folds = method_of(features, classifier), [halves(data), halves(data)[::-1]]

    def on_its_own(train, test):
        centred = data.centred_on(train)
        # With the batches as cohorts, the strata are the same and nothing is centred again.
        plain = replace(centred, cohort=data.cohort + data.batch, batch=np.empty(0, object))
        return score_fold(method, plain, train, test, 0, 0).scores

    expected = [on_its_own(*fold) for fold in folds]
    made, gram = [], InnerProduct.gram
    monkeypatch.setattr(InnerProduct, "gram", lambda self, x: made.append(len(x)) or gram(self, x))
    found = [score_fold(method, data, *fold, 0, 0).scores for fold in folds]
    assert made == [len(data.x)]
    np.testing.assert_allclose(found, expected, atol=1e-5 if classifier == "cox" else 5e-3)
