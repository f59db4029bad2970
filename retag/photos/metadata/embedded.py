"""The metadata inside a photo's file, as it is stored there."""

import mmap
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cache, lru_cache
from pathlib import Path
from types import MappingProxyType, ModuleType
from typing import Any, NamedTuple

from retag.errors import RetagError, UnreadablePhoto, require
from retag.photos import jpeg_xl, photoshop
from retag.photos.suffixes import HEIF_SUFFIXES, PHOTOSHOP_SUFFIXES, RAW_SUFFIXES

_PILLOW_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "AVIF")
_ONLY_EXIV2 = RAW_SUFFIXES | PHOTOSHOP_SUFFIXES | {".jxl"}
_EXIF_TEXTS = ("DateTimeOriginal", "DateTimeDigitized", "Make", "Model", "LensMake", "LensModel")
_EXIF_ANGLES = ("GPSLatitude", "GPSLongitude")
_EXIF_NOTES = (
    *("Image.ImageDescription", "Image.Copyright", "Image.Artist", "Image.Rating"),
    *("Photo.UserComment", "Photo.DateTimeOriginal"),
)
_WINDOWS = "Exif.Image.XPKeywords"
_IPTC_KEYWORDS = 25
_IPTC_PLACES = {"Location": 92, "City": 90, "State": 95, "Country": 101}
_EXTENSION = b"http://ns.adobe.com/xmp/extension/\0"
_GIF_XMP = re.compile(rb"\x0bXMP DataXMP(.*?)\x01\xff\xfe\xfd", re.DOTALL)


class Embedded(NamedTuple):
    packets: list[bytes]
    """Its XMP documents: one, or two in a JPEG that has more than 64 KB of it."""
    iptc: list[str]
    """The IPTC keywords."""
    windows: list[str]
    """The keywords in EXIF's XPKeywords, where Windows Explorer puts them."""
    iptc_is_utf8: bool = True
    texts: Mapping[str, list[bytes]] = MappingProxyType({})
    """All of its IPTC, and EXIF's captions and credits, by exiv2's names for the fields."""


class Header(NamedTuple):
    packets: list[bytes]
    fields: dict[str, str]
    """What EXIF and IPTC say of the time, the place and the camera, spelled as XMP would."""


def read_embedded(photo: Path) -> Embedded:
    """Return all the fields inside a photo that may hold keywords.

    An export asks several times for each photo, so the last few answers are kept.
    """
    with failing_as():
        status = photo.stat()
    return _read_embedded(photo, status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime)


@lru_cache(maxsize=4)
def _read_embedded(photo: Path, *_version: float) -> Embedded:
    exiv2 = _exiv2()
    with failing_as():
        start = _start(photo)
        if start.startswith(b"GIF8"):  # exiv2 and Pillow read no XMP from these
            return Embedded(_gif_packets(photo), [], [])
        if start.startswith((b"II+\0", b"MM\0+")):
            return _read_big_tiff(photo)
        if start.startswith((jpeg_xl.CODESTREAM, photoshop.LARGE)):  # exiv2 knows neither
            with photo.open("rb") as file:
                packet = photoshop.xmp_packet(file) if start.startswith(photoshop.LARGE) else b""
            return Embedded([packet] if packet else [], [], [])
        image = _read_with_exiv2(photo)
        iptc, exif = image.iptcData(), image.exifData()
        items = [(item.key(), item) for item in iptc]
        for name in (_WINDOWS, *(f"Exif.{name}" for name in _EXIF_NOTES)) if exif.count() else ():
            if (item := exif.findKey(exiv2.ExifKey(name))) != exif.end():
                items.append((name, item))
        texts: dict[str, list[bytes]] = {}
        for name, item in items:
            texts.setdefault(name, []).append(_bytes(item.toString()))
        is_utf8 = iptc.detectCharset() == "UTF-8"
        return Embedded(
            _exiv2_packets(photo, image),
            _iptc_texts(texts.get("Iptc.Application2.Keywords", []), is_utf8),
            _windows_texts(map(int, texts.get(_WINDOWS, [b""])[0].split())),
            is_utf8,
            texts,
        )


def read_header(photo: Path) -> Header:
    """Return a photo's EXIF and XMP. It needs the photos extra only where Pillow cannot read."""
    with failing_as():
        if _start(photo).startswith(photoshop.LARGE):
            return Header(read_embedded(photo).packets, {})
        if photo.suffix.lower() in _ONLY_EXIV2:
            image = _read_with_exiv2(photo)
            return Header(_exiv2_packets(photo, image), _as_xmp(_exiv2_exif(image)))
        with _opened(photo) as image:
            if image.format == "GIF":
                return Header(_gif_packets(photo), {})
            return Header(_pillow_packets(image), _as_xmp(_pillow_exif(image)) | _places(image))


def _read_with_exiv2(photo: Path) -> Any:
    """Return exiv2's image of the photo, with its metadata read.

    On Windows, exiv2 loses the letters of a path that the ANSI code page lacks.

    So Python opens a file whose path is not ASCII, and exiv2 reads the pages that it needs.
    """
    source: str | mmap.mmap = str(photo.absolute())
    if not str(source).isascii():
        with photo.open("rb") as file:
            source = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    image = _exiv2().ImageFactory.open(source)
    image.readMetadata()
    return image


@contextmanager
def failing_as(
    reason: str = "its metadata cannot be read", unless: type[Exception] = RetagError
) -> Iterator[None]:
    """Raise UnreadablePhoto for a failure within: on damaged files, readers raise every kind."""
    try:
        yield
    except (RetagError, MemoryError, unless):
        raise
    except Exception:
        raise UnreadablePhoto(reason) from None


