"""Lists of tags as people type and save them."""

import logging
import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from retag.errors import RetagError
from retag.keywords import Keyword, clean_text, fold, levels
from retag.sources.source import check_lengths
from retag.sources.tables.keyword_lists import COMMENT, parse_keyword_list
from retag.sources.tables.rows import read_text, unescape
from retag.tags.listed import ListedKeyword

log = logging.getLogger(__name__)

_CELL = re.compile(
    r"""\ *(?: "((?:[^"]|"")*)" | '([^']*)' | [“„«‘]([^“”»’]*)[“”»’] | ([^,;\t]*) )
    \ *(?:[,;\t]|$)""",
    re.VERBOSE,
)
_BULLET = re.compile(r"(?:[-*•–]|\d+[.)])\s+")
_HEADING = re.compile(r"(tag|keyword|label|word|name|photo|file)s?([ _]?names?)?", re.IGNORECASE)
_TITLE = re.compile(r"\b(tags|keywords|labels|list|vocabulary)\b|:$", re.IGNORECASE)
_NUMBER = re.compile(r"[\d.,%]+")
_MOST_ABOVE = 6


class WordList(NamedTuple):
    entries: list[str]
    titles: list[str]
    """The lines at the top that were taken for no entries."""
    tree: list[ListedKeyword] | None = None
    """For a photo program's keyword list: all of it, with its categories and synonyms."""

    def keywords(self) -> list[ListedKeyword]:
        """Return the `tree`, or else the entries in that form."""
        if self.tree is not None:
            return self.tree
        return [ListedKeyword(levels(entry, "|") or (entry,)) for entry in self.entries]


def read_word_list(path: Path, known: Collection[str] = ()) -> list[str]:
    """Return the entries, each once. They are parted by line breaks, commas, semicolons or tabs.

    A line that is among the `known` names is one entry, whatever it looks like. The entries of an
    indented keyword list are whole paths, as in `Animals|dog`.
    """
    return load_word_list(path, known).entries


def load_word_list(path: Path, known: Collection[str] = ()) -> WordList:
    """Return what `parse_word_list` does, and tell the user of lines taken for a title."""
    listed = parse_word_list(path, known)
    if listed.titles:
        log.info("%s: took %s for a title.", path, " and ".join(map(repr, listed.titles)))
    return listed


def spellings_of(pictures: Iterable[Iterable[Keyword]]) -> set[str]:
    """Return the names by which a list may mean these keywords."""
    keywords = {keyword for picture in pictures for keyword in picture}
    return {name for keyword in keywords for name in (keyword.text, "|".join(keyword.path))}


def parse_word_list(path: Path, known: Collection[str]) -> WordList:
    """Read a list of either form, silently. `known` has the names of the owner's keywords."""
    names = set(map(fold, known))
    text = (whole := read_text(path)).strip()
    if re.fullmatch(r"""\[\s*(["'].*["'],?\s*)?\]""", text, re.DOTALL):  # as a program prints one
        text, whole = text[1:-1], ""
    lines = [clean_text(line) for line in text.split("\n")]
    are_known = names.issuperset(map(fold, filter(None, lines)))
    is_plain = are_known and not re.search(r"^(\t|  )", whole, re.MULTILINE)
    if not is_plain and (tree := parse_keyword_list(whole, path)) is not None:
        return _as_word_list(tree, names)
    for line in lines:
        if line.startswith('"') and line.count('"') % 2 and fold(line) not in names:
            raise RetagError(f"{path}: a quotation mark is not closed on the line {line[:40]}")
    rows = [[line] if fold(line) in names else _cells(line, names) for line in lines]
    top = _title_rows(rows, names)
    titles = [line for line, row in zip(lines[:top], rows, strict=False) if any(row)]
    cells = _column(rows[:top], [row for row in rows[top:] if any(row)], names)
    entries = [cell if fold(cell) in names else "|".join(levels(cell, "|")) for cell in cells]
    check_lengths(entries, f"{path}: an entry")
    return WordList(list(dict.fromkeys(filter(None, entries))), titles)


def _as_word_list(tree: list[ListedKeyword], names: set[str]) -> WordList:
    """Return the list without its titles.

    A title is a line at the top that speaks of keywords, and has none or all others under it.
    """
    titles = []
    while len(tree) > 1 and not tree[0].is_category and fold(tree[0].path[0]) not in names:
        title, under = tree[0].path[0], [listed.path[0] == tree[0].path[0] for listed in tree[1:]]
        if not (_TITLE.search(title) or _HEADING.fullmatch(title)) or any(under) != all(under):
            break
        titles.append(title)
        rest = (listed for listed in tree[1:] if listed.path != (title,))
        tree = [replace(listed, path=listed.path[all(under) :]) for listed in rest]
    entries = dict.fromkeys(listed.full_name for listed in tree if not listed.is_category)
    return WordList(list(entries), titles, tree)


def _cells(line: str, names: set[str]) -> list[str]:
    """Return a line's cells, or none if the line says nothing."""
    if COMMENT.match(line):
        return []
    line = line[bullet.end() :] if (bullet := _BULLET.match(line)) else line
    if fold(bare := line.strip(",;\t ")) in names:
        return [bare]
    texts = (
        (cell[1] or "").replace('""', '"') or "".join(cell.groups(""))
        for cell in _CELL.finditer(line)
    )
    cells = [clean_text(unescape(text)) for text in texts]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _title_rows(rows: list[list[str]], names: set[str]) -> int:
    """Return how many rows at the top are titles or headings: no tags, and with rows below."""
    top = 0
    for number, row in enumerate(rows[:_MOST_ABOVE]):
        below = rows[number + 1 :]
        if not names.isdisjoint(map(fold, row)) or not any(below):
            break
        words = list(filter(None, row))
        if any(map(_HEADING.fullmatch, words)) and (len(words) > 1 or not any(rows[top:number])):
            return number + 1
        is_set_off = len(words) == 1 and " " in words[0] and not below[0] and all(below[1:3])
        if words and not any(rows[top:number]) and (is_set_off or _TITLE.search(words[0])):
            top = number + 1
    return top


def _column(above: list[list[str]], rows: list[list[str]], names: set[str]) -> list[str]:
    """Return a table's column under a heading such as `tag`, or the one beside the counts."""
    headings = above[-1] if above else []
    rows = [row for row in rows if row != headings]
    named = [place for place, heading in enumerate(headings) if _HEADING.fullmatch(heading)]
    if named and len(headings) > 1:
        return [row[named[0]] for row in rows if named[0] < len(row)]
    counts = [cell for row in rows for cell in row[1:]]
    is_counted = len(rows) > 1 and all(len(row) == 2 for row in rows)
    if is_counted and all(map(_NUMBER.fullmatch, counts)) and not names.issuperset(counts):
        return [row[0] for row in rows]
    return [cell for row in rows for cell in row]
