"""The metadata inside a photo's file, as it is stored there."""

import mmap
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from types import MappingProxyType, ModuleType
from typing import Any, NamedTuple

from retag.errors import RetagError, UnreadablePhoto, require
from retag.photos import jpeg_xl, photoshop
from retag.photos.suffixes import HEIF_SUFFIXES, JPEG_SUFFIXES, PHOTOSHOP_SUFFIXES, RAW_SUFFIXES

_PILLOW_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "AVIF")
_ONLY_EXIV2 = RAW_SUFFIXES | PHOTOSHOP_SUFFIXES | {".jxl"}
_HAS_EXIV2 = find_spec("exiv2") is not None
_EXIF_FIELDS = {
    "Image": "Make Model DateTimeOriginal ImageDescription Copyright Artist Rating XPKeywords",
    "Photo": "DateTimeOriginal DateTimeDigitized LensMake LensModel UserComment",
    "GPSInfo": "GPSLatitude GPSLatitudeRef GPSLongitude GPSLongitudeRef",
}
"""The fields that retag has a use for, in each directory."""
_IPTC_KEYWORDS = 25
_IPTC_PLACES = {"SubLocation": 92, "City": 90, "ProvinceState": 95, "CountryName": 101}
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
    """All of its IPTC and some of its EXIF, by exiv2's names for the fields."""


def read_embedded(photo: Path) -> Embedded:
    """Return all the fields inside a photo that may hold keywords.

    A scan and an export ask several times for each photo, so the last few answers are kept.
    """
    with failing_as():
        now = photo.stat()
        return _read_embedded(photo, now.st_ino, now.st_size, now.st_ctime_ns, now.st_mtime)


@lru_cache(maxsize=4)
def _read_embedded(photo: Path, *_version: float) -> Embedded:
    exiv2, start = _exiv2(), _start(photo)
    if start.startswith(b"GIF8"):  # exiv2 and Pillow read no XMP from these
        return Embedded(_gif_packets(photo), [], [])
    if start.startswith((b"II+\0", b"MM\0+")):
        return _read_big_tiff(photo)
    if start.startswith((jpeg_xl.CODESTREAM, photoshop.LARGE)):  # exiv2 knows neither
        with photo.open("rb") as file:
            packet = photoshop.xmp_packet(file) if start.startswith(photoshop.LARGE) else b""
        return Embedded([packet] if packet else [], [], [])
    # On Windows, exiv2 loses the letters of a path that the ANSI code page lacks. So Python opens
    # a file whose path is not ASCII, and exiv2 reads the pages that it needs.
    source: str | mmap.mmap = str(photo.absolute())
    if not str(source).isascii():
        with photo.open("rb") as file:
            source = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    image = exiv2.ImageFactory.open(source)
    image.readMetadata()
    iptc, exif = image.iptcData(), image.exifData()
    found = map(exif.findKey, _exif_keys() if exif.count() else ())
    texts: dict[str, list[bytes]] = {}
    for item in (*iptc, *(item for item in found if item != exif.end())):
        texts.setdefault(item.key(), []).append(_bytes(item.toString()))
    is_utf8 = iptc.detectCharset() == "UTF-8"
    keywords = texts.get("Iptc.Application2.Keywords", [])
    return Embedded(
        _exiv2_packets(photo, image),
        [word.decode("utf-8" if is_utf8 else "cp1252", "replace").strip("\0") for word in keywords],
        _windows_texts(map(int, texts.get("Exif.Image.XPKeywords", [b""])[0].split())),
        is_utf8,
        texts,
    )


def read_header(photo: Path) -> tuple[list[bytes], dict[str, str]]:
    """Return a photo's XMP documents, and its EXIF and IPTC by the fields' last names.

    It needs the photos extra only where Pillow cannot read. With that extra, one reading of a
    JPEG serves both this and its keywords.
    """
    suffix = photo.suffix.lower()
    if suffix in _ONLY_EXIV2 or (suffix in JPEG_SUFFIXES and _HAS_EXIV2):
        with suppress(RetagError):  # Pillow gets past some damage that exiv2 does not
            return _exiv2_header(photo)
    with failing_as():
        if _start(photo).startswith(photoshop.LARGE):
            return _exiv2_header(photo)
        with _opened(photo) as image:
            packets = _gif_packets(photo) if image.format == "GIF" else _pillow_packets(image)
            return packets, _pillow_fields(image)


def decoded(text: bytes) -> str:
    """Return an EXIF or IPTC text, which names no encoding: UTF-8 if it can be, else Windows'."""
    is_utf8 = text.decode(errors="ignore").encode() == text
    return text.decode("utf-8" if is_utf8 else "cp1252", "replace")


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
    with photo.open("rb", buffering=0) as file:
        return file.read(8)


def _gif_packets(photo: Path) -> list[bytes]:
    return _GIF_XMP.findall(photo.read_bytes())[:1]


def _read_big_tiff(photo: Path) -> Embedded:
    """Return the keyword fields of a BigTIFF, which exiv2 cannot read."""
    from PIL import ExifTags

    with _opened(photo) as image:
        windows = _windows_texts(image.tag_v2.get(ExifTags.Base.XPKeywords, b""))
        return Embedded(_pillow_packets(image), _pillow_iptc(image, _IPTC_KEYWORDS), windows)


def _pillow_iptc(image: Any, dataset: int) -> list[str]:
    from PIL import IptcImagePlugin

    found = (IptcImagePlugin.getiptcinfo(image) or {}).get((2, dataset)) or []
    words = [found] if isinstance(found, bytes) else list(filter(None, found))
    return [decoded(word).strip("\0") for word in words]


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


def _exiv2_header(photo: Path) -> tuple[list[bytes], dict[str, str]]:
    packets, *_, texts = read_embedded(photo)
    first = {name.rpartition(".")[2]: values[0] for name, values in texts.items()}
    return packets, {name: decoded(text).partition("\0")[0] for name, text in first.items()}


def _pillow_fields(image: Any) -> dict[str, str]:
    """Return the fields of the time, the place and the camera, spelled as exiv2 does."""
    from PIL import ExifTags

    fields = {}
    with suppress(OSError, SyntaxError):  # damage in IPTC need not cost what EXIF says
        for name, number in _IPTC_PLACES.items():
            fields[name] = "".join(_pillow_iptc(image, number)[:1])
    if "exif" in image.info or image.format == "TIFF":  # else a PNG would be decoded
        exif = image.getexif()
        main, gps = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}, exif.get_ifd(ExifTags.IFD.GPSInfo)
        for values, names in ((main, ExifTags.TAGS), (gps, ExifTags.GPSTAGS)):
            for tag, value in values.items():
                if isinstance(value, str):
                    fields[names.get(tag, "")] = decoded(value.encode("latin-1")).partition("\0")[0]
                elif isinstance(value, tuple) and values is gps:
                    fields[names.get(tag, "")] = " ".join(map(_fraction, value))
    return fields


def _fraction(number: Any) -> str:
    return f"{getattr(number, 'numerator', number)}/{getattr(number, 'denominator', 1)}"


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


@cache
def _exif_keys() -> list[Any]:
    names = (f"{group}.{name}" for group in _EXIF_FIELDS for name in _EXIF_FIELDS[group].split())
    return [_exiv2().ExifKey(f"Exif.{name}") for name in names]
