"""The commands and their options. Each imports its work when called, so that --help is quick."""

import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from netassets.core.errors import InputError, causes
from netassets.store.disk import FULL_DISK, is_full_disk

if TYPE_CHECKING:
    from netassets.pipeline.engine.project import Project

NO_MEMORY = "Out of memory. Allow more, or ask for less, such as fewer `workers`. Finished work is kept."

app = typer.Typer(
    help="Does a gene network improve outcome prediction? Try `netassets run` for the bundled example.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Study = Annotated[
    Path | None, typer.Argument(help="The study file or its folder; the bundled example if left out.")
]
Results = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The results folder, in place of the study's.")
]
Workers = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Threads to use; by default, every core.")
]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to send the heavy work to.")
]
NewFolder = Annotated[Path, typer.Argument(metavar="DIR", help="Where to write the study.")]
ModelOrStudy = Annotated[Path, typer.Argument(metavar="MODEL", help="A saved model file, or the study file.")]
NewExpression = Annotated[Path, typer.Argument(help="The new patients' expression table.")]
TrainingCohort = Annotated[
    str | None, typer.Option(metavar="NAME", help="A training cohort from the new patients' platform.")
]
Reference = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Ten or more other, unselected samples from that platform."),
]
SampleColumn = Annotated[
    str | None, typer.Option(metavar="NAME", help="The clinical table's column of sample names.")
]
Probes = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A platform table, if the rows are probes.")
]
ValueScale = Annotated[str | None, typer.Option(help="The values' scale, as in the study file.")]
Reading = Annotated[
    str | None,
    typer.Option(metavar="MAP", help="A cohort's other settings for the file, such as 'layer: counts'."),
]
GeneTable = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The gene table that the study had, if any.")
]


def _project(
    study: Path | None, results: Path | None, workers: int | None = None, cluster: str | None = None
) -> "Project":
    from netassets.pipeline.engine.project import Options, Project

    if study is None and Path("study.yaml").exists():
        print("No study is named, so this is the bundled example. For ./study.yaml, add `.`", file=sys.stderr)
    return Project(Options(study, results, workers, cluster))


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"netassets {version('netassets')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def run(
    study: Study = None, results: Results = None, workers: Workers = None, cluster: Cluster = None
) -> None:
    """Bring every out-of-date asset up to date, and print the verdict."""
    from netassets.cli.run_command import run_study

    run_study(_project(study, results, workers, cluster))


@app.command()
def check(study: Study = None, results: Results = None, workers: Workers = None) -> None:
    """Read and validate everything, and estimate the run time. Stores no result."""
    from netassets.cli.check_command import check_study

    check_study(_project(study, results, workers))


@app.command()
def ui(
    study: Study = None,
    results: Results = None,
    port: Annotated[int, typer.Option(min=1, max=65535, metavar="N", help="The port on 127.0.0.1.")] = 3000,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Serve the Dagster UI, and run the study's schedule."""
    from netassets.cli.ui_command import serve

    raise typer.Exit(serve(_project(study, results, workers, cluster), port))


@app.command()
def init(
    folder: NewFolder,
    protocol: Annotated[
        Literal["adnan2020", "barter2014"] | None, typer.Option(help="Name a paper's own data and settings.")
    ] = None,
    download: Annotated[
        Path | None,
        typer.Option(
            "--from", metavar="FOLDER", help="Name the files of a GDC, cBioPortal or Xena download."
        ),
    ] = None,
) -> None:
    """Write a commented study file to start from."""
    from netassets.cli.init_command import write_templates

    write_templates(folder, protocol, download)


@app.command()
def sql(
    arguments: Annotated[list[str], typer.Argument(metavar="[STUDY] QUERY", help="DuckDB SQL, in quotes.")],
    results: Results = None,
) -> None:
    """Query the results: a table on a terminal, CSV in a pipe."""
    from netassets.cli.sql_command import print_query

    if len(arguments) > 2 or os.path.exists(arguments[-1]):  # noqa: PTH110 (Path fails on a long query)
        raise InputError('Give a query, in quotes: netassets sql study.yaml "SELECT * FROM verdict"')
    print_query(_project(Path(arguments[0]) if len(arguments) == 2 else None, results), arguments[-1])


@app.command()
def predict(
    study: ModelOrStudy,
    expression: NewExpression,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="Where to write sample, score and prediction as TSV.")
    ],
    results: Results = None,
    cohort: TrainingCohort = None,
    reference: Reference = None,
    clinical: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="The covariates that a model uses, or batches.")
    ] = None,
    batch_column: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="The column of technical batches in --clinical.")
    ] = None,
    sample_column: SampleColumn = None,
    probes: Probes = None,
    scale: ValueScale = None,
    reading: Reading = None,
    gene_table: GeneTable = None,
    explain: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For a signature: where to write each gene's share.")
    ] = None,
) -> None:
    """Score new patients with a saved model. For research, not for clinical decisions."""
    from netassets.cli.options import mapping
    from netassets.cli.predict_command import predict_file
    from netassets.cli.saved_model import open_model
    from netassets.cli.terminal import say, show_notes

    notes = predict_file(
        open_model(study, results, gene_table),
        expression,
        out,
        explain,
        cohort=cohort,
        reference=reference,
        clinical=clinical or None,
        batch_column=batch_column or None,
        sample_column=sample_column,
        probes=probes,
        scale=scale,
        reading=mapping("--reading", reading),
    )
    show_notes(notes.rows)
    say(f"Scores written to {out}. They are for research, not for clinical decisions.")


