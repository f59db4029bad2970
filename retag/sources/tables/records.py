"""A table of tags as JSON objects: one a line, or in an array, as `exiftool -json` writes them."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from retag.errors import RetagError
from retag.sources.corrections import Correction, Corrections
from retag.sources.tables.columns import Entry
from retag.sources.tables.headings import Headings, read_headings
from retag.sources.tables.lists import ListStyle, printed_style, separated_style

_BETWEEN = re.compile(r"[\s,\[\]]*")
_headings = lru_cache(maxsize=64)(read_headings)


class Record(NamedTuple):
    entry: Entry
    text: str
    headings: Headings


@dataclass(frozen=True)
class RecordTable:
    records: list[Record]
    is_array: bool

    @property
    def declared_classes(self) -> list[str] | None:
        """None if nothing in the table's form says that its tags are classes."""
        return [] if self.records and self.headings.name_classes else None

    @property
    def headings(self) -> Headings:
        return self.records[0].headings

    def entries(self) -> Iterator[Entry]:
        return (record.entry for record in self.records)

    def corrected(self, corrections: Corrections, photo_of: Callable[[str], str | None]) -> str:
        """Return the table's text after the corrections.

        Records that do not change stay as they are.
        """
        photos = [photo_of(record.entry.photo) or "" for record in self.records]
        indices = defaultdict(list)
        for index, photo in enumerate(photos):
            indices[photo].append(index)
        texts = [[record.text] for record in self.records]
        editor = _Editor(self.records)
        for photo, correction in corrections.items():
            records = [self.records[index] for index in indices[photo]] or [editor.blank(photo)]
            edited = editor.edit(records, correction)
            for index, new in zip(indices[photo], edited, strict=False):
                texts[index] = new
            texts += edited[len(indices[photo]) :]
        lines = [text for group in texts for text in group]
        return "[\n" + ",\n".join(lines) + "\n]\n" if self.is_array else "\n".join([*lines, ""])


def read_records(text: str, path: Path) -> RecordTable:
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
    records, position, line, counted = [], 0, 1, 0
    while (start := _BETWEEN.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
        try:
            fields, position = decoder.raw_decode(text, start)
            headings = _headings(tuple(fields) if isinstance(fields, dict) else ())
            records.append(Record(_entry(fields, headings, line), text[start:position], headings))
        except (ValueError, RecursionError) as error:
            place = f"{path}, line {getattr(error, 'lineno', line)}"
            raise RetagError(f"{place}: {getattr(error, 'msg', error)}") from None
    return RecordTable(records, text.lstrip().startswith("["))


def _entry(fields: Any, headings: Headings, line: int) -> Entry:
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
    return Entry(line, photo.strip(), tags, unconfirmed, split if isinstance(split, str) else "")


def _style(value: Any, column: int, headings: Headings) -> ListStyle | None:
    """Return how a value lists its tags, if it is a text that holds a list."""
    if isinstance(value, str) and column in headings.listed:
        return printed_style([value]) or separated_style([value])
    return None


def _tags(value: Any, column: int, headings: Headings) -> list[Any]:
    if style := _style(value, column, headings):
        return style.split(value)
    return [tag for tag in (value if isinstance(value, list) else [value]) if tag is not None]


class _Editor:
    """Rewrites records. A label that the table gives as a number stays a number."""

    def __init__(self, records: list[Record]) -> None:
        self._first = records[0]
        self._numbers: dict[str, Any] = {}
        for _, text, headings in records:
            values = list(json.loads(text).values())
            tags = (tag for i in headings.tag_columns for tag in _tags(values[i], i, headings))
            self._numbers |= {str(tag): tag for tag in tags if not isinstance(tag, str)}

    def blank(self, photo: str) -> Record:
        """Return a record for a photo that the table does not name."""
        first, headings = json.loads(self._first.text), self._first.headings
        keys = list(first)
        tags = keys[headings.tag_columns[0]]
        fields: dict[str, Any] = {
            keys[headings.photo or 0]: photo,
            tags: [] if type(first[tags]) is list else None,
        }
        return Record(Entry(0, photo, []), json.dumps(fields), _headings(tuple(fields)))

    def edit(self, records: list[Record], correction: Correction) -> list[list[str]]:
        """Return, for each of one photo's records, the texts that take its place."""
        if correction.is_left_out:
            return [[] for _ in records]
        edited = [self._edited(records[0], correction)]
        edited += (self._edited(record, correction._replace(added=())) for record in records[1:])
        if not any(edited) and not records[0].headings.has_boxes:
            edited[0] = [self.blank(records[0].entry.photo).text]
        return edited

    def _edited(self, record: Record, correction: Correction) -> list[str]:
        """Return the texts that take a record's place after a correction.

        A record that holds one tag is repeated for more, and dropped for none.
        """
        entry, text, headings = record
        if not correction.added and correction.remaining(entry.tags) == list(entry.tags):
            return [text]
        fields = json.loads(text)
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
