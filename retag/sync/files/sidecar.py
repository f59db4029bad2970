"""Sidecars, and what a new one starts from so that it hides and alters nothing of its photo.

digiKam ignores a photo's XMP, captions and most IPTC once a sidecar exists, so those are copied.
Dates, the position, the orientation and the camera's data are not: programs go on reading them from
the photo, and Immich would prefer any date in the sidecar to all of the photo's.
"""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any

from retag.errors import UnreadablePhoto
from retag.keywords import Keyword
from retag.photos.metadata import reading, xmp
from retag.photos.metadata.embedded import decoded, read_embedded
from retag.sources.folder import stamp
from retag.sync.files.documents import BLANK, edited, put_field, serialised
from retag.sync.files.targets import Original, Target

_NOT_COPIED = (
    *("darktable.sf.net/", "ns.adobe.com/camera-raw-", "ns.google.com/photos/1.0/"),
    *("ns.adobe.com/xmp/note/", "ns.adobe.com/hdr-gain-map/", "ns.apple.com/HDRGainMap/"),
    *("ns.adobe.com/xap/1.0/}Thumbnails", "ns.adobe.com/tiff/1.0/}Orientation"),
    *("ns.adobe.com/tiff/1.0/}ImageWidth", "ns.adobe.com/tiff/1.0/}ImageLength"),
)
"""Edits that are in the pixels already, and what describes the file's own bytes."""
_DATES = ("DateTimeOriginal", "DateTimeDigitized", "DateTime", "CreateDate", "DateCreated")
_OTHER_DATES = ("ModifyDate", "MetadataDate", "CreationDate", "GPSTimeStamp", "GPSDateTime", "date")
_PHOTOSHOP = "photoshop", "http://ns.adobe.com/photoshop/1.0/"
_IPTC = "Iptc4xmpCore", "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/"
_DC = xmp.SUBJECT.prefix, xmp.SUBJECT.namespace
_EXIF = "exif", "http://ns.adobe.com/exif/1.0/"
_SAME_NAMES = "City Headline Credit Source Urgency Category TransmissionReference"
_FROM_IPTC = {
    "ObjectName": xmp.Field(*_DC, "title", "Alt"),
    "Caption": xmp.Field(*_DC, "description", "Alt"),
    "Copyright": xmp.Field(*_DC, "rights", "Alt"),
    "Byline": xmp.Field(*_DC, "creator", "Seq"),
    "SubLocation": xmp.Field(*_IPTC, "Location", ""),
    "CountryCode": xmp.Field(*_IPTC, "CountryCode", ""),
    "SuppCategory": xmp.Field(*_PHOTOSHOP, "SupplementalCategories"),
    **{name: xmp.Field(*_PHOTOSHOP, name, "") for name in _SAME_NAMES.split()},
    "ProvinceState": xmp.Field(*_PHOTOSHOP, "State", ""),
    "CountryName": xmp.Field(*_PHOTOSHOP, "Country", ""),
    "SpecialInstructions": xmp.Field(*_PHOTOSHOP, "Instructions", ""),
    "BylineTitle": xmp.Field(*_PHOTOSHOP, "AuthorsPosition", ""),
    "Writer": xmp.Field(*_PHOTOSHOP, "CaptionWriter", ""),
}
_AS_XMP = {f"Iptc.Application2.{name}": field for name, field in _FROM_IPTC.items()} | {
    "Exif.Image.ImageDescription": xmp.Field(*_DC, "description", "Alt"),
    "Exif.Image.Copyright": xmp.Field(*_DC, "rights", "Alt"),
    "Exif.Image.Artist": xmp.Field(*_DC, "creator", "Seq"),
    "Exif.Image.Rating": xmp.Field("xmp", "http://ns.adobe.com/xap/1.0/", "Rating", ""),
    "Exif.Photo.UserComment": xmp.Field(*_EXIF, "UserComment", "Alt"),
}
"""The XMP property of each field that a sidecar would hide. Of two fields, the first wins."""


