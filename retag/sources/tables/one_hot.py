"""One-hot tables: a column for each class, in which a mark says whether a photo has it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from retag.errors import RetagError
from retag.sources.tables.rows import Row

_YES = ("true", "wahr", "vrai", "verdadero", "yes", "y", "x", "✓", "✔")
_NO = ("false", "falsch", "faux", "falso", "no", "n", "nan", "-", "")
_NUMBERS: dict[float, bool] = {1: True, 0: False, -1: False}
_BOOKKEEPING = re.compile(r"|unnamed\d+|index|id|k?fold|split|is(train|val|valid|test)")
MOSTLY = 0.8
"""A column is a class if this share of its cells are marks, or all but one. The rest are slips."""


def is_yes(cell: str) -> bool:
    return _meaning(cell) is True


def is_zero(cell: str) -> bool:
    return cell.startswith("0") and _meaning(cell) is False


def is_mark(cell: str) -> bool:
    return _meaning(cell) is not None


@lru_cache(maxsize=256)
def _meaning(cell: str) -> bool | None:
    if cell.lower() in _YES + _NO:
        return cell.lower() in _YES
    try:
        return _NUMBERS.get(float(cell.replace(",", ".")))
    except ValueError:
        return None


def marked_columns(names: Sequence[str], rows: Sequence[Row]) -> list[int]:
    """Return the columns that mostly hold marks. `names` are those of `Headings`."""
    columns = []
    for column, name in enumerate(names):
        cells = Counter(filter(None, (row.cell(column) for row in rows)))
        marks = sum(times for cell, times in cells.items() if is_mark(cell))
        is_marked = marks >= min(MOSTLY * cells.total(), max(cells.total() - 1, 2))
        if marks and is_marked and not _BOOKKEEPING.fullmatch(name):
            columns.append(column)
    return columns


def check_marks(classes: dict[int, str], rows: Sequence[Row], path: Path) -> None:
    for column, name in classes.items():
        if odd := {cell for cell in {row.cell(column) for row in rows} if not is_mark(cell)}:
            row = next(row for row in rows if row.cell(column) in odd)
            raise RetagError(
                f"{path}, line {row.lines.start}: the column {name!r} must hold 1 or 0, "
                f"not {row.cell(column)[:40]!r}"
            )


def usual_marks(columns: Sequence[int], rows: Sequence[Row]) -> dict[bool, str]:
    """Return how the table most often spells yes and no."""
    cells = Counter(row.cell(column) for row in rows for column in columns)
    return {True: "1", False: "0"} | {is_yes(c): c for c, _ in reversed(cells.most_common())}
