"""A photo's keywords, from its sidecar or from the photo itself."""

from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from retag.errors import UnreadablePhoto, require
from retag.keywords import xmp
from retag.keywords.keyword import Keyword
from retag.keywords.meaning import interpret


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
