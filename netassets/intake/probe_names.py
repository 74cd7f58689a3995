"""Telling the probes of an array, and controls, by their names."""

import re
from collections.abc import Sequence

# Affymetrix, Illumina and Agilent.
PROBE = re.compile(r"(?!ENSG)\S+_[as]t|ILMN_\d+|A_\d\d_P\d+|TC\w+\.hg\.\d+")
CONTROL = re.compile(
    r"(?i:(?:gSpikein_)?ERCC[-_.]\d{5}|SIRV\d|AFFX[-_.]).*"  # spike-ins, and Affymetrix
    r"|(?:POS|NEG)_[A-H](?:\(.*\))?|NegProbe.*"  # NanoString
    r"|GE_BrightCorner|DarkCorner\d?|NegativeControl|ETG\d\d_\d+|DCP_\d+_\d+"  # Agilent
    r"|(?:\([-+]\))?(?:E1A_r60_|3xSLv1|eQC-).*"
    r"|(?i:(?:permuted_)?negative|phage_lambda_genome.*|biotin|cy3_hyb|low_stringency_hyb)"  # Illumina
)


def look_like_probes(rows: Sequence[str]) -> bool:
    return 2 * sum(row.isdecimal() or bool(PROBE.fullmatch(row)) for row in rows) > len(rows)
