"""Made-up patients in the layouts, and under the real keys, of the public sources."""

import gzip
import io
import tarfile

import h5py
import numpy as np
import pandas as pd

from netassets.intake.gene_table import load_gene_names
from netassets.sources import addresses
from netassets_tests.intake.cohort_samples import workbook, write

PATIENTS = 60
YEARS = np.tile([0.5, 0.75, 6, 7, 8], 12) + np.arange(PATIENTS) / 400
EVENT = np.tile([1, 1, 0, 0, 1], 12)
DAYS, MONTHS = (YEARS * 365.25).round().astype(int), (YEARS * 12).round(2)
POOR, GOOD = 24, 36
ENTREZ = {symbol: key for key, symbol in load_gene_names(None).ids.items() if key.isdecimal() and symbol}
GENES = sorted(ENTREZ, key=lambda symbol: int(ENTREZ[symbol]))[300:3300:50]
EDGES = [(GENES[at], GENES[(at + step) % len(GENES)]) for at in range(len(GENES)) for step in (1, 7)]
ACES_STUDIES = ["Desmedt-June07", "Symmans ", "Zhang "]


def random(name):
    return np.random.default_rng(list(name.encode()))


def values(samples, rows=GENES):
    """Log2 noise, which differs with the first sample's name."""
    noise = random(samples[0]).normal(8, 1, (len(rows), len(samples)))
    return pd.DataFrame(noise.round(2), pd.Index(rows, name="gene"), samples)


def words(happened, censored):
    return np.where(EVENT, happened, censored)


def tsv(**columns):
    return pd.DataFrame(columns).to_csv(sep="\t", index=False)


def put(folder, name, content):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(sep="," if ".csv" in name else "\t")
    packed = name.endswith(".gz") and isinstance(content, str)
    return write(folder / name, gzip.compress(content.encode()) if packed else content)


