"""Tables and lists as people and spreadsheets save them: delimited text, or a workbook."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from retag.errors import RetagError
from retag.sources.tables.text import read_decoded
from retag.sources.tables.workbooks import is_workbook, read_sheet

_QUOTED = re.compile(r'"[^"]*"')
_HINT = re.compile(r'"?sep=(.)"?[,;\t]*$', re.IGNORECASE | re.MULTILINE)  # Excel's separator
_FENCE = re.compile(r"\A```\w*$|^```\s*\Z", re.MULTILINE)
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


class Row(NamedTuple):
    cells: list[str]
    """Trimmed, without the table's empty margin at the left and the empty cells at the end."""
    lines: range
    """The numbers of its lines in the file, or that of its row in the sheet, counted from 1."""
    stored: list[str]
    """The cells after the margin, as the file has them."""

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Grid(NamedTuple):
    rows: list[Row]
    separator: str
    margin: int
    """The number of empty columns at the left."""


def read_text(path: Path) -> str:
    """Return the text of a table or a list, with a line feed at the end of each line.

    A workbook's sheet comes as lines with tabs between the cells. What copying from a web page
    adds is dropped: code fences and no-break spaces.
    """
    if is_workbook(path):
        text = "".join("\t".join(map(quote, row)) + "\n" for row in read_sheet(path).rows)
    else:
        text = read_decoded(path).text
    return _FENCE.sub("", re.sub(r"\r\n?", "\n", text)).replace("\N{NO-BREAK SPACE}", " ")


def read_rows(path: Path) -> list[list[str]]:
    """Return the rows of a workbook, or of text whose separator is a tab, `;`, `,` or `|`.

    Cells are trimmed. Empty rows, empty columns at the left, empty cells at the end of a row and
    title rows (those with one cell, above the first with more) are dropped.
    """
    return [cells for _, cells in read_numbered_rows(path)]


def read_numbered_rows(path: Path) -> list[tuple[int, list[str]]]:
    """Return the rows of `read_rows`, each with the number of the line where it starts."""
    return [(row.lines.start, row.cells) for row in parse_grid(read_text(path), path).rows]


def parse_grid(text: str, path: Path) -> Grid:
    """Return the table in `text`, which `read_text` gave for `path`."""
    if is_workbook(path):
        records = enumerate(_split(text, "\t", path), 1)
        return _trimmed(((cells, range(row, row + 1)) for row, (cells, _) in records), "\t")
    if hint := _HINT.match(text):
        separator, text = hint[1], text[hint.end() :]
    else:
        separator = commonest("\t;,|", _QUOTED.sub("", text[: 2**16]).split("\n"))
    return _trimmed(_split(text, separator, path), separator)


def commonest(separators: str, lines: list[str]) -> str:
    """Return the separator that is in the most lines; of equals, the first; of none, a comma."""
    counts = {mark: sum(mark in line for line in lines) for mark in separators}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else ","


def _split(text: str, separator: str, path: Path) -> Iterator[tuple[list[str], range]]:
    """Yield each record's cells, and the numbers of its lines."""
    quoted_cell = rf'(?:^|{re.escape(separator)}) *"(?:[^"]|"")*+"'
    text = re.sub(f"({quoted_cell}) *", r"\1", text, flags=re.MULTILINE)  # csv refuses the spaces
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield cells, range(line, reader.line_num + 1)
            line = reader.line_num + 1
    except csv.Error as error:
        cause = "a cell is too long" if "limit" in str(error) else "check the quotation marks"
        raise RetagError(f"{path}, line {line}: {cause} ({error})") from None


def _trimmed(records: Iterable[tuple[list[str], range]], separator: str) -> Grid:
    rows = []
    for stored, lines in records:
        cells = [unescape(cell).strip() for cell in stored]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(cells, lines, stored))
    rows = rows[next((i for i, row in enumerate(rows) if sum(map(bool, row.cells)) > 1), 0) :]
    margin = min((next(i for i, cell in enumerate(row.cells) if cell) for row in rows), default=0)
    for row in rows:
        del row.cells[:margin], row.stored[:margin]
    return Grid(rows, separator, margin)


def quote(cell: str, separator: str = ",") -> str:
    """Put quotation marks around text that holds any of the separators."""
    is_plain = separator not in cell and not re.search(r'[,;|"\t\n]', cell)
    return cell if is_plain else '"' + cell.replace('"', '""') + '"'


def escape(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
