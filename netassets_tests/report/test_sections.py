"""What the report says of results that differ from the small study's. No page is made, so these are quick."""

import csv
import gzip
import io
import json
import re

import pandas as pd
import pytest

from netassets.report import answers
from netassets.report.blocks import Cell, Figure, PageTable, Text, walk
from netassets.report.build import sections
from netassets.report.charts.canvas import WIDTH, house_style
from netassets.report.exports import page_table_file
from netassets.report.gene_index import gene_index
from netassets.report.sections import (
    accuracy_tables,
    data,
    enrichment,
    markers,
    remark,
    signature,
    transfer,
    verdict,
)
from netassets.report.sections.experiment import experiments
from netassets.report.sections.methods_text import MethodsText
from netassets_tests.report import variants


def said(results, question):
    [answer] = (each for each in answers.answers(results) if each.question == question)
    return f"{answer.short} {answer.sentence}"


def of_kind(kind, blocks):
    return [block for block in walk(blocks) if isinstance(block, kind)]


def everything(results):
    return [block for section in sections(results).values() for block in section]


def labels_of(figure):
    with house_style():
        return [text.get_text() for text in figure.chart(WIDTH).figure.texts]


def test_the_best_method_is_named_only_if_its_lead_is_clear(changed, stored):
    where = "dataset = 'pooled' AND metric = 'auc_within_cohort' AND features = 'ppi_edge'"
    auc = variants.one(stored, f"SELECT mean FROM cv_summary WHERE {where}")
    assert re.match(rf"Best: ppi edges\. .* is {auc:.3f} \(", said(changed(), answers.BEST))
    assert said(changed("UPDATE comparisons SET p_adjusted = 0.2"), answers.BEST).startswith(
        "Nothing clearly beats single genes."
    )
    steadier = changed("UPDATE comparisons SET p_adjusted = 0.01, difference = 0.03 WHERE features = 'modt'")
    assert said(steadier, answers.BEST).startswith("Clearly better than single genes: the top single genes.")
    unpredictable = changed("UPDATE verdict SET answer = 'cannot tell' WHERE number = 1")
    assert said(unpredictable, answers.BEST).startswith("Expression is not shown to predict outcome.")


def test_a_method_that_ran_alone_is_not_said_to_beat_anything(changed):
    alone = changed(
        *(f"DELETE FROM {table} WHERE features != 'gene'" for table in ("cv_summary", "comparisons"))
    )
    assert said(alone, answers.BEST).startswith("No other method was compared with single genes. The AUC")


@pytest.mark.parametrize(
    ("answer", "borderline", "shown"),
    [
        ("no", False, ("No", "no")),
        ("no", True, ("Borderline no", "cannot tell")),
        ("yes", True, ("Borderline yes", "cannot tell")),
        ("cannot tell", True, ("Cannot tell", "cannot tell")),
    ],
)
def test_a_borderline_answer_never_looks_firm(changed, answer, borderline, shown):
    results = changed(f"UPDATE verdict SET answer = '{answer}', borderline = {borderline}")
    contrasts = verdict.in_words(verdict.network_contrasts(results)).answers
    every = [verdict.opening(results).headline, *contrasts]
    assert {(each.short.rstrip("."), each.tone) for each in every} == {shown}
    assert shown[0] in labels_of(of_kind(Figure, verdict.blocks(results))[0])


def test_the_first_screen_explains_the_networks_and_the_methods_that_it_names(changed):
    terms = verdict.opening(changed()).terms
    assert list(terms) == ["ppi", "ce", "edges"] and "ppi.tsv" in terms["ppi"] and "correlated" in terms["ce"]
    best = changed("UPDATE cv_summary SET features = 'combined', mean = 1 WHERE features = 'modt'")
    assert "two forests" in verdict.opening(best).terms["combined model"]


def test_no_marker_is_a_proper_answer(changed):
    results = changed("UPDATE markers SET holds_up = false", "UPDATE marker_sets SET holds_up = false")
    assert said(results, answers.MARKERS).startswith("None. Of 300 genes, ")
    assert said(results, answers.SETS).startswith("No gene set stands out.")
    assert not {figure.name for figure in of_kind(Figure, everything(results))} & {"markers", "marker sets"}


def test_the_markers_that_hold_up_lead_and_the_ranking_is_folded(changed, stored):
    assert re.match(r"\d+ ppi edges, and no gene\.", said(changed(), answers.MARKERS))
    blocks = list(markers.blocks(changed()))
    [shown] = (block for block in blocks if isinstance(block, Figure))
    [(a, b, effect)] = stored.sql(
        "SELECT gene_a, gene_b, effect FROM markers WHERE holds_up ORDER BY abs(z) DESC LIMIT 1"
    ).fetchall()
    assert {f"{a} + {b}", f"{effect:.2f}"} <= set(labels_of(shown))
    assert "top gene" in [figure.name for figure in of_kind(Figure, blocks)]


