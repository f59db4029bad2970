"""A digest of what a photo shows, which stays the same when its keywords are edited.

It covers the coded image data, and what is needed to show them: size, palette, colour profile and
orientation. Nothing is decoded. A file that is not understood is taken whole.
"""

import hashlib
import io
import struct
import warnings
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from PIL import ExifTags, Image

from retag.photos import jpeg_xl, photoshop
from retag.photos.boxes import image_items
from retag.photos.suffixes import PHOTOSHOP_SUFFIXES

warnings.filterwarnings("ignore", module=r"PIL\.")  # it warns of every odd EXIF field

Part = bytes | range
"""Some bytes, or the places in the file that hold them."""

PREFIX = "i"
"""Sets these digests apart from those of whole files, which release 0.1 stored."""
_READ_AT_ONCE = 2**20
_MOST_METADATA = 2**20

_APP0, _APP1, _APP2, _ADOBE, _APP15, _COMMENT, _SCAN = 0xE0, 0xE1, 0xE2, 0xEE, 0xEF, 0xFE, 0xDA
_TAG = ExifTags.Base
_TIFF_DATA = (
    (_TAG.StripOffsets, _TAG.StripByteCounts),
    (_TAG.TileOffsets, _TAG.TileByteCounts),
    (_TAG.JpegIFOffset, _TAG.JpegIFByteCount),
)
_TIFF_FORM = (
    *(_TAG.ImageWidth, _TAG.ImageLength, _TAG.BitsPerSample, _TAG.Compression),
    *(_TAG.PhotometricInterpretation, _TAG.ColorMap, _TAG.InterColorProfile),
)


def image_digest(path: Path) -> str:
    """Return the digest of a photo's picture. Raises OSError if the file cannot be read."""
    with path.open("rb") as file:
        size = file.seek(0, io.SEEK_END)
        try:
            parts = list(_parts(file, size))
        except Exception:  # damage can break a parser in any way, and the decoder will name it
            parts = []
        digest = hashlib.sha256()
        is_layered = path.suffix.lower() in PHOTOSHOP_SUFFIXES
        for part in parts if _is_plausible(parts, size, is_layered) else [range(size)]:
            if isinstance(part, bytes):
                digest.update(part)
                continue
            file.seek(part.start)
            for start in part[::_READ_AT_ONCE]:
                digest.update(file.read(min(part.stop - start, _READ_AT_ONCE)))
    return PREFIX + digest.hexdigest()[:31]


def _is_plausible(parts: list[Part], size: int, is_layered: bool) -> bool:
    """Return whether these parts can be the whole picture of a file of this size.

    Some RAW formats keep their data where only the maker knows, and list only a thumbnail.
    """
    spans = [part for part in parts if isinstance(part, range)]
    inside = all(0 <= span.start <= span.stop <= size for span in spans)
    found = sum(map(len, spans)) if inside else 0
    return 0 < found <= 2 * size and (is_layered or size - found <= max(found, _MOST_METADATA))


def _parts(file: BinaryIO, size: int) -> Iterator[Part]:
    file.seek(0)
    head = file.read(12)
    if head.startswith(b"\xff\xd8"):
        yield from _jpeg(file, size)
    elif head.startswith(b"\x89PNG"):
        yield from _png(file, size)
    elif head.startswith(b"RIFF") and head.endswith(b"WEBP"):
        yield from _webp(file, size)
    elif head.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")):
        yield from _tiff(file)
    elif head.startswith((jpeg_xl.CONTAINER, jpeg_xl.CODESTREAM)):
        yield from jpeg_xl.codestream(file)
    elif head.startswith(photoshop.SIGNATURE):
        yield from photoshop.merged_data(file)
    elif head[4:8] == b"ftyp":
        yield from image_items(file, size)


def _jpeg(file: BinaryIO, size: int) -> Iterator[Part]:
    """Yield the parts of a JPEG that make its picture.

    Writers reorder the segments before the first scan, and cut a profile where they like.
    """
    place, turn, profile = 2, b"", b""
    while True:
        file.seek(place)
        start, kind, length = struct.unpack(">BBH", file.read(4))
        if start != 0xFF or length < 2:
            raise ValueError("no marker")
        if kind == _SCAN:
            yield from (turn, profile, range(place, size))
            return
        content = file.read(length - 2)
        if kind == _APP1 and content.startswith(b"Exif\0"):
            turn = turn or _orientation(content)
        elif kind == _APP2 and content.startswith(b"ICC_PROFILE\0"):
            profile += content[14:]
        elif kind == _ADOBE or not (_APP0 <= kind <= _APP15 or kind == _COMMENT):
            yield content
        place += 2 + length


def _png(file: BinaryIO, size: int) -> Iterator[Part]:
    place, kind, turn, profile = 8, b"", b"", b""
    while kind != b"IEND":
        file.seek(place)
        length, kind = struct.unpack(">I4s", file.read(8))
        if kind == b"eXIf":
            turn = _orientation(file.read(min(length, size)))
        elif kind == b"iCCP":
            packed = file.read(min(length, size)).partition(b"\0")[2][1:]
            profile = zlib.decompressobj().decompress(packed, 4 * _MOST_METADATA)
        elif kind in (b"IHDR", b"PLTE", b"tRNS", b"IDAT"):
            yield range(place + 8, place + 8 + length)
        place += 12 + length
    yield turn + profile


def _webp(file: BinaryIO, size: int) -> Iterator[Part]:
    place = 12
    while place < size:
        file.seek(place)
        kind, length = struct.unpack("<4sI", file.read(8))
        if kind == b"EXIF":
            yield _orientation(file.read(min(length, size)))
        elif kind not in (b"XMP ", b"VP8X"):  # the second says which kinds of metadata follow
            yield range(place + 8, place + 8 + length)
        place += 8 + length + length % 2


def _tiff(file: BinaryIO) -> Iterator[Part]:
    """Yield the parts of a TIFF that make its picture.

    This also reads DNG and most other RAW files, whose sensor data are in a directory under the
    first.
    """
    from PIL.TiffImagePlugin import ImageFileDirectory_v2

    file.seek(0)
    header = file.read(8)
    header += file.read(8) if b"+" in header[2:4] else b""
    waiting, seen = [ImageFileDirectory_v2(header).next], {0}
    while waiting:
        if (place := waiting.pop()) in seen:
            continue
        seen.add(place)
        tags = ImageFileDirectory_v2(header)
        file.seek(place)
        tags.load(file)
        waiting += [tags.next, *_several(tags.get(_TAG.SubIFDs))]
        yield repr([*map(tags.get, _TIFF_FORM), tags.get(_TAG.Orientation, 1)]).encode()
        for starts, lengths in _TIFF_DATA:
            pieces = zip(_several(tags.get(starts)), _several(tags.get(lengths)), strict=True)
            yield from (range(start, start + length) for start, length in pieces)


def _several(value: tuple[int, ...] | int | None) -> tuple[int, ...]:
    return value if isinstance(value, tuple) else () if value is None else (value,)


def _orientation(block: bytes) -> bytes:
    """Return the orientation as bytes: none for an upright photo, with or without the tag."""
    exif = Image.Exif()
    exif.load(block)
    turn = exif.get(_TAG.Orientation, 1)
    return b"%d" % turn if turn in range(2, 9) else b""
