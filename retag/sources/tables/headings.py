"""What the headings of a table, or the keys of a JSON record, say that their columns hold."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_PHOTO = re.compile(r"(photo|image|img|picture|(source)?file)s?(name|path|id)?|path|name|id")
_ONE_TAG = re.compile(r"(tag|keyword|label)(name|\d*)|(tags|keywords|labels)\d+")
_TAG_LIST = re.compile(r"tags|keywords|labels|subject|(tag|keyword)list")
_ONE_CLASS = ("classname", "categoryname", "class", "category", "target", "classid", "categoryid")
_CLASS_LIST = ("classnames", "classes", "categories", "targets")
_SPLIT = ("split", "subset", "set", "dataset", "partition")
_BOX = ("xmin", "x1", "bbox", "box", "boxes", "bboxes", "xcenter")


class Headings(NamedTuple):
    names: list[str]
    """In lower case, without spaces and punctuation."""
    photo: int | None
    single: list[int]
    """The columns with one tag in a cell."""
    listed: list[int]
    """The columns with a list of tags in a cell."""

    @property
    def tag_columns(self) -> list[int]:
        return self.single + self.listed

    @property
    def name_classes(self) -> bool:
        """Whether they use the words of data sets, and not those of photo programs."""
        named = [self.names[column] for column in self.tag_columns]
        return not any(name.startswith(("tag", "keyword", "subject")) for name in named)

    @property
    def has_boxes(self) -> bool:
        return any(name in _BOX for name in self.names)

    @property
    def confidence(self) -> int | None:
        """In Open Images, a 0 in this column says that the row's class is not in the photo."""
        is_long = len(self.single) == 1 and not self.listed and "action" not in self.names
        return _first(["confidence"], self.names) if is_long else None

    @property
    def split(self) -> int | None:
        return _first(_SPLIT, self.names)


def read_headings(cells: Sequence[str]) -> Headings:
    """Return which columns hold the photo and its tags.

    A column such as `class` or `category` holds the tags only where none is called so.
    """
    names = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
    single = [column for column, name in enumerate(names) if _ONE_TAG.fullmatch(name)]
    listed = [column for column, name in enumerate(names) if _TAG_LIST.fullmatch(name)]
    if not single and not listed:
        if (column := _first(_ONE_CLASS, names)) is not None:
            single = [column]
        elif (column := _first(_CLASS_LIST, names)) is not None:
            listed = [column]
    elif "labelname" in names and "label" in names:  # the other is the class's number
        single.remove(names.index("label"))
    return Headings(names, photo_column(names), single, listed)


def photo_column(names: Sequence[str]) -> int | None:
    """Return the column that names the photo.

    `photo` comes first, then a path; `name` and `id` count only if there is nothing plainer.
    """
    return min(
        (column for column, name in enumerate(names) if _PHOTO.fullmatch(name)),
        key=lambda column: (
            names[column] != "photo",
            names[column].endswith("id"),
            names[column] == "name",
            "path" not in names[column],
        ),
        default=None,
    )


def _first(wanted: Sequence[str], names: list[str]) -> int | None:
    return next((names.index(name) for name in wanted if name in names), None)
