"""Numbers that a tool wrote where it had no measurement: zeros, a floor, or each gene's mean or median.

Left as numbers they would mark the degraded samples, as any filled value does that can be recognised.
They are told from the values alone. Matrices are genes x samples.
"""

import numpy as np

from netassets.core.blocks import row_blocks
from netassets.core.notes import Notes
from netassets.prepare.batches import Moments

REMEDY = "If they were measured, set `placeholders: false`"
_FEWEST = 5  # genes, and samples
_SHARE_OF_GENES, _SHARE_OF_SAMPLES = 0.02, 0.1
# A gene does not reach a detection limit that is this many standard deviations below its mean, and this
# many log2 units below its other values.
_BELOW_MEAN, _BELOW_LOWEST = 3, 2
_FAILED = 0.9  # a sample with this share of placeholders has failed, and says nothing of the others
_SPIKE = 3  # how many times as common as any other value of the gene
_NEAR = 0.1  # to the mean in standard deviations, or to the median as a share of the samples
_JUDGED_GENES = 2000
_FEWEST_GENES_TO_FAIL = 50  # a sound tumour may express none of a smaller panel


def failed_samples(values: np.ndarray) -> np.ndarray:
    """Which samples have their lowest value in most genes, and in most of the highly expressed quarter.

    A shallow library has many zeros too, but not in the highest genes. The majority is taken to be sound.
    """
    blocks = [values[rows] for rows in row_blocks(*values.shape)]
    lowest, observed = np.fmin.reduce(values, axis=0), ~np.isnan(np.fmax.reduce(values, axis=1))
    at_lowest = np.sum([np.count_nonzero(block == lowest, axis=0) for block in blocks], axis=0)
    failed = (at_lowest > observed.sum() / 2) & (observed.sum() >= _FEWEST_GENES_TO_FAIL)
    if failed.any():
        level = np.concatenate([Moments.of(block.T).mean for block in blocks])
        highest = observed & (level >= np.quantile(level[observed], 0.75))
        failed[failed] = (values[np.ix_(highest, failed)] == lowest[failed]).mean(axis=0) > 0.5
    return failed & (failed.mean() < 0.5)


def empty_floors(values: np.ndarray, notes: Notes, source: str) -> None:
    """Empty, in place, a lowest log2 value that many samples have in genes that otherwise lie far above it.

    A true zero is a value below the detection limit, which may lie any distance above the floor: a small
    pseudocount or a shallow library widens the step. So only genes far above that limit are evidence.
    A gene that is barely expressed reaches a floor by itself, so there it is kept in the other samples.
    """
    floor = np.fmin.reduce(values, axis=None)
    at_floor = values == floor
    at_floor[:, at_floor.mean(axis=0) >= _FAILED] = False
    if at_floor.any(axis=0).sum() < _FEWEST:
        return
    lowest = np.fmin.reduce(values, axis=0, where=values > floor, initial=np.inf)
    limit = float(np.median(lowest[at_floor.any(axis=0)]))

    def genes_far_above(level: float) -> np.ndarray:
        return np.concatenate([_far_above(values[rows], floor, level) for rows in row_blocks(*values.shape)])

    far = genes_far_above(limit)
    misfits = at_floor[far]
    affected = misfits.sum(axis=0) > _SHARE_OF_GENES * far.sum()
    strewn = affected & (misfits.sum(axis=0) > 1)
    if _many(strewn, _SHARE_OF_SAMPLES) and _many(misfits[:, strewn].any(axis=1), _SHARE_OF_GENES):
        at_floor[np.ix_(~genes_far_above(floor), ~affected)] = False
        values[at_floor] = np.nan
        kind = f"lowest values taken as missing: they lie far below their genes' others. {REMEDY}"
        notes.caution(source, kind, [], int(at_floor.sum()))


def _far_above(x: np.ndarray, floor: float, level: float) -> np.ndarray:
    others = np.where(x == floor, np.nan, x)
    moments = Moments.of(others.T)
    spread = np.sqrt(moments.variance)
    return (
        moments.varies
        & (moments.count > x.shape[1] / 3)
        & (moments.mean - level > _BELOW_MEAN * spread)
        & (np.fmin.reduce(others, axis=1) - level > _BELOW_LOWEST)
    )


def _many(marked: np.ndarray, share: float) -> bool:
    return bool(marked.sum() >= max(_FEWEST, share * len(marked)))


def empty_averages(values: np.ndarray, notes: Notes, source: str) -> None:
    """Empty, in place, each gene's mean or median, or a ratio's 0, where many genes repeat theirs."""
    # Picked by their values, so that the order of the file's rows cannot matter.
    some = values[np.argsort(np.fmax.reduce(values, axis=1))[:: 1 + len(values) // _JUDGED_GENES]]
    spikes = [(gene, value) for gene in some if (value := _spike(gene, _FEWEST, _SPIKE)) is not None]
    averages = sum(_is_average(gene, value) for gene, value in spikes)
    # Genes that are not expressed have spikes too, but only a few of those lie at the average.
    if averages < max(_FEWEST, _SHARE_OF_GENES * len(some), 0.75 * len(spikes)):
        return
    count = 0
    for gene in values:
        if (value := _spike(gene, 2, 1.5)) is not None and _is_average(gene, value):
            count += int(np.sum(gene == value))
            gene[gene == value] = np.nan
    kind = f"values taken as missing: they repeat their gene's average, as filled gaps do. {REMEDY}"
    notes.caution(source, kind, [], count)


def _spike(gene: np.ndarray, fewest: int, times: float) -> float | None:
    """A value that stands out as common among values that are mostly distinct, and is not at either end."""
    distinct, counts = np.unique(gene[~np.isnan(gene)], return_counts=True)
    if len(distinct) < max(2 * _FEWEST, counts.sum() / 4):
        return None
    second, first = np.sort(counts[1:-1])[-2:]
    return distinct[1 + counts[1:-1].argmax()] if first >= max(fewest, times * second) else None


def _is_average(gene: np.ndarray, value: float) -> bool:
    excess = gene[~np.isnan(gene) & (gene != value)] - value
    at_mean, at_median = abs(excess.mean()) <= _NEAR * excess.std(), abs(np.sign(excess).mean()) <= _NEAR
    return bool(value == 0 or at_mean or at_median)
