"""The final tags, one row a photo, in forms that `--tags` reads back unchanged."""

import csv
import json
import re
from collections.abc import Iterable
from pathlib import Path

from retag.files.atomic import replacing
from retag.files.sources.rows import escape

Rows = Iterable[tuple[str, list[str]]]


def write_csv(path: Path, rows: Rows) -> None:
    """For spreadsheets: no cell is a formula, and a byte order mark tells Excel the encoding."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow(["photo", "tags"])
        writer.writerows([escape(photo), escape(_listed(tags))] for photo, tags in rows)


def _listed(tags: list[str]) -> str:
    quoted = ('"' + tag.replace('"', '""') + '"' for tag in tags)
    return ", ".join(
        safe if re.search(r'[,;|"\n]', tag) else tag for tag, safe in zip(tags, quoted, strict=True)
    )


def write_jsonl(path: Path, rows: Rows) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        for photo, tags in rows:
            print(json.dumps({"photo": photo, "tags": tags}, ensure_ascii=False), file=file)
