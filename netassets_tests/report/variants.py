"""Copies of the small study's results, changed to what other studies would have stored."""

import json

from netassets.schema import SECTIONS, TABLES
from netassets.schema.inputs import LONG_FORMS

MARKUP = "<img src=x onerror=\"document.title='run'\"></text></svg><script>alert(1)</script>"
NAMES = {
    "cohort": f"=1+1 {MARKUP}",
    "other_cohort": "../../_$\\frac{a$ 乳腺癌队列 " + "a very long name " * 6 + "W" * 40,
    "sample": f"@SUM(A1) {MARKUP}",
    "gene": '+HYPERLINK("x") <b>$x^$</b> id="y" url(#z) \x0b' + "W" * 60,
    "term": f"-2+3 {{{{ 7 * 7 }}}} &amp; {MARKUP}",
    "experiment": f"../=cmd| {MARKUP}",
    "classifier": f"CON/..\\{MARKUP}",
    "study": f"</title>{MARKUP}",
}


def one(connection, sql):
    return connection.execute(sql).fetchall()[0][0]


def settings_of(connection):
    return json.loads(one(connection, "SELECT value FROM provenance WHERE name = 'settings'"))


def _store(connection, **facts):
    for name, value in facts.items():
        text = json.dumps(value) if name == "settings" else value
        connection.execute("UPDATE provenance SET value = ? WHERE name = ?", [text, name])


def _columns(*names):
    return [
        (table.name, column.name)
        for table in TABLES.values()
        for column in table.columns
        if column.name in names and table.name not in LONG_FORMS
    ]


def _rename(connection, old, new, *columns):
    for table, column in _columns(*columns):
        connection.execute(f'UPDATE {table} SET "{column}" = ? WHERE "{column}" = ?', [new, old])


def _empty(connection, *tables):
    for table in tables:
        connection.execute(f"DELETE FROM {getattr(table, 'name', table)}")


def with_settings(**changes):
    return lambda connection: _store(connection, settings=settings_of(connection) | changes)


def as_run(connection):
    pass


def with_all_parts(connection):
    """The experiment `signature` and Adnan's protocol, a gene with a real name, and genes that hold up."""
    renamed = {"gene": "signature", "ppi_edge": "best_gene", "modt": "random_signature"}
    new_name = "CASE {0} " + " ".join(f"WHEN '{old}' THEN '{new}'" for old, new in renamed.items()) + " END"
    for table, columns in (
        ("cv_design", ()),
        ("cv_summary", ("features",)),
        ("comparisons", ("features", "baseline")),
    ):
        replaced = ["'signature' AS experiment", *(f"{new_name.format(each)} AS {each}" for each in columns)]
        replaced += ["'own' AS classifier"] if columns else []
        wanted = ["dataset = 'pooled'", *(f"{each} IN {tuple(renamed)}" for each in columns)]
        connection.execute(
            f"INSERT INTO {table} SELECT * REPLACE ({', '.join(replaced)}) FROM {table} WHERE "
            f"{' AND '.join(wanted)}"
        )
    settings = settings_of(connection)
    settings["experiments"]["signature"] = settings["experiments"]["main"] | {
        "features": list(renamed.values()),
        "datasets": ["pooled"],
    }
    _store(connection, settings=settings | {"protocol": "adnan2020"})
    connection.execute("UPDATE markers SET holds_up = true, fdr = 0.01 WHERE features = 'gene' AND rank <= 3")
    best = "SELECT gene FROM signature JOIN markers ON gene = gene_a WHERE features = 'gene' ORDER BY rank"
    _rename(connection, one(connection, best), "ERBB2", "gene", "gene_a", "gene_b")


