"""The final tags, one row a photo, in forms that `--tags` reads back unchanged."""

import csv
import io
import json
from collections.abc import Iterator, Mapping

from retag.keywords import Keyword, Role
from retag.sources.tables.lists import Separated
from retag.sources.tables.rows import escape

KeywordsByPhoto = Mapping[str, list[Keyword]]

COLUMNS = ("photo", "tags", "unconfirmed")


def as_csv(table: KeywordsByPhoto) -> bytes:
    """No cell is a formula, and a byte order mark tells Excel the encoding."""
    text = io.StringIO()
    rows = (
        map(escape, [photo, *map(Separated(",").join, lists)]) for photo, *lists in _rows(table)
    )
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([COLUMNS, *rows])
    return text.getvalue().encode("utf-8-sig")


def as_jsonl(table: KeywordsByPhoto) -> bytes:
    records = (dict(zip(COLUMNS, row, strict=True)) for row in _rows(table))
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def _rows(table: KeywordsByPhoto) -> Iterator[tuple[str, list[str], list[str]]]:
    for photo, tags in table.items():
        yield photo, [t.text for t in tags], [t.text for t in tags if t.role == Role.MACHINE]
