"""Writes a copy of a photo with other keywords, and checks that nothing else has changed.

exiv2 writes JPEG and PNG. ExifTool, where it is installed, writes the other formats, and any file
whose copy by exiv2 fails the check. Without it exiv2 writes TIFF and WebP too, but rearranges more.
"""

import hashlib
import io
import re
import shutil
import struct
import subprocess
from contextlib import suppress
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from retag.errors import UnreadablePhoto
from retag.photos.identity import image_digest
from retag.photos.suffixes import RAW_SUFFIXES
from retag.sync.files.embedding import (
    Fields,
    extension_guid,
    failing_as,
    load_exiv2,
    opened,
    read_fields,
)

_BEST_WITH_EXIV2 = (b"\xff\xd8", b"\x89PNG")
_FOR_EXIV2 = (*_BEST_WITH_EXIV2, b"II*\0", b"MM\0*", b"RIFF")
_KEYWORDS, _WINDOWS = "Iptc.Application2.Keywords", "Exif.Image.XPKeywords"
_EXTENSION = b"http://ns.adobe.com/xmp/extension/\0"
_EXTENSION_PART = 65_000  # bytes in one segment
_WRAPPER = '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>\n{}\n<?xpacket end="w"?>'
_MAY_DIFFER = re.compile(
    r"Exif\.\w+\.(XPKeywords|XMLPacket|IPTCNAA|ImageResources|\w*Offsets?|JPEGInterchangeFormat"
    r"|ExifTag|GPSTag|InteroperabilityTag|SubIFDs|MakerNote)|Iptc\.Application2\.Keywords"
)
"""The keyword fields, the blocks that hold them, and places in the file. A maker note is compared
by the fields in it."""


def can_embed(photo: Path) -> bool:
    """Return whether keywords can be written into the photo.

    A camera's RAW is left alone, and BMP, BigTIFF and some others have no writer.
    """
    if photo.suffix.lower() in RAW_SUFFIXES or not photo.is_file():
        return False
    start = _start(photo)
    return start.startswith((*_FOR_EXIV2, b"GIF8", b"8BPS\0\1")) or start[4:8] == b"ftyp"


def write_copy(photo: Path, copy: Path, new: Fields) -> None:
    """Write a copy of a photo with these fields. Raises UnreadablePhoto if more would change."""
    old, whole = read_fields(photo), _all_else(photo)
    writers = [_with_exiv2] * _start(photo).startswith(_FOR_EXIV2)
    writers += [_with_exiftool] * bool(shutil.which("exiftool"))
    if not _start(photo).startswith(_BEST_WITH_EXIV2):
        writers.reverse()
    why = "this format needs ExifTool (exiftool.org), which is not installed"
    for write in writers:
        try:
            copy.write_bytes(_with_iptc_digest(write(photo, old, new), photo))
            if _all_else(copy) != whole:
                raise UnreadablePhoto("its picture or other metadata would change")
            if read_fields(copy)[:3] not in (new[:3], (new.packets, new.iptc or None, new.windows)):
                raise UnreadablePhoto("its keywords would not read back as they were written")
            return
        except UnreadablePhoto as error:
            why = f"{error}; a sidecar (--xmp) can hold its keywords"
    raise UnreadablePhoto(why)


def _with_exiv2(photo: Path, old: Fields, new: Fields) -> bytes:
    exiv2, before = load_exiv2(), photo.read_bytes()
    with opened(before) as image:
        packet = _wrapped(new) if new.packets else ""
        image.setXmpPacket(packet)
        image.xmpData().setPacket(packet)  # where its TIFF writer looks
        image.writeXmpFromPacket(bool(packet))
        if new.iptc != old.iptc:
            iptc, key = image.iptcData(), exiv2.IptcKey(_KEYWORDS)
            while (entry := iptc.findKey(key)) != iptc.end():
                iptc.erase(entry)
            for text in new.iptc or ():
                stored = text.encode(new.iptc_encoding, "replace")
                iptc.add(
                    key,
                    exiv2.DataValue(stored, exiv2.ByteOrder.invalidByteOrder, exiv2.TypeId.string),
                )
        if new.windows != old.windows:
            stored = (";".join(new.windows) + "\0").encode("utf-16-le")
            image.exifData()[_WINDOWS] = " ".join(map(str, stored))
        image.writeMetadata()
        after = bytes(image.data())
    if new.packets[1:] != old.packets[1:]:
        after = _with_extension(after, new.packets[1].encode("latin-1"))
    return after


