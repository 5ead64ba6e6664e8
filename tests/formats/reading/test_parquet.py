import io
import sys

import pyarrow as pa
import pyarrow.parquet as pq

from tests.formats.tables import answers, items, refusal


def parquet(table):
    stream = io.BytesIO()
    pq.write_table(pa.table(table), stream, compression="zstd")
    return stream.getvalue()


def test_lists_conversations_and_nulls():
    turns = [{"role": "user", "content": "Hello"}]
    table = {"item": ["007", "7"], "rater": ["A", "A"], "harm": [4.0, None], "risks": [["work"], []]}
    content = parquet(table | {"messages": [turns, None], "__index_level_0__": [0, 1]})
    assert items(content, "a.parquet") == {"007": {"messages": turns}, "7": {}}
    assert answers(content, "a.parquet") == {
        ("007", "A", 1): {"harm": 4, "risks": ["work"]},
        ("7", "A", 1): {"risks": []},
    }


def test_small_files_that_unpack_past_the_limits_are_refused():
    assert "2,000,000 rows" in refusal(parquet({"item": pa.repeat(1, 2_000_001)}), "a.parquet")
    repeated = pa.DictionaryArray.from_arrays(pa.repeat(0, 4000), ["x" * 900_000])
    assert "500 MB once unpacked" in refusal(parquet({"item": range(4000), "text": repeated}), "a.parquet")
    nested = pa.ListArray.from_arrays([0, 4000], repeated)
    assert "500 MB once unpacked" in refusal(parquet({"item": [1], "tags": nested}), "a.parquet")
    assert "characters in a cell" in refusal(parquet({"item": [1], "text": ["x" * 5_000_000]}), "a.parquet")


def test_a_damaged_file_and_a_missing_extra(monkeypatch):
    content = parquet({"item": [1]})
    assert "damaged" in refusal(content[:-20], "a.parquet")
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    assert "dissensus[parquet]" in refusal(content, "a.parquet")
