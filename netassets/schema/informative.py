"""The features that differ most between the classes. Chosen on all patients, so for display only."""

from netassets.schema.table import COHORT, DATASET, SAMPLE, Table, integer, number, text

_KIND = text("kind", "`gene`, `gene_set` (a subnetwork's median) or `subnetwork` (a hub's correlations).")
_NETWORK = text("network", "The network's name in the study file; NULL for the gene.")
_ITEM = text("item", "The gene, or the hub.")

SECTION = "Biomarkers"
TABLES = (
    Table(
        "informative_features",
        "The best gene, and each network's best gene set and subnetwork. Chosen on all patients, "
        "so they show differences larger than new patients would.",
        (
            DATASET,
            _NETWORK,
            _KIND,
            _ITEM,
            integer("genes", "The genes in it, the hub included."),
            number(
                "statistic", "Moderated t, positive if higher in poor; Taylor's measure for a subnetwork."
            ),
            number("p_adjusted", "Moderated t's p-value, by Benjamini-Hochberg; NULL for a subnetwork."),
            integer("tested", "The genes or hubs that it was chosen from."),
            integer("differing", "Those with `p_adjusted` under 0.1, or Taylor's measure over 0.5."),
        ),
        key=("dataset", "network", "kind"),
    ),
    Table(
        "informative_edges",
        "Every edge of each network's best subnetwork.",
        (
            DATASET,
            _NETWORK,
            text("hub", "The subnetwork's hub."),
            text("neighbour", "The gene at the edge's other end."),
            integer("rank", "From 1, by the absolute difference between the two correlations."),
            number("r_poor", "Pearson's correlation of the two genes among poor patients."),
            number("r_good", "The same among good patients."),
        ),
        key=("dataset", "network", "neighbour"),
    ),
    Table(
        "informative_values",
        "The informative features in each patient with a class; of a subnetwork, its first three edges.",
        (
            DATASET,
            _NETWORK,
            _KIND,
            _ITEM,
            text("neighbour", "The gene at the edge's other end; NULL unless `kind` is `subnetwork`."),
            COHORT,
            SAMPLE,
            text("outcome", "`poor` or `good`."),
            number("value", "The expression of the gene or hub, or the gene set's median."),
            number("neighbour_value", "The neighbour's expression."),
        ),
        key=("dataset", "network", "kind", "neighbour", "cohort", "sample"),
        summary=False,
    ),
)