class Sidecar(Target):
    def read(self) -> bytes | None:
        return xmp.read_sidecar(self.path) if os.path.lexists(self.path) else None

    def lists(self, content: bytes | None) -> xmp.Lists:
        return _lists(content) if content else {}

    def meaning(self, lists: xmp.Lists) -> xmp.Lists:
        return reading.with_later_edits(lists, self.photo_path)

    def stamp(self, listed: str | None = None) -> str:
        return f"{super().stamp(listed)} {self.photo.stamp}"

    def render(self, content: bytes | None, lists: xmp.Lists, gone: Sequence[Keyword]) -> bytes:
        if not content and self.photo.sidecar:  # a new one starts from the one that it hides
            content = xmp.read_sidecar(self.source / self.photo.sidecar)
        return edited(content or from_photo(self.photo_path), lists, gone)

    def prepare(self, new: bytes, picture: str) -> None:
        modified = self.path.stat().st_mtime_ns if self.path.exists() else None
        self.original = Original(picture or self.photo.stamp, modified)

    def _make(self, new: bytes, undone: Sequence[Original]) -> int | None:
        self.successor.write_bytes(new)
        return undone[-1].modified if undone else None

    def _is_overtaken(self, old: bytes | None) -> bool:
        """Return whether the photo has changed since its metadata were copied for a new sidecar."""
        return old is None and stamp(self.photo_path) != self.photo.stamp


@lru_cache(maxsize=8)
def _lists(content: bytes) -> xmp.Lists:
    return reading.document_lists(xmp.parse(content))


def from_photo(photo: Path) -> bytes:
    """Return an XMP document with all of a photo's metadata that a sidecar would hide."""
    if not photo.exists():
        return BLANK
    rdf, embedded = xmp.parse(BLANK), read_embedded(photo)
    texts = {name: [*filter(None, map(_decoded, raw))] for name, raw in embedded.texts.items()}
    # Dates that only the XMP has must be copied, or digiKam would not see them.
    dates = _DATES + _OTHER_DATES if texts.get("Exif.Photo.DateTimeOriginal") else ()
    for source in xmp.salvage(embedded.packets):
        for description in map(deepcopy, xmp.descriptions(source)):
            _drop_properties(description, dates)
            description.set(f"{{{xmp.RDF}}}about", "")
            rdf.append(description)
    if len(rdf) > 1:
        del rdf[0]
    xmp.etree().cleanup_namespaces(rdf)
    for name, field in _AS_XMP.items():
        if texts.get(name) and not xmp.keyword_lists(rdf, (field,)):
            _put_texts(rdf, field, texts[name])
    with suppress(UnreadablePhoto):  # what was salvaged from a damaged packet may be no XML
        return serialised(xmp.parse(serialised(rdf)))
    return BLANK


def _decoded(value: bytes) -> str:
    """Return the text of an EXIF or IPTC field, without the note that exiv2 puts before it."""
    text = decoded(re.sub(rb'^charset="?\w+"? ', b"", value).strip(b" \0"))
    return "" if text == "binary comment" else text


def _drop_properties(description: Any, dates: tuple[str, ...]) -> None:
    def is_dropped(tag: str) -> bool:
        return tag.removeprefix("{http://").startswith(_NOT_COPIED) or tag.split("}")[-1] in dates

    for name in list(filter(is_dropped, description.attrib)):
        del description.attrib[name]
    for child in [child for child in description if is_dropped(str(child.tag))]:
        description.remove(child)


def _put_texts(rdf: Any, field: xmp.Field, texts: list[str]) -> None:
    texts = ["".join(c for c in text if c >= " " or c in "\n\t") for text in texts]
    if not field.container:
        namespaces = {field.prefix: field.namespace}
        xmp.etree().SubElement(rdf[0], field.tag, nsmap=namespaces).text = texts[0]
        return
    put_field(rdf, field, texts[:1] if field.container == "Alt" else texts)
    if field.container == "Alt":
        item = xmp.items_of(rdf[0].find(field.tag))[0]
        item.set("{http://www.w3.org/XML/1998/namespace}lang", "x-default")
