"""Ground truth: MIRFlickr's annotations, NUS-WIDE's labels, or a table of the true tags."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from retag.errors import RetagError, some_of
from retag.keywords import Keyword, fold
from retag.sources import nuswide
from retag.sources.tables.rows import read_rows, read_text
from retag.sources.tables.tags import match_photos, read_tag_table

log = logging.getLogger(__name__)

Levels = dict[str, np.ndarray]
"""For each tag, its relevance to each photo."""

_GRADED = ["photo", "tag", "relevance"]


@dataclass(frozen=True)
class Truth:
    """The ground truth for n photos and the t tags that have any."""

    columns: list[int]
    """The t tags of the vocabulary that are true of some photo, in alphabetical order."""
    levels: np.ndarray
    """n×t int8: 0 where the tag is false, 1 where it is true, 2 where it is prominent."""


def read_truth(path: Path, photos: Sequence[str], tags: Sequence[str], source: Path) -> Truth:
    """Return the ground truth for these photos and tags. Whatever it does not list is false.

    `source` is the photos' folder, through which the paths in a table may lead.
    """
    if not path.exists():
        raise RetagError(f"{path} does not exist")
    if path.is_file():
        known = _from_table(path, photos, source)
    elif root := next(filter(nuswide.is_nuswide, [path, *path.resolve().parents[:2]]), None):
        known = {fold(tag): marks for tag, marks in nuswide.read_labels(root, photos).items()}
    else:
        known = _from_lists(path, photos)
    known = {tag: levels for tag, levels in known.items() if levels.any()}
    columns = [column for column, tag in enumerate(tags) if fold(tag) in known]
    if not columns:
        raise RetagError(f"{path} gives none of these photos a tag of the vocabulary")
    if unscored := sorted(known.keys() - set(map(fold, tags))):
        log.info("Not judged, since they are not in the vocabulary: %s.", some_of(unscored, 6))
    columns.sort(key=lambda column: fold(tags[column]))
    return Truth(columns, np.stack([known[fold(tags[c])] for c in columns], 1).astype(np.int8))


def _from_lists(folder: Path, photos: Sequence[str]) -> Levels:
    """Read MIRFlickr's annotations.

    `TAG.txt` lists the numbers of the photos that show a tag, and `TAG_r1.txt` those where it is
    prominent.
    """
    if (folder / "annotations").is_dir():
        folder /= "annotations"
    lists = [path for path in sorted(folder.glob("*.txt")) if path.stem.lower() != "readme"]
    matches = [re.search(r"(?:^|/)im(\d+)\.jpg$", photo) for photo in photos]
    if not lists or not any(matches):
        raise RetagError(
            f"{folder} is neither NUS-WIDE nor MIRFlickr's annotations of these photos. "
            "For another collection, give a table with the columns photo and tag"
        )
    numbers = [int(match[1]) if match else -1 for match in matches]
    known: Levels = defaultdict(lambda: np.zeros(len(photos), np.int8))
    for path in lists:
        words = read_text(path).split()
        if stray := next((word for word in words if not word.isdecimal()), None):
            raise RetagError(f"{path} must list photos by number, but holds {stray[:40]!r}")
        levels = known[fold(path.stem.removesuffix("_r1"))]
        listed = np.isin(numbers, [int(word) for word in words])
        levels[listed] = np.maximum(levels[listed], 2 if path.stem.endswith("_r1") else 1)
    return known


def _from_table(path: Path, photos: Sequence[str], source: Path) -> Levels:
    known: Levels = defaultdict(lambda: np.zeros(len(photos), np.int8))
    silent = set(range(len(photos)))
    for level, table in sorted(_tables_by_level(path).items()):
        for row, keywords in enumerate(match_photos(table, photos, source)[0]):
            for keyword in keywords:
                known[fold(keyword.text)][row] = level
                silent.discard(row)
    if len(photos) / 2 < len(silent) < len(photos):
        count = f"{len(silent):,} of the {len(photos):,} photos"
        log.warning("%s says nothing of %s, so every tag counts as false for them.", path, count)
    return known


def _tables_by_level(path: Path) -> dict[int, dict[str, list[Keyword]]]:
    """Return the table's tags by their relevance, which is 1 if it has no such column."""
    rows = [] if read_text(path).lstrip().startswith(("{", "[")) else read_rows(path)
    headings = [cell.lower() for cell in rows[0]] if rows else []
    if "relevance" not in headings:
        return {1: read_tag_table(path)}
    if not set(_GRADED) <= set(headings):
        raise RetagError(f"{path} has a column 'relevance', so it needs 'photo' and 'tag' too")
    tables: dict[int, dict[str, list[Keyword]]] = defaultdict(lambda: defaultdict(list))
    for row in rows[1:]:
        cells = dict(zip(headings, row, strict=False))
        photo, tag, level = (cells.get(heading, "") for heading in _GRADED)
        if not re.fullmatch(r"[012]([.,]0+)?", level):
            raise RetagError(f"{path}: the relevance of {tag!r} to {photo} must be 0, 1 or 2")
        tables[int(level[0])][photo].append(Keyword(tag))
    return tables
