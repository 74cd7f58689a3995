"""The features that differ most between the classes (Barter 2014, Fig. 1).

They are chosen on all patients, so they flatter. They are for display, and reach no classifier.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from netassets.catalogue.feature_types import Features
from netassets.core.dataset import GOOD, NO_CLASS, POOR, Dataset
from netassets.core.jobs import Tables
from netassets.core.notes import Notes
from netassets.features.fitting import training_of
from netassets.features.median import Medians
from netassets.features.modt import moderated_t
from netassets.features.subnetworks import hub_measures, subnetworks_of, take
from netassets.models.moments import edge_correlations

P_UNDER, TAYLOR_OVER = 0.1, 0.5
EDGES_DRAWN = 3
FEWEST_IN_A_CLASS = 3  # two patients always correlate perfectly

COLUMNS = {
    "informative_features": "dataset network kind item genes statistic p_adjusted tested differing",
    "informative_edges": "dataset network hub neighbour rank r_poor r_good",
    "informative_values": "dataset network kind item neighbour cohort sample outcome value neighbour_value",
}


def informative(data: Dataset, networks: Iterable[str]) -> Tables:
    """The best gene, and the best gene set and subnetwork of each of these networks."""
    found, notes = _Findings(data), Notes()
    if np.bincount(found.y, minlength=2).min() < FEWEST_IN_A_CLASS:
        reason = f"a class has under {FEWEST_IN_A_CLASS} patients"
        notes.add(data.name, f"datasets without informative features: {reason}", [data.name])
    else:
        found.add_best_column(
            None, "gene", data.x[found.rows], data.genes, np.ones(len(data.genes), dtype=int)
        )
        without_hubs = [network for network in networks if not found.add_network(network)]
        notes.add(data.name, "networks without an informative subnetwork: no hubs", without_hubs)
    return {**found.tables(), "input_notes": notes.frame()}


class _Findings:
    def __init__(self, data: Dataset) -> None:
        self.data = data
        self.rows = np.flatnonzero(data.y != NO_CLASS)
        self.y = data.y[self.rows]
        self.records: dict[str, list[dict[str, Any]]] = {name: [] for name in COLUMNS}

    def add_network(self, network: str) -> bool:
        """Whether it had any hub."""
        training = training_of(Features(network, "taylor", network), self.data, self.rows, 0, 0)
        parts = subnetworks_of(training)
        if not len(parts):
            return False
        names, sizes = self.data.genes[parts.hubs], np.diff(parts.starts) + 1
        medians = Medians.over(parts).of(training.patients.x[self.rows])
        self.add_best_column(network, "gene_set", medians, names, sizes)
        measure = hub_measures(training).taylor
        best = measure.argmax()
        label = {"network": network, "kind": "subnetwork", "item": names[best]}
        counts = {"genes": sizes[best], "tested": len(parts), "differing": np.sum(measure > TAYLOR_OVER)}
        self._add("informative_features", **label, **counts, statistic=[measure[best]])
        self._add_edges(label, parts.hubs[best], take(parts, np.array([best])).neighbours)
        return True

    def add_best_column(
        self, network: str | None, kind: str, table: np.ndarray, names: np.ndarray, sizes: np.ndarray
    ) -> None:
        """`table` has a row for each patient with a class."""
        test = moderated_t(table, np.arange(len(table)), self.y)
        adjusted, best = false_discovery_control(test.p_values()), np.abs(test.t).argmax()
        label = {"network": network, "kind": kind, "item": names[best]}
        counts = {"genes": sizes[best], "tested": len(names), "differing": np.sum(adjusted < P_UNDER)}
        self._add(
            "informative_features", **label, **counts, statistic=[test.t[best]], p_adjusted=adjusted[best]
        )
        self._add_values(**label, value=table[:, best])

    def _add_edges(self, label: dict[str, Any], hub: int, neighbours: np.ndarray) -> None:
        x, genes = self.data.x, self.data.genes
        edges = np.column_stack([np.full_like(neighbours, hub), neighbours])
        poor, good = (edge_correlations(x, self.rows[self.y == each], edges) for each in (POOR, GOOD))
        order = np.argsort(-np.abs(poor - good), kind="stable")
        self._add(
            "informative_edges",
            network=label["network"],
            hub=genes[hub],
            neighbour=genes[neighbours[order]],
            rank=np.arange(len(order)) + 1,
            r_poor=poor[order],
            r_good=good[order],
        )
        for gene in neighbours[order[:EDGES_DRAWN]]:
            values = {"value": x[self.rows, hub], "neighbour_value": x[self.rows, gene]}
            self._add_values(**label, neighbour=genes[gene], **values)

    def _add_values(self, **columns: Any) -> None:
        patients = {"cohort": self.data.cohort[self.rows], "sample": self.data.sample[self.rows]}
        self._add("informative_values", outcome=self.data.target.labels.of(self.y), **patients, **columns)

    def _add(self, table: str, **columns: Any) -> None:
        self.records[table] += pd.DataFrame({"dataset": self.data.name, **columns}).to_dict("records")

    def tables(self) -> Tables:
        return {name: pd.DataFrame(self.records[name], columns=COLUMNS[name].split()) for name in COLUMNS}
