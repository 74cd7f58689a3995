"""Finds a signature of a few genes, which scores one sample alone."""

from collections.abc import Iterator
from pathlib import Path

from netassets.catalogue.feature_types import parse_features
from netassets.catalogue.method import Method
from netassets.core.jobs import Job
from netassets.core.spreadsheet import tab_separated
from netassets.pipeline.checks import skipped_nothing
from netassets.pipeline.contract import Inputs, Outputs, Stage
from netassets.pipeline.datasets import EXPRESSION
from netassets.pipeline.stages import model
from netassets.store.folder import SIGNATURE, SIGNATURE_TABLE
from netassets.study.model import Study
from netassets.study.stages import Signature


def declare(study: Study) -> Iterator[Stage]:
    if signature := study.signature:
        shared, files = model.shared_declarations(study, signature.genes_of, "signature")
        yield Stage(
            "signature",
            "new_patients",
            "A few genes and a formula that score one sample alone, with their accuracy at each size.",
            compute,
            version=2,
            tables=("signature", "signature_curve", "signature_model", "input_notes"),
            upstream=EXPRESSION,
            settings=lambda _: {"signature": signature, **shared},
            files=lambda *_: files,
            methods=lambda _: [Method.of(parse_features("signature", []), signature_genes=signature.genes)],
            units={"signature curve": 1, **model.UNITS},
            checks=(skipped_nothing,),
        )


def compute(
    inputs: Inputs, signature: Signature, name: str, seed: int, gene_table: Path | None = None
) -> Job[Outputs]:
    from netassets.prediction import model_file, signature_model
    from netassets.prediction.final_model import FinalModel

    def with_files(fitted: FinalModel) -> Outputs:
        if fitted.model is None:
            return Outputs(fitted.tables)
        formula = tab_separated(fitted.tables["signature"][["gene", "weight"]])
        return Outputs(
            fitted.tables, {SIGNATURE: model_file.to_bytes(fitted.model), SIGNATURE_TABLE: formula}
        )

    return model.planned(signature_model.plan, inputs, signature, name, seed, gene_table).then(with_files)
