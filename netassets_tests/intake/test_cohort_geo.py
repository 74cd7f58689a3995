import gzip
import io
import tarfile
from importlib.resources import files

import h5py
import numpy as np
import pandas as pd
import pytest

from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.intake.cohort import load_expression
from netassets.intake.cohort_files import expand_cohorts
from netassets.intake.gene_table import load_gene_names
from netassets.sources import addresses
from netassets.sources.probes import read_probes
from netassets.study.cohorts import CohortEntry, Outcome
from netassets.study.load import load_study
from netassets_tests.intake import public_files as public
from netassets_tests.intake.cohort_samples import (
    CLASSES,
    PATIENTS,
    VALUES,
    assert_clean,
    assert_values,
    load,
    load_entry,
    write,
)

BY_PROBE = VALUES.set_axis(["1_at", "2_at", "3_at"])
TRAITS = [[f"{key}: {value}" for value in PATIENTS[key]] for key in PATIENTS]


def series(values=VALUES, traits=TRAITS, platforms=("GPL1",) * 4, extra=0):
    tagged = [
        ("Series_title", ['A "quoted" title']),
        *[("Series_summary", ["More, and more"])] * extra,
        ("Series_supplementary_file", ["ftp://host/suppl/GSE1_counts.txt.gz"]),
        ("Sample_title", [f"tumour {name}" for name in values.columns]),
        ("Sample_geo_accession", values.columns),
        *(("Sample_characteristics_ch1", cells) for cells in traits),
        ("Sample_platform_id", platforms),
    ]
    header = "".join(f"!{tag}" + "".join(f'\t"{cell}"' for cell in cells) + "\n" for tag, cells in tagged)
    table = values.to_csv(sep="\t", index_label="ID_REF", na_rep="null")
    return f"{header}!series_matrix_table_begin\n{table}!series_matrix_table_end\n"


def platform(**columns):
    table = pd.DataFrame(columns or {"Gene Symbol": VALUES.index}, BY_PROBE.index)
    body = table.to_csv(sep="\t", index_label="ID")
    return f"^PLATFORM = GPL1\n#ID = Probe\n!platform_table_begin\n{body}!platform_table_end\n"


def packed(text):
    return gzip.compress(text.encode())


@pytest.mark.parametrize("extra", [0, 150])
def test_a_series_of_genes_needs_no_other_file(tmp_path, extra):
    assert_clean(load(tmp_path, series(extra=extra), None))


def test_each_characteristic_goes_by_its_own_key(tmp_path):
    key = "relapse (0: no; 1: yes)"
    traits = [
        ["age: 50", "time: 2.5", f"{key}: 0", f"age=70; Time=5; {key}=1"],
        ["time: 2.5", f"{key}: 0", "time: 6.75", ""],
        [f"{key}: 1", "", "age: 47", ""],
    ]
    cohort = load(tmp_path, series(traits=traits), None, covariates=["age"], outcome={"event": f"{key}:ch1"})
    assert_clean(cohort)
    assert list(cohort.covariates["age"].fillna("")) == ["50", "", "47", "70"]


def test_characteristics_are_listed_when_the_outcome_is_not_named(tmp_path):
    traits = [["tissue: breast"] * 4, ["bone relapse: yes", *["bone relapse: no"] * 3]]
    with pytest.raises(
        InputError, match=r"are:\n  bone relapse: no \(3\), yes \(1\)\n(.*\n)*  tissue: breast"
    ):
        load(tmp_path, series(traits=traits), None)


@pytest.mark.parametrize("prefix", ["", "tumour "])
def test_a_clinical_table_joins_by_accession_or_title(tmp_path, prefix):
    patients = PATIENTS.drop(columns="age").rename(index=lambda name: prefix + name)[::-1]
    cohort = load(tmp_path, series(traits=TRAITS[2:]), patients, covariates=["age"])
    assert_clean(cohort)
    assert list(cohort.covariates["age"]) == ["50", "61", "47", "70"]


