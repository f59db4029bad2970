import pytest

from retag.errors import RetagError
from retag.sources.tables.tag_counts import read_tag_counts
from retag.tags.vocabulary import Vocabulary


def read(folder, count):
    path = folder / "counts.csv"
    path.write_text(f"tag,other,photos\n,,1000000\nsky,,{count}\n")
    return read_tag_counts(path, Vocabulary(["sky"], [("sky",)]))[0][0, 0]


@pytest.mark.parametrize(
    ("cell", "count"), [("2", 2), ("2.0", 2), ("2.00", 2), ("2.5E+05", 250_000)]
)
def test_counts_as_spreadsheets_write_them(tmp_path, cell, count):
    assert read(tmp_path, cell) == count


@pytest.mark.parametrize("cell", ["2.000", '"2,000"', "2.5", "-2", "nan", ""])
def test_a_count_that_is_ambiguous_or_not_whole_is_refused(tmp_path, cell):
    with pytest.raises(RetagError, match="plain whole number"):
        read(tmp_path, cell)
