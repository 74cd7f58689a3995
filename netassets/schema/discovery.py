"""Robustness, biomarkers and their enrichment."""

from netassets.schema.table import FEATURES, Column, Table, integer, number, text

EXPECTED = integer("expected", "The overlap of two lists of this length drawn at random.")
TOP = integer("top", "The length of each half's list: the square root of `expected` times the features.")


def _gain(name: str, meaning: str, paper_test: str) -> tuple[Column, ...]:
    return (
        number(name, meaning),
        number(f"{name}_low", "The lower end of its 95% interval."),
        number(f"{name}_high", "Its upper end."),
        number(paper_test, "Adnan's paired t-test over splits, which speaks only of these very patients."),
    )


SECTION = "Biomarkers"
TABLES = (
    Table(
        "coverage",
        "How many features have been used by at least one forest, as forests on all patients are added.",
        (
            FEATURES,
            integer("forests", "The number of forests so far."),
            integer("nonzero", "The features with non-zero importance in any of them."),
            integer("total", "All features of this type."),
        ),
        key=("features", "forests"),
    ),
    Table(
        "robustness",
        "The top features that two disjoint halves of the patients share.",
        (
            FEATURES,
            integer("split", "The division into halves, from 1. It is the same for every feature type."),
            EXPECTED,
            TOP,
            integer("observed", "The features in both halves' lists."),
            number("ratio", "`observed` over `expected`. Chance is 1."),
            integer(
                "first_found", "How many of the `top` best features alone, on all patients, one half lists."
            ),
            integer("second_found", "The same for the other half. The intervals are made from the two."),
        ),
        key=("features", "split", "expected"),
    ),
    Table(
        "robustness_summary",
        "Robustness averaged over splits, and compared with that of genes and of shuffled networks.",
        (
            FEATURES,
            EXPECTED,
            TOP,
            integer("splits", "The number of splits."),
            number("observed", "The mean overlap."),
            number("ratio", "The mean of overlap over `expected`."),
            number("ratio_sd", "The ratio's standard deviation between splits."),
            number("ratio_low", "The lower end of the mean ratio's 95% interval, over studies of this size."),
            number("ratio_high", "Its upper end."),
            *_gain("gain_over_gene", "The mean ratio less that of `gene`, if that ran.", "p_gene"),
            *_gain(
                "gain_over_shuffled", "The mean ratio less that of the shuffles, if they ran.", "p_shuffled"
            ),
        ),
        key=("features", "expected"),
    ),
    Table(
        "biomarkers",
        "Every gene or edge that a forest on resampled patients used, most important first.",
        (
            FEATURES,
            integer("rank", "1 is the most important. Ties fall at random."),
            text("gene_a", "The gene, or the edge's first gene."),
            text("gene_b", "The edge's second gene; NULL for a gene."),
            number("importance", "The mean decrease in impurity, averaged over the forests that used it."),
            integer("bootstraps", "The number of resamples whose forest used it."),
        ),
        key=("features", "rank"),
        summary=False,
    ),
    Table(
        "biomarker_genes",
        "The top genes of each feature type, which enrichment tests. For edges, the genes of the best edges.",
        (
            FEATURES,
            integer("rank", "The gene's place in the list, from 1."),
            text("gene", "The gene's symbol."),
            integer("feature_rank", "The `rank` in `biomarkers` of the best feature that holds the gene."),
            number("importance", "That feature's importance."),
        ),
        key=("features", "rank"),
    ),
    Table(
        "go_enrichment",
        "Adnan's enrichment of each list of top genes, for the paper's table. `marker_sets` has the "
        "test that allows for hubs and co-expression.",
        (
            FEATURES,
            text(
                "collection", "The collection of gene sets; `go_bp` is the bundled GO biological processes."
            ),
            text("term", "The set's id."),
            text("name", "The set's name."),
            integer("list_hits", "The top genes in the set."),
            integer("list_size", "The top genes that are in any set of the collection."),
            integer("term_size", "The background genes in the set."),
            integer("background_size", "The genes that could have been chosen and are in any set."),
            number("fold_enrichment", "The set's share of the list over its share of the background."),
            number("p_fisher", "Fisher's exact test, one-sided."),
            number("p_ease", "DAVID's EASE score: Fisher's test with one hit taken out of the list."),
            number("p_adjusted", "`p_ease` by Benjamini-Hochberg, within the feature type and collection."),
            number(
                "expected_hits", "The hits that features drawn at random would give, allowing for degree."
            ),
            number("p_degree", "A test of `list_hits` against `expected_hits`. For `gene`, it is `p_ease`."),
            number("p_degree_adjusted", "`p_degree` by Benjamini-Hochberg."),
            text("genes", "The top genes in the set, best first, separated by commas."),
        ),
        key=("features", "collection", "term"),
    ),
)
