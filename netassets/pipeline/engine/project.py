"""A study with its results folder: which steps it has, and which of them are out of date."""

import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from netassets.core import bundled
from netassets.intake.cohort_files import expand_cohorts
from netassets.pipeline.contract import Step
from netassets.pipeline.engine.fingerprints import step_fingerprint
from netassets.pipeline.engine.results_folder import require_sole_claimant, results_folder
from netassets.pipeline.engine.steps import StudySteps
from netassets.pipeline.engine.threads import available_cores
from netassets.sources.downloads import Downloads
from netassets.store.folder import WAL
from netassets.store.outputs import Output, OutputStore
from netassets.store.ownership import claim
from netassets.study.load import load_study

EXAMPLE_RESULTS = Path("netassets-results")


@dataclass(frozen=True)
class Options:
    """What the command line can say about a study. Dagster's processes get it as environment variables."""

    study: Path | None = None
    results: Path | None = None
    workers: int | None = None
    cluster: str | None = None

    def environment(self) -> dict[str, str]:
        values = {
            key: value.resolve() if isinstance(value, Path) else value for key, value in vars(self).items()
        }
        return {f"NETASSETS_{key.upper()}": str(value or "") for key, value in values.items()}

    @classmethod
    def from_environment(cls) -> "Options":
        study, results, workers, cluster = (os.environ.get(name) for name in cls().environment())
        return cls(
            Path(study) if study else None,
            Path(results) if results else None,
            int(workers) if workers else None,
            cluster or None,
        )


class Project(StudySteps):
    """A view of the study at one moment. Make a new one to see later edits."""

    def __init__(self, options: Options, refresh_downloads: bool = False) -> None:
        self.options = options
        path = options.study or bundled.EXAMPLE_STUDY
        self.study_file = path / "study.yaml" if path.is_dir() else path
        study = load_study(self.study_file, expand_cohorts)
        named = options.results or (study.results if options.study else EXAMPLE_RESULTS)
        self.folder = results_folder(self.study_file, named)
        self.store = OutputStore(self.folder)
        super().__init__(study, Downloads(self.folder.downloads, refresh_downloads))
        self.outputs: dict[Step, Output] = {}
        self._fingerprints: dict[Step, str] = {}

    @property
    def run_command(self) -> str:
        """What brings these results up to date, for messages."""
        study, results = self.options.study, self.options.results
        words = [
            "netassets",
            "run",
            *([study] if study else []),
            *(["--results", results] if results else []),
        ]
        return f"`{shlex.join(map(str, words))}`"

    @property
    def cluster(self) -> str | None:
        """The Dask scheduler to use. `--workers` overrides the study's."""
        return self.options.cluster or (None if self.options.workers else self.study.cluster)

    @property
    def threads(self) -> int:
        """For units on this machine."""
        return self.options.workers or self.study.workers or available_cores()

    @contextmanager
    def writing(self, on_wait: Callable[[str], None]) -> Iterator[None]:
        """Be the one writer of the results folder, which then belongs to this study."""
        with self.folder.locked(on_wait):
            results_folder(self.study_file, self.folder.root)  # another study may have had it meanwhile
            require_sole_claimant(self.folder, self.study_file)
            claim(self.folder, self.study_file)
            yield

    def fingerprint(self, step: Step) -> str:
        """A hash of all that the step's output depends on: versions, settings, files and earlier steps."""
        if step not in self._fingerprints:
            self._fingerprints[step] = step_fingerprint(
                self.stages[step.asset],
                step.partition,
                self.settings(step),
                self.checksums(step),
                map(self.fingerprint, self.upstream(step)),
            )
        return self._fingerprints[step]

    def output(self, step: Step) -> Output | None:
        """The step's stored output, if it is current and undamaged."""
        if step.asset == "database" and (self.folder.root / WAL).exists() and step not in self.outputs:
            return None
        if step not in self.outputs and (found := self.store.get(self.fingerprint(step))):
            self.outputs[step] = found
        return self.outputs.get(step)

    def stale(self) -> list[Step]:
        return [step for step in self.steps() if self.output(step) is None]
