"""Barter's rankers against limma, a dense solve, and their definitions written out."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netassets.core.dataset import Memo
from netassets.features import bsswss, median, modt, netrank, taylor
from netassets.features.contract import NotApplicableError
from netassets.features.fitting import applicable, score_fold
from netassets.features.ranking import best_first
from netassets.features.subnetworks import hub_measures
from netassets.models.moments import edge_correlations
from netassets.simulation.toy import toy_dataset
from netassets_tests.features.helpers import auc_of, halves, method_of, training_for

LIMMA = pd.read_csv(Path(__file__).parents[1] / "oracles" / "moderated_t.tsv", sep="\t")
seeds = st.integers(0, 1000)


def neighbours_of_hubs(data):
    neighbours = {gene: [] for gene in range(len(data.genes))}
    for a, b in data.networks["ppi"]:
        neighbours[a].append(b)
        neighbours[b].append(a)
    return {hub: sorted(others) for hub, others in neighbours.items() if len(others) >= 5}


def correlations(data, hub, others):
    """Poor and good x edges."""
    return np.array([np.corrcoef(data.x[data.y == each], rowvar=False)[hub, others] for each in (1, 0)])


def network_of(*pairs):
    return {"ppi": np.array(sorted(pairs), dtype=np.int32).reshape(-1, 2)}


@pytest.mark.parametrize("case", LIMMA["case"].unique())
def test_moderated_t_equals_limma(case):
    expected = LIMMA[LIMMA["case"] == case]
    values = expected.iloc[:, 3:]
    y = values.columns.str.startswith("poor").astype(np.int8)
    found = modt.moderated_t(np.ascontiguousarray(values.T, dtype=np.float32), np.arange(len(y)), y)
    np.testing.assert_allclose(found.t, expected["t"], rtol=1e-8, atol=1e-9)
    np.testing.assert_allclose(found.p_values(), expected["p"], rtol=1e-7)


@given(seeds, st.sampled_from([0, 0.3, 0.9, 0.999]))
def test_netrank_equals_a_dense_solve(seed, a):
    data = toy_dataset(genes=40, edges=50, seed=seed)
    links = np.zeros((40, 40))
    links[*data.networks["ppi"].T] = 1
    links += links.T
    classed = data.y >= 0
    merit = np.abs(np.corrcoef(data.time[classed], data.x[classed].T)[0, 1:])
    expected = np.linalg.solve(np.eye(40) - a * links / np.maximum(links.sum(axis=0), 1), (1 - a) * merit)

    training = training_for("ppi_netrank", data)
    found = netrank.Diffusion.of(training.edges, 40).rank(netrank.merit(training), a)
    ranking = netrank.select(training, method_of("ppi_netrank", netrank_a=a)).ranking
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-9)
    np.testing.assert_array_equal(ranking, np.argsort(-expected))


@pytest.mark.parametrize("known", [0, 10])
def test_netrank_uses_the_class_where_times_are_lacking(known):
    data = toy_dataset(unclassed=0)
    data.time[known:] = np.nan
    expected = np.abs(np.corrcoef(data.y, data.x.T)[0, 1:])
    np.testing.assert_allclose(netrank.merit(training_for("ppi_netrank", data)), expected)


def test_tuning_trusts_a_network_only_if_it_joins_the_informative_genes():
    data = toy_dataset(samples=200, genes=300, effect=0)
    data.x[data.y == 1, :12] += 0.4
    useful = network_of(*((a, b) for a in range(12) for b in range(a + 1, 12)))
    misleading = network_of(*((hub, other) for hub in range(12, 30) for other in range(30, 300)))

    def tuned(networks):
        training = training_for("ppi_netrank", replace(data, networks=networks).take(np.arange(200), "c0"))
        return netrank.tuned_a(training, method_of("ppi_netrank"), netrank.Diffusion.of(training.edges, 300))

    assert tuned(useful) >= 0.3
    assert tuned(misleading) <= 0.1


@given(seeds)
def test_taylor_and_bsswss_equal_their_definitions(seed):
    data = toy_dataset(genes=25, edges=80, seed=seed)
    measures, ratios = [], []
    for hub, others in neighbours_of_hubs(data).items():
        r = correlations(data, hub, others)
        means = r.mean(axis=1)
        measures.append(np.abs(r[0] - r[1]).mean())
        ratios.append(len(others) * (means[0] - means[1]) ** 2 / 2 / ((r - means[:, None]) ** 2).sum())
    training = training_for("ppi_taylor", data)
    hubs = np.array(list(neighbours_of_hubs(data)))
    np.testing.assert_allclose(hub_measures(training).taylor, measures, atol=1e-6)
    np.testing.assert_allclose(hub_measures(training).bsswss, ratios, rtol=1e-4, atol=1e-6)
    table = bsswss.select(training, method_of("ppi_bsswss", top=3)).table
    np.testing.assert_array_equal(table, data.x[:, hubs[np.argsort(ratios)[::-1][:3]]])


def test_taylor_gives_hub_minus_neighbour_for_each_edge_of_the_best_hubs():
    data = toy_dataset()
    hubs = neighbours_of_hubs(data)
    best = sorted(hubs, key=lambda hub: -np.abs(np.diff(correlations(data, hub, hubs[hub]), axis=0)).mean())
    expected = [data.x[:, hub] - data.x[:, other] for hub in best[:12] for other in hubs[hub]]
    selection = taylor.select(training_for("ppi_taylor", data), method_of("ppi_taylor"))
    assert list(selection.ranking) == best[:50]
    np.testing.assert_array_equal(selection.table[:, selection.edges].sum(axis=2).T, expected)


def test_taylor_predicts_from_a_correlation_that_turns_round():
    data = toy_dataset(samples=200, effect=0)
    hub, others = next(iter(neighbours_of_hubs(data).items()))
    data.x[:, others] = 0.3 * data.x[:, others] + (np.where(data.y == 1, 1, -1) * data.x[:, hub])[:, None]
    train, test = halves(data)
    result = score_fold(method_of("ppi_taylor", top=1), data, train, test, 0, 0)
    assert result.selection[0] == data.genes[hub]
    assert auc_of(data, test, result.scores) > 0.8


@given(seeds)
def test_medians_are_those_of_each_hub_and_its_neighbours(seed):
    data = toy_dataset(genes=25, edges=80, seed=seed)
    hubs = neighbours_of_hubs(data)
    expected = np.column_stack([np.median(data.x[:, [hub, *hubs[hub]]], axis=1) for hub in hubs])
    training = training_for("ppi_median", data)
    order = np.argsort(modt.moderated_t(expected, training.rows, training.y).p_values())
    selection = median.select(training, method_of("ppi_median", top=4))
    np.testing.assert_array_equal(selection.ranking, np.array(list(hubs))[order])
    np.testing.assert_array_equal(selection.table, expected[:, order[:4]])


@pytest.mark.parametrize("name", ["modt", "ppi_median", "ppi_netrank", "ppi_taylor", "ppi_bsswss"])
def test_a_remembered_ranking_serves_only_the_same_outcomes(name):
    def selection(data):
        return list(score_fold(method_of(name, "dlda"), data, *halves(data), 0, 0).selection)

    data = toy_dataset()
    other = replace(data, y=data.y[::-1], time=data.time[::-1])  # with the same memo
    assert selection(data) != selection(other) == selection(replace(other, memo=Memo()))


def test_correlations_survive_a_large_offset_and_a_constant_gene():
    x = toy_dataset(genes=5).x + np.float32(1e4)
    x[:, 2] = 0.1
    found = edge_correlations(x, np.arange(len(x)), np.array([[0, 1], [1, 2]], dtype=np.int32))
    np.testing.assert_allclose(found, [np.corrcoef(x[:, 0], x[:, 1])[0, 1], 0], atol=1e-6)


@given(st.lists(st.integers(0, 5), min_size=1, max_size=120), st.integers(1, 80))
def test_ties_go_to_the_earlier_item(merit, top):
    expected = sorted(range(len(merit)), key=lambda i: -merit[i])[: max(top, 50)]
    assert list(best_first(np.array(merit), method_of("modt", top=top))) == expected


@pytest.mark.parametrize("name", ["ppi_median", "ppi_taylor", "ppi_shuffled_bsswss"])
def test_too_few_hubs_are_a_reason_to_skip_and_fewer_than_top_a_note(name):
    def with_hubs(count):
        pairs = ((hub, 20 + (5 * hub + i) % 40) for hub in range(count) for i in range(5))
        return replace(toy_dataset(), networks=network_of(*pairs))

    with pytest.raises(NotApplicableError, match=r"9 .*hubs.* needs 10"):
        applicable(method_of(name), with_hubs(9))
    assert "10" in applicable(method_of(name), with_hubs(10))
    assert applicable(method_of(name), with_hubs(12)) is None
    assert len(score_fold(method_of(name), with_hubs(10), *halves(toy_dataset()), 0, 0).selection) == 10


def test_a_network_without_edges_is_a_reason_to_skip():
    with pytest.raises(NotApplicableError, match="'ppi' has no edges"):
        applicable(method_of("ppi_edge"), replace(toy_dataset(), networks=network_of()))