@pytest.mark.parametrize(
    "content",
    [packed(series())[:-20], series().rpartition("!")[0], series().partition("!series_matrix")[0]],
    ids=["gzip", "table", "header"],
)
def test_a_series_cut_short_is_refused_and_not_cached(tmp_path, server, content):
    with pytest.raises(InputError, match="incomplete"):
        load(tmp_path, content, None)
    server.put(
        addresses.geo_series_matrix("GSE1"), content if isinstance(content, bytes) else packed(content)
    )
    with pytest.raises(InputError, match="incomplete"):
        load_entry(CohortEntry(geo="GSE1"))
    assert server.cached() == []


def test_an_empty_series_points_to_its_supplement_and_serves_as_a_clinical_table(tmp_path):
    empty = series(VALUES[:0])
    with pytest.raises(InputError, match=r"no expression values.*supplementary files \(GSE1_counts"):
        load(tmp_path, empty, None)
    assert_clean(load(tmp_path, VALUES, empty))
    by_title = load(tmp_path, VALUES.add_prefix("tumour "), empty)
    assert by_title.classes == CLASSES


@pytest.mark.parametrize(
    "probes",
    [
        platform(),
        platform(ENTREZ_GENE_ID=[672, 2099, 7157], Description=["5' end", "a", "b"]),
        platform(Symbol=["", "", ""], GENE=[672, 2099, 7157]),
        platform(
            gene_assignment=[f"NM_1 // {gene} // a, b // 1 /// E // {gene} // c" for gene in VALUES.index]
        ),
        "probe,symbol\n1_at,BRCA1\n2_at,ESR1\n3_at,TP53\n3_at,TP53\n",
        "1_at\tBRCA1\n2_at\tESR1\n3_at\tTP53\n",
    ],
    ids=["symbols", "Entrez", "empty symbols", "assignment", "table", "no header"],
)
def test_platforms(tmp_path, probes):
    assert_clean(load(tmp_path, series(BY_PROBE), None, probes))
    assert_clean(load(tmp_path, BY_PROBE.T, probes=probes))


def test_probes_of_several_genes_or_none_are_dropped(tmp_path):
    genes = ["DDR1 /// MIR4640", "TP53 /// TP53", "---", "", "MYC", "ESR1"]
    probes = pd.DataFrame({"symbol": genes}, pd.Index(list("abcdee"), name="probe"))
    cohort = load(
        tmp_path, pd.DataFrame(np.arange(24).reshape(6, 4), list("abcdef"), VALUES.columns), probes=probes
    )
    assert cohort.expression["P1"].to_dict() == {"TP53": 4}
    kinds = (
        "names dropped: several genes",
        "probes dropped: no gene",
        "probes dropped: not in the probe table",
    )
    assert [cohort.notes[kind] for kind in kinds] == [2, 2, 1]


@pytest.mark.parametrize(
    ("probes", "message"),
    [
        (None, "`platform: GPL1`"),
        (platform().replace("_at", "_st"), r"only 0 of the 3 probes.*1_st.*1_at"),
        (platform(GB_ACC=list("abc")), "no column of gene symbols or ids"),
        (platform().rpartition("!")[0], "incomplete"),
    ],
    ids=["none", "another", "no genes", "cut"],
)
def test_probes_that_cannot_be_mapped_are_refused(tmp_path, probes, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, series(BY_PROBE), None, probes)


@pytest.mark.parametrize("rows", [VALUES.index, ["672", "2099", "7157"]])
def test_no_platform_is_fetched_for_genes(server, rows):
    server.put(addresses.geo_series_matrix("GSE1"), packed(series(VALUES.set_axis(rows))))
    assert_clean(load_entry(CohortEntry(geo="gse1")))
    assert len(server.answers) == 1


