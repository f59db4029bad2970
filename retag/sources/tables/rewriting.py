"""A table in rows and columns, written again with corrected tags and all else as it was."""

import csv
import io
import re
from collections.abc import Iterable
from itertools import zip_longest

from retag.errors import RetagError
from retag.keywords import clean_text, fold
from retag.sources.corrections import Correction
from retag.sources.tables import one_hot
from retag.sources.tables.columns import ColumnTable
from retag.sources.tables.rows import Row, escape
from retag.sources.tables.text import read_decoded
from retag.sources.tables.workbooks import edited_workbook, is_workbook

Cells = list[str]


class RowEditor:
    """Takes the corrections photo by photo, and then gives the new file."""

    def __init__(self, table: ColumnTable, rows_by_photo: Iterable[list[Row]]) -> None:
        self._table, self._width = table, len(table.headings.names)
        self._changed: dict[range, Cells | None] = {}
        """By its lines, the new cells of each row that changes, or None if it goes."""
        self._appended: list[Cells] = []
        self._marks = one_hot.usual_marks(list(table.one_hot), table.rows)
        self._spellings = {
            fold(clean_text(row.cell(column))): row.stored[column].strip()
            for row in table.rows
            for column in table.single
            if row.cell(column)
        }
        repeated = [rows for rows in rows_by_photo if len(rows) > 1]
        self._of_the_photo = [
            column
            for column in set(range(self._width)) - {*table.single, table.headings.confidence}
            if column in (table.photo, table.headings.split)
            or (repeated and all(len({row.cell(column) for row in rows}) == 1 for rows in repeated))
        ]

    def blank(self, photo: str) -> Row:
        """Return a row with no tag, for a photo that the table does not name."""
        cells = [self._marks[False] if i in self._table.one_hot else "" for i in range(self._width)]
        cells[self._table.photo] = photo
        if (confidence := self._table.headings.confidence) is not None:
            cells[confidence] = "1"
        return Row(cells, range(0), list(map(self._safe, cells)))

    def correct(self, rows: list[Row], correction: Correction) -> None:
        """Edit one photo's rows. Labels for which they have no room get rows at the end."""
        if correction.is_left_out:
            edited: list[Cells | None] = [None] * len(rows)
        elif self._table.one_hot:
            edited = [self._marked(row, correction) for row in rows]
        else:
            edited = self._relabelled(rows, correction)
        margin = [""] * self._table.grid.margin
        for row, cells in zip_longest(rows, edited):
            if not (row and row.lines):
                self._appended += [margin + cells] if cells else []
            elif cells != self._stored(row):
                self._changed[row.lines] = cells and margin + cells

    def content(self) -> bytes:
        """Return the whole new file, in the encoding and with the separator of the old one."""
        path, grid = self._table.path, self._table.grid
        if is_workbook(path):
            numbered = {lines.start: cells for lines, cells in self._changed.items()}
            return edited_workbook(path, numbered, self._appended, grid.rows[-1].lines.start)
        old = read_decoded(path)
        lines = io.StringIO(old.text, newline="").readlines()

        def written(cells: Cells) -> str:
            text = io.StringIO()
            csv.writer(text, delimiter=grid.separator).writerow(cells)
            return text.getvalue().removesuffix("\r\n") + old.line_end

        for numbers, cells in self._changed.items():
            for number in numbers:
                lines[number - 1] = written(cells) if cells and number == numbers.start else ""
        last = grid.rows[-1].lines[-1] - 1
        if self._appended and lines[last] and not lines[last].endswith(("\r", "\n")):
            lines[last] += old.line_end
        lines[last] += "".join(map(written, self._appended))
        return old.encode("".join(lines))

    def _stored(self, row: Row) -> Cells:
        return row.stored + [""] * (self._width - len(row.stored))

    def _marked(self, row: Row, correction: Correction) -> Cells:
        cells, path = self._stored(row), self._table.path
        labels = [*correction.remaining(self._table.tags_of(row)), *correction.added]
        wanted = {fold(label): label for label in labels}
        for column, name in self._table.one_hot.items():
            has = wanted.pop(fold(name), None) is not None
            if has != one_hot.is_yes(row.cell(column)):
                cells[column] = self._marks[has]
        if unknown := list(wanted.values()):
            raise RetagError(f"{path} has no column for {unknown[0]!r}; add one, and run again")
        return cells

    def _relabelled(self, rows: list[Row], correction: Correction) -> list[Cells | None]:
        """Return the new cells of each row, or None if it goes, and then those of further rows."""
        table, added = self._table, list(correction.added)
        given = (tag for row in rows for tag in table.tags_of(row))
        labels = set(map(fold, correction.remaining(given) + added))
        edited: list[Cells | None] = []
        for row in rows:
            if table.denies(row):
                cells, stays = self._stored(row), fold(row.cell(table.single[0])) not in labels
            else:
                cells, stays = self._tagged(row, correction, added)
            edited.append(cells if stays else None)
        edited += (self._row_for(label, rows[0]) for label in added)
        if not any(edited) and not table.headings.has_boxes:  # the photo stays, with no tag
            edited[0] = self._tagged(rows[0], correction, [])[0]
        return edited

    def _tagged(self, row: Row, correction: Correction, added: list[str]) -> tuple[Cells, bool]:
        """Return the row's new cells, and whether it stays: it goes if it loses all its tags.

        It takes from `added` what it has room for.
        """
        cells, tags = self._stored(row), []
        for column, style in self._table.lists.items():
            old = self._table.list_in(row, column)
            new = correction.remaining(old) + added
            added.clear()
            if new != old:
                end = None if column == self._width - 1 else column + 1
                cells[column:end] = [self._safe(style.join(new))]
            tags += new
        for column in self._table.single:
            label = correction.of(row.cell(column)) or (added.pop(0) if added else "")
            if label != row.cell(column):
                cells[column] = self._safe(label)
            tags += filter(None, [label])
        return cells, bool(tags) or not self._table.tags_of(row)

    def _row_for(self, label: str, like: Row) -> Cells:
        """Return a further row of a photo, with the cells that describe the photo and not a tag."""
        cells = self.blank("").stored
        for column in self._of_the_photo:
            cells[column] = self._stored(like)[column]
        cells[self._table.single[0]] = self._safe(label)
        return cells

    def _safe(self, text: str) -> str:
        """Return the text as the table spells it elsewhere, or else so that it is no formula."""
        if re.fullmatch(r"[-+]?[\d.]+", text):
            return text
        return self._spellings.get(fold(text)) or escape(text)
