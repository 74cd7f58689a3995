"""How `predict` treats real cohorts: platforms recognised, samples refused, and training patients found.

python -m benchmarks.new_patients FOLDER [SEED]

FOLDER has a folder for each cohort, with expression.tsv.gz. Each cohort's first two thirds (in a seeded
order) stand for a training cohort. Its last third is then scored, and so is every other cohort.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.prediction.new_batch import SMALLEST_NEW_BATCH, BatchScaler, learn_scale
from netassets.prediction.saved_model import NewSamples, Scaled
from netassets.prepare.assemble import assemble
from netassets.prepare.cohort import Cohort

MOST_GENES, MOST_PATIENTS, FEWEST_SHARED = 2000, 300, 200
PANELS, ALONE = (20, 70), 25


def scaled(
    scaler: BatchScaler, genes: np.ndarray, expression: pd.DataFrame, cohort: str | None = None
) -> Scaled | None:
    read = np.flatnonzero(pd.Index(genes).isin(expression.index))
    try:
        return scaler.scale(NewSamples(expression, cohort), genes, read, Notes())
    except InputError:
        return None


def main(folder: Path, seed: int = 0) -> None:
    random, counts = np.random.default_rng(seed), Counter[str]()
    cohorts = {
        path.parent.name: pd.read_csv(path, sep="\t", index_col=0, engine="pyarrow").astype(np.float32)
        for path in sorted(folder.glob("*/expression.tsv.gz"))
    }

    def count(what: str, result: Scaled | None, pair: str = "") -> None:
        counts[f"{what}: tried"] += 1
        counts[f"{what}: recognised"] += (recognised := result is not None and result.absolute)
        if pair and recognised == what.startswith("other"):
            print(f"{what}: {'' if recognised else 'not '}recognised: {pair}")

    for name, whole in cohorts.items():
        values = whole.iloc[
            :: -(-len(whole) // MOST_GENES), random.permutation(whole.shape[1])[:MOST_PATIENTS]
        ]
        training, rest = (values[part] for part in np.split(values.columns, [values.shape[1] * 2 // 3]))
        unknown = pd.DataFrame(np.nan, training.columns, ["outcome", "time", "event", "subtype"])
        study = {name: Cohort(training, unknown.astype({"subtype": "str"}), unknown[[]])}
        data = assemble(study, Notes()).everyone
        scaler, training_patients = learn_scale(study, data)

        count("same cohort, a batch", own := scaled(scaler, data.genes, rest), name)
        if own is not None:
            counts["same cohort: samples"] += rest.shape[1]
            counts["same cohort: samples not scored"] += (own.problem != "").sum()
            counts["same cohort: marked as training patients"] += training_patients.find(own.z_scores).sum()
            along = own.z_scores.fillna(0).to_numpy() @ scaler.components.loadings[:, 0]
            selected = rest.iloc[:, np.argsort(along)[: max(SMALLEST_NEW_BATCH, len(along) // 3)]]
            count("same cohort, an extreme third", scaled(scaler, data.genes, selected), name)
            for size in PANELS:
                # Genes that rise and fall together, as a model's selected ones do.
                panel = rest.loc[data.genes[np.argsort(-np.abs(scaler.components.loadings[:, 0]))[:size]]]
                for sample in panel.columns[:ALONE]:
                    alone = scaled(scaler, data.genes, panel[[sample]], name)
                    counts[f"same cohort, alone on {size} genes: tried"] += 1
                    counts[f"same cohort, alone on {size} genes: not scored"] += (
                        alone is None or alone.problem[0] != ""
                    )
        for other, theirs in cohorts.items():
            theirs = theirs.loc[theirs.index.intersection(data.genes)]
            if other != name and len(theirs) >= FEWEST_SHARED:
                count(
                    "other cohort, a batch",
                    result := scaled(scaler, data.genes, theirs),
                    f"{other} as {name}",
                )
                mixed = rest.loc[theirs.index].join(theirs.iloc[:, :1].add_prefix("other "))
                if (among := scaled(scaler, data.genes, mixed)) is not None:
                    counts["one of another cohort among them: tried"] += 1
                    risk = among.absolute and among.problem[-1] == ""
                    counts["one of another cohort among them: given a risk"] += risk
                if result is not None:
                    counts["other cohort: samples"] += theirs.shape[1]
                    counts["other cohort: samples not scored"] += (result.problem != "").sum()
                    marked = training_patients.find(result.z_scores).sum()
                    counts["other cohort: marked as training patients"] += marked
                    if marked:
                        print(f"{marked} of {other} marked as training patients of {name}")
    for what, number in sorted(counts.items()):
        print(f"{what}: {number}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
