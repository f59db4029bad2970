"""One-hot tables: a column for each class, in which a mark says whether a photo has it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from retag.errors import RetagError
from retag.sources.tables.rows import Row

_YES = re.compile(r"\+?1([.,]0+)?|true|wahr|vrai|verdadero|yes|y|x|[✓✔]", re.IGNORECASE)
_NO = re.compile(r"(0|-1)([.,]0+)?|false|falsch|faux|falso|no|n|nan|-|", re.IGNORECASE)
_BOOKKEEPING = re.compile(r"|unnamed\d+|index|id|k?fold|split|is(train|val|valid|test)")
MOSTLY = 0.8
"""A column in which this share of the cells are marks is a class, and its other cells are slips."""


@lru_cache(maxsize=256)
def is_yes(cell: str) -> bool:
    return bool(_YES.fullmatch(cell))


def is_mark(cell: str) -> bool:
    return bool(_YES.fullmatch(cell) or _NO.fullmatch(cell))


def marked_columns(names: Sequence[str], rows: Sequence[Row]) -> list[int]:
    """The columns that mostly hold marks. `names` are the headings, as `Headings` has them."""
    columns = []
    for column, name in enumerate(names):
        cells = Counter(filter(None, (row.cell(column) for row in rows)))
        marks = sum(times for cell, times in cells.items() if is_mark(cell))
        if marks and marks >= MOSTLY * cells.total() and not _BOOKKEEPING.fullmatch(name):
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
    """How the table most often spells yes and no."""
    cells = Counter(row.cell(column) for row in rows for column in columns)
    return {True: "1", False: "0"} | {is_yes(c): c for c, _ in reversed(cells.most_common())}
