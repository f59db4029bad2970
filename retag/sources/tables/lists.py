"""Several tags in one cell: between separators, or as a program prints a list."""

import ast
import json
import logging
import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from retag.sources.tables.headings import Headings
from retag.sources.tables.rows import Row, commonest, quote

log = logging.getLogger(__name__)

_QUOTED_TAG = r'"((?:[^"]|"")*)"'
_CLOSING = {"[": "]", "(": ")", "{": "}"}
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ITEM = re.compile(rf"""\s*(?:({_STRING})|([^'",;\s][^,;]*))\s*[,;]?""")
_NUMPY_SCALAR = re.compile(rf"np\.\w+\(({_STRING}|[-\d.]+)\)")
_OPENS_WITH_STRING = re.compile(r"""[\[({]\s*(['"]|np\.\w+\()""")
_NUMBERS = re.compile(r"[-\d.\s]+")
_NO_VALUE = ("", "nan", "NaN", "None", "null", "<NA>", "set()")


class Separated(NamedTuple):
    """Lists such as `sea, "Portland, Maine"`."""

    separator: str
    spaced: bool = True

    def split(self, cell: str) -> list[str]:
        """A tag in quotation marks may hold the separator. A line break separates too."""
        ends = re.escape(self.separator) + r"\n"
        items = re.findall(rf"[^\S\n]*(?:{_QUOTED_TAG} *(?=[{ends}]|$)|([^{ends}]+))", cell)
        return [quoted.replace('""', '"') or bare for quoted, bare in items]

    def join(self, tags: Sequence[str]) -> str:
        quoted = (quote(tag.strip(), self.separator) for tag in tags)
        return (self.separator + " " * self.spaced).join(quoted)


class Printed(NamedTuple):
    """Lists as Python, NumPy, JSON, Spark or PostgreSQL print them: `['sea', 'sky']`."""

    opening: str
    quotation_mark: str
    between: str

    def split(self, cell: str) -> list[str]:
        """Raises ValueError if the cell is no whole list."""
        if cell in _NO_VALUE:
            return []
        if cell[0] not in _CLOSING:
            return [cell]
        if cell[-1] != _CLOSING[cell[0]]:
            raise ValueError("the list is not closed")
        inner = _NUMPY_SCALAR.sub(r"\1", cell[1:-1].strip())
        if _NUMBERS.fullmatch(inner):
            return inner.split()
        tags, position = [], 0
        while position < len(inner):
            item = _ITEM.match(inner, position)
            if not item or (item[2] or "").startswith("..."):
                raise ValueError("the list is cut short, or its quotation marks do not pair")
            if item[1] or item[2].strip() not in _NO_VALUE:
                tags.append(_unquoted(item[1]) if item[1] else item[2].strip())
            position = item.end()
        return tags

    def join(self, tags: Sequence[str]) -> str:
        lone = "," if self.opening == "(" and len(tags) == 1 else ""
        items = self.between.join(map(self._item, tags))
        return self.opening + items + lone + _CLOSING[self.opening]

    def _item(self, tag: str) -> str:
        if self.quotation_mark == "'":
            return repr(tag)
        is_plain = not self.quotation_mark and not re.search(r"""^['"]|[,;]""", tag)
        return tag if is_plain else json.dumps(tag, ensure_ascii=False)


ListStyle = Separated | Printed


def list_styles(
    rows: Sequence[Row], headings: Headings, photo: int, path: Path
) -> dict[int, ListStyle]:
    """Return the style of each column of tags that holds lists. `photo` is the photos' column."""
    cells = {column: [row.cell(column) for row in rows] for column in headings.tag_columns}
    separated = separated_style([cell for column in headings.listed for cell in cells[column]])
    styles: dict[int, ListStyle] = {}
    for column in headings.tag_columns:
        if (printed := printed_style(cells[column])) or column in headings.listed:
            styles[column] = printed or separated
    [first, *others] = headings.tag_columns
    has_row_each = len({row.cell(photo) for row in rows}) == len(rows)
    if has_row_each and not others and not isinstance(styles.get(first), Printed):
        is_list = first in headings.listed
        if (is_list or headings.name_classes) and _parted_by_spaces(cells[first], is_list):
            log.info("%s: spaces separate the labels in a cell.", path)
            styles[first] = Separated(" ", spaced=False)
    return styles


def printed_style(cells: Sequence[str]) -> Printed | None:
    """Return how a program printed this column's lists, if it did: `[draft]` may be a tag."""
    filled = [cell for cell in cells if cell not in _NO_VALUE]
    if quoted := [cell for cell in filled if _OPENS_WITH_STRING.match(cell)]:
        mark = '"' if all(cell[1:].lstrip()[0] == '"' for cell in quoted) else "'"
        by_numpy = any(f"{mark} {mark}" in cell for cell in quoted)
        return Printed(quoted[0][0], mark, " " if by_numpy else ", ")
    if filled and all(cell[0] + cell[-1] in ("[]", "{}") for cell in filled):
        by_numpy = any(re.fullmatch(r"\[\s*\d+(\s+\d+)+\]", cell) for cell in filled)
        return Printed(filled[0][0], "", " " if by_numpy else ", ")
    return None


def separated_style(cells: Sequence[str]) -> Separated:
    """Return the separator of a column's lists: semicolons or commas, else bars."""
    bare = [re.sub(_QUOTED_TAG, "", cell) for cell in cells]
    mark = commonest(";," if any("," in cell or ";" in cell for cell in bare) else "|", bare)
    return Separated(mark, any(f"{mark} " in cell for cell in bare))


def _parted_by_spaces(cells: Sequence[str], is_list: bool) -> bool:
    """Return whether spaces part the labels in a column, as in Kaggle's tables.

    They do if the words are numbers or also stand alone. In a column that is headed as a list, it
    is enough if most cells show that, or if there are far more combinations than words.
    """
    bare = {re.sub(_QUOTED_TAG, "", cell).strip() for cell in set(cells)}
    phrases = [cell.split() for cell in bare if " " in cell]
    if len(phrases) < 2 or any(re.search(r"[,;|\n]", cell) for cell in bare):
        return False
    parted = sum(all(word in bare or word.isdecimal() for word in words) for words in phrases)
    if not is_list:
        return parted == len(phrases)
    return len(phrases) < 2 * parted or len(phrases) > 2 * len(set().union(*phrases))


def _unquoted(string: str) -> str:
    """JSON and Python spell nearly all escapes alike, but for slashes and emoji."""
    if "\\" not in string:
        return string[1:-1]
    try:
        text = json.loads(string)
    except ValueError:
        try:
            with warnings.catch_warnings(action="ignore"):
                text = ast.literal_eval(string)
        except SyntaxError:
            raise ValueError("a backslash in the list escapes nothing") from None
    text.encode()  # raises a ValueError for half of a surrogate pair
    return text
