"""The fields in which a photo file holds keywords, and how to read and edit them in memory."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from retag.errors import UnreadablePhoto
from retag.keywords import Keyword, fold
from retag.photos.metadata import vendors, xmp
from retag.photos.metadata.embedded import Embedded, read_embedded
from retag.sync.files import documents
from retag.sync.files.formats.jpeg import extension_guid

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
        main = bare(documents.edited(main, lists, gone))
        if extension and (moved := documents.without_keywords(extension[0], gone)) != extension[0]:
            main = re.sub(rb"(HasExtendedXMP\W+)\w{32}", rb"\g<1>" + extension_guid(moved), main)
            extension = [moved]
        flat = lists.get(xmp.SUBJECT, [])

        def kept(texts: list[str]) -> list[str]:
            return [t for t in texts if t in flat or not vendors.names_one(t, gone)]

        iptc = None if self.iptc is None else kept(self.iptc)
        if iptc is not None:
            iptc += [t for t in flat if fold(t) not in map(fold, iptc) and self._fits_iptc(t)]
        packets = [packet.decode("latin-1") for packet in (main, *extension)]
        return self._replace(packets=packets, iptc=iptc, windows=kept(self.windows))

    def _fits_iptc(self, text: str) -> bool:
        """Return whether IPTC can hold a keyword. Else it is in XMP alone, which readers prefer."""
        encoded = text.encode(self.iptc_encoding, "ignore")
        return encoded.decode(self.iptc_encoding) == text and len(encoded) <= _LONGEST_IN_IPTC


def read_fields(photo: Path) -> Fields:
    packets, iptc, windows, is_utf8, others = read_embedded(photo)
    has_iptc = iptc or any(name.startswith("Iptc") for name in others)
    texts = [packet.decode("latin-1") for packet in [*map(bare, packets[:1]), *packets[1:]]]
    return Fields(texts, iptc if has_iptc else None, windows, "utf-8" if is_utf8 else "cp1252")


def bare(packet: bytes) -> bytes:
    """Return a packet without its wrapper and padding. A damaged one stays as it is."""
    for candidate in (packet, xmp.without_junk(packet)):
        with suppress(UnreadablePhoto):
            root = xmp.parse(candidate).getroottree().getroot()
            return xmp.etree().tostring(root, encoding="UTF-8", xml_declaration=False)
    return packet
