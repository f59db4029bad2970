"""When, where, with what and of whom a photo was taken, from its EXIF and XMP. Needs no extra."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from retag.errors import RetagError
from retag.keywords import clean_text
from retag.photos.metadata import xmp
from retag.photos.metadata.embedded import read_header
from retag.photos.metadata.takeout import Takeout, read_takeout

Position = tuple[float, float]
"""Degrees north and east."""

_TIMES = ("DateTimeOriginal", "DateCreated", "CreateDate", "DateTimeDigitized")
_PLACES = (
    *("Location", "Sublocation", "SubLocation", "City"),
    *("State", "ProvinceState", "Country", "CountryName"),
)
_GEAR = ("Make", "Model", "LensMake", "LensModel", "Lens")
_ANGLES = ("GPSLatitude", "GPSLongitude")
_WANTED = frozenset({*_TIMES, *_PLACES, *_GEAR, *_ANGLES})
_ANY_FACT = re.compile("|".join(["\0", "Person", "People", "Name", *_WANTED]).encode())
"""A packet that has none of these words, and is not in UTF-16, need not be parsed."""
_NAMESPACES = ("{http://ns.adobe.com/", "{http://cipa.jp/exif/", "{http://iptc.org/std/")
_PERSON_IN_IMAGE = "{http://iptc.org/std/Iptc4xmpExt/2008-02-29/}PersonInImage"
_MEDIAPRO_PEOPLE = "{http://ns.iview-multimedia.com/mediapro/1.0/}People"
_MICROSOFT_FACE = "{http://ns.microsoft.com/photo/1.2/t/Region#}PersonDisplayName"
_REGIONS = (
    "{http://www.metadataworkinggroup.com/schemas/regions/}",
    "{http://ns.acdsee.com/regions/}",
)
_WIDEST_ZONE = 14 * 3600
_TIME = re.compile(r"(\d{4})[:-](\d\d)[:-](\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d))?)?")
_ANGLE = re.compile(r"(-?\d+(?:\.\d*)?)(?:,(\d+(?:\.\d*)?))?(?:,(\d+(?:\.\d*)?))?([NSEW]?)")


class Facts(NamedTuple):
    """A photo's metadata other than its keywords."""

    time: float | None = None
    """Seconds since 1970 by the camera's clock. Zones are left out, since most photos name none."""
    position: Position | None = None
    places: tuple[str, ...] = ()
    """The names in its location fields, such as City and Country."""
    gear: tuple[str, ...] = ()
    """The make and model of its camera and lens."""
    people: tuple[str, ...] = ()
    """The names on its faces, and those that it lists as shown."""

    def over(self, other: "Facts") -> "Facts":
        """Return these facts, with the gaps filled from `other`."""
        return Facts(
            other.time if self.time is None else self.time,
            self.position or other.position,
            self.places or other.places,
            self.gear or other.gear,
            _names(self.people + other.people),
        )


def read_facts(photo: Path, sidecars: Iterable[Path] = (), with_takeout: bool = True) -> Facts:
    """Return the photo's metadata. What cannot be read is left empty.

    A sidecar wins over Google Takeout's JSON, that over the photo's XMP, and that over its EXIF.
    """
    facts = Facts()
    with suppress(RetagError):
        packets, fields = read_header(photo)
        angles = {name: _as_xmp_angle(fields, name) for name in _ANGLES if name in fields}
        facts = _facts_of(fields | angles)
        for packet in packets:
            facts = _xmp_facts(xmp.without_junk(packet)).over(facts)
    with suppress(RetagError):
        if with_takeout and (takeout := read_takeout(photo)):
            facts = _takeout_facts(takeout, facts.time).over(facts)
    is_dated = facts.time is not None
    for sidecar in reversed(list(sidecars)):
        with suppress(RetagError):
            packet = xmp.read_sidecar(sidecar)
            beside = _xmp_facts(xmp.trimmed(packet))
            # darktable gives a photo that has no date the time of its file.
            is_made_up = not is_dated and b"darktable.sf.net" in packet
            facts = (beside._replace(time=None) if is_made_up else beside).over(facts)
    return facts


