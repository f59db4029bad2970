"""A table of tags as JSON objects: one a line, or in an array, as `exiftool -json` writes them."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from retag.errors import RetagError
from retag.keywords import fold
from retag.sources.corrections import Correction
from retag.sources.tables.columns import Entry
from retag.sources.tables.headings import Headings, read_headings
from retag.sources.tables.lists import ListStyle, printed_style, separated_style
from retag.sources.tables.one_hot import is_zero

_START = re.compile(r"[^\s,\[\]]")
_AS_TEXT = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
_PLAIN = '{"photo": "", "tags": []}'
_headings = lru_cache(maxsize=64)(read_headings)


class Record(NamedTuple):
    entry: Entry
    text: str
    headings: Headings
    denied: list[str]
    """The labels of which it says, by a confidence of 0, that they are not in the photo."""
    lacks: dict[str, Any]
    """The empty field of tags that stands in for one which the text leaves out."""


class RecordTable:
    def __init__(self, text: str, path: Path) -> None:
        self.is_array = text.lstrip().startswith("[")
        objects, self.rows = list(_objects(text, path)), list[Record]()
        # ExifTool leaves out the field of a photo that has no tags.
        keys = (key for fields, _, _ in objects for key in fields if _headings((key,)).listed)
        no_tags: dict[str, Any] = {key: [] for key in islice(keys, 1)}
        for fields, written, line in objects:
            try:
                self.rows.append(_record(fields, written, line, no_tags))
            except ValueError as error:
                raise RetagError(f"{path}, line {line}: {error}") from None
        self.first = self.rows[0] if self.rows else _record(json.loads(_PLAIN), _PLAIN, 0, {})
        self.headings = self.first.headings

    def entries(self) -> Iterator[Entry]:
        return (record.entry for record in self.rows)

    def named_rows(self) -> Iterator[tuple[str, Record]]:
        return ((record.entry.photo, record) for record in self.rows)


def _objects(text: str, path: Path) -> Iterator[tuple[dict[str, Any], str, int]]:
    """Yield the fields of each record, its text, and the number of its first line."""
    position, line, counted = 0, 1, 0
    while found := _START.search(text, position):
        start = found.start()
        line, counted = line + text.count("\n", counted, start), start
        try:
            fields, position = _AS_TEXT.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            place = f"{path}, line {getattr(error, 'lineno', line)}"
            raise RetagError(f"{place}: {getattr(error, 'msg', error)}") from None
        yield fields if isinstance(fields, dict) else {}, text[start:position], line


def _record(fields: Any, text: str, line: int, no_tags: dict[str, Any]) -> Record:
    lacks = {} if _headings(tuple(fields)).tag_columns else no_tags
    fields = fields | lacks
    headings = _headings(tuple(fields))
    if headings.photo is None or not headings.tag_columns:
        if "objects" in headings.names:
            raise ValueError("classes inside `objects` are not read; save the data set as COCO")
        raise ValueError('expected an object with "photo" and "tags"')
    values = list(fields.values())
    photo, unconfirmed = values[headings.photo], fields.get("unconfirmed") or []
    if not isinstance(photo, str):
        raise ValueError("the photo has no name")
    tags = [tag for i in sorted(headings.tag_columns) for tag in _tags(values[i], i, headings)]
    texts = [photo, *tags, *(unconfirmed if isinstance(unconfirmed, list) else [None])]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("tags must be text")
    "".join(texts).encode()  # half of a surrogate pair is no text either
    split = "" if headings.split is None else values[headings.split]
    entry = Entry(line, photo.strip(), tags, unconfirmed, split if isinstance(split, str) else "")
    if headings.confidence is not None and is_zero(str(values[headings.confidence])):
        return Record(entry._replace(tags=[]), text, headings, tags, lacks)
    return Record(entry, text, headings, [], lacks)


def _style(value: Any, column: int, headings: Headings) -> ListStyle | None:
    """Return how a value lists its tags, if it is a text that holds a list."""
    if isinstance(value, str) and column in headings.listed:
        return printed_style([value]) or separated_style([value])
    return None


def _tags(value: Any, column: int, headings: Headings) -> list[Any]:
    if style := _style(value, column, headings):
        return style.split(value)
    return [tag for tag in (value if isinstance(value, list) else [value]) if tag is not None]


class RecordEditor:
    """Takes the corrections photo by photo, and then gives the new file."""

    def __init__(self, table: RecordTable) -> None:
        self._table = table
        self._changed: dict[int, list[str]] = {}
        """By a record's identity, the texts that take its place."""
        self._records = list(table.rows)
        self._numbers: dict[str, Any] = {}
        """The labels that the table gives as numbers, and which stay numbers."""
        for _, text, headings, _, lacks in table.rows:
            values = list((json.loads(text) | lacks).values())
            tags = (tag for i in headings.tag_columns for tag in _tags(values[i], i, headings))
            self._numbers |= {str(tag): tag for tag in tags if not isinstance(tag, str)}

    def blank(self, photo: str) -> Record:
        """Return a record with no tag, for a photo that the table does not name."""
        first, headings = json.loads(self._table.first.text), self._table.headings
        first |= self._table.first.lacks
        name, tags = list(first)[headings.photo or 0], list(first)[headings.tag_columns[0]]
        fields: dict[str, Any] = {name: photo, tags: [] if type(first[tags]) is list else None}
        return _record(fields, json.dumps(fields), 0, {})

    def correct(self, records: list[Record], correction: Correction) -> None:
        """Edit one photo's records. The first one takes the labels that are added."""
        given = (tag for record in records for tag in record.entry.tags)
        labels = set(map(fold, [*correction.remaining(given), *correction.added]))
        for record in records:
            if correction.is_left_out or not labels.isdisjoint(map(fold, record.denied)):
                self._changed[id(record)] = []
        if correction.is_left_out:
            return
        photo = records[0].entry.photo
        records = [record for record in records if not record.denied] or [self.blank(photo)]
        first, *others = records
        edited = [self._edited(first, correction)]
        edited += (self._edited(record, correction._replace(added=())) for record in others)
        if not any(edited) and not first.headings.has_boxes:
            edited[0] = [self.blank(photo).text]
        self._records += [] if first.entry.line else [first]
        self._changed.update(zip(map(id, records), edited, strict=True))

    def content(self) -> bytes:
        texts = [text for row in self._records for text in self._changed.get(id(row), [row.text])]
        if self._table.is_array:
            return ("[\n" + ",\n".join(texts) + "\n]\n").encode()
        return "\n".join([*texts, ""]).encode()

    def _edited(self, record: Record, correction: Correction) -> list[str]:
        """A record that holds one tag is repeated for more, and dropped for none."""
        entry, text, headings, _, lacks = record
        if not correction.added and correction.remaining(entry.tags) == list(entry.tags):
            return [text]
        fields = json.loads(text) | lacks
        keys, added, repeats = list(fields), list(correction.added), []
        for column in reversed(headings.tag_columns):
            value = fields[keys[column]]
            tags = correction.remaining(map(str, _tags(value, column, headings))) + added
            typed, added = [self._numbers.get(tag, tag) for tag in tags], []
            if style := _style(value, column, headings):
                fields[keys[column]] = style.join(tags)
            elif isinstance(value, list) or column in headings.listed:
                fields[keys[column]] = typed
            elif not typed and len(headings.tag_columns) == 1:
                return []
            else:
                fields[keys[column]] = typed[0] if typed else None
                repeats += [{keys[column]: tag} for tag in typed[1:]]
        return [json.dumps(fields | other, ensure_ascii=False) for other in ({}, *repeats)]
