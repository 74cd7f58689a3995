"""The patients, expression and networks as they were read, and where they came from."""

from netassets.schema.table import (
    COHORT,
    FEATURES,
    NETWORK,
    SAMPLE,
    Column,
    Table,
    flag,
    integer,
    number,
    text,
)

GENE = text("gene", "The gene's current symbol, or its name as written where no symbol is known.")
GENE_A = text("gene_a", "The edge's gene that sorts first.")
GENE_B = text("gene_b", "The edge's other gene.")

_BLOCK = integer("block", "The number of a group of patients.")
_VECTOR = Column("vector", "FLOAT[]", "The gene's value in each patient of the block.")
_POSITION = integer("position", "The patient's place in the block's lists, from 1.")

SECTION = "Data"
TABLES = (
    Table(
        "covariates",
        "The clinical columns that the study lists under `covariates`, one row per patient and column.",
        (
            COHORT,
            SAMPLE,
            text("covariate", "The column's name."),
            text("value", "Its value as text; NULL if missing."),
        ),
        key=("cohort", "sample", "covariate"),
        summary=False,
    ),
    Table(
        "raw_expression",
        "Expression on a log2 scale before correction, one row per patient and gene.",
        (COHORT, SAMPLE, GENE, Column("value", "FLOAT", "log2 expression; NULL where it is missing.")),
        summary=False,
    ),
    Table(
        "corrected_expression",
        "Expression of the genes that all cohorts share, centred per sample and corrected by ComBat.",
        (COHORT, SAMPLE, GENE, Column("value", "FLOAT", "Corrected log2 expression, with gaps filled.")),
        summary=False,
    ),
    Table(
        "expression_blocks",
        "The corrected expression in lists. `corrected_expression` and `edge_features` are views of it.",
        (GENE, _BLOCK, _VECTOR),
        summary=False,
    ),
    Table(
        "block_positions",
        "Where each patient's values are in `expression_blocks`.",
        (COHORT, SAMPLE, _BLOCK, _POSITION),
        key=("cohort", "sample"),
        summary=False,
    ),
    Table(
        "raw_blocks",
        "The expression before correction in lists. `raw_expression` is a view of it.",
        (COHORT, GENE, _BLOCK, _VECTOR),
        summary=False,
    ),
    Table(
        "raw_positions",
        "Where each patient's values are in `raw_blocks`.",
        (COHORT, SAMPLE, _BLOCK, _POSITION),
        key=("cohort", "sample"),
        summary=False,
    ),
    Table(
        "edges",
        "Each network's undirected edges between kept genes.",
        (NETWORK, GENE_A, GENE_B),
        key=("network", "gene_a", "gene_b"),
        summary=False,
    ),
    Table(
        "networks",
        "One row per network, after it is reduced to the kept genes.",
        (
            NETWORK,
            integer("edges", "Its edges."),
            integer("genes", "Genes with an edge."),
            number("coverage", "The share of the kept genes that have an edge."),
            integer("hubs", "Genes with five edges or more."),
            integer("max_degree", "The most edges of any gene."),
            integer("k", "For a co-expression network, the number of nearest genes considered; else NULL."),
        ),
        key=("network",),
    ),
    Table(
        "gene_sets",
        "The gene sets that enrichment tests, one row per set and gene.",
        (
            text("collection", "The file or ontology that the set comes from."),
            text("term", "The set's identifier."),
            text("name", "The set's name."),
            GENE,
        ),
        summary=False,
    ),
    Table(
        "published_signatures",
        "The study's `signatures`, one row per signature and gene.",
        (
            text("signature", "Its name in the study file."),
            GENE,
            number("weight", "The gene's weight; NULL if the file gives none."),
        ),
        key=("signature", "gene"),
    ),
    Table(
        "input_notes",
        "All that was dropped, renamed, merged, transformed or skipped.",
        (
            text("source", "The cohort, network, file or stage."),
            text("kind", "What happened, and why."),
            integer("count", "To how many things it happened."),
            text("examples", "The first few of them."),
            text(
                "severity",
                "`info` for routine handling, `caution` for what bears on how far the results can be "
                "trusted, and `skipped` for work that could not run.",
            ),
        ),
    ),
    Table(
        "input_files",
        "Every file that the results were made from.",
        (
            text("source", "The cohort, network or gene sets that the file belongs to."),
            text("role", "What the file holds."),
            text("file", "Its name, without the folder."),
            text("sha256", "The checksum of its content."),
        ),
    ),
    Table(
        "feature_types",
        "The study's feature types, and all others that its networks allow, with the parts of its name.",
        (
            FEATURES,
            text("method", "The feature method, such as `edge`."),
            text("network", "The network that it reads, if any."),
            flag("shuffled", "Whether it is the control on a shuffled network."),
            flag("plus_clinical", "Whether the covariates are added to it."),
            text("sets", "The collection of gene sets, or the published signature, that it reads."),
            text("label", "Its name in the report."),
            text("meaning", "What the classifier is given."),
        ),
        key=("features",),
        summary=False,
    ),
    Table(
        "gene_aliases",
        "The other names of each gene in the gene table, but for those that are another gene's symbol.",
        (text("gene", "The current symbol."), text("alias", "Another name, which several genes may share.")),
        summary=False,
    ),
    Table(
        "checks",
        "The result of each asset's checks. A failed check is a warning: the results stand, but need care.",
        (
            text("asset", "The asset that was checked."),
            text("partition", "Its cohort or dataset, if it has one."),
            text("name", "What the check claims."),
            flag("passed", "Whether the claim holds."),
            text("finding", "What was found, where it does not."),
        ),
    ),
    Table(
        "provenance",
        "What made these results.",
        (
            text(
                "name",
                "`format`, `study`, `seed`, `main_dataset`, `settings`, or the name of a program or library.",
            ),
            text(
                "value",
                "Its value or version. `settings` is the whole study as JSON, with defaults filled in.",
            ),
        ),
        key=("name",),
    ),
)

EDGE_FEATURES = (
    Table(
        "edge_features",
        "A view of every edge's value in every patient. It is worked out on demand, "
        "so filter it by gene or patient.",
        (
            NETWORK,
            COHORT,
            SAMPLE,
            GENE_A,
            GENE_B,
            Column("value", "FLOAT", "The sum of its genes' corrected expression."),
        ),
        summary=False,
    ),
    # Every gene has blocks. LEFT only stops the planner from holding all the edges' lists in memory.
    """
    SELECT network, cohort, sample, gene_a, gene_b, a.vector[p.position] + b.vector[p.position] AS value
    FROM edges
    JOIN expression_blocks AS a ON a.gene = gene_a
    LEFT JOIN expression_blocks AS b ON b.gene = gene_b AND b.block = a.block
    JOIN block_positions AS p ON p.block = a.block
    """,
)

# The database holds these two as views. Storing three names beside every value would take most of its time.
LONG_FORMS = {
    "raw_expression": """
    SELECT cohort, sample, gene, vector[position] AS value
    FROM raw_blocks JOIN raw_positions USING (cohort, block)
    """,
    "corrected_expression": """
    SELECT cohort, sample, gene, vector[position] AS value
    FROM expression_blocks JOIN block_positions USING (block)
    """,
}
