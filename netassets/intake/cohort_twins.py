"""Refusing two samples of one patient, since a model would be tested on a patient that it was trained on."""

import re
from collections.abc import Iterator

import pandas as pd
from scipy.stats import binom

from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.intake.cohort_clinical import ClinicalTable, summary
from netassets.intake.cohort_patients import patient_names
from netassets.prepare.cohort import Cohort
from netassets.prepare.duplicates import find_duplicates
from netassets.prepare.uncorrected import stack

# What tells a patient's tumour from the normal tissue in P7_T and P7_N, or T7 and N7.
TISSUE_MARK = r"(?i)(?<=\d)[\W_]?(?:t|n|tumou?r|normal)$|^(?:t|n|tumou?r|normal)[\W_]?(?=\d+$)"
MOST_KINDS = 6  # of samples that one patient gives
MOST_PARTS = 8  # of a sample's name that name its patient
LEAST_SHARE = 0.9  # a few second samples may have lost their first
CHANCE = 1e-6


def require_one_sample_a_patient(
    clinical: ClinicalTable, outcomes: pd.DataFrame, cohort: Cohort | None = None
) -> None:
    """Replicates in a `cohort` may stay, since a study finds them by their values and counts them once."""
    for seconds, fault in _second_samples(clinical, outcomes):
        if cohort is None or not seconds.isin(_replicates(cohort)).all():
            raise InputError(
                f"{fault}, so a model would be tested on patients that it was trained on. Delete the second "
                "samples' clinical rows, or choose one sample of each patient with `keep:`, by a column or "
                "by a pattern of names, as in `keep: {tissue: tumour}` or `keep: {sample: '*_T'}`."
            )


def _replicates(cohort: Cohort) -> list[str]:
    alone = {"cohort": cohort}
    copies = find_duplicates(alone, stack(alone, cohort.expression.index.to_numpy()), Notes())
    return [*copies["sample"], *copies["kept_sample"]]


def _second_samples(clinical: ClinicalTable, outcomes: pd.DataFrame) -> Iterator[tuple[pd.Index, str]]:
    """Samples whose patients have another, and what shows it."""

    def of_patients(patients: pd.Series, again: pd.Series) -> tuple[pd.Index, str]:
        samples = " and ".join(patients.index[patients == again.iloc[0]][:3])
        fault = f"{again.nunique()} patients have more than one sample (such as {samples})"
        return again.index, f"{clinical.place_of(patients)}: {fault}"

    names = outcomes.index.to_series(name="sample")
    known = outcomes[["outcome", "time", "event"]].dropna(subset=["outcome", "time"], how="all")
    for patients in (*patient_names(clinical), names.map(lambda name: re.sub(TISSUE_MARK, "", name))):
        # Hospitals may number their patients alike, so the outcomes must agree too.
        if len(again := patients[known.index][known.assign(patient=patients).duplicated()].dropna()):
            yield of_patients(patients[names], again)
    # Samples with the same time and event have the same fate.
    fates = outcomes.groupby(["time", "event"]).ngroup().dropna()
    if fates.is_unique:
        return
    cells = clinical.cells.loc[fates.index]
    for _, column in cells.loc[:, cells.nunique().between(2, MOST_KINDS).to_numpy()].items():
        for kind in column.value_counts().index[::-1]:
            if len(twins := _twins(fates[column == kind], fates[column != kind])):
                fault = (
                    f"{len(twins)} samples marked '{kind}' have the very time and event of one that is not"
                )
                yield twins, f"{clinical.place_of(column)} ({summary(column)}): {fault}"
    for column in (names[fates.index], *(each for name, each in cells.items() if name == "title")):
        for patients in _parts_of_names(column):
            if len(again := _repeating(patients, fates)):
                yield of_patients(patients, again)


def _twins(fates: pd.Series, others: pd.Series) -> pd.Index:
    """The samples whose fates are among the others too, if that is nearly all, and no chance."""
    counts = others.value_counts().reindex(fates.unique(), fill_value=0)
    found = counts[counts > 0]
    # Coarse times tie by chance, about as often as they do among the others.
    tied = max((others.duplicated(keep=False).sum() + 1) / (len(others) + 1), (found > 1).mean())
    return fates.index[fates.isin(found.index) & _is_no_chance(len(found), len(counts), tied)]


def _parts_of_names(names: pd.Series) -> Iterator[pd.Series]:
    """The first, and the last, few words and numbers of each name: `Pt7_Pre` and `Pt7_On` begin alike."""
    parts = names.map(re.compile(r"\d+|[^\W\d_]+").findall)
    for count in range(1, min(parts.map(len).max(), MOST_PARTS + 1)):
        for part in (parts.str[:count].str.join(" "), parts.str[-count:].str.join(" ")):
            if 1 < part.value_counts().max() <= MOST_KINDS:
                yield part


def _repeating(patients: pd.Series, fates: pd.Series) -> pd.Series:
    """The samples that repeat their patient's fate, if nearly all second samples do and that is no chance."""
    again = patients[pd.concat([patients, fates], axis=1).duplicated()]
    # Many may be censored on one day, and then share a fate by chance.
    alike, mates = (each.map(each.value_counts())[again.index] - 1 for each in (fates, patients))
    tied = (alike * mates / (len(fates) - 1)).clip(upper=1).mean()
    return again if _is_no_chance(len(again), patients.duplicated().sum(), tied) else again[:0]


def _is_no_chance(found: int, tried: int, chance_of_each: float) -> bool:
    return bool(found >= LEAST_SHARE * tried and binom.sf(found - 1, tried, chance_of_each) < CHANCE)
