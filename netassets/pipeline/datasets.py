"""Cohorts, matrices and networks as stored tables, and back again."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa

from netassets.catalogue.feature_types import PUBLISHED, networks_read, parse_features
from netassets.core import bundled
from netassets.core.dataset import Dataset, Memo
from netassets.core.names import POOLED
from netassets.core.target import DEFAULT_LABELS, Target
from netassets.pipeline.contract import Files, Inputs, Outputs, Step
from netassets.prepare.cohort import Cohort
from netassets.store.parquet import read_floats
from netassets.study.model import Study

if TYPE_CHECKING:
    from netassets.prepare.gene_names import GeneNames

EXPRESSION = ("raw_expression", "target", "corrected_expression")  # patients; classes; the values to analyse
_CORRECTED = Step("corrected_expression")
_GENES = "genes.json"  # the order of an expression table's genes
_BLOCK = 64  # patients in one list of a gene's values


def graph_asset(network: str) -> str:
    return f"{network}_graph"


def dataset_assets(study: Study, features: Sequence[str] | None = None) -> tuple[str, ...]:
    """What `read_dataset` reads, with the networks and sets of these feature types, or every network."""
    networks = list(study.networks)
    if features is None:
        return (*EXPRESSION, *map(graph_asset, networks))
    methods = [parse_features(name, networks).traits for name in features]
    sets = {
        "gene_sets": any(each.on_gene_sets for each in methods),
        "published_signatures": any(each.on_signature for each in methods),
    }
    graphs = map(graph_asset, networks_read(features, networks))
    return (*EXPRESSION, *graphs, *(name for name, read in sets.items() if read))


def gene_table_file(study: Study) -> Files:
    return {"gene names": {"gene table": study.gene_table or bundled.GENE_TABLE}}


def read_gene_names(inputs: Inputs, gene_table: Path | None) -> "GeneNames":
    from netassets.intake.gene_table import load_gene_names

    return inputs.memo(("gene names", gene_table), lambda: load_gene_names(gene_table))


def expression_table(
    name: str, by_gene: np.ndarray, genes: np.ndarray, cohort: np.ndarray, sample: np.ndarray
) -> Outputs:
    """A genes x samples matrix in long form, a gene at a time, so that a query for one gene reads little."""

    def tiled(names: np.ndarray) -> pd.Categorical:
        once = pd.Categorical(names)
        return pd.Categorical.from_codes(np.tile(once.codes, len(genes)), dtype=once.dtype, validate=False)

    columns = {
        "cohort": tiled(cohort),
        "sample": tiled(sample),
        "gene": pd.Categorical(genes).repeat(len(sample)),
        "value": by_gene.ravel(),
    }
    return Outputs({name: pd.DataFrame(columns, copy=False)}, {_GENES: json.dumps(list(genes)).encode()})


def in_blocks(
    by_gene: np.ndarray, genes: np.ndarray, cohort: np.ndarray, sample: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The same matrix as the database holds it: lists of a gene's values, and each sample's place in them."""
    starts = np.arange(0, len(sample), _BLOCK)
    offsets = np.append(np.add.outer(np.arange(len(genes)) * len(sample), starts), by_gene.size)
    values = pa.array(by_gene.ravel(), from_pandas=True)  # NaN becomes NULL
    blocks = {
        "gene": pd.Categorical(genes).repeat(len(starts)),
        "block": np.tile(np.arange(len(starts)), len(genes)),
        "vector": pd.arrays.ArrowExtensionArray(pa.LargeListArray.from_arrays(offsets, values)),
    }
    block, place = np.divmod(np.arange(len(sample)), _BLOCK)
    positions = {"cohort": cohort, "sample": sample, "block": block, "position": place + 1}
    return pd.DataFrame(blocks), pd.DataFrame(positions)


def read_genes(inputs: Inputs, step: Step = _CORRECTED) -> np.ndarray:
    return np.array(json.loads(inputs.upstream[step].read_bytes(_GENES)), dtype=object)


