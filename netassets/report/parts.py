"""Parts of the report, for Python programs."""

import base64

from duckdb import DuckDBPyConnection
from markupsafe import Markup
from matplotlib.figure import Figure as Drawn

from netassets.report.answers import answers
from netassets.report.blocks import Figure, walk
from netassets.report.build import report_files, sections
from netassets.report.charts.canvas import WIDTH, house_style
from netassets.report.page import unique_names
from netassets.report.results import StoredResults
from netassets.report.sections import verdict


def page_of(connection: DuckDBPyConnection) -> bytes:
    return report_files(connection)["report.html"]


def figures_of(connection: DuckDBPyConnection) -> dict[str, Figure]:
    """Every figure, not yet drawn, under the name of its file."""
    blocks = walk(block for section in sections(StoredResults(connection)).values() for block in section)
    figures = [block for block in blocks if isinstance(block, Figure)]
    return dict(zip(unique_names(figure.name for figure in figures), figures, strict=True))


def draw(figure: Figure) -> Drawn:
    with house_style():
        drawn = figure.chart(WIDTH).figure
        for axes in drawn.axes:
            # Ticks are made when they are first needed, and take the style that holds then.
            axes.get_xticklabels()
            axes.get_yticklabels()
    return drawn


def verdict_html(connection: DuckDBPyConnection) -> str:
    """The answers to the five questions and the verdict's figure, for a notebook."""
    results = StoredResults(connection)
    parts = [
        Markup("<p><b>{} {}</b> {}</p>").format(each.question, each.short, each.sentence)
        for each in answers(results)
    ]
    if len(contrasts := verdict.network_contrasts(results)):
        with house_style():
            picture = base64.b64encode(verdict.effects(contrasts, results.looks)(WIDTH).svg().encode())
        image = Markup('<img alt="{}" src="data:image/svg+xml;base64,{}">')
        parts.insert(1, image.format(verdict.FIGURE_TITLE, picture.decode()))
    return "".join(parts)