def awkward_names(connection):
    settings = settings_of(connection)
    renamed = dict(zip(settings["cohorts"], (NAMES["cohort"], NAMES["other_cohort"]), strict=True))
    for old, new in renamed.items():
        _rename(connection, old, new, "cohort", "dataset", "train", "test", "source", "partition")
    genes = """
        SELECT unnest([gene_a, gene_b]) FROM biomarkers WHERE rank = 1 AND features != 'ppi_shuffled_edge'
        UNION SELECT gene_a FROM markers WHERE rank = 1 UNION SELECT min(gene) FROM signature
        UNION SELECT unnest([item, neighbour]) FROM informative_values EXCEPT SELECT NULL ORDER BY 1
    """
    for number, (gene,) in enumerate(connection.execute(genes).fetchall()):
        _rename(
            connection,
            gene,
            f"{NAMES['gene']}{number}",
            "gene_a",
            "gene_b",
            "gene",
            "item",
            "hub",
            "neighbour",
        )
    sample = one(connection, "SELECT min(sample) FROM samples")
    _rename(connection, sample, NAMES["sample"], "sample")
    connection.execute(
        "INSERT INTO duplicates VALUES ($1, $2, $1, $2, 0.9)", [NAMES["cohort"], NAMES["sample"]]
    )
    connection.execute("UPDATE go_enrichment SET name = ? || name", [NAMES["term"]])
    connection.execute("UPDATE marker_sets SET name = ? || name", [NAMES["term"]])
    connection.execute("INSERT INTO checks VALUES ('a', $1, 'b', false, $1)", [NAMES["cohort"]])
    _rename(connection, "main", NAMES["experiment"], "experiment")
    _rename(connection, "rf", NAMES["classifier"], "classifier", "other_classifier", "baseline_classifier")
    settings["cohorts"] = {renamed[name]: entry for name, entry in settings["cohorts"].items()}
    settings["experiments"] = {NAMES["experiment"]: settings["experiments"]["main"]}
    for stage in (*settings["experiments"].values(), settings["transfer"]):
        stage["classifiers"][0]["name"] = NAMES["classifier"]
    _store(connection, settings=settings, study=NAMES["study"])


def fifty_cohorts(connection):
    settings = settings_of(connection)
    first = next(iter(settings["cohorts"]))
    names = [f"hospital_{number}" for number in range(48)]
    drawn = ("cohorts", "principal_components", "cv_design", "cv_summary", "comparisons")
    for table, column in _columns("cohort", "dataset", "train", "test"):
        if table in drawn or table in ("transfer_scores", "transfer_survival"):
            connection.execute(
                f"INSERT INTO {table} SELECT old.* REPLACE (copy AS {column}) "
                f"FROM {table} AS old, (SELECT unnest(?) AS copy) WHERE {column} = ?",
                [names, first],
            )
    settings["cohorts"] |= dict.fromkeys(names, settings["cohorts"][first])
    _store(connection, settings=settings)


def undefined_metrics(connection):
    """As where no cohort has enough of both classes."""
    kept = ("time", "false_positive_rate", "recall", "horizon", "accuracy", "mean_accuracy")
    for table in (*SECTIONS["Verdict"], *SECTIONS["Accuracy"], *SECTIONS["New patients"]):
        for column in table.columns:
            if column.type == "DOUBLE" and column.name not in kept:
                connection.execute(f'UPDATE {table.name} SET "{column.name}" = NULL')


def extreme_survival(connection):
    """Genes call nobody poor, and edges part the patients almost perfectly."""
    connection.execute(
        """
        DELETE FROM transfer_survival_curves WHERE features = 'gene' AND prediction = 'poor';
        UPDATE transfer_survival
            SET predicted_poor = 0, hazard_ratio = NULL, ci_low = NULL, ci_high = NULL, p_value = NULL
            WHERE features = 'gene';
        UPDATE transfer_survival
            SET hazard_ratio = 120.19, ci_low = 14.19, ci_high = 997.25, p_value = 7.4e-160
            WHERE features != 'gene'
        """
    )


def everything_skipped(connection):
    """The stages were asked for, and none could run."""
    _empty(connection, *SECTIONS["Accuracy"], *SECTIONS["New patients"], *SECTIONS["Biomarkers"])
    connection.execute(
        "UPDATE verdict SET answer = 'not asked', sentence = 'This needs `gene`.', features = NULL, "
        "baseline = NULL, experiment = NULL"
    )


def only_data(connection):
    """One cohort, no network, and every stage turned off."""
    everything_skipped(connection)
    settings = settings_of(connection)
    first = next(iter(settings["cohorts"]))
    _empty(connection, "verdict", "networks", "edges", "input_notes", "checks")
    connection.execute("DELETE FROM batch_effect WHERE stage = 'before'")
    for table in ("cohorts", "principal_components"):
        connection.execute(f"DELETE FROM {table} WHERE cohort != ?", [first])
    settings = {
        key: settings[key] for key in settings.keys() - {"robustness", "biomarkers", "transfer", "model"}
    }
    settings |= {
        "cohorts": {first: settings["cohorts"][first]},
        "networks": {},
        "experiments": {},
        "covariates": [],
    }
    _store(connection, settings=settings, main_dataset=first)


ALL = (with_all_parts, awkward_names, fifty_cohorts, undefined_metrics, everything_skipped, only_data)