@pytest.mark.parametrize("address", addresses.geo_platform("GPL1"))
def test_the_platform_is_fetched_for_numbered_probes(server, address):
    server.put(addresses.geo_series_matrix("GSE1"), packed(series(BY_PROBE).replace("_at", "")))
    server.put(address, packed(platform().replace("_at", "")))
    assert_clean(load_entry(CohortEntry(geo="GSE1")))


def test_a_series_on_two_platforms_asks_which(tmp_path, server):
    for name, values in (("GPL1", VALUES + 1), ("GPL2", VALUES)):
        server.put(addresses.geo_series_matrix("GSE1", name), packed(series(values, platforms=[name] * 4)))
    for choice in (None, "GPL3"):
        with pytest.raises(InputError, match=r"platforms GPL1, GPL2.*`platform: "):
            load_entry(CohortEntry(geo="GSE1", platform=choice))
    assert_clean(load_entry(CohortEntry(geo="GSE1", platform="GPL2")))
    mixed = series(BY_PROBE, platforms=["GPL1", "GPL2"] * 2)
    with pytest.raises(InputError, match="GPL1 and GPL2"):
        load(tmp_path, mixed, None, platform())
    assert_values(load(tmp_path, mixed, None, platform(), platform="GPL1").expression, VALUES[["P1", "P3"]])


def test_an_unknown_series(server):
    with pytest.raises(InputError, match="Check the accession"):
        load_entry(CohortEntry(geo="GSE404"))


def test_gse14520_becomes_a_gene_matrix(server, real_data):
    path = real_data / "formats/geo/GSE14520-GPL571_series_matrix.txt.gz"
    server.put(addresses.geo_series_matrix("GSE14520", "GPL571"), path.read_bytes())
    server.put(addresses.geo_platform("GPL571")[1], path.with_name("GPL96.txt.gz").read_bytes())
    classes = {"Liver Tumor Tissue": "poor", "Liver Non-Tumor Tissue": "good"}
    classes |= {f"Liver tissue of six healthy {word}donors": None for word in ("", "liver ")}
    outcome = {"column": "tissue", "class_values": classes}
    cohort = load_entry(CohortEntry(geo="GSE14520", platform="GPL571", outcome=outcome))
    probes = pd.read_csv(path, sep="\t", comment="!", index_col=0).sort_index(axis=1)
    assert cohort.expression.shape[1] == 43 and 12_000 < len(cohort.expression) < 13_500
    np.testing.assert_allclose(
        cohort.expression.loc["TP53"], probes.loc[["201746_at", "211300_s_at"]].mean(), 1e-6
    )
    assert cohort.classes[3:5] == ["poor", "good"]


def test_the_other_real_geo_files(tmp_path, real_data):
    folder = real_data / "formats/geo"
    annotated, submitted = read_probes(folder / "GPL97.annot.gz"), read_probes(folder / "GPL96.txt.gz")
    assert (len(annotated), annotated["200000_s_at"]) == (22_645, "PRPF8")
    assert (len(submitted), submitted["1053_at"]) == (22_283, "RFC2")
    path, names = folder / "GSE42872_series_matrix.txt.gz", load_gene_names(None)
    with pytest.raises(InputError, match="`platform: GPL6244`"):
        load_expression(path, names, Notes())
    probes = pd.read_csv(path, sep="\t", comment="!", index_col=0)
    table = write(tmp_path / "probes", pd.DataFrame({"symbol": "G" + probes.index.astype(str)}, probes.index))
    assert_values(
        load_expression(path, names, Notes(), probes=table), probes.add_prefix("G", axis=0).sort_index()
    )


STUDIES = [f"Lab{letter}" for letter in "ABCDEFGHIJKL"]


def write_aces(path, groups=tuple(f"U133A_combat_{end}_{lab}" for end in ("DMFS", "RFS") for lab in STUDIES)):
    with h5py.File(path, "w") as file:
        for name in groups:
            group = file.create_group(name)
            group["ExpressionData"] = VALUES.T + ("DMFS" in name)
            group["GeneLabels"] = np.array(["Entrez_672", "Entrez_2099", "Entrez_7157"], "S")
            group["PatientLabels"] = np.array(VALUES.columns, "S")
            group["PatientClassLabels"] = [True, True, False, False]
    return path


