"""The final tags, one row a photo, in forms that `--tags` reads back unchanged."""

import csv
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from retag.keywords import Keyword, Role
from retag.sources.tables.rows import escape
from retag.system.atomic import replacing

Table = Mapping[str, list[Keyword]]

COLUMNS = ("photo", "tags", "unconfirmed")


def write_csv(path: Path, table: Table) -> None:
    """Write the table for spreadsheets: no cell is a formula, and a byte order mark tells Excel the
    encoding.
    """
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow(COLUMNS)
        for photo, *lists in _rows(table):
            writer.writerow(map(escape, [photo, *map(_listed, lists)]))


def _listed(tags: list[str]) -> str:
    quoted = ('"' + tag.replace('"', '""') + '"' for tag in tags)
    return ", ".join(
        safe if re.search(r'[,;|"\n]', tag) else tag for tag, safe in zip(tags, quoted, strict=True)
    )


def write_jsonl(path: Path, table: Table) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        for row in _rows(table):
            print(json.dumps(dict(zip(COLUMNS, row, strict=True)), ensure_ascii=False), file=file)


def _rows(table: Table) -> Iterator[tuple[str, list[str], list[str]]]:
    for photo, tags in table.items():
        yield photo, [t.text for t in tags], [t.text for t in tags if t.role == Role.MACHINE]
