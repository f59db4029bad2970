"""Tags from a table: CSV, TSV or JSON Lines, with a row for each tag or for each photo."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from retag.errors import RetagError, some_of
from retag.keywords.keyword import Keyword, Role, distinct, tidy
from retag.keywords.meaning import keyword
from retag.photos.suffixes import PHOTO_SUFFIXES
from retag.sources.folder import FoundPhoto
from retag.sources.source import Tagging
from retag.sources.tables.names import PhotoFinder
from retag.sources.tables.rows import commonest, parse_grid, read_text
from retag.sources.tables.word_lists import read_word_list
from retag.system import limits

log = logging.getLogger(__name__)

__all__ = ["TableSource", "match_photos", "read_tag_table", "read_word_list"]

_PHOTO = re.compile(r"(photo|image|img|picture|(source)?file)s?(name|path|id)?|path|name|id")
_ONE_TAG = re.compile(r"(tag|keyword|label)(name|\d*)|(tags|keywords|labels)\d+")
_TAG_LIST = re.compile(r"tags|keywords|labels|subject|(tag|keyword)list")
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_QUOTED_TAG = r'"((?:[^"]|"")*)"'


class Entry(NamedTuple):
    photo: str
    tags: Sequence[str]
    unconfirmed: Sequence[str] = ()
    """In a table that retag wrote, those of the tags that no person stands for."""


@dataclass(frozen=True)
class TableSource:
    path: Path
    root: Path

    def files(self) -> list[Path]:
        """None: as the file of a setting, the table is watched by its content."""
        return []

    def read(self, photos: Sequence[FoundPhoto]) -> Tagging:
        names = [photo.name for photo in photos]
        keywords, strays = match_photos(read_tag_table(self.path), names, self.root)
        if strays:
            count = f"{len(strays):,} of the photos in {self.path}"
            log.warning("%s match no photo of the collection: %s", count, some_of(strays))
        return Tagging(dict(zip(names, keywords, strict=True)))


def read_tag_table(path: Path) -> dict[str, list[Keyword]]:
    """Each photo that the table names, as it names it, with its tags. They are all flat."""
    text = read_text(path)
    if not text.strip():
        raise RetagError(f"{path} is empty")
    is_json = path.suffix.lower() in _JSON_SUFFIXES or text.lstrip().startswith('{"')
    entries = (
        _from_json(text, path)
        if is_json
        else _from_rows([r.cells for r in parse_grid(text, path).rows], path)
    )
    table: dict[str, list[Keyword]] = defaultdict(list)
    for photo, cells, unconfirmed in entries:
        tags = list(filter(None, map(tidy, cells)))
        if tags and not photo:
            raise RetagError(f"{path}: the row with the tag {tags[0][:40]!r} names no photo")
        if any(len(tag) > limits.TAG_CHARACTERS for tag in tags):
            raise RetagError(
                f"{path}: a tag of {photo} is over {limits.TAG_CHARACTERS:,} characters long"
            )
        if photo:
            table[photo].extend(_keywords(tags, set(map(tidy, unconfirmed))))
    return {photo: distinct(keywords) for photo, keywords in table.items()}


def _keywords(tags: list[str], unconfirmed: set[str]) -> list[Keyword]:
    return [Keyword(t, role=Role.MACHINE) if t in unconfirmed else keyword((t,)) for t in tags]


def _heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.lower())


def _photo_column(headings: list[str]) -> int | None:
    """`photo` comes first, then a path; `name` and `id` count only if there is nothing plainer."""
    named = [i for i, heading in enumerate(headings) if _PHOTO.fullmatch(heading)]
    return min(
        named,
        key=lambda i: (
            headings[i] != "photo",
            headings[i].endswith("id"),
            headings[i] == "name",
            "path" not in headings[i],
        ),
        default=None,
    )


def _from_rows(rows: list[list[str]], path: Path) -> Iterable[Entry]:
    for top, row in enumerate(rows[:20]):
        headings = [_heading(cell) for cell in row]
        photo = _photo_column(headings)
        if photo is not None and any(map(_is_tag_heading, headings)):
            body = [other for other in rows[top + 1 :] if other != row]
            return _under_headings(headings, photo, body, path)
    if all(PurePosixPath(row[0]).suffix.lower() in PHOTO_SUFFIXES for row in rows):
        repeated = len({row[0] for row in rows}) < len(rows)
        if not repeated and all(len(row) <= 2 for row in rows):
            return _under_headings(["photo", "tags"], 0, rows, path)
        return [Entry(row[0], row[1:]) for row in rows]
    raise RetagError(
        f"{path} needs a row of headings: 'photo', and 'tag' (one a row) or 'tags' (a list). "
        f"It begins with {', '.join(rows[0])[:60]!r}"
    )


def _is_tag_heading(heading: str) -> bool:
    return bool(_ONE_TAG.fullmatch(heading) or _TAG_LIST.fullmatch(heading))


def _under_headings(
    headings: list[str], photo: int, rows: list[list[str]], path: Path
) -> Iterator[Entry]:
    single = [i for i, heading in enumerate(headings) if _ONE_TAG.fullmatch(heading)]
    listed = [i for i, heading in enumerate(headings) if _TAG_LIST.fullmatch(heading)]
    rows = [row + [""] * (len(headings) - len(row)) for row in rows]
    separator = _list_separator([row[i] for row in rows for i in listed])
    for row in rows:
        cells = dict(zip(headings, row, strict=False))
        if cells.get("action") == "remove":  # the table is a tags.csv
            continue
        beyond = row[len(headings) :]
        if beyond and len(headings) - 1 not in listed:
            raise RetagError(
                f"{path}: the row of {row[photo]} has more cells than there are headings. "
                "Put a tag that holds the separator in quotation marks, or head a list 'tags'"
            )
        lists = (tag for i in listed for tag in _split_list(row[i], separator))
        tags = [*(row[i] for i in single), *lists, *beyond]
        if (cells.get("action"), cells.get("reviewed")) == ("add", ""):
            yield Entry(row[photo], tags, tags)
        else:
            yield Entry(row[photo], tags, _split_list(cells.get("unconfirmed", ""), separator))


def _list_separator(cells: list[str]) -> str:
    bare = [re.sub(_QUOTED_TAG, "", cell) for cell in cells]
    return commonest(";," if any("," in cell or ";" in cell for cell in bare) else "|", bare)


def _split_list(cell: str, separator: str) -> list[str]:
    """A tag in quotation marks may hold the separator. A line break separates too."""
    ends = re.escape(separator) + r"\n"
    items = re.findall(rf"[^\S\n]*(?:{_QUOTED_TAG} *(?=[{ends}]|$)|([^{ends}]+))", cell)
    return [quoted.replace('""', '"') or bare for quoted, bare in items]


def _from_json(text: str, path: Path) -> Iterator[Entry]:
    """Read objects one after another, or in an array, as `exiftool -json` writes them."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str)
    between = re.compile(r"[\s,\[\]]*")
    position = 0
    while (start := between.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        try:
            record, position = decoder.raw_decode(text, start)
            yield _from_record(record)
        except (ValueError, RecursionError) as error:
            line = text.count("\n", 0, start) + 1
            raise RetagError(f"{path}, line {line}: {getattr(error, 'msg', error)}") from None


def _from_record(record: Any) -> Entry:
    headings = [_heading(name) for name in record] if isinstance(record, dict) else []
    column = _photo_column(headings)
    if column is None or not any(map(_is_tag_heading, headings)):
        raise ValueError('expected an object with "photo" and "tags"')
    values = list(record.values())
    tags = []
    for heading, value in zip(headings, values, strict=True):
        if isinstance(value, str) and _TAG_LIST.fullmatch(heading):
            tags += _split_list(value, _list_separator([value]))
        elif _is_tag_heading(heading):
            tags += value if isinstance(value, list) else [value]
    if not isinstance(values[column], str):
        raise ValueError("the photo has no name")
    tags, unconfirmed = [tag for tag in tags if tag is not None], record.get("unconfirmed") or []
    texts = [values[column], *tags, *(unconfirmed if isinstance(unconfirmed, list) else [None])]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("tags must be text")
    "".join(texts).encode()  # half of a surrogate pair is no text either
    return Entry(values[column].strip(), tags, unconfirmed)


def match_photos(
    table: dict[str, list[Keyword]], names: Sequence[str], root: Path
) -> tuple[list[list[Keyword]], list[str]]:
    """The keywords of each of `names`, and the table's names that fit no one photo."""
    finder = PhotoFinder(names, root)
    matched: list[list[Keyword]] = [[] for _ in names]
    unmatched = []
    for name, keywords in table.items():
        if (index := finder.find(name)) is None:
            unmatched.append(name)
        else:
            matched[index] = distinct(matched[index] + keywords) if matched[index] else keywords
    return matched, unmatched
