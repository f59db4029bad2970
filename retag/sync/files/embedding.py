"""The fields in which a photo file holds keywords, and how to read and edit them in memory."""

import hashlib
import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from retag.errors import RetagError, UnreadablePhoto, require
from retag.keywords import Keyword, fold
from retag.photos.metadata import xmp
from retag.photos.metadata.embedded import Embedded, read_embedded
from retag.sync.files import documents, vendors

_LONGEST_IN_IPTC = 64  # bytes


class Fields(NamedTuple):
    """All of a photo that embedding may change."""

    packets: list[str]
    """Its XMP documents, byte for character: one, or two in a JPEG with extended XMP."""
    iptc: list[str] | None
    """None if it has no IPTC."""
    windows: list[str]
    iptc_encoding: str

    @classmethod
    def decode(cls, content: bytes) -> "Fields":
        return cls(*json.loads(content))

    def encode(self) -> bytes:
        """Return the same bytes for the same fields, however they were padded or encoded."""
        is_plain = all(text.isascii() for text in self.iptc or ())
        is_kept = not is_plain or self.iptc_encoding == "utf-8"
        return json.dumps(self if is_kept else self._replace(iptc_encoding="cp1252")).encode()

    def embedded(self) -> Embedded:
        packets = [packet.encode("latin-1") for packet in self.packets]
        return Embedded(packets, self.iptc or [], self.windows, self.iptc_encoding == "utf-8")

    def edited(self, lists: xmp.Lists, gone: Sequence[Keyword]) -> "Fields":
        """Return them with these XMP lists, the same keywords in IPTC, and `gone` in no field."""
        main, *extension = self.embedded().packets or [documents.BLANK]
        main = _bare(documents.edited(main, lists, gone))
        if extension and (moved := documents.without_keywords(extension[0], gone)) != extension[0]:
            main = re.sub(rb"(HasExtendedXMP\W+)\w{32}", rb"\g<1>" + extension_guid(moved), main)
            extension = [moved]
        flat = lists.get(xmp.SUBJECT, [])

        def kept(texts: list[str]) -> list[str]:
            return [t for t in texts if t in flat or not vendors.names_one(t, "/", gone)]

        iptc = None if self.iptc is None else kept(self.iptc)
        if iptc is not None:
            iptc += [t for t in flat if fold(t) not in map(fold, iptc) and self._fits_iptc(t)]
        packets = [packet.decode("latin-1") for packet in (main, *extension)]
        return self._replace(packets=packets, iptc=iptc, windows=kept(self.windows))

    def _fits_iptc(self, text: str) -> bool:
        """Return whether IPTC can hold the keyword.

        A keyword that does not fit is in the XMP alone, which readers prefer.
        """
        encoded = text.encode(self.iptc_encoding, "ignore")
        return encoded.decode(self.iptc_encoding) == text and len(encoded) <= _LONGEST_IN_IPTC


def read_fields(photo: Path) -> Fields:
    packets, iptc, windows, is_utf8 = read_embedded(photo)
    has_iptc = bool(iptc)
    with suppress(UnreadablePhoto), opened(photo) as image:
        has_iptc = not image.iptcData().empty()
    texts = [packet.decode("latin-1") for packet in [*map(_bare, packets[:1]), *packets[1:]]]
    return Fields(texts, iptc if has_iptc else None, windows, "utf-8" if is_utf8 else "cp1252")


def read_texts(photo: Path, keys: Collection[str]) -> dict[str, list[str]]:
    """Return a photo's values of these EXIF and IPTC fields, by exiv2's names for them."""
    texts: dict[str, list[str]] = {}
    with suppress(UnreadablePhoto), opened(photo) as image:  # exiv2 does not know every format
        for item in chain(image.iptcData(), image.exifData()):
            if item.key() in keys:
                value = re.sub(r'^charset="?\w+"? ', "", item.toString())
                stored = value.encode("utf-8", "surrogateescape").strip(b" \0")
                is_utf8 = stored.decode(errors="ignore").encode() == stored
                if stored and stored != b"binary comment":
                    text = stored.decode("utf-8" if is_utf8 else "cp1252", "replace")
                    texts.setdefault(item.key(), []).append(text)
    return texts


def extension_guid(extension: bytes) -> bytes:
    return hashlib.md5(extension, usedforsecurity=False).hexdigest().upper().encode()


def _bare(packet: bytes) -> bytes:
    """Return a packet without its wrapper and padding. A damaged one stays as it is."""
    for candidate in (packet, xmp.without_junk(packet)):
        with suppress(UnreadablePhoto):
            root = xmp.parse(candidate, "it").getroottree().getroot()
            return xmp.etree().tostring(root, encoding="UTF-8", xml_declaration=False)
    return packet


def load_exiv2() -> Any:
    exiv2 = require("exiv2", "photos", "Writing keywords")
    exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)
    return exiv2


@contextmanager
def opened(photo: Path | bytes) -> Iterator[Any]:
    """Yield exiv2's image of the photo. It gets bytes where Windows would spoil the path."""
    with failing_as("exiv2 cannot handle its metadata"):
        if isinstance(photo, Path) and not str(photo.absolute()).isascii():
            photo = photo.read_bytes()
        image = load_exiv2().ImageFactory.open(
            photo if isinstance(photo, bytes) else str(photo.absolute())
        )
        image.readMetadata()
        yield image


@contextmanager
def failing_as(reason: str) -> Iterator[None]:
    try:
        yield
    except (RetagError, MemoryError):
        raise
    except Exception:  # on damaged files, the libraries raise nearly every kind there is
        raise UnreadablePhoto(reason) from None
