"""The markers that hold up, and the gene sets that they fall in."""

from netassets.schema.table import Table, flag, integer, number, text

_FEATURES = text("features", "`gene`, or `<net>_edge`.")

SECTION = "Biomarkers"
TABLES = (
    Table(
        "markers",
        "Every gene and edge against outcome, within cohorts and batches, strongest first.",
        (
            _FEATURES,
            integer("rank", "The place among this feature type, by the size of `z`."),
            text("network", "The edge's network; NULL for a gene."),
            text("gene_a", "The gene, or the edge's first gene."),
            text("gene_b", "The edge's second gene; NULL for a gene."),
            flag(
                "holds_up",
                "`fdr` is within the study's limit, it is `consistent`, and an edge `adds_to_genes`.",
            ),
            text(
                "direction",
                "`adverse` if higher values go with the event or positive class, else `protective`. "
                "With labels of your own and no times, `higher in` and the label.",
            ),
            text("measure", "What the effects are: `hazard ratio` (Cox) or `odds ratio` (logistic)."),
            number("effect", "The ratio per standard deviation. NULL where it is infinite or undefined."),
            number("ci_low", "The lower end of its 95% Wald interval, which is not adjusted for the search."),
            number("ci_high", "Its upper end."),
            number("z", "The score statistic over its standard deviation under permutation."),
            number("p_value", "Two-sided, from `z`."),
            number("fdr", "The false discovery rate at which it would be listed, from permuted outcomes."),
            number(
                "adjusted_effect",
                "`effect` with the covariates in the model, for genes and edges that `adds_to_genes`.",
            ),
            number("adjusted_ci_low", "The lower end of its 95% interval."),
            number("adjusted_ci_high", "Its upper end."),
            number("adjusted_p_value", "Its two-sided Wald test."),
            integer("cohorts", "The cohorts in which it could be tested."),
            integer("cohorts_agreeing", "Those in which it has the same direction as in all together."),
            number("p_heterogeneity", "Cochran's Q test of whether the effect differs between cohorts."),
            flag("consistent", "Most cohorts agree, and none has the other direction at p < 0.05."),
            number(
                "p_adds",
                "For an edge within the `fdr` limit: the one-sided test of adding it to its better gene.",
            ),
            flag(
                "adds_to_genes", "Whether `p_adds` passes that limit, adjusted over all the network's edges."
            ),
        ),
        key=("features", "rank"),
        summary=False,
    ),
    Table(
        "marker_sets",
        "Whether the association with outcome is concentrated in each gene set of 5 to 1000 tested genes.",
        (
            _FEATURES,
            text("collection", "The collection of gene sets."),
            text("term", "The set's id."),
            text("name", "The set's name."),
            flag("holds_up", "`fdr` is within the study's limit."),
            integer("term_size", "The set's genes that were tested."),
            integer("adverse", "Those that are in an adverse marker that holds up."),
            integer("protective", "Those that are in a protective one."),
            number(
                "mean_z", "The mean size of `z` over the set's genes. For edges, a gene has its edges' mean."
            ),
            number("background_z", "The same over all the genes of the collection."),
            number("p_permuted", "Against permuted outcomes, which keep co-expression and hubs."),
            number("p_rank", "Against the collection's other genes, by Wilcoxon's rank sum."),
            number("p_value", "The larger of the two."),
            number("fdr", "`p_value` by Benjamini-Hochberg, and at least the best `fdr` of these markers."),
            text("genes", "For a set that holds up, its 20 strongest genes, separated by commas."),
        ),
        key=("features", "collection", "term"),
    ),
)