def test_predicting_elsewhere_is_no_yes_for_the_network(changed):
    results = changed("UPDATE verdict SET answer = if(baseline = 'chance', 'yes', 'no') WHERE number > 0")
    assert said(results, answers.ELSEWHERE).startswith(
        "Prediction holds, but the network adds nothing there."
    )
    assert "yes" not in [each.tone for each in answers.answers(results)[1:]]
    assert "Yes" not in labels_of(of_kind(Figure, verdict.blocks(results))[0])
    unsure = changed("UPDATE verdict SET answer = 'cannot tell', ci_low = 0.001 WHERE number = 5")
    assert said(unsure, answers.ELSEWHERE).endswith("could be luck.")


def test_the_signature_is_set_against_its_rivals_the_right_way_round(changed):
    results = changed(
        variants.with_all_parts,
        "UPDATE comparisons SET p_adjusted = 0.01, difference = if(features = 'best_gene', 0.1, -0.1)",
    )
    text = next(signature.blocks(results)).text
    assert "clearly above a random signature" in text and "clearly below the best single gene" in text


@pytest.mark.parametrize("protocol", [None, "barter2014", "adnan2020"])
def test_the_papers_tests_are_shown_only_under_its_protocol(changed, protocol):
    blocks = everything(
        changed("UPDATE comparisons SET stars_paired_t = '*'", variants.with_settings(protocol=protocol))
    )
    tables = of_kind(PageTable, blocks)
    cells = [cell for table in tables for row in table.rows for cell in row if isinstance(cell, Cell)]
    text = " ".join([*(table.caption for table in tables), *(each.text for each in of_kind(Text, blocks))])
    shown = {"EASE" in text, "paired t-test" in text, any(cell.daggers for cell in cells)}
    assert shown == {protocol == "adnan2020"}


def test_a_star_is_marked_better_or_worse_by_its_metric(changed):
    results = changed(
        """
        UPDATE comparisons SET stars = '', difference = 0.1;
        UPDATE comparisons SET stars = '**'
            WHERE features = 'modt' AND dataset = 'pooled' AND metric IN ('f1', 'error');
        UPDATE cv_summary SET mean = if(metric = 'f1', 0.111, 0.222) WHERE features = 'modt'
        """
    )
    tables = of_kind(PageTable, accuracy_tables.scores(experiments(results)[0]))
    cells = [cell for table in tables for row in table.rows for cell in row if isinstance(cell, Cell)]
    assert [(cell.tone, cell.text) for cell in cells if cell.stars] == [
        ("better", "0.111"),
        ("worse", "0.222"),
    ]


def test_the_papers_sets_are_ranked_and_judged_by_the_test_that_allows_for_degree(changed):
    results = changed(
        """
        CREATE OR REPLACE TABLE go_enrichment AS
        SELECT old.* REPLACE (new.name AS name, new.name AS term, 5 AS list_hits, ease AS p_ease,
            ease AS p_adjusted, degree AS p_degree, degree AS p_degree_adjusted)
        FROM (FROM go_enrichment WHERE features = 'ppi_edge' LIMIT 1) AS old,
            (VALUES ('hubs', 1e-9, 9e-1), ('real', 1e-4, 1e-2), ('others', 1e-6, 4e-1))
            AS new(name, ease, degree)
        """
    )
    counts, figure, table = enrichment.blocks(results)
    shown = dict(zip(counts.header, counts.rows[0], strict=True))
    assert (shown["Enriched"].text, shown["By EASE"].text) == ("1", "3")
    assert labels_of(figure)[:3] == ["real", "others", "hubs"]
    assert (table.rows[0][-2], table.rows[0][-1].text) == ("0.010", "1.0e\N{MINUS SIGN}04")


def test_a_missing_hazard_ratio_is_explained_and_long_statistics_are_whole(changed):
    figures = of_kind(Figure, transfer.blocks(changed(variants.extreme_survival)))
    [survival] = (figure for figure in figures if figure.name == "held_out_survival")
    assert {
        "No HR: no finite estimate",
        "HR per SD 120.19 (14.19 to 997.25)",
        "Log-rank p = 7.4e\N{MINUS SIGN}160",
    } <= set(labels_of(survival))


def test_classes_without_times_give_a_risk_with_no_horizon(changed):
    def text(results):
        return " ".join(block.text for block in of_kind(Text, everything(results)))

    assert "within 5 years" in text(changed())
    no_window = [
        f"UPDATE {table} SET poor_before = NULL, good_after = NULL" for table in ("target", "cohorts")
    ]
    untimed = text(changed("UPDATE samples SET time = NULL, event = NULL", *no_window))
    assert "risk of a poor outcome" in untimed and "5 years" not in untimed


def test_a_control_is_not_listed_under_a_classifier_that_it_does_not_use(changed):
    methods = [(name, classifier) for classifier in ("rf", "svm") for name in ("clinical", "gene")]
    listed = changed().as_fitted(pd.DataFrame(methods, columns=["features", "classifier"]))
    assert listed.to_numpy().tolist() == [["gene", "rf"], ["gene", "svm"], ["clinical", "own"]]