def test_an_aces_file_is_twelve_corrected_cohorts(tmp_path):
    entry = CohortEntry(expression=write_aces(tmp_path / "studies.h5"))
    cohorts = expand_cohorts({"aces": entry})
    assert list(cohorts) == STUDIES
    cohort = load_entry(cohorts["LabC"])
    assert_values(cohort.expression)
    assert cohort.corrected and cohort.classes == ["poor", "poor", "good", "good"]
    assert list(expand_cohorts({"aces": entry, "laba": cohorts["LabA"]})) == [
        *(f"aces_{lab}" for lab in STUDIES),
        "laba",
    ]
    with pytest.raises(InputError, match=r"studies LabA, LabB.*`study:`"):
        load_entry(entry.model_copy(update={"study": "Other"}))


def test_the_pooled_aces_file_takes_times_from_a_table(tmp_path):
    def save(path):
        write_aces(path, ["U133A_combat_DMFS", "U133A_combat_RFS"])

    cohort = load(tmp_path, save, PATIENTS.drop("P2"))
    assert_values(cohort.expression)
    assert cohort.classes == ["poor", "poor", "good", "good"]
    np.testing.assert_array_equal(cohort.samples["time"], [2.5, np.nan, 6.75, 5])


def study_of(tmp_path, template):
    text = (files("netassets.study") / "templates" / f"{template}.yaml").read_text()
    return load_study(write(tmp_path / "study.yaml", text), expand_cohorts)


def test_the_adnan_template_downloads_aces(tmp_path, server):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.add(write_aces(tmp_path / "a.h5"), "ACES/experiments/data/U133A_combat_separate_studies.h5")
    server.put(addresses.ACES, buffer.getvalue())
    study = study_of(tmp_path, "adnan2020")
    assert (list(study.cohorts), list(study.networks)) == (STUDIES, ["ppi", "ce"])
    assert_values(load_entry(study.cohorts["LabL"]).expression)
    assert len(server.answers) == 1


@pytest.mark.parametrize(
    ("cancer", "traits", "classes"),
    [
        (
            "melanoma",
            {
                "survival from stage iii tumour banked (months)": [11, 11, 48, 60],
                "patient last status": [
                    "Dead Melanoma",
                    "Dead Not Melanoma",
                    "Alive NSR",
                    "Alive with Melanoma",
                ],
            },
            ["poor", "", "good", ""],
        ),
        (
            "ovarian",
            {
                "survival years": [1.9, 2.5, 3.5, ""],
                "status": ["DOD (dead of disease)"] * 2 + ["AWD (alive with disease)", ""],
                "tissue": ["Late-stage high-grade ovarian cancer"] * 3
                + ["Normal ovarian surface epithelium"],
            },
            ["poor", "", "good"],
        ),
    ],
)
def test_the_barter_templates_class_as_the_paper_does(tmp_path, server, cancer, traits, classes):
    study = study_of(tmp_path, f"barter2014_{cancer}")
    cells = [[f"{key}: {value}" for value in values] for key, values in traits.items()]
    server.put(addresses.geo_series_matrix(study.cohorts[cancer].geo), packed(series(traits=cells)))
    assert load_entry(study.cohorts[cancer], outcome=study.outcome).classes == classes


def test_a_key_whose_bracket_is_never_closed(tmp_path):
    """As in GSE4922."""
    event = (
        "DFS EVENT (0=censored; 1=event defined as any type of recurrence (local, regional or distant) "
        "or death from breast cancer"
    )
    columns = {
        "DFS TIME (yrs)": PATIENTS["time"],
        event: PATIENTS["event"],
        "p53 (p53+=mutant; p53-=wt)": "abab",
    }
    traits = [[f"{key}: {cell}" for cell in cells] for key, cells in columns.items()]
    outcome, covariates = {"time": "DFS TIME (yrs)", "event": event}, list(columns)[2:]
    cohort = load(tmp_path, series(traits=traits), None, covariates=covariates, outcome=outcome)
    assert_clean(cohort)
    assert "".join(cohort.covariates.iloc[:, 0]) == "abab"


