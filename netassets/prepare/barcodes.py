"""The barcodes of TCGA and TARGET, such as TCGA-A1-A0SK-01A-11R-A084-07: patient, kind of sample, vial..."""

import re
from typing import Literal

Tissue = Literal["primary", "tumour", "normal"]

# Tools put words before and after.
BARCODE = re.compile(
    r"(?:.*-)?(?P<whole>(?P<patient>TCGA-\w{2}-\w{4}|TARGET-\d\d-\w{6})(?:-(?P<code>\d\d)[A-Z]?"
    r"(?:-\d\d[A-Z]-(?P<plate>\w{4})(?=-|$))?(?:-.*)?)?)"
)
PRIMARY_CODES = ("01", "03", "09")  # solid, in blood, in bone marrow
NORMAL_CODES = range(10, 30)  # with the control analytes


def barcode(name: str, part: str = "whole") -> str | None:
    """The barcode in a name, as its publisher spells it. A sample's begins with its patient's."""
    match = BARCODE.fullmatch(re.sub(r"[\W_]", "-", name.upper()))  # R and MATLAB rewrite the dashes
    return match[part] if match else None


def barcode_patient(name: str) -> str | None:
    return barcode(name, "patient")


def barcode_plate(name: str) -> str | None:
    """Only an aliquot's barcode has one."""
    return barcode(name, "plate")


def barcode_tissue(name: str) -> Tissue | None:
    """`tumour` is any that is not primary: a recurrence or a metastasis."""
    if (code := barcode(name, "code")) is None:
        return None
    return "primary" if code in PRIMARY_CODES else "normal" if int(code) in NORMAL_CODES else "tumour"
