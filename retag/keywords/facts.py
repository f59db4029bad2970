"""When, where and with what a photo was taken, from its EXIF and XMP. Needs no extra."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from retag.errors import RetagError
from retag.keywords import xmp
from retag.keywords.embedded import read_header
from retag.keywords.keyword import tidy

Position = tuple[float, float]
"""Degrees north and east."""

_TIMES = ("DateTimeOriginal", "DateCreated", "CreateDate", "DateTimeDigitized")
_PLACES = ("Location", "Sublocation", "City", "State", "ProvinceState", "Country", "CountryName")
_GEAR = ("Make", "Model", "LensMake", "LensModel", "Lens")
_WANTED = frozenset({*_TIMES, *_PLACES, *_GEAR, "GPSLatitude", "GPSLongitude"})
_NAMESPACES = ("{http://ns.adobe.com/", "{http://cipa.jp/exif/", "{http://iptc.org/std/")
_TIME = re.compile(r"(\d{4})[:-](\d\d)[:-](\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d))?)?")
_ANGLE = re.compile(r"(-?\d+(?:\.\d*)?)(?:,(\d+(?:\.\d*)?))?(?:,(\d+(?:\.\d*)?))?([NSEW]?)")


class Facts(NamedTuple):
    time: float | None = None
    """Seconds since 1970 by the camera's clock. Zones are left out, since most photos name none."""
    position: Position | None = None
    places: tuple[str, ...] = ()
    """The names in its location fields, such as City and Country."""
    gear: tuple[str, ...] = ()
    """The make and model of its camera and lens."""

    def over(self, other: "Facts") -> "Facts":
        """These facts, and the other's where these say nothing."""
        return Facts(
            other.time if self.time is None else self.time,
            self.position or other.position,
            self.places or other.places,
            self.gear or other.gear,
        )


def read_facts(photo: Path, sidecars: Iterable[Path] = ()) -> Facts:
    """A sidecar wins over the photo's XMP, and that over its EXIF. Damage only leaves gaps."""
    facts = Facts()
    for fields in _field_sets(photo, sidecars):
        facts = facts.over(_facts_of(fields))
    return facts


def parse_time(text: str) -> float | None:
    """A date as EXIF or ISO 8601 spells it. A camera whose clock was never set writes zeros."""
    if match := _TIME.match(text):
        year, month, day, hour, minute, second = map(int, match.groups("0"))
        with suppress(ValueError):
            return datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
    return None


def checked_position(north: object, east: object) -> Position | None:
    """A receiver that has no fix writes 0, 0."""
    if isinstance(north, int | float) and isinstance(east, int | float):
        return (north, east) if abs(north) <= 90 and abs(east) <= 180 and (north or east) else None
    return None


def _field_sets(photo: Path, sidecars: Iterable[Path]) -> Iterator[Mapping[str, str]]:
    for sidecar in sidecars:
        with suppress(RetagError):
            yield _xmp_fields(xmp.read_sidecar(sidecar))
    with suppress(RetagError):
        header = read_header(photo)
        yield from map(_xmp_fields, header.packets)
        yield header.exif


def _xmp_fields(packet: bytes) -> dict[str, str]:
    """The wanted properties by their own names, wherever they stand but in another file's notes."""
    fields: dict[str, str] = {}
    with suppress(ElementTree.ParseError, LookupError, ValueError):
        nodes = [ElementTree.fromstring(xmp.trimmed(packet))]
        for node in nodes:
            nodes += (child for child in node if "/xap/1.0/mm/}" not in child.tag)
            for tag, text in [*node.attrib.items(), (node.tag, node.text or "")]:
                name = tag.rpartition("}")[2]
                if name in _WANTED and tag.startswith(_NAMESPACES) and text.strip():
                    fields.setdefault(name, text.strip())
    return fields


def _facts_of(fields: Mapping[str, str]) -> Facts:
    def names(wanted: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (tidy(fields.get(name, "")) for name in wanted))))

    # A bare date, as IPTC's DateCreated often is, would hide the time of day that EXIF has.
    times = (parse_time(text) for name in _TIMES if len(text := fields.get(name, "")) > 10)
    angles = (_degrees(fields.get(name, "")) for name in ("GPSLatitude", "GPSLongitude"))
    time = next((time for time in times if time is not None), None)
    return Facts(time, checked_position(*angles), names(_PLACES), names(_GEAR))


def _degrees(text: str) -> float:
    """From XMP's `48,51,30N` or `48,51.5N`."""
    if not (match := _ANGLE.fullmatch(text)):
        return math.nan
    *parts, side = match.groups("0")
    size = sum(abs(float(part)) / 60**place for place, part in enumerate(parts))
    return -size if side in ("S", "W") or text.startswith("-") else size
