"""The tables of held-out cohorts' scores."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, get_args

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from netassets.core.dataset import Dataset
from netassets.core.frames import Coded, Rows
from netassets.core.jobs import Tables
from netassets.core.names import POOLED
from netassets.core.target import Metric
from netassets.evaluation.folds import class_counts
from netassets.evaluation.lineup import Label, Lineup, holm_within, reads_real_expression
from netassets.evaluation.survival_summary import SHARED_TRAINING, survival_curves, survival_summary
from netassets.schema import TABLES
from netassets.stats.delong import Gain, combine, delong, harrell
from netassets.stats.survival import c_index, is_timed

OTHERS = "others"
FEWEST_IN_A_GROUP = 10  # with fewer, the chi-square approximation can give far too small a p-value


class TransferScores(NamedTuple):
    """One method's scores in one test cohort."""

    label: Label
    train: str
    test: str
    rows: np.ndarray
    by_repeat: np.ndarray  # repeats x rows
    cutoff: float
    drawn: bool  # each repeat drew other genes, so their scores may not be averaged

    @property
    def scores(self) -> np.ndarray:
        return self.by_repeat[0] if self.drawn else self.by_repeat.mean(axis=0)

    @property
    def judged(self) -> np.ndarray:
        """The scores that an AUC or a C-index is of. Of several draws, it is their mean."""
        return self.by_repeat if self.drawn else self.scores

    @property
    def predicted_poor(self) -> np.ndarray:
        return self.scores > self.cutoff


HeldOut = dict[Label, dict[str, TransferScores]]  # leave one cohort out, by method and test cohort


def transfer_tables(data: Dataset, scored: Sequence[TransferScores], lineup: Lineup) -> Tables:
    scored = sorted(scored, key=lambda each: (lineup.methods.index(each.label), each.train, each.test))
    held_out: HeldOut = {}
    predictions = Rows(*TABLES["transfer_predictions"].names)
    for each in scored:
        if each.train == OTHERS:
            held_out.setdefault(each.label, {})[each.test] = each
            predictions.add(
                **each.label._asdict(),
                cohort=each.test,
                sample=Coded(data.sample[each.rows], np.arange(len(each.rows))),
                score=each.scores,
                prediction=data.target.labels.coded(each.predicted_poor),
            )
    cells = [_cell(data, each) for each in scored]
    return {
        "transfer_scores": pd.DataFrame(cells, columns=TABLES["transfer_scores"].names),
        "transfer_summary": _summary(data, held_out, Lineup(lineup.settings, lineup.types, list(held_out))),
        "transfer_predictions": predictions.frame(),
        **_survival(data, held_out),
    }


def _gain(
    data: Dataset,
    metric: Metric,
    ours: TransferScores,
    theirs: TransferScores | None = None,
    repeat: int | None = None,
) -> Gain:
    """Of all repeats, or of one."""

    def scores(each: TransferScores) -> np.ndarray:
        return each.judged if repeat is None else each.by_repeat[repeat]

    rows = ours.rows
    compared = scores(ours), scores(theirs) if theirs else None, data.stratum[rows]
    if metric == "c_index":
        return harrell(data.time[rows], data.event[rows], *compared)
    return delong(data.y[rows], *compared)


def _cell(data: Dataset, each: TransferScores) -> tuple:
    def with_interval(gain: Gain) -> tuple[float, ...]:
        return gain.auc, *np.clip(0.5 + np.array(gain.test()[1:3]), 0, 1)

    auc, concordance = _gain(data, "auc", each), _gain(data, "c_index", each)
    return (
        *each.label,
        each.train,
        each.test,
        auc.poor,
        auc.good,
        *with_interval(auc),
        *with_interval(concordance),
    )