@pytest.mark.parametrize("outer", ["", "Clinical info: "])
def test_nested_characteristics(tmp_path, outer):
    """As in GSE10846."""
    columns = {
        "Clinical info: Follow up status": ["DEAD", "ALIVE", "ALIVE", "DEAD"],
        "Clinical info: Follow up years": PATIENTS["time"],
        "Clinical info: Stage": ["1", "", "NA", "4"],
        "therapy": ["chemo: CHOP"] * 4,
    }
    traits = [[f"{key}: {cell}" for cell in cells] for key, cells in columns.items()]
    outcome = {"time": f"{outer}Follow up years", "event": f"{outer}Follow up status"}
    cohort = load(tmp_path, series(traits=traits), None, covariates=["stage", "therapy"], outcome=outcome)
    assert_clean(cohort)
    assert cohort.covariates.fillna("").to_dict("list") == {
        "stage": ["1", "", "", "4"],
        "therapy": columns["therapy"],
    }


def test_outcomes_in_a_series_table(server):
    public.put_gse2034(server)
    outcome = {
        "time": "time to relapse or last follow-up (months)",
        "event": "relapse (1=True)",
        "unit": "months",
    }
    with pytest.raises(InputError, match=r"(?s)`series_table: true`.*bone relapses"):
        load_entry(CohortEntry(geo="GSE2034", outcome=outcome))
    cohort = load_entry(CohortEntry(geo="GSE2034", outcome=outcome, series_table=True))
    np.testing.assert_allclose(cohort.samples[["time", "event"]], np.c_[public.MONTHS / 12, public.EVENT])
    server.put(addresses.geo_family("GSE1"), packed("^SERIES = GSE1\n^PLATFORM = GPL1\n"))
    with pytest.raises(InputError, match="no series table"):
        load_entry(CohortEntry(geo="GSE1", series_table=True))


def test_aces_takes_times_from_its_workbook_and_keeps_its_classes(tmp_path, server):
    public.put_aces(server, tmp_path)
    cohorts = expand_cohorts({"aces": CohortEntry(aces=True)})
    assert list(cohorts) == ["Desmedt-June07", "Symmans", "Zhang"]
    listed, unlisted = (load_entry(cohorts[name], ["age"]) for name in ("Symmans", "Zhang"))
    assert listed.classes == unlisted.classes == list(np.where(public.YEARS < 5, "poor", "good"))
    np.testing.assert_allclose(listed.samples["time"], [5, *public.YEARS[1:]])
    assert (listed.covariates["age"].count(), unlisted.samples["time"].count()) == (59, 0)
    shorter = load_entry(cohorts["Symmans"], outcome=Outcome(poor_before=3, good_after=3))
    assert shorter.classes == ["good", *listed.classes[1:]]
    other_endpoint = load_entry(CohortEntry(aces=True, study="U133A_combat_DMFS_Symmans"))
    assert other_endpoint.samples["time"].count() == 0


def test_a_transcript_of_no_known_gene_does_not_make_a_probe_one_of_several_genes(tmp_path):
    unknown = "OTTHUMT1 // OTTHUMG00000162125 // NULL // --- // ---"
    cells = [f"NM_1 // {gene} // a gene // 1p1 // 1 /// {unknown}" for gene in VALUES.index]
    probes = pd.DataFrame({"gene_assignment": cells}, pd.Index(["TC1", "TC2", "TC3"], name="ID"))
    assert_clean(load(tmp_path, VALUES.set_axis(probes.index), probes=probes))
