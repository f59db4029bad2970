"""A table of tags in rows and columns: which columns hold what, and each row's tags."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from retag.errors import RetagError, some_of
from retag.sources.classes import class_names
from retag.sources.folder import names_a_photo
from retag.sources.tables import one_hot
from retag.sources.tables.headings import Headings, photo_column, read_headings
from retag.sources.tables.lists import ListStyle, Printed, list_styles, separated_style
from retag.sources.tables.rows import Grid, Row

log = logging.getLogger(__name__)

MAX_TITLE_ROWS = 20
_TOTALS = ("total", "totals", "grand total", "sum")
"""How a last row begins that adds up the others."""


class Entry(NamedTuple):
    """What one row or record says."""

    line: int
    photo: str
    tags: Sequence[str]
    unconfirmed: Sequence[str] = ()
    """In a table that retag wrote, those of the tags that no person stands for."""
    split: str = ""


@dataclass(frozen=True)
class ColumnTable:
    path: Path
    grid: Grid
    rows: list[Row]
    """Those under the headings."""
    headings: Headings
    photo: int
    lists: dict[int, ListStyle] = field(default_factory=dict)
    """How each of these columns lists its tags."""
    one_hot: dict[int, str] = field(default_factory=dict)
    """The name of the class that each of these columns marks."""

    @cached_property
    def single(self) -> list[int]:
        return [column for column in self.headings.single if column not in self.lists]

    def named_rows(self) -> Iterator[tuple[str, Row]]:
        return ((row.cell(self.photo), row) for row in self.rows)

    def entries(self) -> Iterator[Entry]:
        split = self.headings.split
        for row in self.rows:
            named = dict(zip(self.headings.names, row.cells, strict=False))
            if named.get("action") == "remove":  # the table is a tags.csv
                continue
            tags, unconfirmed = self.tags_of(row), []
            if named.get("action") == "add" and "reviewed" in self.headings.names:
                unconfirmed = [] if named.get("reviewed") else tags
            elif named.get("unconfirmed"):
                style = next(iter(self.lists.values()), separated_style([]))
                unconfirmed = self._split(style, named["unconfirmed"], row)
            in_split = "" if split is None or split in self.one_hot else row.cell(split)
            yield Entry(row.lines.start, row.cell(self.photo), tags, unconfirmed, in_split)

    def denies(self, row: Row) -> bool:
        """Return whether the row says that its class is not in the photo."""
        column = self.headings.confidence
        return column is not None and one_hot.is_zero(row.cell(column))

    def tags_of(self, row: Row) -> list[str]:
        if self.denies(row):
            return []
        tags = [name for column, name in self.one_hot.items() if one_hot.is_yes(row.cell(column))]
        tags += (row.cell(column) for column in self.single)
        for column in self.lists:
            tags += self.list_in(row, column)
        return list(filter(None, tags))

    def list_in(self, row: Row, column: int) -> list[str]:
        """A list in the last column may lack its quotation marks, and run on into more cells."""
        style = self.lists[column]
        beyond = row.cells[column + 1 :] if column == len(self.headings.names) - 1 else []
        if isinstance(style, Printed):
            return self._split(style, ", ".join([row.cell(column), *beyond]), row)
        return list(filter(None, [*style.split(row.cell(column)), *beyond]))

    def _split(self, style: ListStyle, cell: str, row: Row) -> list[str]:
        try:
            return style.split(cell)
        except ValueError as error:
            raise RetagError(f"{self.path}, line {row.lines.start}: {error}: {cell[:60]}") from None


def find_columns(grid: Grid, path: Path) -> ColumnTable:
    """Find the row of headings, or see that the table needs none."""
    rows = grid.rows
    for top, row in enumerate(rows[:MAX_TITLE_ROWS]):
        if any(map(names_a_photo, row.cells)):
            break
        body = [other for other in rows[top + 1 :] if other.cells != row.cells]
        if body and body[-1].cells[0].lower().strip(":") in _TOTALS:
            body.pop()
        if table := under_headings(grid, row.cells, body, path):
            _check_widths(table)
            return table
    if not all(names_a_photo(row.cells[0]) for row in rows):
        raise RetagError(
            f"{path} needs a row of headings: 'photo', and 'tag' (one a row), 'tags' (a list) or a "
            f"column of 1 and 0 for each class. It begins with {', '.join(rows[0].cells)[:60]!r}"
        )
    # Without headings, each row is a photo and its tags, in a cell each or in one list.
    width = max(len(row.cells) for row in rows)
    if width > 2 and all(one_hot.is_mark(cell) for row in rows for cell in row.cells[1:]):
        raise RetagError(f"{path} needs a row of headings that names the class of each column")
    is_listed = width <= 2 and len({row.cells[0] for row in rows}) == len(rows)
    headings = read_headings(["photo", *(["tags"] if is_listed else ["tag"] * max(width - 1, 1))])
    return ColumnTable(path, grid, rows, headings, 0, list_styles(rows, headings, 0, path))


def under_headings(grid: Grid, cells: list[str], rows: list[Row], path: Path) -> ColumnTable | None:
    """Return the table of `rows` under `cells`, or None if those are not its headings."""
    headings = read_headings(cells)
    marked = one_hot.marked_columns(headings.names, rows)
    # A class may be called "label" or "picture", but one column of 0 and 1 may also be the label.
    tagged = set(headings.tag_columns)
    is_one_hot = set(marked) >= tagged and len(marked) > (2 if tagged else 0)
    classes = marked if is_one_hot else []
    photo = photo_column(["" if i in classes else name for i, name in enumerate(headings.names)])
    if rows and not names_a_photo("" if photo is None else rows[0].cell(photo)):
        by_content = (i for i, cell in enumerate(rows[0].cells) if names_a_photo(cell))
        photo = next((i for i in by_content if i not in tagged and i < len(cells)), photo)
    if photo is None or not (classes or tagged):
        return None
    if not is_one_hot:
        lists = list_styles(rows, headings, photo, path)
        return ColumnTable(path, grid, rows, headings, photo, lists)
    if read_headings(rows[0].cells).photo is not None:  # these cells were a title
        return None
    names = class_names({column + 1: cells[column] for column in classes}, path)
    marks = {column: names[column + 1] for column in classes}
    one_hot.check_marks(marks, rows, path)
    if others := [cell for i, cell in enumerate(cells) if cell and i not in (photo, *classes)]:
        unread = some_of(others)
        log.info("%s: these columns are not 1 and 0, so they are no classes: %s", path, unread)
    return ColumnTable(path, grid, rows, headings._replace(single=[], listed=[]), photo, {}, marks)


def _check_widths(table: ColumnTable) -> None:
    width = len(table.headings.names)
    for row in () if width - 1 in table.lists else table.rows:
        if len(row.cells) > width:
            raise RetagError(
                f"{table.path}, line {row.lines.start}: the row of {row.cell(table.photo)} has "
                "more cells than there are headings. "
                "Put a tag that holds the separator in quotation marks, or head a list 'tags'"
            )
