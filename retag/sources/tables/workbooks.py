"""Excel workbooks, of which retag reads the first visible sheet that is more than a note."""

import datetime
import io
import logging
import re
import warnings
from collections.abc import Iterable, Mapping
from functools import partial
from html import escape
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from retag.errors import RetagError
from retag.sources.tables.text import read_bytes

log = logging.getLogger(__name__)

MAX_NOTE_ROWS = 12
_FORMULA_CELL = re.compile(r'<c r="(\w+)"( s="\d+"|)>(<f[^<]*(?:</f>)?)<v(?: ?/|></v)></c>')
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class Sheet(NamedTuple):
    title: str
    rows: list[list[str]]
    """The text of every cell, from A1. Rows may differ in length."""


def is_workbook(path: Path) -> bool:
    """Return whether the file is in a spreadsheet program's own format, whatever its name."""
    return read_bytes(path, 4).startswith((_ZIP, _OLD_EXCEL))


def read_sheet(path: Path) -> Sheet:
    """Return the table in a workbook. A formula gives the value that Excel last saved for it."""
    from openpyxl import load_workbook

    file = io.BytesIO(read_bytes(path))  # given a path, openpyxl would go by its suffix
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and other parts it skips
            book = load_workbook(file, read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            first = _first_table(Sheet(sheet.title, _rows(sheet)) for sheet in visible)
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise
        raise RetagError(
            f"{path} is damaged, has a password, or is not an .xlsx workbook: "
            "save it again as .xlsx or CSV"
        ) from None
    if len(visible) > 1:
        log.info("%s has several sheets. Reading %r.", path, first.title)
    return first


def _first_table(sheets: Iterable[Sheet]) -> Sheet:
    """A sheet with only a title or a few sentences is passed over, if another has more."""
    notes = []
    for sheet in sheets:
        rows = [cells for row in sheet.rows if (cells := list(filter(None, row)))]
        is_prose = any(len(cell.split()) > 3 for row in rows for cell in row)
        if sum(len(row) > 1 for row in rows) > 1 or len(rows) > (MAX_NOTE_ROWS if is_prose else 2):
            return sheet
        notes += [sheet] if rows else []
    return notes[0] if notes else Sheet("", [])


def _rows(sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # some programs state a wrong size
    return [[cell_text(value) for value in row] for row in sheet.iter_rows(values_only=True)]


def cell_text(value: object) -> str:
    """Return a cell's value as a person would type it: 7 for 7.0, and a date without 00:00."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    elif isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    return "" if value is None else str(value)


def edited_workbook(
    path: Path, changed: Mapping[int, list[str] | None], appended: list[list[str]], last_row: int
) -> bytes:
    """Return a copy of the workbook, with other cells or none in the rows of these numbers.

    The `appended` rows follow `last_row`. Only cells whose text changes are touched.
    """
    from openpyxl import load_workbook

    title, old = read_sheet(path)
    with warnings.catch_warnings(action="ignore"):
        book = load_workbook(io.BytesIO(read_bytes(path)))
        results = load_workbook(io.BytesIO(read_bytes(path)), data_only=True)
    sheet = book[title]
    stored = (value for row in sheet.iter_rows(values_only=True) for value in row)
    values = {cell_text(value): value for value in stored}  # so that the label 7 stays a number
    for number, cells in [*changed.items(), *enumerate(appended, last_row + 1)]:
        before = old[number - 1] if number <= len(old) else []
        for column, (then, now) in enumerate(zip_longest(before, cells or before, fillvalue=""), 1):
            if now.split() != then.split():
                cell = sheet.cell(number, column)
                cell.value = values.get(now, now) if now else None
                cell.data_type = "s" if isinstance(cell.value, str) else cell.data_type
    for version in (sheet, results[title]):
        _delete_rows(version, sorted(number for number, cells in changed.items() if cells is None))
    book.save(saved := io.BytesIO())
    return _with_results(saved, results)


def _with_results(saved: io.BytesIO, results: Any) -> bytes:
    """Return the workbook with the last value of each formula, which openpyxl does not write.

    Readers such as pandas have only those. A spreadsheet program computes them again.
    """
    from openpyxl.utils.datetime import to_excel

    def filled(sheet: Any, cell: re.Match[str]) -> str:
        result = sheet[cell[1]]
        if result.value is None:
            return cell[0]
        value = to_excel(result.value, results.epoch) if result.is_date else result.value
        kind = {"s": "str", "d": "n"}.get(result.data_type, result.data_type)
        text = escape(str(int(value) if kind == "b" else value), quote=False)
        return f'<c r="{cell[1]}"{cell[2]} t="{kind}">{cell[3]}<v>{text}</v></c>'

    sheets = {f"xl/worksheets/sheet{n}.xml": sheet for n, sheet in enumerate(results.worksheets, 1)}
    with ZipFile(saved) as old, ZipFile(whole := io.BytesIO(), "w", ZIP_DEFLATED) as new:
        for name in old.namelist():
            data = old.read(name)
            if name in sheets:
                data = _FORMULA_CELL.sub(partial(filled, sheets[name]), data.decode()).encode()
            new.writestr(name, data)
    return whole.getvalue()


def _delete_rows(sheet: Any, numbers: list[int]) -> None:
    """Moves each row once, and its formulas with it, which openpyxl's `delete_rows` does not."""
    from openpyxl.worksheet.cell_range import CellRange

    height, width = sheet.max_row, sheet.max_column
    for gone, (above, below) in enumerate(pairwise([*numbers, height + 1]), 1):
        if below > above + 1:
            between = CellRange(min_col=1, min_row=above + 1, max_col=width, max_row=below - 1)
            sheet.move_range(between, rows=-gone, translate=True)
    if numbers:
        sheet.delete_rows(height - len(numbers) + 1, len(numbers))