def parse_time(text: object) -> float | None:
    """Return an EXIF or ISO 8601 date in seconds since 1970, or None if it is no valid date."""
    if isinstance(text, str) and (match := _TIME.match(text)):
        year, month, day, hour, minute, second = map(int, match.groups("0"))
        with suppress(ValueError):
            return datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
    return None


def checked_position(north: object, east: object) -> Position | None:
    """Return the position, or None if it is invalid or the 0, 0 of a receiver with no fix."""
    if isinstance(north, int | float) and isinstance(east, int | float):
        return (north, east) if abs(north) <= 90 and abs(east) <= 180 and (north or east) else None
    return None


def _takeout_facts(takeout: Takeout, clock: float | None) -> Facts:
    """Return Takeout's metadata. Its time is in UTC, so the camera's `clock` wins if near."""
    time = takeout.time
    if time is not None and clock is not None and abs(time - clock) <= _WIDEST_ZONE:
        time = clock
    positions = filter(None, (checked_position(*position) for position in takeout.positions))
    return Facts(time, next(positions, None), people=tuple(takeout.people))


def _xmp_facts(packet: bytes) -> Facts:
    """Return the metadata in an XMP packet, except that of files which were placed in the photo."""
    try:
        nodes = [ElementTree.fromstring(packet)] if _ANY_FACT.search(packet) else []
    except (ElementTree.ParseError, LookupError, ValueError):
        return Facts()
    fields: dict[str, str] = {}
    people: list[str] = []
    for node in nodes:
        nodes += (child for child in node if "/xap/1.0/mm/}" not in child.tag)
        properties = node.attrib | {child.tag: child.text or "" for child in node}
        people += _people(node, properties)
        for tag, text in properties.items():
            name = tag.rpartition("}")[2]
            if name in _WANTED and tag.startswith(_NAMESPACES) and text.strip():
                fields.setdefault(name, text.strip())
    return _facts_of(fields, _names(people))


def _people(node: ElementTree.Element, properties: Mapping[str, str]) -> Iterator[str]:
    if node.tag in (_PERSON_IN_IMAGE, _MEDIAPRO_PEOPLE):
        yield from node.itertext()
    yield from (properties[tag] for tag in (_PERSON_IN_IMAGE, _MICROSOFT_FACE) if tag in properties)
    for region in _REGIONS:
        if f"{region}Name" in properties and properties.get(f"{region}Type", "Face") == "Face":
            yield properties[f"{region}Name"]


def _facts_of(fields: Mapping[str, str], people: tuple[str, ...] = ()) -> Facts:
    if not fields:
        return Facts(people=people)
    # A bare date, as IPTC's DateCreated often is, would hide the time of day that EXIF has.
    times = (parse_time(text) for name in _TIMES if len(text := fields.get(name, "")) > 10)
    time = next((time for time in times if time is not None), None)
    angles = (_degrees(fields.get(name, "")) for name in _ANGLES)
    places, gear = (_names(fields.get(name, "") for name in kind) for kind in (_PLACES, _GEAR))
    return Facts(time, checked_position(*angles), places, gear, people)


def _names(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(clean_text, texts))))


def _as_xmp_angle(exif: Mapping[str, str], name: str) -> str:
    """Return an angle of EXIF's, such as `48/1 103/2 0/0` with its side apart, as XMP spells it."""
    fractions = re.findall(r"(-?[\d.]+)/([1-9]\d*)", exif[name])
    parts = (f"{float(above) / int(below):.8f}" for above, below in fractions)
    return ",".join(parts) + exif.get(f"{name}Ref", "").upper()


def _degrees(text: str) -> float:
    """Return the degrees of an angle that XMP writes as `48,51,30N` or `48,51.5N`, or NaN."""
    if not (match := _ANGLE.fullmatch(text)):
        return math.nan
    *parts, side = match.groups("0")
    size = sum(abs(float(part)) / 60**place for place, part in enumerate(parts))
    return -size if side in ("S", "W") or text.startswith("-") else size