def _start(photo: Path) -> bytes:
    with photo.open("rb") as file:
        return file.read(8)


def _gif_packets(photo: Path) -> list[bytes]:
    return _GIF_XMP.findall(photo.read_bytes())[:1]


def _read_big_tiff(photo: Path) -> Embedded:
    """Return the keyword fields of a BigTIFF, which exiv2 cannot read."""
    from PIL import ExifTags

    with _opened(photo) as image:
        windows = _windows_texts(image.tag_v2.get(ExifTags.Base.XPKeywords, b""))
        return Embedded(_pillow_packets(image), _pillow_iptc(image, _IPTC_KEYWORDS), windows)


def _places(image: Any) -> dict[str, str]:
    places = {}
    with suppress(OSError, SyntaxError):  # damage in IPTC need not cost what EXIF says
        for name, number in _IPTC_PLACES.items():
            places[name] = "".join(_pillow_iptc(image, number)[:1])
    return places


def _pillow_iptc(image: Any, dataset: int) -> list[str]:
    from PIL import IptcImagePlugin

    found = (IptcImagePlugin.getiptcinfo(image) or {}).get((2, dataset)) or []
    words = [found] if isinstance(found, bytes) else list(filter(None, found))
    return _iptc_texts(words, all(w.decode(errors="ignore").encode() == w for w in words))


def _iptc_texts(words: list[bytes], is_utf8: bool) -> list[str]:
    return [word.decode("utf-8" if is_utf8 else "cp1252", "replace").strip("\0") for word in words]


def _windows_texts(octets: Any) -> list[str]:
    text = bytes(octets).decode("utf-16-le", "replace").partition("\0")[0]
    return [word.strip() for word in text.lstrip("\ufeff").split(";") if word.strip()]


def _exiv2_packets(photo: Path, image: Any) -> list[bytes]:
    """Return the XMP as it is stored.

    exiv2's own reading of it goes by a table of prefixes that one odd photo can spoil for the
    rest. It misses a JPEG's extended XMP, and in a HEIC the XMP that ExifTool has added. In an
    AVIF it may take a gain map's XMP for the photo's.
    """
    if image.mimeType() in ("image/heic", "image/heif"):
        packet = require("pillow_heif", "photos", "HEIC").open_heif(photo).info.get("xmp")
    else:
        packet = _bytes(image.xmpData().xmpPacket())
    is_extended = image.mimeType() == "image/jpeg" and b"HasExtendedXMP" in packet
    if is_extended or (packet and image.mimeType() == "image/avif"):
        with _opened(photo) as opened:
            return _pillow_packets(opened)
    return [packet] if packet else []


def _pillow_packets(image: Any) -> list[bytes]:
    """Return the picture's main XMP packet and its extension, where it has them.

    Each part of extended XMP has a digest that the main packet names, a length and an offset.
    """
    main = image.info.get("xmp") or b""
    segments = (data for _, data in getattr(image, "applist", ()) if data.startswith(_EXTENSION))
    parts = (data.removeprefix(_EXTENSION) for data in segments)
    extension = b"".join(part[40:] for part in sorted(parts) if part[:32] in main)
    return list(filter(None, [main, extension]))


def _pillow_exif(image: Any) -> dict[str, Any]:
    from PIL import ExifTags

    if "exif" not in image.info and image.format != "TIFF":  # else a PNG would be decoded
        return {}
    exif = image.getexif()
    named = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
    values = {name: named.get(ExifTags.Base[name]) for name in _EXIF_TEXTS}
    gps = exif.get_ifd(ExifTags.IFD.GPSInfo).items()
    return values | {ExifTags.GPSTAGS.get(tag, ""): value for tag, value in gps}


def _exiv2_exif(image: Any) -> dict[str, Any]:
    wanted = {*_EXIF_TEXTS, *_EXIF_ANGLES, *(f"{name}Ref" for name in _EXIF_ANGLES)}
    items = (item for item in image.exifData() if item.groupName() in ("Image", "Photo", "GPSInfo"))
    values: dict[str, Any] = {i.tagName(): i.toString() for i in items if i.tagName() in wanted}
    for name in values.keys() & _EXIF_ANGLES:
        values[name] = [Fraction(part) for part in values[name].split() if not part.endswith("/0")]
    return values


def _as_xmp(exif: dict[str, Any]) -> dict[str, str]:
    texts = {name: value.partition("\0")[0] for name, value in exif.items() if type(value) is str}
    fields = {name: _bytes(texts[name]).decode(errors="replace") for name in texts}
    for name in _EXIF_ANGLES:
        if isinstance(parts := exif.get(name), tuple | list):
            spelled = ",".join(f"{float(part):.8f}" for part in parts)
            fields[name] = spelled + texts.get(f"{name}Ref", "").upper()
    return fields


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _opened(photo: Path) -> Any:
    from retag.photos import pixels  # sets Pillow's limits, and quiets its warnings

    if photo.suffix.lower() in HEIF_SUFFIXES and _start(photo)[4:] == b"ftyp":
        return require("pillow_heif", "photos", "HEIC").HeifImageFile(photo)
    return pixels.Image.open(photo, formats=_PILLOW_FORMATS)


@cache
def _exiv2() -> ModuleType:
    exiv2 = require("exiv2", "photos", "Reading keywords from photos")
    exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)
    exiv2.XmpParser.initialize()
    return exiv2
