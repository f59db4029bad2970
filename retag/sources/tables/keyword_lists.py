"""Keyword lists as Lightroom, digiKam and darktable import and export them.

Each line has one keyword, and its tabs give the depth. `{x}` is a synonym of the keyword above it,
and `[x]` is a category, which holds other keywords and is never put on a photo itself. As in
darktable, spaces, commas or semicolons may stand for the tabs.
"""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

from retag.errors import RetagError
from retag.sources.tables.rows import unescape
from retag.system.limits import TAG_CHARACTERS
from retag.tags.listed import ListedKeyword

_OPTION_COLUMNS = re.compile(r'"?Include On Export"?([,;\t])', re.IGNORECASE)
"""Lightroom's other form is a table. Its fifth column has the lines of the plain form."""
_MARKED = re.compile(r"\{.+\}|\[.+\]")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_BULLET = re.compile(r"[-*•–]\s+")
COMMENT = re.compile(r'#(\s|#|$)|"?sep=."?\W*$', re.IGNORECASE)
_CLOSING = {"{": "}", "[": "]"}
_DEEPEST = 100

_Line = tuple[int, int, str]
"""A line's number, how far it is indented, and its text."""


def parse_keyword_list(text: str, path: Path) -> list[ListedKeyword] | None:
    """Return the keywords of a list in their order; None if `text` is not such a list.

    It is one if each line has one entry, and some are indented, synonyms or categories.
    """
    lines = _lines(text, path)
    if not lines or not any(n != lines[0][1] or _MARKED.fullmatch(entry) for _, n, entry in lines):
        return None
    listed: list[ListedKeyword] = []
    above: list[tuple[int, ListedKeyword]] = []
    for number, indent, entry in lines:
        while above and above[-1][0] >= indent:
            above.pop()
        parent = above[-1][1] if above else None
        if len(entry) > TAG_CHARACTERS or len(above) >= _DEEPEST:
            limits = f"over {TAG_CHARACTERS:,} characters long, or {_DEEPEST} levels deep"
            raise RetagError(f"{path}, line {number}: the keyword is {limits}")
        if entry.startswith(("{", "[")) and entry.count(entry[0]) > entry.count(_CLOSING[entry[0]]):
            raise RetagError(f"{path}, line {number}: the bracket in {entry[:40]} is not closed")
        if entry.startswith("{") and entry.endswith("}"):
            if not listed:
                raise RetagError(f"{path}, line {number}: the synonym {entry} follows no keyword")
            meant = parent or listed[-1]
            meant.synonyms += filter(None, [entry[1:-1].strip()])
            above.append((indent, meant))  # what is indented under a synonym belongs to its keyword
        elif keyword := _keyword(entry, parent.path if parent else ()):
            listed.append(keyword)
            above.append((indent, keyword))
    return listed


def format_keyword_list(keywords: Iterable[ListedKeyword]) -> str:
    """Return the text of a list whose keywords are each followed by those under it."""
    lines = []
    previous: tuple[str, ...] = ()
    for keyword in keywords:
        *parents, name = (" ".join(level.split()) for level in keyword.path)
        for depth, parent in enumerate(parents):  # a line may have spelled out a whole path
            if keyword.path[: depth + 1] != previous[: depth + 1]:
                lines.append("\t" * depth + parent)
        indent = "\t" * len(parents)
        lines.append(indent + (f"[{name}]" if keyword.is_category else name))
        lines += (f"{indent}\t{{{' '.join(synonym.split())}}}" for synonym in keyword.synonyms)
        previous = keyword.path
    return "".join(line + "\n" for line in lines)


def _keyword(entry: str, parents: tuple[str, ...]) -> ListedKeyword | None:
    is_category = entry.startswith("[") and entry.endswith("]")
    name = entry[1:-1].strip() if is_category else entry
    path = [level.strip() for level in name.split("|") if level.strip()]
    return ListedKeyword((*parents, *path), is_category) if path else None


def _lines(text: str, path: Path) -> list[_Line]:
    """Return the lines that say something; none if one of them has several entries."""
    numbered = [
        (number, line.rstrip())
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip('\t ,;"') and not COMMENT.match(line.strip())
    ]
    if numbered and (heading := _OPTION_COLUMNS.match(numbered[0][1])):
        numbered = [(n, _without_options(line, heading[1])) for n, line in numbered[1:]]
    starts = {line.removeprefix('""')[:1] for _, line in numbered}
    mark = next((mark for mark in "\t,;" if mark in starts), " ")
    lines = []
    for number, line in numbered:
        if mark == "\t" and line.startswith("  "):
            raise RetagError(f"{path}, line {number}: it is indented by spaces, and others by tabs")
        indent, entry = _indented(line, mark)
        if quoted := _QUOTED.fullmatch(entry):
            entry = quoted[1].replace('""', '"')
        elif mark in entry if mark != " " else re.search("[\t,;]", entry) and " " not in starts:
            return []
        if entry := unescape(entry).strip():
            lines.append((number, indent, entry))
    if all(_BULLET.match(entry) for *_, entry in lines):
        lines = [(number, indent, _BULLET.sub("", entry, 1)) for number, indent, entry in lines]
    return lines


def _indented(line: str, mark: str) -> tuple[int, str]:
    """Return how far a line is indented, and the rest of it. One stray space is no indentation."""
    entry = re.sub(f'^(?:(?:"")?{mark})+', "", line)
    indent = line[: len(line) - len(entry)].count(mark) // (2 if mark == " " else 1)
    return indent, re.sub(r'(?:[\t,;](?:"")?| )+$', "", entry).strip(" ")


def _without_options(line: str, separator: str) -> str:
    """Return a row of Lightroom's table as a plain line. What is not exported is a category."""
    included, *cells = next(csv.reader([line], delimiter=separator))
    entry = "\t".join(cells[3:]).rstrip()
    name = entry.lstrip("\t")
    is_category = included.strip().upper() == "N" and not _MARKED.fullmatch(name)
    return entry.replace(name, f"[{name}]") if is_category else entry
