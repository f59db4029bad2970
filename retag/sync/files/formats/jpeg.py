"""JPEG's segments (XMP part 3), and the offsets that lead to its further pictures (CIPA DC-007)."""

import hashlib
import re
import struct
from collections.abc import Iterator
from itertools import product, takewhile

from retag.errors import UnreadablePhoto
from retag.sync.files.formats import iptc
from retag.sync.files.formats.splices import (
    Blocks,
    ByteOrder,
    Data,
    Distance,
    Splice,
    corrected,
    moved,
    replaced,
)
from retag.sync.files.formats.tiff import exif_splices

Kind = tuple[bytes, bytes]
"""A segment's marker, and the name with which it begins."""

_EXIF = b"\xff\xe1", b"Exif\0"
_XMP = b"\xff\xe1", b"http://ns.adobe.com/xap/1.0/\0"
_EXTENSION = b"\xff\xe1", b"http://ns.adobe.com/xmp/extension/\0"
_RESOURCES = b"\xff\xed", b"Photoshop 3.0\0"
_INDEX = b"\xff\xe2", b"MPF\0"
_PART = 65_000  # bytes of a long block in one segment
_MARKER = re.compile(rb"\xff[^\x00\xff]")
_PICTURE = re.compile(rb"(.{32})?.\xd8\xff[\xc4\xdb\xe0-\xef]", re.DOTALL)
"""Some cameras put a header before a preview, or spoil its first byte."""
_ENTRIES: dict[ByteOrder, bytes] = {
    "little": b"\4\0\1\0\0\0|\7\0....",
    "big": b"\0\4\0\0\0\1|\0\7....",
}
"""The type and count of a TIFF entry that may hold an offset: one LONG, or a block."""
_MAKER_NOTE: dict[ByteOrder, bytes] = {"little": b"\x7c\x92\7\0", "big": b"\x92\x7c\0\7"}


def jpeg_splices(data: Data, wanted: Blocks) -> list[Splice]:
    segments = list(_segments(data))

    def of(kind: Kind) -> list[range]:
        return [segment for segment in segments if _is(data, segment, kind)]

    def is_leading(segment: range) -> bool:
        return data[segment.start + 1] == 0xE0 or _is(data, segment, _EXIF)

    place = max((segment.stop for segment in takewhile(is_leading, segments)), default=2)
    splices = replaced(of(_XMP)[:1], _segment(_XMP, wanted.packet), place)
    if extension := wanted.extension:
        head = extension_guid(extension) + len(extension).to_bytes(4)
        starts = range(0, len(extension), _PART)
        parts = (head + at.to_bytes(4) + extension[at : at + _PART] for at in starts)
        splices += replaced(of(_EXTENSION), b"".join(_segment(_EXTENSION, p) for p in parts), place)
    if wanted.iptc:
        old = b"".join(data[s.start + 4 + len(_RESOURCES[1]) : s.stop] for s in of(_RESOURCES))
        new = iptc.with_resource(old, iptc.IPTC, wanted.iptc)
        parts = (_segment(_RESOURCES, new[at : at + _PART]) for at in range(0, len(new), _PART))
        splices += replaced(of(_RESOURCES), b"".join(parts), place)
    if wanted.windows:
        exif = of(_EXIF)[0][2:]  # its length counts from here, and its block follows that
        inner = exif_splices(data, exif[2:], wanted.windows)
        length = moved(exif.stop, inner) - exif.start
        splices = [*inner, *splices, Distance(exif.start, 0, width=2).set_to(length)]
    for at, order in product(range(len(data) - 16, len(data) - 3), _ENTRIES):
        if _is_trailer(data, Distance(at, 0, order).target(data), segments[-1].stop):
            raise UnreadablePhoto("it ends in data that would be lost if they moved")
    distances = [distance for index in of(_INDEX)[:1] for distance in _indexed(data, index)]
    distances += (offset for exif in of(_EXIF)[:1] for offset in _offsets_out_of(data, exif))
    return corrected(data, splices, distances)


def extension_guid(extension: bytes) -> bytes:
    return hashlib.md5(extension, usedforsecurity=False).hexdigest().upper().encode()


def _segments(data: Data) -> Iterator[range]:
    """Yield the segments before the first scan. Fill bytes and junk between them are skipped."""
    place = 2
    while (marker := _MARKER.search(data, place)) and marker[0] != b"\xff\xda":
        place = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
        yield range(marker.start(), place)


def _is(data: Data, segment: range, kind: Kind) -> bool:
    start = data[segment.start : segment.start + 4 + len(kind[1])]
    return (start[:2], start[4:]) == kind


def _segment(kind: Kind, content: bytes) -> bytes:
    if (length := 2 + len(kind[1]) + len(content)) > 0xFFFF:
        raise UnreadablePhoto("its XMP would be over the 64 KB that a JPEG holds")
    return kind[0] + length.to_bytes(2) + kind[1] + content


def _indexed(data: Data, index: range) -> Iterator[Distance]:
    """Yield the first picture's size and the offsets of the others, such as an HDR gain map."""
    origin = index.start + 8
    order: ByteOrder = "little" if data[origin : origin + 2] == b"II" else "big"
    sign, first = "<>"[order == "big"], Distance(origin + 4, origin, order).target(data)
    for number in range(struct.unpack_from(f"{sign}H", data, first)[0]):
        tag, _, length, offset = struct.unpack_from(f"{sign}HHII", data, first + 2 + 12 * number)
        for at in range(origin + offset, origin + offset + length, 16) if tag == 0xB002 else ():
            is_first = not any(data[at + 8 : at + 12])
            yield Distance(at + 4, 0, order) if is_first else Distance(at + 8, origin, order)


def _offsets_out_of(data: Data, exif: range) -> Iterator[Distance]:
    """Yield the entries in the EXIF that lead to a picture or a trailer after it.

    Makers keep these in notes of their own design, and count from the file's start, the EXIF's or
    the note's. So an entry is known by its form, and by what it leads to.
    """
    block, origins = data[: exif.stop], [exif.start + 10, 0]
    for order, entry in _MAKER_NOTE.items():
        if (at := block.find(entry)) > 0:
            origins.append(Distance(at + 8, origins[0], order).target(data))
    for order, form in _ENTRIES.items():
        for match in re.compile(b"(?=%b)" % form, re.DOTALL).finditer(block, exif.start):
            for offset in (Distance(match.start() + 6, origin, order) for origin in origins):
                if exif.stop <= (target := offset.target(data)) < len(data) and (
                    _PICTURE.match(data, target) or _is_trailer(data, target, exif.stop)
                ):
                    yield offset
                    break


def _is_trailer(data: Data, place: int, after: int) -> bool:
    return after < place < len(data) and data[place - 2 : place] == b"\xff\xd9"
