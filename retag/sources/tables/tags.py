"""Tags from a table: delimited text, a workbook or JSON, with a row for each tag or each photo."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from retag.errors import RetagError
from retag.keywords import Keyword, Role, clean_text, distinct
from retag.photos.metadata.meaning import keyword
from retag.sources.classes import describe, settle_classes
from retag.sources.copying import save_edited
from retag.sources.corrections import Corrections, Dataset, Task, box_tasks
from retag.sources.files import files_under, place_under
from retag.sources.source import Tagging, check_lengths
from retag.sources.tables.columns import ColumnTable, Entry, find_columns
from retag.sources.tables.names import PhotoFinder
from retag.sources.tables.records import RecordEditor, RecordTable
from retag.sources.tables.rewriting import RowEditor
from retag.sources.tables.rows import parse_grid, read_text

log = logging.getLogger(__name__)

Table = ColumnTable | RecordTable

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_AS_CLASSES = "%s gives each photo one tag, so they count as classes; --no-classes overrules that."
_AS_KEYWORDS = "If the tags in %s are a data set's classes, add --classes: rare ones count then."


def split_tables(folder: Path) -> list[Path]:
    """Return the tables that Hugging Face's imagefolder, or Roboflow, keeps beside the photos."""
    names = ("metadata.csv", "metadata.jsonl", "_classes.csv", "_annotations.csv")
    return [path for path in files_under(folder, names, depth=2) if path.name in names]


class TableSource(Dataset):
    """Its `path` is a table, or a folder with a table in each split."""

    def files(self) -> list[Path]:
        return split_tables(self.path) if self.path.is_dir() else []

    def read(self) -> Tagging:
        """A table often leaves out the photos that have no tag.

        Only a whole folder that it leaves out, such as `test`, is no part of the data set.
        """
        keywords: dict[str, list[Keyword]] = {photo: [] for photo in self.photos}
        splits, folders, strays = defaultdict(list), set(), []
        declared, are_classes = list[str](), self.are_classes
        for path, table, photo_of in self._tables():
            entries = list(table.entries())
            for name, found in _by_photo(entries, path).items():
                if photo := photo_of(name):
                    keywords[photo] = distinct(keywords[photo] + found)
                    folders.add(photo.rpartition("/")[0])
                else:
                    strays.append(name)
            for name, split in dict.fromkeys((entry.photo, entry.split) for entry in entries):
                if split and (photo := photo_of(name)):
                    splits[photo].append(split)
            declared += table.one_hot.values() if isinstance(table, ColumnTable) else ()
            if are_classes is None and table.headings.name_classes:
                are_classes = True
        self.warn_of_strays(strays)
        unlisted = [name for name in keywords if name.rpartition("/")[0] not in folders]
        dataset = describe(keywords, declared, splits, unlisted)
        tagging = settle_classes(keywords, dataset, are_classes)
        if are_classes is None:
            log.info(_AS_CLASSES if tagging.dataset else _AS_KEYWORDS, self.path.name)
        return tagging

    def write(self, corrections: Corrections, out: Path) -> list[Task]:
        """A table of boxes gets no new row."""
        contents, tasks = {}, []
        for path, table, photo_of in self._tables():
            folder, rows_of = self._folder(path), defaultdict[str | None, list[Any]](list)
            start = ""  # what the table leaves off its photos' names, and so must a new row
            for name, row in table.named_rows():
                photo = photo_of(name)
                rows_of[photo].append(row)
                start = folder if photo == folder + name else start
            changes = {
                photo: correction
                for photo, correction in corrections.items()
                if photo in rows_of or photo.startswith(folder) or not self.path.is_dir()
            }
            if table.headings.has_boxes:
                tasks += box_tasks(changes)
                changes = {p: c._replace(added=()) for p, c in changes.items() if p in rows_of}
            if changes:
                editor = (
                    RecordEditor(table)
                    if isinstance(table, RecordTable)
                    else RowEditor(table, rows_of.values())
                )
                for photo, correction in changes.items():
                    rows = rows_of[photo] or [editor.blank(photo.removeprefix(start))]
                    editor.correct(rows, correction)
                contents[path] = editor.content()
        save_edited(self.path, contents, self.root, corrections, out)
        return tasks

    def _folder(self, table: Path) -> str:
        """Return what the names of the photos beside a table start with."""
        place = place_under(self.root, table)
        return place.as_posix().removesuffix(table.name) if place else ""

    def _tables(self) -> Iterator[tuple[Path, Table, Callable[[str], str | None]]]:
        """Yield each table with what finds the photo of a name, first in the table's own folder."""
        finder = PhotoFinder(self.photos, self.root)

        def photo_of(folder: str, name: str) -> str | None:
            index = finder.find(folder + name) if folder else None
            if index is None and not (folder and self.path.is_dir()):
                index = finder.find(name)
            return None if index is None else self.photos[index]

        for path in self.files() or [self.path]:
            is_near = place_under(self.root, path) or place_under(path.parent, self.root)
            if is_near or not self.path.is_dir():
                yield path, _parse(path), partial(photo_of, self._folder(path))


def read_tag_table(path: Path) -> dict[str, list[Keyword]]:
    """Return each photo that the table names, as it names it, with its tags. They are all flat."""
    return _by_photo(_parse(path).entries(), path)


def _parse(path: Path) -> Table:
    text = read_text(path)
    if text.strip() and (path.suffix.lower() in _JSON_SUFFIXES or text.lstrip().startswith('{"')):
        return RecordTable(text, path)
    if not (grid := parse_grid(text, path)).rows:
        raise RetagError(f"{path} is empty")
    return find_columns(grid, path)


def _by_photo(entries: Iterable[Entry], path: Path) -> dict[str, list[Keyword]]:
    table: dict[str, list[Keyword]] = defaultdict(list)
    for line, photo, cells, unconfirmed, _ in entries:
        tags, place = list(filter(None, map(clean_text, cells))), f"{path}, line {line}"
        if tags and not photo:
            raise RetagError(f"{place}: the row with the tag {tags[0][:40]!r} names no photo")
        check_lengths(tags, f"{place}: a tag of {photo}")
        guessed = set(map(clean_text, unconfirmed))
        table[photo] += (
            Keyword(tag, role=Role.MACHINE) if tag in guessed else keyword((tag,)) for tag in tags
        )
    return {photo: distinct(keywords) for photo, keywords in table.items() if photo}


def match_photos(
    table: dict[str, list[Keyword]], names: Sequence[str], root: Path
) -> tuple[list[list[Keyword]], list[str]]:
    """Return the keywords of each of `names`, and the table's names that fit no one photo."""
    finder = PhotoFinder(names, root)
    matched: list[list[Keyword]] = [[] for _ in names]
    unmatched = []
    for name, keywords in table.items():
        if (index := finder.find(name)) is None:
            unmatched.append(name)
        else:
            matched[index] = distinct(matched[index] + keywords)
    return matched, unmatched
