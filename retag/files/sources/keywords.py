"""A photo's keywords, from its sidecar or from the photo itself."""

import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from retag.errors import UnreadablePhoto, require
from retag.files import limits
from retag.files.sources import xmp
from retag.files.sources.keyword import Keyword, Role, fold

_HOUSEKEEPING = frozenset({"darktable", "_digikam_internal_tags_"})
# What digiKam, Lightroom and their users call the branch that holds people's names.
_PEOPLE = frozenset(
    {"people", "person", "persons", "faces", "names", "who", "family", "friends"}
    | {"personen", "leute", "menschen", "personnes", "personas", "gente", "persone", "pessoas"}
    | {"mensen", "personer", "ihmiset", "osoby", "ludzie", "lidé", "люди", "人物", "人", "사람"}
)


def read_keywords(photo: Path, sidecar: Path | None) -> list[Keyword]:
    """The sidecar's keywords if it speaks of any, else the photo's XMP ones, else its IPTC ones."""
    lists = {}
    if sidecar and (packet := xmp.read_sidecar(sidecar)):
        lists = xmp.keyword_lists(xmp.parse(packet, sidecar.name))
    return interpret(lists or embedded_lists(photo))


def embedded_lists(photo: Path) -> xmp.Lists:
    exiv2 = _exiv2()
    try:
        image = exiv2.ImageFactory.open(str(photo.absolute()))
        image.readMetadata()
        packet = _embedded_packet(photo, image)
    except (exiv2.Exiv2Error, RuntimeError, ArithmeticError, IndexError, ValueError, EOFError):
        raise UnreadablePhoto("its metadata cannot be read") from None
    lists = xmp.salvage_lists(packet)
    if any(lists.values()):
        return lists
    iptc = image.iptcData()
    encoding = "utf-8" if iptc.detectCharset() == "UTF-8" else "latin-1"
    words = (item.toString() for item in iptc if item.key() == "Iptc.Application2.Keywords")
    texts = (word.encode("utf-8", "surrogateescape").decode(encoding, "replace") for word in words)
    return {xmp.SUBJECT: [text.strip("\0") for text in texts]}


def _embedded_packet(photo: Path, image: Any) -> bytes:
    """The XMP as it is stored.

    exiv2's own reading of it goes by a table of prefixes that one odd photo can spoil for the
    rest. In a HEIC it misses XMP that ExifTool has added.
    """
    if image.mimeType() in ("image/heic", "image/heif"):
        return require("pillow_heif", "photos", "HEIC").open_heif(photo).info.get("xmp") or b""
    return image.xmpData().xmpPacket().encode("utf-8", "surrogateescape")


@cache
def _exiv2() -> ModuleType:
    exiv2 = require("exiv2", "photos", "Reading keywords from photos")
    exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)
    exiv2.XmpParser.initialize()
    return exiv2


def interpret(lists: xmp.Lists) -> list[Keyword]:
    """The leaves of the hierarchical keywords, then the flat keywords that are not among them."""
    flat = list(filter(None, map(tidy, lists.get(xmp.SUBJECT, []))))
    paths = _paths(lists, flat)
    leaves = {fold(path[-1]) for path in paths}
    ancestors = {fold(parent) for path in paths for parent in path[:-1]}
    unconfirmed = set(map(fold, lists.get(xmp.UNCONFIRMED, [])))

    keywords = [keyword(path) for path in paths]
    for text in flat:
        if fold(text) not in leaves:
            repeat = fold(text) in ancestors
            keywords.append(Keyword(text, role=Role.ANCESTOR) if repeat else keyword((text,)))
    for found in keywords:
        if len(found.text) > limits.TAG_CHARACTERS:
            raise UnreadablePhoto(f"a keyword is over {limits.TAG_CHARACTERS:,} characters long")
    return [
        found._replace(role=Role.MACHINE)
        if found.role == Role.OWN and mark(found) in unconfirmed
        else found
        for found in distinct(keywords)
    ]


def _paths(lists: xmp.Lists, flat: list[str]) -> list[tuple[str, ...]]:
    paths = [levels(text, "|") for text in lists.get(xmp.LIGHTROOM, [])]
    # Where another field has the same keyword, a slash in digiKam's may be part of a name.
    spelled = {fold("/".join(path)) for path in paths} | {fold(t) for t in flat if "/" in t}
    others = (text for text in lists.get(xmp.DIGIKAM, []) if fold(tidy(text)) not in spelled)
    stale = {key(gone.path) for gone in deleted(lists)}
    paths += (levels(text, "/") for text in others)
    return [path for path in paths if path and key(path) not in stale]


def deleted(lists: xmp.Lists) -> list[Keyword]:
    """The keywords that retag left, and that the owner has since deleted or moved.

    A program that does not know digiKam's field leaves them standing there.
    """
    placed = {key(levels(text, "|")) for text in lists.get(xmp.LIGHTROOM, [])}
    flat = {fold(tidy(text)) for text in lists.get(xmp.SUBJECT, [])}
    flat -= {path[-1] for path in placed if path}
    return [
        Keyword(path[-1], path[:-1])
        for text in lists.get(xmp.WRITTEN, [])
        if (path := levels(text, "|"))
        and key(path) not in placed
        and flat.isdisjoint(key([path[-1], text]))
    ]


def keyword(path: tuple[str, ...]) -> Keyword:
    """The owner's keyword, protected if it is a program's own or a person's name."""
    above = key(levels("|".join(path), "|"))[:-1]  # a flat keyword, too, may spell out a path
    protected = not _HOUSEKEEPING.isdisjoint(above[:1]) or not _PEOPLE.isdisjoint(above)
    return Keyword(path[-1], path[:-1], Role.PROTECTED if protected else Role.OWN)


def distinct(keywords: Iterable[Keyword]) -> list[Keyword]:
    """Each keyword once, in its first spelling."""
    first: dict[tuple[str, ...], Keyword] = {}
    for found in keywords:
        first.setdefault(key(found.path), found)
    return list(first.values())


def mark(found: Keyword) -> str:
    """How the keyword is matched in the list of unconfirmed ones."""
    return fold("|".join(found.path))


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip()


def levels(text: str, separator: str) -> tuple[str, ...]:
    return tuple(filter(None, map(tidy, text.split(separator))))


def key(path: Iterable[str]) -> tuple[str, ...]:
    """The form in which paths are matched."""
    return tuple(map(fold, path))