def _setting(meaning: str, metavar: str = "NAME") -> Any:
    return typer.Option(metavar=metavar, help=meaning)


@app.command()
def validate(
    study: ModelOrStudy,
    expression: NewExpression,
    clinical: Annotated[list[Path], typer.Argument(help="Their outcomes: one table, or several to join.")],
    out: Annotated[Path, _setting("Where to write the page and the tables.", "DIR")],
    time: Annotated[list[str] | None, _setting("The column of follow-up; twice for two columns.")] = None,
    event: Annotated[str | None, _setting("The column that says who had the event.")] = None,
    unit: Annotated[str | None, _setting("Of the times; years if left out.", "UNIT")] = None,
    column: Annotated[str | None, _setting("A column of classes, in place of times.")] = None,
    positive: Annotated[list[str] | None, _setting("Its value for the positive class.", "VALUE")] = None,
    event_values: Annotated[str | None, _setting("Such as '{Dead: true, Alive: false}'.", "MAP")] = None,
    class_values: Annotated[str | None, _setting("Such as '{PD: poor, CR: good}'.", "MAP")] = None,
    poor_before: Annotated[
        float | None, _setting("For the AUC; the model's horizon if left out.", "YEARS")
    ] = None,
    good_after: Annotated[float | None, _setting("The same if left out.", "YEARS")] = None,
    outcome: Annotated[str | None, _setting("Any other keys of a study's `outcome`.", "MAP")] = None,
    covariates: Annotated[
        list[str] | None, _setting("Columns that the score should add to; the study's if left out.", "A,B")
    ] = None,
    keep: Annotated[str | None, _setting("The patients to use, such as '{er: positive}'.", "MAP")] = None,
    sample_types: Annotated[str | None, _setting("primary, tumour or all.", "TYPE")] = None,
    batch_column: Annotated[list[str] | None, _setting("Technical batches, or false for none.")] = None,
    results: Results = None,
    cohort: TrainingCohort = None,
    reference: Reference = None,
    sample_column: SampleColumn = None,
    probes: Probes = None,
    scale: ValueScale = None,
    reading: Reading = None,
    gene_table: GeneTable = None,
) -> None:
    """Judge a saved model on a cohort with outcomes, which it was not trained on."""
    from netassets.cli.options import mapping
    from netassets.cli.saved_model import open_model
    from netassets.cli.validate_command import validate_files

    of_outcome = {
        "time": time[0] if time and len(time) == 1 else time or None,
        "event": event,
        "unit": unit,
        "column": column,
        "positive": positive or None,
        "event_values": mapping("--event-values", event_values),
        "class_values": mapping("--class-values", class_values),
        "poor_before": poor_before,
        "good_after": good_after,
    }
    validate_files(
        open_model(study, results, gene_table),
        expression,
        clinical,
        out,
        outcome=(mapping("--outcome", outcome) or {})
        | {key: each for key, each in of_outcome.items() if each is not None},
        covariates=[name.strip() for each in covariates for name in each.split(",") if name.strip()]
        if covariates
        else None,
        keep=mapping("--keep", keep),
        sample_types=sample_types,
        batch_column=False if batch_column == ["false"] else batch_column or None,
        cohort=cohort,
        reference=reference,
        sample_column=sample_column,
        probes=probes,
        scale=scale,
        reading=mapping("--reading", reading),
    )


@app.command()
def simulate(
    folder: NewFolder,
    samples: int = 1616,
    genes: int = 12_750,
    edges: Annotated[
        int | None, typer.Option(help="By default in proportion to the genes: 180,371 for 12,750.")
    ] = None,
    cohorts: Annotated[int | None, typer.Option(help="By default 12, or fewer for few samples.")] = None,
    signal: Annotated[
        Literal["genes", "edges", "cohorts", "none"], typer.Option(help="What the outcome depends on.")
    ] = "edges",
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Write a simulated study with a known truth."""
    from netassets.simulation import write_simulation

    write_simulation(folder, samples, genes, edges, cohorts, signal, seed)
    print(f"Wrote {folder / 'study.yaml'} and its files. Next: netassets run {folder / 'study.yaml'}")


@app.command()
def clean(study: Study = None, results: Results = None) -> None:
    """Delete stored work that the current results do not use."""
    from netassets.cli.clean_command import clean_units

    clean_units(_project(study, results))


def _stop(message: str, status: int) -> None:
    """Exit at once; Python would first wait for the units in flight."""
    sys.stdout.flush()
    print(message, file=sys.stderr, flush=True)
    os._exit(status)


def main() -> None:
    # A shell starts background jobs with SIGINT ignored, and Dagster would then ignore SIGTERM too.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Arrow's allocator would reserve 1 GB of address space at once, and schedulers count that as memory.
    os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "128MiB")
    try:
        app()
    except SystemExit as exit:
        if exit.code == 128 + signal.SIGINT:
            _stop("\nStopped. Finished work is kept, and the next run goes on from it.", 128 + signal.SIGINT)
        raise
    except Exception as error:
        if is_full_disk(error):
            _stop(FULL_DISK, 1)
        if isinstance(error, InputError):
            _stop(f"Error: {error}", 2)
        if any(isinstance(cause, MemoryError) for cause in causes(error)):
            _stop(NO_MEMORY, 1)
        raise
