"""Small photos and sidecars with keywords, and ExifTool as an independent reader of them."""

import csv
import json
import shutil
import struct
import subprocess
from pathlib import Path
from xml.sax.saxutils import escape

import pytest
from PIL import ExifTags, Image

from tests.helpers import SAMPLE

needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="needs ExifTool")

FIELDS = {
    "flat": "dc:subject",
    "lightroom": "lr:hierarchicalSubject",
    "digikam": "digiKam:TagsList",
}


def packet(other="", attributes="", **fields):
    lists = "".join(
        f"<{FIELDS[field]}><rdf:Bag>"
        + "".join(f"<rdf:li>{escape(text)}</rdf:li>" for text in texts)
        + f"</rdf:Bag></{FIELDS[field]}>"
        for field, texts in fields.items()
    )
    return f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/"
 xmlns:digiKam="http://www.digikam.org/ns/1.0/" {attributes}>{other}{lists}</rdf:Description>
</rdf:RDF></x:xmpmeta>""".encode()


def exif(time=None, position=None, **texts):
    """EXIF as a camera writes it: a `datetime`, degrees north and east, and such as Model="X"."""
    made = Image.Exif()
    made.update({ExifTags.Base[name]: text for name, text in texts.items()})
    if time:
        made[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: f"{time:%Y:%m:%d %H:%M:%S}"}
    if position:
        north, east = ((abs(a) // 1, abs(a) * 60 % 60 // 1, abs(a) * 3600 % 60) for a in position)
        sides = "NS"[position[0] < 0], "EW"[position[1] < 0]
        made[ExifTags.IFD.GPSInfo] = {1: sides[0], 2: north, 3: sides[1], 4: east}
    return made.tobytes()


def photo(path, iptc=(), exif=b"", **fields):
    """A JPEG with the given XMP fields and EXIF, and with IPTC keywords given as bytes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    records = b"".join(b"\x1c\x02\x19" + struct.pack(">H", len(word)) + word for word in iptc)
    block = b"Photoshop 3.0\08BIM\x04\x04\0\0" + struct.pack(">I", len(records)) + records
    block += b"\0" * (len(records) % 2)
    segment = b"\xff\xed" + struct.pack(">H", len(block) + 2) + block if iptc else b""
    embedded = packet(**fields) if fields else b""
    Image.new("RGB", (32, 24), "teal").save(path, "JPEG", xmp=embedded, exif=exif, extra=segment)
    return path


def library(root):
    """The sample scenes with embedded keywords, two of which look like code."""
    renamed = {"clouds": "=clouds()", "stars": "<b>stars</b>"}
    root.mkdir()
    with (SAMPLE / "tags.csv").open(newline="") as lines:
        for name, listed in list(csv.reader(lines))[1:]:
            tags = [renamed.get(tag, tag) for tag in listed.split(", ") if tag]
            Image.open(SAMPLE / name).save(
                root / Path(name).name, xmp=packet(flat=tags), quality=95
            )
    return root


def exiftool_fields(*paths):
    """For each file, its XMP and IPTC fields by name, and any complaint about it."""
    command = ["exiftool", "-json", "-struct", "-xmp:all", "-iptc:all", "-warning", "-error"]
    output = subprocess.run([*command, *paths], capture_output=True, check=True).stdout
    return json.loads(output, parse_int=str, parse_float=str)


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }
