"""`X` as the estimators take it: samples x genes, held to the columns that `fit` saw.

scikit-learn checks only labels that are all text, but genes are often labelled by Entrez ID.
"""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from netassets.core.errors import InputError


class ExpressionEstimator(BaseEstimator):
    """A subclass starts `fit` with `_training_expression`, and every later method with `_new_expression`."""

    _checks: dict[str, Any] = {"dtype": (np.float64, np.float32)}  # for scikit-learn's `check_array`

    def _training_expression(self, X: Any, **checks: Any) -> np.ndarray:
        """Sets `columns_`: the labels of X's columns, or None if it has none."""
        table = _table(X)
        x = validate_data(self, table, **self._checks, **checks)
        labels = (
            table.columns if isinstance(table, pd.DataFrame) else getattr(self, "feature_names_in_", None)
        )
        self.columns_ = None if labels is None else pd.Index(labels)
        return x

    def _new_expression(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        table = _table(X)
        x = validate_data(self, table, reset=False, **self._checks)
        if isinstance(table, pd.DataFrame) and self.columns_ is not None:
            _require_same_columns(table.columns, self.columns_)
        return x

    def _gene_names(self, input_features: Any) -> np.ndarray:
        """The labels of X. scikit-learn would rename integer labels, and a network could not find them."""
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        if self.columns_ is None:
            return names
        if input_features is None:
            return self.columns_.to_numpy(dtype=object)
        # A pipeline may pass x0, x1, ... in place of integer labels.
        if set(map(str, names)) == set(map(str, self.columns_)):
            _require_same_columns(pd.Index(names), self.columns_)
        return names


def _table(X: Any) -> Any:
    """An AnnData becomes a DataFrame."""
    return X.to_df() if hasattr(X, "var_names") else X


def _require_same_columns(given: pd.Index, fitted: pd.Index) -> None:
    """7157 and "7157" are one gene."""
    if given.equals(fitted):
        return
    for place, (new, old) in enumerate(zip(given, fitted, strict=True)):
        if str(new) != str(old) and (pd.isna(new) or pd.isna(old) or new != old):
            raise InputError(
                f"Column {place} of X is {new}, but was {old} in fit. Give the same columns in the same "
                "order, as with X[X_train.columns]."
            )