def test_follow_up_is_the_median_of_those_without_an_event(changed):
    # 200 early events, and 100 patients followed for 7 years: the plain median would be 1.
    results = changed("UPDATE samples SET event = (rowid < 200)::INTEGER, time = if(rowid < 200, 1, 7)")
    table = of_kind(PageTable, data.blocks(results))[0]
    totals = dict(zip(table.header, table.rows[-1], strict=True))
    assert (totals["Events"].text, totals["Follow-up"].text) == ("200", "7.0")


def test_warnings_name_places_in_plain_words_and_each_finding_once():
    rows = [
        ("cv_scores", "a", False, "Small."),
        ("cv_scores", "b", False, "Small."),
        ("transfer_scores", None, False, "Skipped."),
        ("model", None, True, None),
    ]
    checks = pd.DataFrame(rows, columns=["asset", "partition", "passed", "finding"])
    assert answers.warnings(checks) == ["a, b: Small.", "Held-out cohorts: Skipped."]


def test_a_gene_that_a_cohort_lacks_is_told_from_one_that_none_has(changed):
    results = changed("INSERT INTO raw_blocks VALUES ('cohort1', 'ESR1', 0, [1])")
    genes = {gene["name"]: gene for gene in json.loads(gzip.decompress(gene_index(results)))["genes"]}
    assert "not measured in cohort2" in genes["ESR1"]["only"] and "TP53" not in genes
    assert "ER" in genes["ESR1"]["aliases"]  # which EREG has too
    assert results.rows("gene_aliases", alias="AR").empty  # AREG's alias, but another gene's symbol


def test_a_tables_csv_has_plain_numbers_and_all_that_the_page_shows():
    rows = [
        ["forest"],
        [Cell("=A1", below="1 to 2"), Cell("\N{MINUS SIGN}1,200.5", stars="**")],
        ["1,2", "\N{EN DASH}"],
    ]
    content = page_table_file(PageTable("", "", ["Name", "@value"], rows)).decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(content))) == [
        ["Group", "Name", "Name (detail)", "'@value", "'@value (stars)"],
        ["forest", "'=A1", "1 to 2", "-1200.5", "**"],
        ["forest", "1,2", "", "", ""],
    ]


def test_the_checklist_has_20_items_and_points_only_to_what_is_there(changed):
    def links(results):
        rows = of_kind(PageTable, sections(results)["Methods"])[-1].rows
        assert [row[0].split(".")[0] for row in rows] == [str(number) for number in range(1, 21)]
        assert all(row[1].links or row[2] != "Nothing more." for row in rows)
        return {title for row in rows for title in row[1].links}

    assert {title for _, parts, _ in remark.ITEMS for title in parts} - links(changed()) == {
        "Within subgroups"
    }
    assert links(changed(variants.only_data)) == {"Data", "Methods"}


def test_the_methods_text_follows_the_settings(changed, stored):
    settings = variants.settings_of(stored)
    first, second = settings["cohorts"]
    settings["cohorts"][first]["keep"] = {"er": ["positive", "weak"]}
    settings["networks"]["ppi"] = {"url": "https://user:secret@example.org/net.tsv", "min_score": 700}
    settings["experiments"]["main"] |= {"trees": 1234, "threshold": "optimal"}
    settings["robustness"]["trees"] = {"gene": 300, "ppi_edge": 500}
    settings["markers"] = {"fdr": 0.1, "permutations": 2500}
    results = changed(
        f"UPDATE cohorts SET poor_before = 1, good_after = 4 WHERE cohort = '{second}'",
        "UPDATE target SET endpoint = 'relapse'; UPDATE cohorts SET endpoint = 'relapse'",
        variants.with_settings(**settings),
    )
    methods = MethodsText(results)
    text = " ".join(methods.paragraphs.values())
    assert f"In {first}, a poor outcome was an event before 5 years" in text
    assert f"In {second}, a poor outcome was an event before 1 year, and a good one was 4 years" in text
    assert "The endpoint was relapse." in text and "whose er was positive or weak" in text
    assert "forest (trees = 1234)" in text and "held-out fifth" in text and "3 repeats of 5-fold" in text
    assert "300 (single genes) or 500 (ppi edges) trees" in text
    assert "2,500 permutations" in text and "listed at 10%" in text
    assert "score of 700" in text and "secret" not in text
    cited = list(dict.fromkeys(map(int, re.findall(r"\[(\d+)\]", text))))
    assert cited == list(range(1, len(methods.references) + 1))
    assert methods.references[int(re.search(r"ComBat \[(\d+)", text)[1]) - 1].startswith("Johnson")


def test_auto_repeats_are_told_as_the_numbers_that_ran(changed):
    auto = """regexp_replace(value, '"repeats": ?[0-9]+', '"repeats": "auto"', 'g')"""
    settings = f"UPDATE provenance SET value = {auto}"
    results = changed(settings, "UPDATE transfer_summary SET repeats = 35")
    assert (
        results.settings["transfer"]["repeats"]
        == results.settings["experiments"]["main"]["repeats"]
        == "auto"
    )
    text = " ".join(block.text for block in of_kind(Text, everything(results)))
    assert "means over 35 fits" in text and "3 repeats of 5-fold" in text
