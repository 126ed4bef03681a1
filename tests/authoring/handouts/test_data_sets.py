import gzip

import numpy as np
import pytest

from autograder.checkkit import read_table


@pytest.fixture
def read(tmp_path):
    def table(content):
        (tmp_path / "data").mkdir()
        (tmp_path / "data" / "mine.csv.gz").write_bytes(content)
        return read_table("mine", str(tmp_path / "assignments" / "mine" / "mine_tools.py"))

    return table


def test_a_table_as_a_spreadsheet_saves_it(read):
    table = read(gzip.compress('\ufeffage,name\r\n3,"Ng, Zoë"\r\n,Bo\r\n,\r\n\r\n'.encode()))
    assert list(table) == ["age", "name"]
    np.testing.assert_array_equal(table["age"], [3, np.nan])
    assert table["name"].tolist() == ["Ng, Zoë", "Bo"]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"a,b\n1,2\n", "compressed by gzip"),
        (gzip.compress("a\né\n".encode("latin-1"), mtime=0), "must be UTF-8"),
        (gzip.compress(b"a,b\n1,2\n3\n", mtime=0), "row 3 has 1 cells"),
        (gzip.compress(b"a,a\n1,2\n", mtime=0), "a different name for each column"),
    ],
    ids=["plain", "latin-1", "ragged", "repeated"],
)
def test_a_bad_table_is_named_with_the_cause(content, said, read):
    with pytest.raises(ValueError, match=f"mine.csv.gz.*{said}"):
        read(content)
