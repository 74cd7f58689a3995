"""A small cohort, and the means to write it in many forms and load it."""

import io
import zipfile
from types import SimpleNamespace
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd

from netassets.core.notes import Notes
from netassets.intake.cohort import load_cohort
from netassets.intake.cohort_files import cohort_files
from netassets.intake.gene_table import load_gene_names
from netassets.sources.downloads import Downloads
from netassets.study.cohorts import CohortEntry, Outcome

VALUES = pd.DataFrame(
    [[5.5, 6.25, 7.0, 8.125], [9.0, np.nan, 4.75, 6.5], [12.5, 11.0, 10.25, 13.0]],
    pd.Index(["BRCA1", "ESR1", "TP53"], name="gene"),
    ["P1", "P2", "P3", "P4"],
)
PATIENTS = pd.DataFrame(
    {"time": [2.5, 2.5, 6.75, 5.0], "event": [1, 0, 0, 1], "age": [50, 61, 47, 70]},
    pd.Index(VALUES.columns, name="sample"),
)
CLASSES = ["poor", "", "good", "good"]

# Enough patients for the checks that judge a whole column.
MANY_PATIENTS = pd.DataFrame(
    {"time": np.arange(1, 25) / 2, "event": [1, 0] * 12},
    pd.Index([f"P{number}" for number in range(10, 34)], name="sample"),
)
MANY_VALUES = pd.DataFrame(
    np.random.default_rng(0).uniform(4, 14, (3, 24)).round(2), VALUES.index, list(MANY_PATIENTS.index)
)
MANY_CLASSES = ["poor", ""] * 4 + ["poor"] + ["good"] * 15


def tsv(frame, **options):
    return frame.to_csv(sep="\t", **options)


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in {**members, "__MACOSX/._table": "junk"}.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write(path, content):
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(sep="\t")
    if callable(content):
        content(path)
    else:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def load_entry(entry, covariates=(), outcome=None):
    notes = Notes()
    files = cohort_files("lab", entry, Downloads(None))
    cohort = load_cohort("lab", entry, files, outcome or Outcome(), covariates, load_gene_names(None), notes)
    return SimpleNamespace(
        **vars(cohort),
        classes=list(cohort.samples["outcome"].fillna("")),
        notes={kind: count for _, kind, count, *_ in notes.rows},
    )


def load(folder, expression=VALUES, clinical=PATIENTS, probes=None, covariates=(), **settings):
    """The files have no extensions: their formats are told from their contents."""
    contents = {"expression": expression, "clinical": clinical, "probes": probes}
    paths = {role: write(folder / role, each) for role, each in contents.items() if each is not None}
    return load_entry(CohortEntry(**paths, **settings), covariates)


def assert_values(found, expected=VALUES):
    assert (list(found.index), list(found.columns)) == (list(expected.index), list(expected.columns))
    assert set(found.dtypes) == {np.dtype("float32")}
    np.testing.assert_allclose(found, expected, rtol=1e-6)


def assert_clean(cohort):
    assert_values(cohort.expression)
    assert cohort.classes == CLASSES
    np.testing.assert_allclose(cohort.samples[["time", "event"]], PATIENTS[["time", "event"]])


def rows_of(frame):
    return [[frame.index.name, *frame.columns], *map(list, frame.itertuples())]


def workbook(**sheets):
    """A writer of an xlsx file with these rows on each sheet. A Timestamp becomes a true date cell."""
    relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

    def cell(value):
        if isinstance(value, pd.Timestamp):
            return f'<c s="1"><v>{(value - pd.Timestamp("1899-12-30")).days}</v></c>'
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return "<c/>" if pd.isna(value) else f"<c><v>{value}</v></c>"

    def save(path):
        listed = "".join(f'<sheet name="{name}" sheetId="1" r:id="{name}"/>' for name in sheets)
        targets = "".join(
            f'<Relationship Id="{name}" Type="{relations}/worksheet" Target="worksheets/{name}.xml"/>'
            for name in sheets
        )
        book = f'<Relationship Id="book" Type="{relations}/officeDocument" Target="xl/workbook.xml"/>'
        styles = '<xf numFmtId="0"/><xf numFmtId="16"/>'
        parts = {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": f"<Relationships>{book}</Relationships>",
            "xl/workbook.xml": f'<workbook xmlns:r="{relations}"><sheets>{listed}</sheets></workbook>',
            "xl/_rels/workbook.xml.rels": f"<Relationships>{targets}</Relationships>",
            "xl/styles.xml": f"<styleSheet><cellXfs>{styles}</cellXfs></styleSheet>",
        }
        for name, rows in sheets.items():
            body = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
            parts[f"xl/worksheets/{name}.xml"] = f"<worksheet><sheetData>{body}</sheetData></worksheet>"
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in parts.items():
                archive.writestr(name, content)

    return save
