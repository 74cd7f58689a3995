import gzip
import shutil
import tarfile
import uuid

import numpy as np
import pandas as pd
import pytest

from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.intake.cohort import load_expression
from netassets.intake.cohort_files import cohort_files
from netassets.intake.gene_table import load_gene_names
from netassets.sources.downloads import Downloads
from netassets.sources.expression import read_expression
from netassets.sources.matrix import Hints
from netassets.sources.sample_files import find_sample_files
from netassets.study.cohorts import CohortEntry
from netassets_tests.intake.cohort_samples import CLASSES, PATIENTS, VALUES, assert_values, load_entry, write

COUNTS = pd.DataFrame(
    [[100, 20, 300, 4000], [50, 0, 70, 80], [850, 80, 630, 520]], VALUES.index, VALUES.columns
)
CPM = np.log2(COUNTS / COUNTS.sum() * 1e6 + 1)
IDS = {"BRCA1": "ENSG00000012048.23", "ESR1": "ENSG00000091831.24", "TP53": "ENSG00000141510.18"}


def lines(form, counts):
    return "".join(form.format(gene=gene, id=IDS[gene], n=count) + "\n" for gene, count in counts.items())


def htseq(counts):
    return lines("{gene}\t{n}", counts) + "__no_feature\t90210\n__ambiguous\t4411\n"


def gdc_star(counts):
    return (
        "# gene-model: GENCODE v36\ngene_id\tgene_name\tgene_type\tunstranded\tstranded_first\t"
        "stranded_second\ttpm_unstranded\tfpkm_unstranded\tfpkm_uq_unstranded\n"
        "N_unmapped\t\t\t572248\t572248\t572248\t\t\t\nN_multimapping\t\t\t38\t38\t38\t\t\t\n"
    ) + lines("{id}\t{gene}\tprotein_coding\t{n}\t7\t9\t{n}.5000\t1.0000\t2.0000", counts)


TOOLS = {
    "{}.counts.tsv": htseq,
    "{}.txt.gz": lambda counts: gzip.compress(htseq(counts).encode()),
    "{}.csv": lambda counts: counts.to_csv(),
    "{}/ReadsPerGene.out.tab": lambda counts: "N_unmapped\t5\t5\t5\n" + lines("{id}\t{n}\t1\t2", counts),
    "runs/{0}/{0}.genes.results": lambda counts: (
        "gene_id\ttranscript_id(s)\tlength\teffective_length\t"
        "expected_count\tTPM\tFPKM\n" + lines("{id}\tENST1,ENST2\t9.5\t8.5\t{n}.00\t1.5\t2.5", counts)
    ),
    "{}.featureCounts.txt": lambda counts: (
        f'# Program:featureCounts v2.0.1; Command:"featureCounts" "-a"\n'
        f"Geneid\tChr\tStart\tEnd\tStrand\tLength\tbam/{counts.name}.bam\n"
        + lines("{gene}\t1\t5\t9\t+\t5\t{n}", counts)
    ),
    "{}.star.tsv": gdc_star,
}


def write_folder(tmp_path, name="{}.counts.tsv", tool=htseq, counts=COUNTS):
    for sample, column in counts.items():
        path = tmp_path / "counts" / name.format(sample)
        path.parent.mkdir(parents=True, exist_ok=True)
        write(path, tool(column.dropna().astype(int)))
    return tmp_path / "counts"


def load_files(tmp_path, expression, patients=PATIENTS, **settings):
    clinical = write(tmp_path / "clinical.tsv", patients)
    return load_entry(CohortEntry(expression=expression, clinical=clinical, **settings))


@pytest.mark.parametrize("name", TOOLS)
@pytest.mark.parametrize("packing", [None, "gztar", "zip"])
def test_each_tools_files_become_one_matrix(tmp_path, name, packing):
    folder = write_folder(tmp_path, name, TOOLS[name])
    for bystander in ("README.txt", ".DS_Store", "._P1.tsv", "P1.counts.summary", "Log.final.out"):
        write(folder / bystander, b"\0junk")
    source = shutil.make_archive(tmp_path / "all", packing, tmp_path, "counts") if packing else folder
    cohort = load_files(tmp_path, source)
    assert_values(cohort.expression, CPM)
    assert cohort.classes == CLASSES


