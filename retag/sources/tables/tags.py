"""Tags from a table: delimited text, a workbook or JSON, with a row for each tag or each photo."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from retag.errors import RetagError, some_of
from retag.keywords import Keyword, Role, clean_text, distinct
from retag.photos.metadata.meaning import keyword
from retag.sources.classes import describe, settle_classes
from retag.sources.corrections import Corrections, Task, box_tasks
from retag.sources.folder import FoundPhoto
from retag.sources.source import Tagging
from retag.sources.tables.columns import ColumnTable, Entry, find_columns
from retag.sources.tables.names import PhotoFinder
from retag.sources.tables.records import RecordTable, read_records
from retag.sources.tables.rewriting import corrected_table
from retag.sources.tables.rows import parse_grid, read_text
from retag.sources.tables.word_lists import read_word_list
from retag.system import limits
from retag.system.atomic import replacing

log = logging.getLogger(__name__)

__all__ = ["TableSource", "match_photos", "read_tag_table", "read_word_list"]

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_AS_CLASSES = "%s gives each photo one tag, so they count as classes; --no-classes overrules that."
_AS_KEYWORDS = "If the tags in %s are a data set's classes, add --classes: rare ones count then."


@dataclass(frozen=True)
class TableSource:
    path: Path
    root: Path
    classes: bool | None = None
    """Whether the tags are a data set's classes. With None, the table's form decides."""

    def files(self) -> list[Path]:
        """Return no files: the table is a setting's file, and is watched by its content."""
        return []

    def read(self, photos: Sequence[FoundPhoto]) -> Tagging:
        names = [photo.name for photo in photos]
        table = _parse(self.path)
        entries = list(table.entries())
        matched, strays = match_photos(_by_photo(entries, self.path), names, self.root)
        if strays:
            count = f"{len(strays):,} of the photos in {self.path}"
            log.warning("%s match no photo of the collection: %s", count, some_of(strays))
        keywords = dict(zip(names, matched, strict=True))
        declared = table.declared_classes
        dataset = describe(keywords, declared or (), *self._membership(entries, names))
        if self.classes is not None or declared is not None:
            return settle_classes(keywords, dataset, self.classes is not False)
        tagging = settle_classes(keywords, dataset, None)
        log.info(_AS_CLASSES if tagging.dataset else _AS_KEYWORDS, self.path.name)
        return tagging

    def write(
        self, photos: Sequence[FoundPhoto], corrections: Corrections, out: Path
    ) -> list[Task]:
        """Write the corrected table as the file `out`. No row is added to a table of boxes."""
        names = [photo.name for photo in photos]
        table, finder, tasks = _parse(self.path), PhotoFinder(names, self.root), []

        def photo_of(name: str) -> str | None:
            return None if (index := finder.find(name)) is None else names[index]

        if corrections and table.headings.has_boxes:
            tasks = box_tasks(corrections)
            corrections = {p: c._replace(added=()) for p, c in corrections.items() if c.replaced}
        if not corrections:
            data = self.path.read_bytes()
        elif isinstance(table, RecordTable):
            data = table.corrected(corrections, photo_of).encode()
        else:
            data = corrected_table(table, corrections, photo_of)
        with replacing(out) as draft:
            draft.write_bytes(data)
        return tasks

    def _membership(
        self, entries: list[Entry], names: list[str]
    ) -> tuple[dict[str, list[str]], list[str]]:
        """Return each photo's splits, and the photos in folders of which the table names none.

        A table often leaves out the photos that have no tag. Only a whole folder that it leaves
        out, such as `test`, is taken to be no part of the data set.
        """
        finder, folders = PhotoFinder(names, self.root), set()
        splits = defaultdict(list)
        for name, split in dict.fromkeys((entry.photo, entry.split) for entry in entries):
            if (index := finder.find(name)) is not None:
                folders.add(names[index].rpartition("/")[0])
                if split:
                    splits[names[index]].append(split)
        return dict(splits), [name for name in names if name.rpartition("/")[0] not in folders]


def read_tag_table(path: Path) -> dict[str, list[Keyword]]:
    """Return each photo that the table names, as it names it, with its tags. They are all flat."""
    return _by_photo(_parse(path).entries(), path)


def _parse(path: Path) -> ColumnTable | RecordTable:
    text = read_text(path)
    if text.strip() and (path.suffix.lower() in _JSON_SUFFIXES or text.lstrip().startswith('{"')):
        return read_records(text, path)
    if not (grid := parse_grid(text, path)).rows:
        raise RetagError(f"{path} is empty")
    return find_columns(grid, path)


def _by_photo(entries: Iterable[Entry], path: Path) -> dict[str, list[Keyword]]:
    table: dict[str, list[Keyword]] = defaultdict(list)
    for line, photo, cells, unconfirmed, _ in entries:
        tags = list(filter(None, map(clean_text, cells)))
        if tags and not photo:
            raise RetagError(
                f"{path}, line {line}: the row with the tag {tags[0][:40]!r} names no photo"
            )
        if any(len(tag) > limits.TAG_CHARACTERS for tag in tags):
            raise RetagError(
                f"{path}, line {line}: a tag of {photo} is over {limits.TAG_CHARACTERS:,} "
                "characters long"
            )
        if photo:
            table[photo].extend(_keywords(tags, set(map(clean_text, unconfirmed))))
    return {photo: distinct(keywords) for photo, keywords in table.items()}


def _keywords(tags: list[str], unconfirmed: set[str]) -> list[Keyword]:
    return [Keyword(t, role=Role.MACHINE) if t in unconfirmed else keyword((t,)) for t in tags]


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
            matched[index] = distinct(matched[index] + keywords) if matched[index] else keywords
    return matched, unmatched
