"""What users do with a finished study: queries, figures, `predict` and `validate`. These are wall times."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import netassets, print_time, run_python, wall_seconds
from netassets import open_results
from netassets.pipeline.engine.project import Project
from netassets.store.folder import MODEL

QUERIES = {
    "one gene's edges in every patient": "FROM edge_features WHERE '{gene}' IN (gene_a, gene_b)",
    "every edge in one patient": "FROM edge_features WHERE sample = '{sample}'",
}
MIDDLE = "SELECT quantile_disc({}, 0.5) FROM {}"
OPENING = "import sys, netassets; netassets.open_results(sys.argv[1]).{}"


def time_uses(label: str, project: Project) -> None:
    folder = project.folder.root
    results = open_results(folder)
    gene = results.sql(MIDDLE.format("gene_a", "edges")).iloc[0, 0]
    sample = results.sql(MIDDLE.format("sample", "samples")).iloc[0, 0]
    for job, template in QUERIES.items():
        query = template.format(gene=gene, sample=sample)
        job = f"{label}, SQL: {job} ({len(results.sql(query)):,} rows)"
        print_time(f"{job}, in Python", wall_seconds(lambda query=query: results.sql(query)))
        command = netassets("sql", "--results", folder, project.study_file, query)
        print_time(f"{job}, by `netassets sql`", command.wall)
    for use in ("verdict", "figure('roc')"):
        seconds = run_python("-c", OPENING.format(use), folder).wall
        print_time(f"{label}: `open_results(...).{use}` in a new process", seconds)

    cohort = next(iter(project.study.cohorts.values()))
    table = pd.read_csv(cohort.expression, sep="\t", index_col=0)
    # With each gene's values in an order of their own, these are no longer the model's training patients.
    table[:] = np.random.default_rng(0).permuted(table.to_numpy(), axis=1)
    with tempfile.TemporaryDirectory() as name:
        table.to_csv(expression := Path(name, "expression.tsv"), sep="\t")
        for command, inputs in (("predict", [expression]), ("validate", [expression, cohort.clinical])):
            done = netassets(command, folder / MODEL, *inputs, "--out", Path(name, command))
            print_time(f"{label}: `netassets {command}` on {table.shape[1]} patients", done.wall)