def test_a_stray_table_is_refused_and_a_pattern_leaves_it_out(tmp_path):
    folder = write_folder(tmp_path)
    write(folder / "summary.tsv", COUNTS)
    with pytest.raises(
        InputError, match=r"summary\.tsv does not have a column of genes and one of values.*pattern"
    ):
        load_files(tmp_path, folder)
    assert_values(load_files(tmp_path, folder / "*.counts.tsv").expression, CPM)
    assert_values(load_expression(folder / "P?.*", load_gene_names(None), Notes()), CPM)
    with pytest.raises(InputError, match="holds no tables"):
        load_files(tmp_path, folder / "*.CEL")


def test_counts_without_names_are_refused(tmp_path):
    folder = write_folder(tmp_path, tool=lambda counts: counts.rename("count").to_csv(index=False))
    with pytest.raises(
        InputError, match=r"P1\.counts\.tsv does not have a column of genes and one of values"
    ):
        load_files(tmp_path, folder)


def test_the_clinical_table_may_lie_among_the_files(tmp_path):
    folder = write_folder(tmp_path)
    assert_values(load_files(folder, folder).expression, CPM)


def test_every_file_is_an_input_under_its_name(tmp_path):
    folder = write_folder(tmp_path, "{}/quant.sf")
    files = cohort_files("lab", CohortEntry(expression=folder), Downloads(None))
    assert files == {f"expression/{name}/quant.sf": folder / name / "quant.sf" for name in COUNTS}


def test_rows_are_joined_by_name(tmp_path):
    folder = write_folder(tmp_path)
    write(folder / "P2.counts.tsv", htseq(COUNTS["P2"][::-1]))
    write(folder / "P3.counts.tsv", htseq(COUNTS["P3"].drop("ESR1")))
    cohort = load_files(tmp_path, folder, scale="linear")
    assert_values(cohort.expression, np.log2(COUNTS.mask(COUNTS == 70) + 1))
    assert cohort.notes["files that lack some of the others' genes"] == 1


def test_a_bad_cell_is_placed_in_its_file_within_an_archive(tmp_path):
    write(write_folder(tmp_path) / "P3.counts.tsv", "BRCA1\t3\nESR1\tlow\nTP53\t4\n")
    archive = shutil.make_archive(tmp_path / "all", "gztar", tmp_path, "counts")
    with pytest.raises(InputError, match=r"counts/P3\.counts\.tsv in .*all\.tar\.gz, row 'ESR1': 'low'"):
        load_files(tmp_path, archive)


def test_no_name_in_an_archive_becomes_a_path(tmp_path):
    with tarfile.open(tmp_path / "all.tar", "w") as archive:
        for file in write_folder(tmp_path).iterdir():
            member = archive.gettarinfo(file)
            member.name = str(tmp_path / "escaped" / file.name)
            with file.open("rb") as content:
                archive.addfile(member, content)
    assert_values(load_files(tmp_path, tmp_path / "all.tar").expression, CPM)
    assert not (tmp_path / "escaped").exists()


def test_a_sheet_names_the_samples(tmp_path):
    folder = write_folder(tmp_path, "{}/quant.tsv", counts=COUNTS.set_axis(["r4", "r3", "r2", "r1"], axis=1))
    rows = "".join(f"P{5 - run},/data/counts/r{run}/quant.tsv\n" for run in range(5))
    cohort = load_files(tmp_path, folder, sample_sheet=write(tmp_path / "sheet.csv", "sample,file\n" + rows))
    assert_values(cohort.expression, CPM)
    assert cohort.notes["samples of the sheet that have no file"] == 1


BARCODES = [f"TCGA-ZZ-000{number}-01A" for number in range(4)]


def gdc_download(tmp_path, endings=(".rna_seq.augmented_star_gene_counts.tsv",), tool=gdc_star):
    """Four tumours, the first of them sequenced twice, and a normal. Gives the folder and its sheet."""
    counts = COUNTS.set_axis(BARCODES, axis=1)
    samples = [(BARCODES[0], counts.iloc[::-1, 1].set_axis(counts.index)), *counts.items()]
    samples.append(("TCGA-ZZ-0001-11A", counts.iloc[:, 2]))
    rows = ["File ID\tFile Name\tData Type\tCase ID\tSample ID\tSample Type"]
    for barcode, column in samples:
        for ending in endings:
            file_id = str(uuid.UUID(int=len(rows)))
            (tmp_path / "gdc" / file_id).mkdir(parents=True)
            write(tmp_path / "gdc" / file_id / (file_id + ending), tool(column))
            write(tmp_path / "gdc" / file_id / "annotations.txt", "id\tnotes\n")
            kind = "Primary Tumor" if barcode.endswith("01A") else "Solid Tissue Normal"
            rows.append(
                f"{file_id}\t{file_id}{ending}\tGene Expression Quantification"
                f"\t{barcode[:12]}\t{barcode}\t{kind}"
            )
    write(tmp_path / "gdc" / "MANIFEST.txt", "id\tfilename\tmd5\n")
    return tmp_path / "gdc", write(tmp_path / "gdc_sample_sheet.2024-01-01.tsv", "\n".join(rows))