def archive(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as packed:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            packed.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def barcodes(site):
    """Each patient's barcode; and their tumours', followed by two normals and a metastasis."""
    cases = [f"TCGA-{site}-Q{number:03}" for number in range(PATIENTS)]
    others = [f"{cases[0]}-11", f"{cases[1]}-11", f"{cases[2]}-06"]
    return cases, [f"{case}-01" for case in cases] + others


def write_gdc(folder, packed=False, visits=0):
    """The follow-up of the share `visits` of the patients is only in the table of visits."""
    cases, samples = barcodes("Z0")
    ids = [f"{number:08x}-0000-4000-8000-000000000000" for number in range(len(samples))]
    names = [f"{each}.rna_seq.augmented_star_gene_counts.tsv" for each in ids]
    files = {
        f"{each}/{name}": "# gene-model: GENCODE v36\n"
        + tsv(
            gene_id=[ENTREZ[gene] for gene in GENES],
            gene_name=GENES,
            unstranded=(2**column).astype(int).array,
        )
        for each, name, (_, column) in zip(ids, names, values(samples).items(), strict=True)
    }
    if packed:
        put(
            folder,
            "gdc_download_20260101.tar.gz",
            archive({name: text.encode() for name, text in files.items()}),
        )
    else:
        for name, text in files.items():
            put(folder, f"gdc_download/{name}", text)
    sheet = {
        "File ID": ids,
        "File Name": names,
        "Case ID": [sample[:12] for sample in samples],
        "Sample ID": [f"{sample}A" for sample in samples],
    }
    put(folder, "gdc_sample_sheet.tsv", tsv(**sheet))
    clinical = {
        "cases.submitter_id": cases,
        "demographic.days_to_death": words(DAYS, "'--"),
        "demographic.vital_status": words("Dead", "Alive"),
        "diagnoses.days_to_last_follow_up": np.where(
            np.arange(PATIENTS) < visits * PATIENTS, "'--", words(30, DAYS)
        ),
    }
    days = {"follow_ups.days_to_follow_up": [*[9] * PATIENTS, *words(30, DAYS), *["'--"] * PATIENTS]}
    follow_up = tsv(**{"cases.submitter_id": [*cases] * 3}, **days).encode()
    twice = tsv(**{heading: np.repeat(cells, 2) for heading, cells in clinical.items()}).encode()
    tables = {"exposure.tsv": b"case_id\n", "follow_up.tsv": follow_up, "clinical.tsv": twice}
    put(folder, "clinical.cart.tar.gz", archive(tables))


def described(**columns):
    """cBioPortal describes each column in four lines above its heading."""
    lines = [map(str.title, columns), map(str.lower, columns), ["STRING"] * len(columns), "1" * len(columns)]
    return "".join("#" + "\t".join(line) + "\n" for line in lines) + tsv(**columns)


def write_cbioportal(folder):
    cases, samples = [f"PT-{n}" for n in range(PATIENTS)], [f"BX-{n}" for n in range(700, 701 + PATIENTS)]
    kinds = ["Primary"] * PATIENTS + ["Metastasis"]
    put(
        folder,
        "data_clinical_sample.txt",
        described(PATIENT_ID=[*cases, cases[0]], SAMPLE_ID=samples, SAMPLE_TYPE=kinds),
    )
    outcomes = {
        "DFS_MONTHS": MONTHS / 2,
        "DFS_STATUS": words("1:Recurred/Progressed", "0:DiseaseFree"),
        "OS_MONTHS": MONTHS,
        "OS_STATUS": words("1:DECEASED", "0:LIVING"),
    }
    put(folder, "data_clinical_patient.txt", described(PATIENT_ID=cases, **outcomes))
    matrix = values(samples).rename_axis("Hugo_Symbol")
    for name in ("mrna_seq_v2_rsem", "mrna_agilent_zscores", "cna", "mirna", "methylation_hm450"):
        put(folder, f"data_{name}.txt", matrix)
    put(folder, "meta_mrna_seq_v2_rsem.txt", "genetic_alteration_type: MRNA_EXPRESSION\n")
    put(folder, "normals/data_mrna_normal_samples.txt", matrix)


def write_xena(folder):
    cases, samples = barcodes("Z1")
    rows = [*range(PATIENTS), 0, 1, 2]
    put(folder, "HiSeqV2.gz", values(samples).rename_axis("sample"))
    outcomes = {"OS": EVENT[rows], "OS.time": DAYS[rows], "PFI": EVENT[rows], "PFI.time": DAYS[rows] // 2}
    put(folder, "BRCA_survival.txt", tsv(sample=samples, _PATIENT=np.array(cases)[rows], **outcomes))


def write_xena_without_barcodes(folder):
    """As Xena's GDC hub gives CPTAC: only the clinical table tells a tumour from normal tissue."""
    cases = np.repeat([f"C3L-{number:05}" for number in range(PATIENTS)], 2)
    samples = [f"{case}-0{at % 2 + 1}" for at, case in enumerate(cases)]
    put(folder, "CPTAC-3.star_counts.tsv.gz", values(samples).rename_axis("Ensembl_ID"))
    outcomes = {"OS.time": np.repeat(DAYS, 2), "OS": np.repeat(EVENT, 2)}
    put(folder, "CPTAC-3.survival.tsv.gz", tsv(sample=samples, **outcomes, _PATIENT=cases))
    kinds = {"sample_type.samples": ["Solid Tissue Normal", "Primary Tumor"] * PATIENTS}
    put(folder, "CPTAC-3.clinical.tsv.gz", tsv(sample=samples, submitter_id=cases, **kinds))


def accessions(series):
    return [f"GSM{series[3:]}{number:02}" for number in range(PATIENTS)]


def put_series(server, series, platform, characteristics):
    """A series matrix of probes, and its platform."""
    samples, probes = accessions(series), [f"{200000 + at}_at" for at in range(len(GENES))]
    tagged = [("Series_geo_accession", [series]), ("Sample_geo_accession", samples)]
    for key, cells in characteristics.items():
        tagged.append(
            ("Sample_characteristics_ch1", [f"{key}: {cell}" for cell in np.resize(cells, PATIENTS)])
        )
    tagged.append(("Sample_platform_id", [platform] * PATIENTS))
    header = "".join(f"!{tag}" + "".join(f'\t"{cell}"' for cell in cells) + "\n" for tag, cells in tagged)
    table = values(samples, probes).to_csv(sep="\t", index_label="ID_REF")
    matrix = f"{header}!series_matrix_table_begin\n{table}!series_matrix_table_end\n"
    server.put(addresses.geo_series_matrix(series), gzip.compress(matrix.encode()))
    genes = f"!platform_table_begin\n{tsv(ID=probes, **{'Gene symbol': GENES})}!platform_table_end\n"
    server.put(addresses.geo_platform(platform)[0], gzip.compress(genes.encode()))


def put_gse2034(server):
    """Its characteristics have only the relapses in bone. Of its two tables, one holds expression."""
    put_series(server, "GSE2034", "GPL96", {"bone relapses (1=yes, 0=no)": [1, 0, 0, 0]})
    samples = accessions("GSE2034")
    patients = {
        "PID": range(3, 3 + PATIENTS),
        "GEO asscession number": samples[::-1],
        "lymph node status": "negative",
        "time to relapse or last follow-up (months)": MONTHS[::-1],
        "relapse (1=True)": EVENT[::-1],
        "ER Status": ["ER+", "ER-"] * 30,
        "Brain relapses (1=yes, 0=no)": 0,
    }
    tables = {
        "Data_matrix_for_GSE2034": values(samples).to_csv(sep="\t"),
        "Patient clinical parameters header descriptions": tsv(**patients),
    }
    text = "^DATABASE = GeoMiame\n!Database_name = Gene Expression Omnibus (GEO)\n^SERIES = GSE2034\n"
    for name, table in tables.items():
        text += f"#PID = patient id\n!series_table_begin = {name}\n{table}!series_table_end\n"
    text += "^PLATFORM = GPL96\n^SAMPLE = GSM1\n"
    server.put(addresses.geo_family("GSE2034"), gzip.compress(text.encode()))


def put_barter_series(server):
    ovarian = {
        "tissue": "Late-stage high-grade ovarian cancer",
        "survival years": YEARS,
        "status": words("DOD (dead of disease)", "NED (no evidence of disease)"),
    }
    put_series(server, "GSE26712", "GPL96", ovarian)
    melanoma = {
        "survival from primary melanoma (months)": MONTHS + 30,
        "survival from stage iii tumour banked (months)": MONTHS,
        "patient last status": words("Dead Melanoma", "Alive NSR"),
    }
    put_series(server, "GSE54467", "GPL6884", melanoma)


def put_gene_ontology(server):
    go, term = "https://current.geneontology.org", "GO:0007049"
    obo = f"format-version: 1.2\n\n[Term]\nid: {term}\nname: cell cycle\nnamespace: biological_process\n"
    row = f"UniProtKB\tP1\t%s\tinvolved_in\t{term}\tPMID:1\tIDA\t\tP\t\t\tprotein\ttaxon:9606\t20200101\tU\n"
    gaf = "!gaf-version: 2.2\n" + "".join(row % gene for gene in GENES[:20])
    server.put(f"{go}/ontology/go-basic.obo", obo.encode())
    server.put(f"{go}/annotations/gaf/HUMAN-uniprot.gaf.gz", gzip.compress(gaf.encode()))


def put_aces(server, folder):
    """The workbook lacks the last study. The first patient relapsed at exactly 5 years, and is poor."""
    rows = [["AffyID", "ER status", "Age", "DMFS_time", "RFS_time", "RFS_event (1=relapse)"]]
    with h5py.File(folder / "studies.h5", "w") as file:
        for number, study in enumerate(ACES_STUDIES):
            samples = accessions(f"GSE{number + 1}")
            for endpoint in ("DMFS", "RFS"):
                group = file.create_group(f"U133A_combat_{endpoint}_{study}")
                group["ExpressionData"] = values(samples).T
                group["GeneLabels"] = np.array([f"Entrez_{ENTREZ[gene]}" for gene in GENES], "S")
                group["PatientLabels"] = np.array(samples, "S")
                group["PatientClassLabels"] = YEARS < 5
            if study != ACES_STUDIES[-1]:
                ages, years = ["NA", *random(study).integers(30, 80, PATIENTS - 1)], [5, *YEARS[1:]]
                rows += [
                    [each[0], 1, each[1], 1, *each[2:]]
                    for each in zip(samples, ages, years, EVENT, strict=True)
                ]
    files = {
        "U133A_combat_separate_studies.h5": folder / "studies.h5",
        "@expdesc_breast_3597_qc_110916.xls": write(folder / "annotation", workbook(data=rows)),
    }
    members = {f"ACES/experiments/data/{name}": path.read_bytes() for name, path in files.items()}
    server.put(addresses.ACES, archive(members))
