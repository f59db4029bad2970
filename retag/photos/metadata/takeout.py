"""The JSON file that Google Takeout puts beside each photo, with its people, time and position."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from retag.errors import UnreadablePhoto
from retag.keywords import Keyword, Role, among, clean_text
from retag.system import limits

_STEM_LENGTH = 46
"""Takeout cuts the JSON's name to this many characters, before a number and `.json`."""
_NAME = re.compile(r"(?P<stem>.+?)(?P<number>\(\d+\))?(?P<suffix>\.[^.]+)", re.DOTALL)
_EDITED = re.compile(  # in the language of the account
    r"-(edited|bearbeitet|modifi(é|e\u0301)|ha editado|editado|editat|modificato|bewerkt"
    r"|edytowane|redigert|redigerad|muokattu|изменено|編集済み|수정됨|已修改)$",
    re.IGNORECASE,
)


class Takeout(NamedTuple):
    people: list[str]
    time: float | None
    """Seconds since 1970, in UTC."""
    positions: list[tuple[Any, Any]]
    """Degrees north and east: as the owner set them, then as the camera did. Unknown is 0, 0."""


def json_names(photo: str) -> Iterator[str]:
    """Yield the names that the JSON of the file `photo` may have, the likeliest first.

    `a(1).jpg` has `a.jpg(1).json`, and an edited copy shares its original's. Some
    archives leave the photo's suffix out of the name.
    """
    if parts := _NAME.fullmatch(photo):
        bare, copy = _EDITED.sub("", parts["stem"]), parts["number"] or ""
        forms = [(photo, ""), (bare + parts["suffix"], copy)]
        forms += [(photo.removesuffix(parts["suffix"]), ""), (bare, copy)]
        for name, number in dict.fromkeys(forms):
            for stem in (f"{name}.supplemental-metadata", name):
                yield from dict.fromkeys(
                    f"{cut}{number}.json" for cut in (stem[:_STEM_LENGTH], stem)
                )


def read_takeout(photo: Path) -> Takeout | None:
    """Return what Google Takeout's JSON says of the photo, or None if it has none.

    Raises UnreadablePhoto if that is damaged.
    """
    paths = (os.path.join(photo.parent, name) for name in json_names(photo.name))  # noqa: PTH118
    path = next(map(Path, filter(os.path.isfile, paths)), None)
    if path is None or path.stat().st_size > limits.SIDECAR_BYTES:
        return None
    data = b""
    try:
        fields = json.loads(data := path.read_bytes())
        return _parsed(fields) if isinstance(fields, dict) and "title" in fields else None
    except (OSError, ValueError, TypeError, AttributeError, RecursionError):
        if b'"photoTakenTime"' in data or ".supplemental-metadata" in path.name:
            raise UnreadablePhoto(f"{path.name} is damaged") from None
        return None


def with_takeout_people(keywords: list[Keyword], photo: Path) -> list[Keyword]:
    """Return the keywords, and after them the people whom Google Photos names in the photo."""
    takeout = read_takeout(photo)
    people = (Keyword(name, role=Role.PROTECTED) for name in (takeout.people if takeout else ()))
    return keywords + [person for person in people if not among(person, keywords)]


def _parsed(fields: dict[str, Any]) -> Takeout:
    names = (clean_text(person.get("name") or "") for person in fields.get("people") or ())
    people = [name for name in dict.fromkeys(names) if 0 < len(name) <= limits.TAG_CHARACTERS]
    "".join(people).encode()  # half of a surrogate pair is no text
    time = None
    with suppress(KeyError, TypeError, ValueError, OverflowError):
        time = float(int(fields["photoTakenTime"]["timestamp"])) or None
    places = (fields.get(name) or {} for name in ("geoData", "geoDataExif"))
    return Takeout(people, time, [(geo.get("latitude"), geo.get("longitude")) for geo in places])
