"""The cohort that `init --from` proposes, for downloads that differ from the usual."""

import tarfile

import numpy as np
import pytest

from netassets.core.errors import InputError
from netassets.intake.portals import OUTCOMES, describe_download
from netassets.study.cohorts import CohortEntry
from netassets_tests.intake import public_files as public
from netassets_tests.intake.cohort_samples import load_entry, workbook
from netassets_tests.intake.public_files import DAYS, EVENT, MONTHS, put, tsv, words


def assert_patients(folder, **settings):
    found = describe_download(folder)
    proposed = {
        "expression": found.matrices[0],
        "sample_sheet": found.sample_sheet,
        "clinical": found.clinical,
        "outcome": found.outcomes[0],
    }
    samples = load_entry(CohortEntry(**proposed | settings)).samples
    np.testing.assert_allclose(samples["time"], DAYS / 365.25, atol=0.01)
    np.testing.assert_array_equal(samples["event"], EVENT)


@pytest.mark.parametrize("unpacked", [False, True])
def test_follow_up_that_is_only_in_the_gdcs_table_of_visits(tmp_path, unpacked):
    public.write_gdc(tmp_path, visits=1)
    if unpacked:
        with tarfile.open(tmp_path / "clinical.cart.tar.gz") as packed:
            for name in packed.getnames():
                put(tmp_path, name, packed.extractfile(name).read().decode())
        (tmp_path / "clinical.cart.tar.gz").unlink()
    assert_patients(tmp_path)
    usual = {"time": ["days_to_death", "days_to_last_follow_up"], "event": "vital_status", "unit": "days"}
    with pytest.raises(InputError, match="name `days_to_follow_up`"):
        assert_patients(tmp_path, outcome=usual)


def test_follow_up_that_the_gdcs_clinical_table_has_only_for_some(tmp_path):
    public.write_gdc(tmp_path, visits=0.5)
    assert_patients(tmp_path)
    found, usual = describe_download(tmp_path), OUTCOMES[-1]
    entry = CohortEntry(
        expression=found.matrices[0], sample_sheet=found.sample_sheet, clinical=found.clinical, outcome=usual
    )
    assert any("no event and no time" in kind for kind in load_entry(entry).notes)


def test_sequencing_is_proposed_before_an_array(tmp_path):
    public.write_cbioportal(tmp_path)
    (tmp_path / "data_mrna_agilent_zscores.txt").rename(tmp_path / "data_mrna_agilent_microarray.txt")
    assert [path.stem[10:] for path in describe_download(tmp_path).matrices] == [
        "seq_v2_rsem",
        "agilent_microarray",
    ]


def test_a_renamed_sample_sheet(tmp_path):
    public.write_gdc(tmp_path)
    (tmp_path / "gdc_sample_sheet.tsv").rename(tmp_path / "files-cases.tsv")
    assert_patients(tmp_path)


def test_the_file_of_one_sample_is_not_proposed_as_a_matrix(tmp_path):
    public.write_gdc(tmp_path)
    (tmp_path / "gdc_sample_sheet.tsv").unlink()
    for file in list(tmp_path.glob("gdc_download/*/*")):
        file.rename(tmp_path / file.name)
    with pytest.raises(InputError, match="no sample sheet"):
        describe_download(tmp_path)


def test_an_endpoint_that_the_portal_left_empty_is_not_proposed(tmp_path):
    public.write_xena(tmp_path)
    outcomes = {"OS": EVENT, "OS.time": "", "PFI": EVENT, "PFI.time": DAYS}
    put(tmp_path, "BRCA_survival.txt", tsv(sample=public.barcodes("Z1")[0], **outcomes))
    assert_patients(tmp_path)


def test_outcomes_from_cbioportals_website_or_the_curated_workbook(tmp_path):
    public.write_xena(tmp_path)
    (tmp_path / "BRCA_survival.txt").unlink()
    cases = public.barcodes("Z1")[0]
    shown = {"Overall Survival (Months)": MONTHS, "Overall Survival Status": words("1:DECEASED", "0:LIVING")}
    put(tmp_path, "brca_clinical_data.tsv", tsv(**{"Patient ID": cases}, **shown))
    assert_patients(tmp_path)
    (tmp_path / "brca_clinical_data.tsv").unlink()
    rows = [["bcr_patient_barcode", "OS", "OS.time"], *zip(cases, EVENT, DAYS, strict=True)]
    put(tmp_path, "TCGA-CDR-SupplementalTableS1.xlsx", workbook(notes=[["a", "b"], [1, 2]], patients=rows))
    assert_patients(tmp_path)
