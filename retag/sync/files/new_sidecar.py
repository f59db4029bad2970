"""What a new sidecar starts from, so that it hides and alters nothing of its photo.

digiKam ignores a photo's XMP, captions and most IPTC once a sidecar exists, so those are copied.
Dates, the position, the orientation and the camera's data are not: programs go on reading them from
the photo, and Immich would prefer any date in the sidecar to all of the photo's.
"""

import re
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

from retag.errors import UnreadablePhoto
from retag.photos.metadata import xmp
from retag.photos.metadata.embedded import decoded, read_embedded
from retag.sync.files.documents import BLANK, put_field, serialised

_NOT_COPIED = tuple(
    f"{{http://{start}"
    for start in (
        # Edits that are in the pixels already, and what describes the file's own bytes.
        *("darktable.sf.net/", "ns.adobe.com/camera-raw-", "ns.google.com/photos/1.0/"),
        *("ns.adobe.com/xmp/note/", "ns.adobe.com/hdr-gain-map/", "ns.apple.com/HDRGainMap/"),
        "ns.adobe.com/xap/1.0/}Thumbnails",
        *(
            f"ns.adobe.com/tiff/1.0/}}{name}"
            for name in ("Orientation", "ImageWidth", "ImageLength")
        ),
    )
)
_DATES = ("DateTimeOriginal", "DateTimeDigitized", "DateTime", "CreateDate", "DateCreated")
_OTHER_DATES = ("ModifyDate", "MetadataDate", "CreationDate", "GPSTimeStamp", "GPSDateTime", "date")
_PHOTOSHOP = "photoshop", "http://ns.adobe.com/photoshop/1.0/"
_IPTC = "Iptc4xmpCore", "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/"
_DC = xmp.SUBJECT.prefix, xmp.SUBJECT.namespace
_AS_XMP = {
    "Iptc.Application2.ObjectName": xmp.Field(*_DC, "title", "Alt"),
    "Iptc.Application2.Caption": xmp.Field(*_DC, "description", "Alt"),
    "Iptc.Application2.Copyright": xmp.Field(*_DC, "rights", "Alt"),
    "Iptc.Application2.Byline": xmp.Field(*_DC, "creator", "Seq"),
    "Iptc.Application2.SubLocation": xmp.Field(*_IPTC, "Location", ""),
    "Iptc.Application2.CountryCode": xmp.Field(*_IPTC, "CountryCode", ""),
    "Iptc.Application2.SuppCategory": xmp.Field(*_PHOTOSHOP, "SupplementalCategories"),
    **{
        f"Iptc.Application2.{name}": xmp.Field(*_PHOTOSHOP, in_xmp or name, "")
        for name, in_xmp in {
            **dict.fromkeys(["City", "Headline", "Credit", "Source", "Urgency", "Category"]),
            "TransmissionReference": None,
            "ProvinceState": "State",
            "CountryName": "Country",
            "SpecialInstructions": "Instructions",
            "BylineTitle": "AuthorsPosition",
            "Writer": "CaptionWriter",
        }.items()
    },
    "Exif.Image.ImageDescription": xmp.Field(*_DC, "description", "Alt"),
    "Exif.Image.Copyright": xmp.Field(*_DC, "rights", "Alt"),
    "Exif.Image.Artist": xmp.Field(*_DC, "creator", "Seq"),
    "Exif.Image.Rating": xmp.Field("xmp", "http://ns.adobe.com/xap/1.0/", "Rating", ""),
    "Exif.Photo.UserComment": xmp.Field(
        "exif", "http://ns.adobe.com/exif/1.0/", "UserComment", "Alt"
    ),
}
"""The XMP property of each field that a sidecar would hide. Of two fields, the first wins."""


def from_photo(photo: Path) -> bytes:
    """Return an XMP document with all of a photo's metadata that a sidecar would hide."""
    if not photo.exists():
        return BLANK
    rdf = xmp.parse(BLANK, "it")
    embedded = read_embedded(photo)
    texts = {
        name: [*filter(None, map(_decoded, values))] for name, values in embedded.texts.items()
    }
    sources = [source for source in map(xmp.salvage, embedded.packets) if source is not None]
    # Dates that only the XMP has must be copied, or digiKam would not see them.
    dates = _DATES + _OTHER_DATES if texts.get("Exif.Photo.DateTimeOriginal") else ()
    for description in (deepcopy(node) for source in sources for node in xmp.descriptions(source)):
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
        return serialised(xmp.parse(serialised(rdf), "it"))
    return BLANK


def _decoded(value: bytes) -> str:
    """Return the text of an EXIF or IPTC field, without the note that exiv2 puts before it."""
    text = decoded(re.sub(rb'^charset="?\w+"? ', b"", value).strip(b" \0"))
    return "" if text == "binary comment" else text


def _drop_properties(description: Any, dates: tuple[str, ...]) -> None:
    def is_dropped(tag: str) -> bool:
        return tag.startswith(_NOT_COPIED) or tag.rpartition("}")[2] in dates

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
