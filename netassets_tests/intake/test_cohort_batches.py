import pytest

from netassets.core.errors import InputError
from netassets.prepare.batch_names import names_a_batch
from netassets_tests.intake.cohort_samples import (
    PATIENTS,
    load,
)


def test_batches_and_the_columns_that_are_named_like_them(tmp_path):
    batches = ["Batch", "plate_id", "RunNo", "chip2", "ScanDate", "date of hybridisation", "seq.batch"]
    batches += ["seqbatch", "platebarcode", "scan_dt", "scanned_on", "date_processed", "run order", "scanner"]
    others = ["platelets", "trunk", "template", "CT scan date", "plate position", "date", "run-in period"]
    others += ["CHIP status", "lab value", "tumor site", "experiment group", "KIT", "LOT", "rnaseq_group"]
    others += ["slides.percent_tumor_cells", "tumor_purity_slide", "TILs on slide (%)", "slide diagnosis"]
    assert [heading for heading in batches + others if names_a_batch(heading)] == batches
    cohort = load(tmp_path, clinical=PATIENTS.assign(Batch=["a", "NA", "b", "b"]), batch_column="batch")
    assert list(cohort.samples["batch"].fillna("")) == ["a", "", "b", "b"]
    with pytest.raises(InputError, match="Set `batch_column` to one of"):
        load(tmp_path, batch_column="plate")
