"""A table in rows and columns, written again with corrected tags and all else as it was."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable

from retag.errors import RetagError
from retag.keywords import clean_text, fold
from retag.sources.corrections import Correction, Corrections
from retag.sources.tables import one_hot
from retag.sources.tables.columns import ColumnTable
from retag.sources.tables.rows import Row, escape
from retag.sources.tables.text import read_decoded
from retag.sources.tables.workbooks import edited_workbook, is_workbook

Cells = list[str]


def corrected_table(
    table: ColumnTable, corrections: Corrections, photo_of: Callable[[str], str | None]
) -> bytes:
    """Return the whole new file, in the encoding and with the separator of the old one."""
    by_photo = defaultdict(list)
    for row in table.rows:
        by_photo[photo_of(row.cell(table.photo))].append(row)
    editor = _Editor(table, list(by_photo.values()))
    changed: dict[range, Cells | None] = {}
    appended: list[Cells] = []
    for photo, correction in corrections.items():
        rows = by_photo[photo]
        edited = editor.edit(rows or [editor.new_row(photo)], correction)
        for row, cells in zip(rows, edited, strict=False):
            if cells != editor.stored(row):
                changed[row.lines] = cells
        appended += filter(None, edited[len(rows) :])
    if is_workbook(table.path):
        numbered = {lines.start: cells for lines, cells in changed.items()}
        return edited_workbook(table.path, numbered, appended, table.grid.rows[-1].lines.start)
    return _edited_text(table, changed, appended)


def _edited_text(
    table: ColumnTable, changed: dict[range, Cells | None], appended: list[Cells]
) -> bytes:
    old = read_decoded(table.path)
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", old.text)

    def written(cells: Cells) -> str:
        text = io.StringIO()
        csv.writer(text, delimiter=table.grid.separator).writerow(cells)
        return text.getvalue().removesuffix("\r\n") + old.line_end

    for numbers, cells in changed.items():
        for number in numbers:
            lines[number - 1] = written(cells) if cells and number == numbers.start else ""
    last = table.grid.rows[-1].lines[-1] - 1
    if appended and lines[last] and not lines[last].endswith(("\r", "\n")):
        lines[last] += old.line_end
    lines[last] += "".join(map(written, appended))
    return old.encode("".join(lines))


class _Editor:
    """Edits the cells of rows as the file stores them, the empty margin included."""

    def __init__(self, table: ColumnTable, photos_rows: list[list[Row]]) -> None:
        self._table, self._margin = table, table.grid.margin
        self._width = len(table.headings.names)
        self._marks = one_hot.usual_marks(list(table.one_hot), table.rows)
        self._spellings = {
            fold(clean_text(row.cell(column))): row.stored[self._margin + column].strip()
            for row in table.rows
            for column in table.single
            if row.cell(column)
        }
        repeated = [rows for rows in photos_rows if len(rows) > 1]
        self._of_the_photo = [
            column
            for column in set(range(self._width)) - set(table.single)
            if column in (table.photo, table.headings.split)
            or (repeated and all(len({row.cell(column) for row in rows}) == 1 for rows in repeated))
        ]

    def stored(self, row: Row) -> Cells:
        return row.stored + [""] * (self._margin + self._width - len(row.stored))

    def new_row(self, photo: str) -> Row:
        cells = [self._marks[False] if i in self._table.one_hot else "" for i in range(self._width)]
        cells[self._table.photo] = photo
        if not self._table.one_hot and (confidence := self._table.headings.confidence) is not None:
            cells[confidence] = "1"
        return Row(cells, range(0), [""] * self._margin + list(map(self._safe, cells)))

    def edit(self, rows: list[Row], correction: Correction) -> list[Cells | None]:
        """Return one photo's rows after a correction, with None for one that goes, and then new
        rows.
        """
        if correction.is_left_out:
            return [None] * len(rows)
        if self._table.one_hot:
            return [self._marked(row, correction) for row in rows]
        added = list(correction.added)
        edited = [self._tagged(row, correction, added) for row in rows]
        new = [self._row_for(label, rows[0]) for label in added]
        stays = [
            bool(tags) or not self._table.tags_of(r)
            for r, (_, tags) in zip(rows, edited, strict=True)
        ]
        labels = {fold(tag) for tag in (*added, *(tag for _, tags in edited for tag in tags))}
        for index, row in enumerate(rows):
            if self._table.denies(row) and fold(row.cell(self._table.single[0])) in labels:
                stays[index] = False
        if not (any(stays) or new or self._table.headings.has_boxes):
            stays[0] = True  # the photo stays in the table, with no tag
        return [
            *(cells if kept else None for (cells, _), kept in zip(edited, stays, strict=True)),
            *new,
        ]

    def _marked(self, row: Row, correction: Correction) -> Cells:
        classes, cells = self._table.one_hot, self.stored(row)
        labels = [*correction.remaining(self._table.tags_of(row)), *correction.added]
        wanted = {fold(label): label for label in labels}
        for column, name in classes.items():
            has = wanted.pop(fold(name), None) is not None
            if has != one_hot.is_yes(row.cell(column)):
                cells[self._margin + column] = self._marks[has]
        if wanted:
            label = next(iter(wanted.values()))
            raise RetagError(
                f"{self._table.path} has no column for {label!r}; add one, and run again"
            )
        return cells

    def _tagged(
        self, row: Row, correction: Correction, added: list[str]
    ) -> tuple[Cells, list[str]]:
        """Return the row's new cells and its tags. It takes from `added` what it has room for."""
        cells, tags = self.stored(row), list[str]()
        if self._table.denies(row):
            return cells, tags
        for column, style in self._table.lists.items():
            old = self._table.list_in(row, column)
            new = correction.remaining(old) + added
            added.clear()
            if new != old:
                end = None if column == self._width - 1 else self._margin + column + 1
                cells[self._margin + column : end] = [self._safe(style.join(new))]
            tags += new
        for column in self._table.single:
            label = correction.of(row.cell(column)) or (added.pop(0) if added else "")
            if label != row.cell(column):
                cells[self._margin + column] = self._safe(label)
            tags += filter(None, [label])
        return cells, tags

    def _row_for(self, label: str, like: Row) -> Cells:
        """Return a further row of a photo.

        It repeats the cells that describe the photo and not a tag.
        """
        cells = [""] * (self._margin + self._width)
        for column in self._of_the_photo:
            cells[self._margin + column] = self.stored(like)[self._margin + column]
        cells[self._margin + self._table.single[0]] = self._safe(label)
        if (confidence := self._table.headings.confidence) is not None:
            cells[self._margin + confidence] = "1"
        return cells

    def _safe(self, text: str) -> str:
        """Return the text as the table spells it elsewhere, or else so that it cannot become a
        formula.
        """
        if re.fullmatch(r"[-+]?[\d.]+", text):
            return text
        return self._spellings.get(fold(text)) or escape(text)
