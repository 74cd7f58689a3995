"""Every study that the manual shows or `init` writes passes `check`, against a mirror with the real keys.

With NETASSETS_TEST_WHOLE_CHECK=1, each `check` is a process of its own and times its trials, and the manual's
parts of studies go through it too. That takes minutes, so it is not the default.
"""

import gzip
import os
import re
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from netassets.cli.main import app
from netassets.core.errors import InputError
from netassets.sources import addresses
from netassets.study.load import load_study
from netassets.study.model import Study
from netassets_tests import running
from netassets_tests.intake import public_files as public
from netassets_tests.intake.cohort_samples import workbook
from netassets_tests.intake.network_samples import zipped
from netassets_tests.intake.public_files import EDGES, ENTREZ, GOOD, PATIENTS, POOR, put, tsv
from netassets_tests.test_manual import PAGES, blocks

WHOLE_CHECK = bool(os.environ.get("NETASSETS_TEST_WHOLE_CHECK"))
SHOWN = {
    f"{page.parent.name}/{page.name}-{number}": text
    for page in PAGES
    for number, text in enumerate(blocks(page, "yaml"), 1)
}
STUDIES = [name for name, text in SHOWN.items() if "cohorts" in yaml.safe_load(text)]
PARTS = sorted(SHOWN.keys() - STUDIES)


def biogrid():
    columns = {"#BioGRID Interaction ID": range(len(EDGES)), "Experimental System Type": "physical"}
    for end, genes in zip("AB", zip(*EDGES, strict=True), strict=True):
        columns[f"Entrez Gene Interactor {end}"] = [ENTREZ[gene] for gene in genes]
        columns[f"Official Symbol Interactor {end}"] = genes
        columns[f"Organism Interactor {end}"] = 9606
    return tsv(**columns)


def string_tables():
    links = "protein1 protein2 combined_score\n"
    links += "".join(f"9606.P{ENTREZ[a]} 9606.P{ENTREZ[b]} 950\n" for a, b in EDGES)
    info = "".join(f"9606.P{ENTREZ[gene]}\t{gene}\n" for gene in public.GENES)
    return {"links": links, "physical.links": links, "info": "#string_protein_id\tpreferred_name\n" + info}


def write_own_cohort(folder, expression, clinical):
    samples = [f"{Path(expression).parent.name}{number}" for number in range(PATIENTS)]
    put(folder, expression, public.values(samples))
    rng = public.random(expression)
    columns = {
        "sample": samples,
        "time": public.YEARS,
        "event": public.EVENT,
        "OS_MONTHS": public.MONTHS,
        "OS_STATUS": public.words("1:DECEASED", "0:LIVING"),
        "age": rng.integers(30, 80, PATIENTS),
        "grade": rng.integers(1, 4, PATIENTS),
        "er": rng.choice(["positive", "negative"], PATIENTS),
        "response": rng.integers(0, 2, PATIENTS),
    }
    rows = [list(columns), *map(list, zip(*columns.values(), strict=True))]
    put(folder, clinical, workbook(patients=rows) if clinical.endswith(".xlsx") else tsv(**columns))


@pytest.fixture
def folder(tmp_path, server, monkeypatch):
    """Holds each file that a shown study names, and the mirror each that one downloads."""
    # In this process, `check` times no trials.
    monkeypatch.setattr("netassets.pipeline.engine.estimate.unit_seconds", lambda *_: 1.0)
    public.put_gse2034(server)
    public.put_barter_series(server)
    public.put_aces(server, tmp_path)
    member = "BIOGRID-ORGANISM-Homo_sapiens-3.4.149.tab2.txt"
    server.put(addresses.biogrid("3.4.149")[0], zipped({member: biogrid()}))
    for table, text in string_tables().items():
        server.put(addresses.string("12.0", table), gzip.compress(text.encode()))
    put(tmp_path, "biogrid.tsv.gz", biogrid())
    write_own_cohort(tmp_path, "first/expression.tsv", "first/clinical.tsv")
    write_own_cohort(tmp_path, "nki/expression.tsv.gz", "nki/clinical.tsv")
    write_own_cohort(tmp_path, "lab/counts.csv.gz", "lab/patients.xlsx")
    public.write_gdc(tmp_path / "gdc")
    public.write_cbioportal(tmp_path / "cbioportal")
    public.write_xena(tmp_path / "xena")
    return tmp_path


