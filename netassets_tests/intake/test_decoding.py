import gzip
import io
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netassets.sources import decoding
from netassets.sources.files import open_text
from netassets.sources.table import open_table

PLAIN = "".join(f"S{at}\t{at}\n" for at in range(60_000))  # several blocks


@pytest.mark.parametrize("pack", [bytes, partial(gzip.compress, compresslevel=1)], ids=["plain", "gzip"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_a_first_accent_far_down_a_file_is_read_as_written(tmp_path, encoding, pack):
    written = f"{PLAIN}Müller €\t1\n{PLAIN}décédé"
    (tmp_path / "table").write_bytes(pack(written.encode(encoding)))
    with open_text(tmp_path / "table") as text:
        assert text.read() == written


def test_a_late_windows_accent_is_noted(tmp_path):
    (tmp_path / "t.tsv").write_bytes(f"name\tage\n{PLAIN}Müller\t1\n".encode("cp1252"))
    table = open_table(tmp_path / "t.tsv")
    assert list(table.blocks())[-1].column(0)[-1].as_py() == "Müller"
    assert table.notes["files read as windows-1252 text"] == ["t.tsv"]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.text("a\t\né β😀\u4e2d\ufeff", max_size=400),
    st.sampled_from(["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]),
)
def test_no_character_is_cut_between_blocks(body, encoding):
    mark = "" if encoding == "utf-8" else "\ufeff"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decoding, "BLOCK_BYTES", 8)
        assert decoding.Text(io.BytesIO(f"{mark}gene{body}".encode(encoding))).read() == f"gene{body}"
