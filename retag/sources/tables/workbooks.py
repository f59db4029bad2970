"""Excel workbooks, of which retag reads the first visible sheet that is not empty."""

import datetime
import io
import logging
import warnings
from pathlib import Path
from typing import Any, NamedTuple

from retag.errors import RetagError
from retag.sources.tables.text import read_bytes

log = logging.getLogger(__name__)

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class Sheet(NamedTuple):
    title: str
    rows: list[list[str]]
    """The text of every cell, from A1. Rows may differ in length."""


def is_workbook(path: Path) -> bool:
    """Whether the file is in a spreadsheet program's own format, whatever its name."""
    return read_bytes(path, 4).startswith((_ZIP, _OLD_EXCEL))


def read_sheet(path: Path) -> Sheet:
    """The table in a workbook. A formula gives the value that Excel last saved for it."""
    from openpyxl import load_workbook

    file = io.BytesIO(read_bytes(path))  # given a path, openpyxl would go by its suffix
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and other parts it skips
            book = load_workbook(file, read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            sheets = (Sheet(sheet.title, _rows(sheet)) for sheet in visible)
            first = next((sheet for sheet in sheets if any(map(any, sheet.rows))), Sheet("", []))
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise
        raise RetagError(
            f"{path} is damaged, has a password, or is not an .xlsx workbook: "
            "save it again as .xlsx or CSV"
        ) from None
    if len(visible) > 1:
        log.info("%s has several sheets. Reading %r.", path, first.title)
    return first


def _rows(sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # some programs state a wrong size
    return [[cell_text(value) for value in row] for row in sheet.iter_rows(values_only=True)]


def cell_text(value: object) -> str:
    """A cell's value as a person would have typed it: 7 for 7.0, and a date without 00:00."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    elif isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    return "" if value is None else str(value)
