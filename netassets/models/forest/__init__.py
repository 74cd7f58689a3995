"""A random forest over genes, or over sums of two genes, that never builds the table of sums.

Every split is the exact best among its candidates, on float32 values, as in scikit-learn. Byte
codes only rule out candidates that cannot win, so they change the time and never the trees.
"""

from netassets.models.forest.fitting import (
    add_votes,
    fit_forest,
    forest_importances,
    forest_scores,
    grow_forest,
)
from netassets.models.forest.quantised import Quantised, quantise
from netassets.models.forest.trees import Forest

__all__ = [
    "Forest",
    "Quantised",
    "add_votes",
    "fit_forest",
    "forest_importances",
    "forest_scores",
    "grow_forest",
    "quantise",
]