def _summary(data: Dataset, held_out: HeldOut, lineup: Lineup) -> pd.DataFrame:
    rows, families, pairs = [], [], lineup.pairs()
    for method, ours in held_out.items():
        for baseline in [None, *(other for first, other in pairs if first == method)]:
            theirs: dict[str, Any] = held_out[baseline] if baseline else dict.fromkeys(ours)
            cells = {test: (each, theirs[test]) for test, each in ours.items() if test in theirs}
            # Against chance, the controls are no further attempts to predict.
            chance = lineup.compared_under(method), reads_real_expression(lineup.types[method.features])
            for row in _tests(data, cells):
                rows.append(row | method._asdict() | {"baseline": baseline.features if baseline else None})
                families.append((row["test"], baseline or chance))
    summary = pd.DataFrame(rows, columns=TABLES["transfer_summary"].names)
    summary["p_adjusted"], summary["tried"] = holm_within(list(summary["p_value"]), families)
    return summary


def _tests(
    data: Dataset, cells: dict[str, tuple[TransferScores, TransferScores | None]]
) -> Iterator[dict[str, Any]]:
    """One comparison over all the test cohorts in which it can be made, and then in each."""
    metric = data.target.metric
    by_metric = {
        each: {
            test: gain
            for test, cell in cells.items()
            if not np.isnan((gain := _gain(data, each, *cell)).variance)
        }
        for each in get_args(Metric)
    }
    if not (gains := by_metric[metric]):
        return
    repeats = range(len(next(iter(cells.values()))[0].by_repeat))
    by_repeat = [{test: _gain(data, metric, *cells[test], repeat) for test in gains} for repeat in repeats]
    for name, tests in [(POOLED, list(gains)), *((test, [test]) for test in gains)]:
        whole = combine([gains[test] for test in tests], SHARED_TRAINING if len(tests) > 1 else 1)
        differences = [combine([each[test] for test in tests], 1).difference for each in by_repeat]
        rows = np.concatenate([cells[test][0].rows for test in tests])
        yield {
            "test": name,
            "cohorts": len(tests),
            "patients": len(rows),
            **dict(zip(("poor", "good"), class_counts(data.y[rows]), strict=True)),
            **{
                each: _mean([found[test] for test in tests if test in found])
                for each, found in by_metric.items()
            },
            "metric": metric,
            "difference": whole.difference,
            **whole.test()._asdict(),
            "repeats": len(repeats),
            "seed_error": np.std(differences, ddof=1) / np.sqrt(len(repeats)) if len(repeats) > 1 else np.nan,
        }


def _mean(gains: list[Gain]) -> float:
    return combine(gains, 1).auc if gains else np.nan


def _survival(data: Dataset, held_out: HeldOut) -> Tables:
    tests, curves = (Rows(*TABLES[name].names) for name in ("transfer_survival", "transfer_survival_curves"))
    timed = is_timed(data.time, data.event)
    for label, by_cohort in held_out.items():
        alone = {test: [each] for test, each in by_cohort.items() if timed[each.rows].any()}
        together = {POOLED: [by_cohort[test] for test in alone]} if alone else {}
        for test, parts in (together | alone).items():
            where = {"test": test, **label._asdict()}
            rows = np.concatenate([each.rows for each in parts])
            scores = np.concatenate([each.scores for each in parts])[timed[rows]]
            poor = np.concatenate([each.predicted_poor for each in parts])[timed[rows]]
            time, event, stratum = (each[rows[timed[rows]]] for each in (data.time, data.event, data.stratum))
            factor = SHARED_TRAINING if len(parts) > 1 else 1
            summary = survival_summary(time, event, scores[None], poor, stratum[None], factor)
            summary["log_rank"] /= factor
            testable = min(poor.sum(), (~poor).sum()) >= FEWEST_IN_A_GROUP
            p_value = chdtrc(1, summary["log_rank"]) if testable else np.nan
            tests.add(**where, **summary, c_index=c_index(time, event, scores, stratum), p_value=p_value)
            for curve in survival_curves(time, event, poor, data.target.labels):
                curves.add(**where, **curve)
    return {"transfer_survival": tests.frame(), "transfer_survival_curves": curves.frame()}