CASES = PATIENTS.set_axis([barcode[:12] for barcode in BARCODES]).rename_axis("case_submitter_id")


def test_a_gdc_download_gives_its_primary_tumours(tmp_path):
    folder, sheet = gdc_download(tmp_path)
    with pytest.raises(InputError, match=r"files of the GDC.*`sample_sheet:`"):
        load_files(tmp_path, folder, CASES)
    named = load_files(tmp_path, folder, CASES, sample_sheet=sheet)
    np.testing.assert_allclose(named.expression, CPM, rtol=1e-6)
    assert named.classes == CLASSES
    shutil.move(sheet, folder)
    write(folder / "exposure.tsv", "case_id\tsmoker\nx\tno\n")
    assert load_files(tmp_path, folder, CASES).expression.equals(named.expression)
    tpm = load_files(tmp_path, folder, CASES, value_column="tpm_unstranded")
    np.testing.assert_allclose(tpm.expression, np.log2(COUNTS + 1.5), rtol=1e-6)


def test_counts_and_fpkm_of_the_gdc_are_not_mixed(tmp_path):
    folder, sheet = gdc_download(tmp_path, (".htseq.counts", ".FPKM.txt"), htseq)
    with pytest.raises(InputError, match=r"different kinds.*pattern"):
        load_files(tmp_path, folder, CASES, sample_sheet=sheet)
    chosen = load_files(tmp_path, folder / "*/*.htseq.counts", CASES, sample_sheet=sheet)
    np.testing.assert_allclose(chosen.expression, CPM, rtol=1e-6)


@pytest.mark.parametrize("tool", ["{}.star.tsv", "{}.counts.tsv", "{}/ReadsPerGene.out.tab"])
def test_one_samples_file_is_one_sample(tmp_path, tool):
    path = write(tmp_path / "P1.tsv", TOOLS[tool](COUNTS["P1"]))
    assert_values(load_expression(path, load_gene_names(None), Notes()), CPM[["P1"]])


def test_a_first_row_of_counts_names_no_samples(tmp_path):
    path = write(tmp_path / "counts.tsv", COUNTS.to_csv(sep="\t", header=False))
    with pytest.raises(InputError, match=r"begins with numbers\. Add a header"):
        load_expression(path, load_gene_names(None), Notes())


@pytest.mark.parametrize(("pattern", "column"), [("*star_gene_counts*", 3), ("*.htseq.counts.gz", 1)])
def test_real_files_of_the_gdc(real_data, pattern, column):
    source = real_data / "formats/gdc" / pattern
    found = load_expression(source, load_gene_names(None), Notes())
    for name, file in find_sample_files(source).items():
        counts = pd.read_csv(file, sep="\t", header=None, comment="#", index_col=0, dtype=str)[column]
        counts = counts[counts.index.str.startswith("ENSG")].astype(int)
        expected = np.log2(counts.filter(like="ENSG00000141510").item() / counts.sum() * 1e6 + 1)
        assert found.loc["TP53", name.partition(".")[0]] == pytest.approx(expected, rel=1e-6)


def test_a_real_sample_sheet(real_data, tmp_path):
    sheet = real_data / "formats/gdc/files-cases.tsv.gz"
    rows = pd.read_csv(sheet, sep="\t")[::40].set_index("File Name").sort_index()
    files = {name: write(tmp_path / name, f"TP53\t{at}\n") for at, name in enumerate(rows.index)}
    matrix = read_expression(tmp_path, Hints(sample_sheet=sheet), files)
    assert (matrix.columns, matrix.values.tolist()) == (list(rows["Sample ID"]), [list(range(len(rows)))])
    assert list(matrix.clinical["Sample Type"]) == list(rows["Sample Type"])
