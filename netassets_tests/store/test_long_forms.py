import io

import numpy as np
import pandas as pd

from netassets.pipeline.datasets import in_blocks
from netassets.pipeline.engine.in_memory import HeldOutput
from netassets.schema import TABLES
from netassets.store.database import database_in_memory
from netassets.store.parquet import write_table


def output_of(**tables):
    contents = {}
    for name, frame in tables.items():
        write_table(buffer := io.BytesIO(), frame, TABLES[name])
        contents[f"{name}.parquet"] = buffer.getvalue()
    return HeldOutput({name: len(frame) for name, frame in tables.items()}, contents, [])


def test_the_long_tables_hold_every_value_under_its_names_and_a_gap_as_null():
    rng, outputs, matrices = np.random.default_rng(0), [], {}
    for cohort, samples, genes in (("a", 130, ["TP53", "ESR1"]), ("b", 64, ["ESR1", "MDM2", "TP53"])):
        matrix = pd.DataFrame(rng.random((len(genes), samples), np.float32), genes).add_prefix("s")
        matrix.iloc[1, -1] = np.nan
        names = (
            matrix.index.to_numpy(object),
            np.full(samples, cohort, object),
            matrix.columns.to_numpy(object),
        )
        blocks, positions = in_blocks(matrix.to_numpy(), *names)
        outputs.append(output_of(raw_blocks=blocks.assign(cohort=cohort), raw_positions=positions))
        matrices[cohort] = matrix
    database = database_in_memory([*outputs, output_of(expression_blocks=blocks, block_positions=positions)])

    for table, cohort in (("raw_expression", "a"), ("raw_expression", "b"), ("corrected_expression", "b")):
        long = database.sql(f"FROM {table} WHERE cohort = '{cohort}'").df()
        assert list(long) == TABLES[table].names and len(long) == matrices[cohort].size
        wide = long.pivot(index="gene", columns="sample", values="value").reindex_like(matrices[cohort])
        np.testing.assert_array_equal(wide, matrices[cohort])
    assert database.sql("SELECT count(*) FROM raw_expression WHERE value IS NULL").fetchall() == [(2,)]
