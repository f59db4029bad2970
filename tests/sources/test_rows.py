"""One reader serves tags, answers and word lists, however Excel saved them."""

import datetime

import openpyxl
import pytest

from retag.sources.tables.rows import read_numbered_rows, read_rows
from retag.sources.tables.word_lists import read_word_list

ROWS = [["photo", "tag"], ["a.jpg", "Ölüdeniz"], ["b.jpg", "“café” à 5 €"]]


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_every_unicode_encoding_of_excel_gives_the_same_rows(tmp_path, encoding, line_end):
    (tmp_path / "t").write_bytes(line_end.join(map("\t".join, ROWS)).encode(encoding))
    assert read_rows(tmp_path / "t") == ROWS


def test_a_workbook_gives_its_first_visible_table_as_typed(tmp_path):
    rows = [["My photos"], [], [None, "photo", "tag"], [None, "a.jpg", 'Portland, "Maine"']]
    rows += [[None, "b.jpg", value] for value in (2019.0, 1.5, datetime.date(2020, 5, 1), "007")]
    path = save_workbook(
        tmp_path / "t.xlsx", hidden=[["x", "y"]] * 2, note=[["Hi"]], tags=rows, later=[["z", "z"]]
    )
    assert read_rows(path) == [
        ["photo", "tag"],
        ["a.jpg", 'Portland, "Maine"'],
        *(["b.jpg", tag] for tag in ("2019", "1.5", "2020-05-01", "007")),
    ]


def test_a_cell_of_a_workbook_is_one_word_of_a_list(tmp_path):
    path = save_workbook(tmp_path / "t.xlsx", words=[["Portland, Maine"], ["café"]])
    assert read_word_list(path) == ["Portland, Maine", "café"]


def test_rows_know_where_they_stand_in_the_file(tmp_path):
    (tmp_path / "t.csv").write_text('sep=;\nTitle\n\na;b\n"two\nlines";c\nd;e\n')
    rows = [["a", "b"], ["two\nlines", "c"], ["d", "e"]]
    assert read_numbered_rows(tmp_path / "t.csv") == list(zip([4, 5, 7], rows, strict=True))
    path = save_workbook(tmp_path / "t.xlsx", tags=[["Title"], [], *rows])
    assert read_numbered_rows(path) == list(zip([3, 4, 5], rows, strict=True))