def netassets(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def checked_cohorts(study):
    """The patients, poor and good of each cohort, as `check` prints them."""
    printed = (running.netassets if WHOLE_CHECK else netassets)("check", study)
    assert "The study is valid" in printed
    table = printed.partition("Cohorts")[2].partition("Kept for")[0]
    return {
        name: tuple(map(int, counts)) for name, *counts in re.findall(r"(\S+) +(\d+) +(\d+) +(\d+)", table)
    }


@pytest.mark.parametrize("name", STUDIES)
def test_each_study_in_the_manual_passes_check(folder, name):
    found = checked_cohorts(put(folder, "study.yaml", SHOWN[name]))
    assert found == dict.fromkeys(yaml.safe_load(SHOWN[name])["cohorts"], (PATIENTS, POOR, GOOD))


def completed(part):
    """A study around a part of one, which may be a cohort's settings or an experiment's."""
    if "expression" in part:
        outcome = {
            "time": ["days_to_death", "days_to_last_follow_up"],
            "event": "vital_status",
            "unit": "days",
        }
        return {"cohorts": {"gdc": part | {"clinical": "clinical.cart.tar.gz", "outcome": outcome}}}
    if part.keys().isdisjoint(Study.model_fields):
        part = {"experiments": {"main": part}}
    cohorts = {
        "first": {"expression": "first/expression.tsv", "clinical": "first/clinical.tsv"},
        "nki": {"expression": "nki/expression.tsv.gz", "clinical": "nki/clinical.tsv"},
    }
    return {"cohorts": cohorts, "covariates": ["age"], **part}


@pytest.mark.parametrize("name", PARTS)
def test_each_part_of_a_study_in_the_manual_is_valid(tmp_path, name):
    written = completed(yaml.safe_load(SHOWN[name]))
    study = load_study(put(tmp_path, "study.yaml", yaml.safe_dump(written)), lambda entries: entries)
    assert written.keys() <= study.model_fields_set


@pytest.mark.skipif(not WHOLE_CHECK, reason="NETASSETS_TEST_WHOLE_CHECK is not set")
@pytest.mark.parametrize("name", PARTS)
def test_each_part_of_a_study_in_the_manual_passes_check(folder, server, name):
    public.write_gdc(folder)
    public.put_gene_ontology(server)
    put(folder, "edges.tsv", "".join(f"{a}\t{b}\n" for a, b in EDGES))
    for table, text in string_tables().items():
        put(folder, f"9606.protein.{table}.v12.0.txt.gz", text)
    for file in ("hallmark.gmt", "c2.cp.kegg.v7.0.symbols.gmt"):
        put(folder, file, "\t".join(["SET", "na", *public.GENES[:20]]))
    put(folder, "proliferation.txt", "\n".join(public.GENES[:10]))
    put(folder, "new_patients.tsv", public.values(["N1", "N2"]))
    written = completed(yaml.safe_load(SHOWN[name]))
    found = checked_cohorts(put(folder, "study.yaml", yaml.safe_dump(written)))
    assert {name: counts[0] for name, counts in found.items()} == dict.fromkeys(written["cohorts"], PATIENTS)


def test_the_template_passes_check_with_its_second_cohort(folder):
    netassets("init", folder)
    study = folder / "study.yaml"
    study.write_text(re.sub(r"(?m)^  # ", "  ", study.read_text()))
    assert checked_cohorts(study) == dict.fromkeys(["first", "second"], (PATIENTS, POOR, GOOD))


def test_the_papers_studies_pass_check(folder):
    for protocol in ("adnan2020", "barter2014"):
        netassets("init", folder, "--protocol", protocol)
    studies = [name.strip() for name in public.ACES_STUDIES]
    assert checked_cohorts(folder / "study.yaml") == dict.fromkeys(studies, (PATIENTS, POOR, GOOD))
    assert checked_cohorts(folder / "ovarian.yaml") == {"ovarian": (PATIENTS, POOR, GOOD)}
    # Those who died late are not good here: they relapsed.
    assert checked_cohorts(folder / "melanoma.yaml") == {"melanoma": (PATIENTS, POOR, 24)}


@pytest.mark.parametrize(
    ("download", "into", "line"),
    [
        ("gdc", "gdc", "expression: gdc_download/*/*.rna_seq.augmented_star_gene_counts.tsv"),
        ("packed", "study", "expression: ../packed/gdc_download_20260101.tar.gz"),
        ("cptac", "cptac", "clinical: [CPTAC-3.survival.tsv.gz, CPTAC-3.clinical.tsv.gz]"),
        ("cbioportal", "study", "# expression: ../cbioportal/data_mrna_agilent_zscores.txt"),
        (
            "xena",
            "new/study",
            "# outcome: {time: PFI.time, event: PFI, unit: days, endpoint: progression-free",
        ),
    ],
)
def test_init_writes_the_cohort_of_a_download(folder, download, into, line):
    public.write_gdc(folder / "packed", packed=True)
    public.write_xena_without_barcodes(folder / "cptac")
    assert line in netassets("init", folder / into, "--from", folder / download).replace("'", "")
    study = folder / into / "study.yaml"
    assert checked_cohorts(study) == {download: (PATIENTS, POOR, GOOD)}
    assert yaml.safe_load(study.read_text())["cohorts"][download]["outcome"]["endpoint"] == "overall survival"


@pytest.mark.parametrize(
    ("removed", "message"),
    [("HiSeqV2.gz", "no expression matrix"), ("BRCA_survival.txt", "no table of outcomes")],
)
def test_init_says_what_a_download_lacks(tmp_path, removed, message):
    public.write_xena(tmp_path / "xena")
    (tmp_path / "xena" / removed).unlink()
    with pytest.raises(InputError, match=message):
        netassets("init", tmp_path / "study", "--from", tmp_path / "xena")
    assert not (tmp_path / "study").exists()
