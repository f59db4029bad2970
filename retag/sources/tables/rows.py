"""Tables and lists as people and spreadsheets save them: delimited text, or a workbook."""

import csv
import io
import logging
import re
from pathlib import Path
from typing import NamedTuple

from retag.errors import RetagError
from retag.sources.tables.workbooks import is_workbook, read_sheet

log = logging.getLogger(__name__)

_QUOTED = re.compile(r'"[^"]*"')
_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\r?\n', re.IGNORECASE)  # Excel's way to name the separator
_FENCE = re.compile(r"\A```\w*$|^```\s*\Z", re.MULTILINE)
_SAVE_AGAIN = "save it as UTF-8 (in Excel, 'CSV UTF-8')"
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


class Decoded(NamedTuple):
    text: str
    encoding: str


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise RetagError(f"cannot read {path}: {error.strerror}") from None


def decode(data: bytes, path: Path) -> Decoded:
    """The text of a file in UTF-8, in UTF-16 with its byte order mark, or in Windows-1252."""
    from bs4 import UnicodeDammit

    found = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text, encoding = found.unicode_markup or "", found.original_encoding or "utf-8"
    is_known = encoding.startswith(("utf", "windows-1252"))
    if text and (found.contains_replacement_characters or not is_known):
        raise RetagError(f"{path} is not UTF-8, UTF-16 or Windows-1252 text: {_SAVE_AGAIN}")
    if "\0" in text:
        raise RetagError(f"{path} holds a NUL byte, so it is not plain text: {_SAVE_AGAIN}")
    return Decoded(text, encoding)


def read_text(path: Path) -> str:
    """The text of a table or a list, with "\\n" at the ends of its lines.

    A workbook's sheet comes as lines with tabs between the cells. What copying from a web page
    adds is dropped: code fences and no-break spaces.
    """
    data = read_bytes(path)
    if is_workbook(data):
        text = _with_tabs(read_sheet(io.BytesIO(data), path).rows)
    else:
        text, encoding = decode(data, path)
        if encoding == "windows-1252":
            log.info("Read %s as Windows-1252. If its letters look wrong, %s.", path, _SAVE_AGAIN)
    return _FENCE.sub("", re.sub(r"\r\n?", "\n", text)).replace("\N{NO-BREAK SPACE}", " ")


def _with_tabs(rows: list[list[str]]) -> str:
    return "".join("\t".join(map(quote, row)) + "\n" for row in rows)


def quote(cell: str) -> str:
    """Put quotation marks around text that holds any of the separators."""
    return '"' + cell.replace('"', '""') + '"' if re.search(r'[,;|"\t\n]', cell) else cell


def read_rows(path: Path) -> list[list[str]]:
    """The rows of a workbook, or of a file with tabs, semicolons, commas or bars between cells.

    Cells are trimmed. Empty rows, empty columns at the left, empty cells at the end of a row and
    title rows (those with one cell, above the first with more) are dropped.
    """
    return parse_rows(read_text(path), path)


def parse_rows(text: str, path: Path) -> list[list[str]]:
    if hint := _HINT.match(text):
        separator, text = hint[1], text[hint.end() :]
    else:
        separator = commonest("\t;,|", _QUOTED.sub("", text[: 2**16]).split("\n"))
    rows = _split(text, separator, path)
    rows = rows[next((i for i, row in enumerate(rows) if _filled(row) > 1), 0) :]
    margin = min((next(i for i, cell in enumerate(row) if cell) for row in rows), default=0)
    return [row[margin:] for row in rows]


def commonest(separators: str, lines: list[str]) -> str:
    """The separator that is in the most lines; of equals, the first. A comma if there is none."""
    counts = {mark: sum(mark in line for line in lines) for mark in separators}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else ","


def _split(text: str, separator: str, path: Path) -> list[list[str]]:
    quoted_cell = rf'(?:^|{re.escape(separator)}) *"(?:[^"]|"")*+"'
    text = re.sub(f"({quoted_cell}) *", r"\1", text, flags=re.MULTILINE)  # csv refuses the spaces
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = [], 0
    try:
        for cells in reader:
            row = [unescape(cell).strip() for cell in cells]
            while row and not row[-1]:
                row.pop()
            if row:
                rows.append(row)
            line = reader.line_num
    except csv.Error as error:
        cause = "a cell is too long" if "limit" in str(error) else "check the quotation marks"
        raise RetagError(f"{path}, line {line + 1}: {cause} ({error})") from None
    return rows


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def escape(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
