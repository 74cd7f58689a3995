"""How far the example's verdict moves with the seed.

    python -m benchmarks.seeds [--seeds N] [--workers N] [--study STUDY.yaml]

It runs only what the verdict reads: the experiment `main` on the main dataset, and each cohort held out from
all the others. The numbers are those of a whole run with that seed.
"""

import argparse
from pathlib import Path

import pandas as pd

from benchmarks.harness import print_figure, print_header
from netassets.core import bundled
from netassets.intake.cohort_files import expand_cohorts
from netassets.pipeline.contract import Step
from netassets.pipeline.engine.in_memory import run_in_memory
from netassets.pipeline.engine.progress import Progress
from netassets.pipeline.engine.steps import StudySteps
from netassets.sources.downloads import Downloads
from netassets.study.load import load_study
from netassets.study.model import Study

CONTRAST = ["number", "features", "baseline"]


def verdict_of(study: Study, seed: int, workers: int | None) -> pd.DataFrame:
    main = study.experiments["main"].model_copy(update={"datasets": [study.main_dataset]})
    transfer = study.transfer and study.transfer.model_copy(update={"matrix": False})
    off = dict.fromkeys(("markers", "signature", "robustness", "biomarkers", "model"))
    needed = study.model_copy(
        update={"seed": seed, "experiments": {"main": main}, "transfer": transfer, **off}
    )
    outputs = run_in_memory(StudySteps(needed, Downloads(None)), workers, Progress(lambda _: None))
    return pd.read_parquet(outputs[Step("verdict")].table_file("verdict")).assign(seed=seed)


def estimates(verdicts: pd.DataFrame) -> pd.DataFrame:
    """A row for each contrast of the five questions. The headline repeats one of them."""
    effects = verdicts[verdicts["number"] > 0].groupby(CONTRAST, sort=False)
    return effects["effect"].agg(
        seeds="size", mean="mean", sd="std", range=lambda each: each.max() - each.min()
    )


def answers(verdicts: pd.DataFrame) -> pd.DataFrame:
    """A row for each line of the verdict: its answers, and how many differ from the usual one unflagged."""
    usual = verdicts.groupby("line")["answer"].transform(lambda each: each.mode()[0])
    unflagged = (verdicts["answer"] != usual) & ~verdicts["borderline"].fillna(False)
    return (
        verdicts.assign(unflagged=unflagged)
        .groupby("line")
        .agg(
            number=("number", "first"),
            answers=(
                "answer",
                lambda each: ", ".join(f"{n} {word}" for word, n in each.value_counts().items()),
            ),
            borderline=("borderline", "sum"),
            differ_unflagged=("unflagged", "sum"),
        )
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--study", type=Path, default=bundled.EXAMPLE_STUDY)
    options = parser.parse_args()
    study = load_study(options.study, expand_cohorts)
    verdicts = pd.concat(verdict_of(study, seed, options.workers) for seed in range(options.seeds))
    verdicts = verdicts.reset_index(drop=True)
    moved, answered = estimates(verdicts), answers(verdicts)
    print(moved.round(4).to_string(), answered.to_string(), sep="\n\n")
    print_header()
    over = f"{options.seeds} seeds"
    print_figure(
        f"The widest range of an estimate over {over}", 100 * moved["range"].max(), "points of AUC", 1
    )
    unflagged = answered["differ_unflagged"].sum()
    print_figure(f"Answers that differ over {over}, and are not borderline", unflagged, "answers")


if __name__ == "__main__":
    main()