def _matrix(inputs: Inputs, step: Step) -> tuple[np.ndarray, np.ndarray]:
    genes = read_genes(inputs, step)
    return genes, read_floats(inputs.upstream[step].table_file(step.asset), "value").reshape(len(genes), -1)


def _cohort_steps(inputs: Inputs) -> list[Step]:
    return sorted(step for step in inputs.upstream if step.asset == "raw_expression")


def read_target(inputs: Inputs) -> Target:
    return Target.from_frame(inputs.table("target"))


def read_cohorts(inputs: Inputs, with_expression: bool = True) -> dict[str, Cohort]:
    target, samples = (
        read_target(inputs),
        inputs.table("samples").set_index("sample").astype({"event": float}),
    )
    samples["outcome"] = samples["outcome"].map(dict(zip(target.labels, DEFAULT_LABELS, strict=True)))
    by_cohort = {name: rows.drop(columns="cohort") for name, rows in samples.groupby("cohort")}
    return {
        step.partition: _cohort(inputs, step, by_cohort[step.partition], target, with_expression)
        for step in _cohort_steps(inputs)
    }


def _cohort(
    inputs: Inputs, step: Step, samples: pd.DataFrame, target: Target, with_expression: bool
) -> Cohort:
    genes, values = _matrix(inputs, step) if with_expression else (None, None)
    long = inputs.table("covariates", step)
    covariates = {name: rows["value"].array for name, rows in long.groupby("covariate", sort=False)}
    summary = inputs.table("raw_cohorts", step).iloc[0]
    return Cohort(
        pd.DataFrame(values, genes, samples.index, copy=False),
        samples,
        pd.DataFrame(covariates, samples.index),
        bool(summary["already_corrected"]),
        target,
        None if pd.isna(summary["centre"]) else bool(summary["centre"]),
    )


def read_all_rows(inputs: Inputs) -> Dataset:
    """Every row of every cohort, copies of a patient included, with the networks that the stage declares."""
    data = inputs.memo("corrected", lambda: _corrected(inputs))
    names = inputs.table("networks")["network"]
    networks = {name: _edges(inputs, name, data.genes) for name in names}
    published = inputs.table("published_signatures").groupby("signature", sort=False)
    signatures = {
        f"{PUBLISHED}{name}": rows.rename(columns={"signature": "term"}) for name, rows in published
    }
    return replace(
        data, networks=networks, gene_sets=inputs.memo("sets", lambda: _gene_sets(inputs)) | signatures
    )


def _corrected(inputs: Inputs) -> Dataset:
    from netassets.prepare.uncorrected import with_values

    genes, values = _matrix(inputs, _CORRECTED)
    return with_values(read_cohorts(inputs, with_expression=False), genes, np.ascontiguousarray(values.T))


def _edges(inputs: Inputs, network: str, genes: np.ndarray) -> np.ndarray:
    def read() -> np.ndarray:
        table, index = inputs.table("edges", Step(graph_asset(network))), pd.Index(genes)
        return np.column_stack([index.get_indexer(table[end]) for end in ("gene_a", "gene_b")]).astype(
            np.int32
        )

    return inputs.memo(("edges", network), read)


def read_dataset(inputs: Inputs) -> Dataset:
    """The step's dataset, with each patient once. A stage without partitions gets the study's main one."""
    from netassets.prepare.duplicates import kept_rows, one_per_patient

    data = read_all_rows(inputs)
    name = inputs.partition or data.name
    cohorts = [step.partition for step in _cohort_steps(inputs)] if name == POOLED else [name]
    rows = one_per_patient(data, kept_rows(data, inputs.table("duplicates")), cohorts)
    # With a memo of its own, what a step works out from its dataset is freed when the step ends.
    return replace(data, name=name, memo=Memo()) if len(rows) == len(data.x) else data.take(rows, name)


def _gene_sets(inputs: Inputs) -> dict[str, pd.DataFrame]:
    """Each collection's rows of the table `gene_sets`."""
    members = inputs.table("gene_sets", as_categories=True)
    return {str(label): sets for label, sets in members.groupby("collection", sort=False)}