def _with_exiftool(photo: Path, old: Fields, new: Fields) -> bytes:
    with TemporaryDirectory(prefix="retag-") as scratch:
        packet = Path(scratch, "packet.xmp")
        packet.write_bytes(_wrapped(new).encode() if new.packets else b"")
        arguments = [f"-XMP<={packet.name}" if new.packets else "-XMP:all="]
        if new.iptc != old.iptc:
            arguments += ["-charset", f"iptc={'UTF8' if new.iptc_encoding == 'utf-8' else 'Latin'}"]
            arguments += [f"-IPTC:Keywords={text}" for text in new.iptc or [""]]
        if new.windows != old.windows:
            arguments.append(f"-EXIF:XPKeywords={';'.join(new.windows)}")
        if any("\n" in argument or "\r" in argument for argument in arguments):
            raise UnreadablePhoto("one of its keywords holds a line break")
        Path(scratch, "arguments").write_text("\n".join(arguments), encoding="utf-8")
        with photo.open("rb") as original:
            command = ["exiftool", "-config", "", "-@", "arguments", "-o", "-", "-"]
            done = subprocess.run(command, stdin=original, cwd=scratch, capture_output=True)
    if done.returncode or not done.stdout:
        raise UnreadablePhoto(f"ExifTool says: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def _all_else(photo: Path) -> list[object]:
    """Return what must be the same in a copy: the picture, and all but the keyword fields."""
    from PIL import Image, ImageSequence

    found: list[object] = []
    with suppress(UnreadablePhoto), opened(photo) as image:
        items = chain(image.exifData(), image.iptcData())
        found += sorted(
            (i.key(), i.toString()) for i in items if not _MAY_DIFFER.fullmatch(i.key())
        )
    start, blocks = _start(photo), (b"Exif\0", b"http://ns.adobe.com/x", b"Photoshop 3.0")
    if not start.startswith((b"GIF8", b"8BPS")):  # the digest of these covers the whole file
        found.append(image_digest(photo))
    if start.startswith((b"\xff\xd8", b"\x89PNG", b"GIF8", b"8BPS")):
        with failing_as("its picture cannot be read"), Image.open(photo) as image:
            segments = getattr(image, "applist", ())
            found += sorted(own for own in segments if not own[1].startswith(blocks))
            if image.format in ("GIF", "PSD"):
                frames = ImageSequence.Iterator(image) if image.format == "GIF" else [image]
                found += (hashlib.sha256(own.convert("RGBA").tobytes()).digest() for own in frames)
            texts = getattr(image, "text", {}).items()
            found += sorted(own for own in texts if not own[0].startswith(("XML:", "Raw profile")))
    return found


def _with_extension(jpeg: bytes, packet: bytes) -> bytes:
    """Replace a JPEG's extended XMP, which exiv2 passes on as it is."""
    places = [
        m.start() for m in re.finditer(rb"\xff\xe1.." + re.escape(_EXTENSION), jpeg, re.DOTALL)
    ]
    for place in reversed(places):
        jpeg = jpeg[:place] + jpeg[place + 2 + int.from_bytes(jpeg[place + 2 : place + 4]) :]
    segments = b""
    for start in range(0, len(packet), _EXTENSION_PART):
        head = _EXTENSION + extension_guid(packet) + struct.pack(">II", len(packet), start)
        part = head + packet[start : start + _EXTENSION_PART]
        segments += b"\xff\xe1" + struct.pack(">H", len(part) + 2) + part
    return jpeg[: places[0]] + segments + jpeg[places[0] :] if places else jpeg


def _with_iptc_digest(copy: bytes, original: Path) -> bytes:
    """Keep that digest right: where IPTC does not match it, Adobe's programs prefer IPTC to XMP."""
    if (now := _iptc_digest(copy)) and (was := _iptc_digest(original.read_bytes())):
        return copy.replace(was, now, 1)
    return copy


def _iptc_digest(photo: bytes) -> bytes:
    """Return the MD5 of a photo's IPTC block, if Photoshop's resources keep a digest of that."""
    from PIL import Image, TiffImagePlugin

    if b"8BIM\x04\x25" not in photo:
        return b""
    data = b""
    if photo.startswith((b"II*", b"MM\0*")):
        with failing_as("its IPTC cannot be read"), Image.open(io.BytesIO(photo)) as image:
            data = image.tag.tagdata.get(TiffImagePlugin.IPTC_NAA_CHUNK, b"")  # type: ignore[attr-defined]
    elif block := re.search(rb"8BIM\x04\x04\0\0(....)", photo, re.DOTALL):
        data = photo[block.end() : block.end() + int.from_bytes(block[1])]
    return data and hashlib.md5(data, usedforsecurity=False).digest()


def _wrapped(fields: Fields) -> str:
    return _WRAPPER.format(fields.packets[0].encode("latin-1").decode())


def _start(photo: Path) -> bytes:
    with photo.open("rb") as file:
        return file.read(8)
