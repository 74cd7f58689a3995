"""However a table is saved, it gives the clean cohort; a broken one is refused."""

import bz2
import csv
import gzip
import lzma

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.intake.cohort import load_expression
from netassets.intake.gene_table import load_gene_names
from netassets_tests.intake.cohort_samples import (
    PATIENTS,
    VALUES,
    assert_clean,
    assert_values,
    load,
    rows_of,
    tsv,
    workbook,
    write,
    zipped,
)

FORMS = {
    "tabs": tsv,
    "commas": lambda frame: frame.to_csv(),
    "semicolons and decimal commas": lambda frame: frame.to_csv(sep=";", decimal=","),
    "tabs and decimal commas": lambda frame: tsv(frame, decimal=","),
    "quoted decimal commas": lambda frame: frame.to_csv(decimal=","),
    "Excel's separator line": lambda frame: "sep=;\n" + frame.to_csv(sep=";"),
    "gzip": lambda frame: gzip.compress(tsv(frame).encode()),
    "bzip2": lambda frame: bz2.compress(tsv(frame).encode()),
    "xz": lambda frame: lzma.compress(tsv(frame).encode()),
    "zip": lambda frame: zipped(table=tsv(frame)),
    "xlsx": lambda frame: workbook(data=rows_of(frame)),
    "xlsx with notes and a title": lambda frame: workbook(
        notes=[["Read me"]], data=[["Table S1"], [], *([None, *row] for row in rows_of(frame))]
    ),
    "Parquet": lambda frame: frame.to_parquet,
    "Parquet with a nameless index": lambda frame: frame.rename_axis(None).to_parquet,
    "BOM and CRLF": lambda frame: tsv(frame, lineterminator="\r\n").encode("utf-8-sig"),
    "CR": lambda frame: tsv(frame, lineterminator="\r"),
    "UTF-16": lambda frame: tsv(frame).encode("utf-16"),
    "Windows-1252": lambda frame: ("Données révisées\n" + tsv(frame)).encode("cp1252"),
    "a title": lambda frame: "Table S1, revised; final\nExported:\t2020-01-01\n\n" + tsv(frame),
    "a padded title": lambda frame: "Table S1,,,\n,,,\n" + frame.to_csv(),
    "comments": lambda frame: "# made by a pipeline\n" + tsv(frame) + "# the end\n",
    "a commented header": lambda frame: "#" + tsv(frame),
    "empty rows": lambda frame: tsv(frame).replace("\n", "\n\n\t\t\t\n"),
    "stray spaces": lambda frame: tsv(frame).replace("\t", " \t\xa0"),
    "trailing separators": lambda frame: frame.to_csv().replace("\n", ",\n"),
    "a repeated header": lambda frame: tsv(frame[:2]) + tsv(frame[2:]),
    "write.table": lambda frame: frame.to_csv(
        sep=" ", index_label=False, na_rep="NA", quoting=csv.QUOTE_NONNUMERIC
    ),
    "write.table with decimal commas": lambda frame: frame.to_csv(
        sep=" ", index_label=False, na_rep="NA", decimal=","
    ),
    "write.table with tabs": lambda frame: tsv(frame, index_label=False, na_rep="NA"),
    "write.csv": lambda frame: frame.to_csv(index_label="", na_rep="NA"),
    "row numbers": lambda frame: frame.reset_index().to_csv(),
    "reversed": lambda frame: tsv(frame.reset_index().iloc[::-1, ::-1], index=False),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_cohort(tmp_path, form):
    cohort = load(tmp_path, FORMS[form](VALUES), FORMS[form](PATIENTS), covariates=["age"])
    assert_clean(cohort)
    assert list(cohort.covariates["age"]) == ["50", "61", "47", "70"]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("turned", [False, True])
def test_every_form_reads_without_a_clinical_table(tmp_path, form, turned):
    path = write(tmp_path / "new", FORMS[form](VALUES.T.rename_axis("sample") if turned else VALUES))
    assert_values(load_expression(path, load_gene_names(None), Notes()))


def test_column_names_go_by_their_letters(tmp_path):
    assert_clean(load(tmp_path, clinical=PATIENTS.rename_axis("Sample ID").rename(columns=str.upper)))


def test_a_short_header_padded_by_a_spreadsheet_shifts_no_sample(tmp_path):
    assert_clean(load(tmp_path, workbook(data=[list(VALUES.columns), *rows_of(VALUES)[1:]])))
    padded = "Ann\tBob\tCy\tDee\t\n" + tsv(VALUES, header=False)
    with pytest.raises(InputError, match="last column has values but no name"):
        load_expression(write(tmp_path / "new", padded), load_gene_names(None), Notes())


@pytest.mark.parametrize("name", ["IL-1β", "TNF-α", "PKCδ", "Müller", "NF-κB", "5′UTR", "基因"])  # noqa: RUF001
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_a_name_keeps_its_letters(tmp_path, name, encoding):
    values = VALUES.rename({"ESR1": name}).sort_index()
    assert_values(load(tmp_path, tsv(values).encode(encoding)).expression, values)


def test_what_was_inferred_is_noted(tmp_path):
    table = VALUES.rename({"ESR1": "Müller"}).assign(Entrez=["672", "", "7157"])
    cohort = load(tmp_path, ("Table S1\n" + table.to_csv(sep=";", decimal=",")).encode("cp1252"))
    assert list(cohort.expression.index) == ["BRCA1", "Müller", "TP53"]
    assert set(cohort.notes) >= {
        "files read as windows-1252 text",
        "lines skipped: above the header",
        "tables read with a decimal comma",
        "columns chosen to name the rows",
        "samples whose scale was told from their values: log2",
    }


def test_gct(tmp_path):
    table = VALUES.rename_axis("Name").reset_index()
    table.insert(1, "Description", [1, 2, 3])
    body = tsv(table, index=False)
    assert_clean(load(tmp_path, "#1.2\n3\t4\n" + body))
    header, rest = body.split("\n", 1)
    assert_clean(load(tmp_path, f"#1.3\n3\t4\t1\t1\n{header}\ndose\tna\t1\t2\t3\t4\n{rest}"))
    with pytest.raises(InputError, match="promises 5 rows, but there are 3"):
        load(tmp_path, "#1.2\n5\t4\n" + body)


def test_a_workbook_of_several_tables_needs_a_sheet(tmp_path):
    book = workbook(raw=rows_of(VALUES + 1), normalised=rows_of(VALUES), patients=rows_of(PATIENTS))
    with pytest.raises(InputError, match=r"raw, normalised, patients.*`sheet:`"):
        load(tmp_path, book, book)
    with pytest.raises(InputError, match=r"no sheet 'norm'.*raw, normalised"):
        load(tmp_path, book, book, sheet="norm")
    assert_clean(load(tmp_path, book, book, sheet="Normalised"))


def test_a_header_repeated_in_another_order_is_refused(tmp_path):
    with pytest.raises(InputError, match="repeats its header with the samples in another order"):
        load(tmp_path, tsv(VALUES[:2]) + tsv(VALUES[2:][["P1", "P3", "P2", "P4"]]))


def test_a_missing_value_in_a_later_block(tmp_path, monkeypatch):
    monkeypatch.setattr("netassets.sources.table.text.BLOCK_CHARACTERS", 1)
    assert_clean(load(tmp_path))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n\n", "holds no table"),
        ("gene\tP1\tP2\n", "holds no table of numbers"),
        ("<!DOCTYPE html><html>", "is a web page"),
        ("version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (gzip.compress(b"\x01\0\0\0\3\0\4"), "not a text file"),
        (gzip.compress(tsv(VALUES).encode())[:-9], "incomplete"),
        (bz2.compress(tsv(VALUES).encode())[:20] + bytes(90), "incomplete"),
        (zipped(table=tsv(VALUES))[:-30], "incomplete"),
        (zipped(a="x", b="y"), "holds no tables"),
        (VALUES.to_parquet()[:-9], "incomplete"),
        (b"\x89HDF\r\n\x1a\n" + bytes(99), "incomplete"),
        (tsv(VALUES)[:-12], r"line 4 \('TP53'\) has 3 cells, but the header has 5"),
        (tsv(VALUES) + "MYC\t1\t2\t3\t4\t5\n", r"line 5 \('MYC'\) has 6 cells"),
        (tsv(VALUES).replace("4.75", "<4"), r"row 'ESR1', column 'P3': '<4' is not a number"),
        (tsv(VALUES).replace("4.75", "4,75"), r"'4,75' is not a number with '\.' as the decimal mark"),
        (tsv(VALUES, index=False), "no column of gene names"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\t" not in value else "",
)
def test_a_broken_matrix_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=rf"expression.*{message}"):
        load(tmp_path, content)


def test_a_quote_left_open_swallows_no_patient(tmp_path):
    text = tsv(PATIENTS.assign(remark=["<", "", "", ">"])).replace("<", '"open').replace(">", 'shut"')
    with pytest.raises(InputError, match="line 2: a quote"):
        load(tmp_path, clinical=text)
    assert_clean(load(tmp_path, clinical=PATIENTS.assign(remark=["two\nlines", 'a "b"', "", ""])))


def test_blocks_end_at_whole_rows(tmp_path, monkeypatch):
    monkeypatch.setattr("netassets.sources.table.text.BLOCK_CHARACTERS", 10)
    assert_clean(load(tmp_path, clinical=PATIENTS.assign(remark=["a\nb\nc", "", "d\ne", ""])))


@given(seed=st.integers(0, 10**6), scale=st.sampled_from(["log2", "linear", "counts"]))
def test_no_bit_depends_on_the_order_of_rows_or_columns(tmp_path_factory, seed, scale):
    rng, folder = np.random.default_rng(seed), tmp_path_factory.mktemp("order")
    # Values that cancel make a sum depend on its order even in float64.
    cells = rng.choice([1e20, -1e20, 0.1, 7.3], (40, 4)) if scale == "log2" else rng.lognormal(3, 6, (40, 4))
    values = pd.DataFrame(cells, rng.choice(VALUES.index, 40), VALUES.columns)
    first = load(folder, values, scale=scale)
    shuffled = values.iloc[rng.permutation(40), rng.permutation(4)]
    second = load(folder, shuffled.T, PATIENTS.iloc[rng.permutation(4)], scale=scale)
    assert first.expression.equals(second.expression) and first.samples.equals(second.samples)
