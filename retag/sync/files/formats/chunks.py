"""The formats that are a row of blocks with no offsets between them: PNG, WebP, GIF and PSD."""

import re
import zlib
from collections.abc import Callable, Iterator

from retag.sync.files.formats import iptc
from retag.sync.files.formats.splices import (
    Blocks,
    Data,
    Distance,
    Splice,
    corrected,
    replaced,
    spliced,
)
from retag.sync.files.formats.tiff import exif_splices

_PNG_XMP, _PROFILE = b"XML:com.adobe.xmp", b"Raw profile type "
_GIF_XMP, _GIF_LOOP = b"\x21\xff\x0bXMP DataXMP", b"\x21\xff\x0bNETSCAPE2.0"
_GIF_RAMP = bytes([1, *range(255, -1, -1), 0])
"""Leads a reader who takes the XMP for sub-blocks to their end."""
_HAS_XMP, _HAS_ALPHA = 0x04, 0x10


def png_splices(data: Data, wanted: Blocks) -> list[Splice]:
    """Besides its own chunks, a PNG may have IPTC and EXIF as ImageMagick's "raw profiles"."""
    chunks = list(_png_chunks(data))
    after_header = chunks[0][1].stop

    def named(*names: bytes) -> list[range]:
        return [chunk for name, chunk in chunks if name in names]

    packets = named(_PNG_XMP, _PROFILE + b"xmp")
    splices = replaced(packets, _chunk(b"iTXt", _PNG_XMP + bytes(5) + wanted.packet), after_header)
    if packets and any(index.start < packets[0].start for index in named(b"iDOT")):
        # Apple's index of the image data counts its offsets from itself.
        splices = replaced([range(after_header, after_header), *packets], splices[0].new, 0)
    if change := wanted.iptc:

        def changed(old: bytes) -> bytes:
            return change(old) if old[:1] == b"\x1c" else iptc.with_resource(old, iptc.IPTC, change)

        for chunk in named(_PROFILE + b"iptc", _PROFILE + b"8bim") or [range(0)]:
            splices += replaced([chunk] * bool(chunk), _profile(data, chunk, changed), after_header)
    if windows := wanted.windows:
        for chunk in named(b"eXIf"):
            exif = _with_windows(data[chunk.start + 8 : chunk.stop - 4], windows)
            splices += replaced([chunk], _chunk(b"eXIf", exif), 0)
        for chunk in named(_PROFILE + b"exif", _PROFILE + b"APP1"):
            new = _profile(data, chunk, lambda exif: _with_windows(exif, windows))
            splices += replaced([chunk], new, 0)
    return splices


def _png_chunks(data: Data) -> Iterator[tuple[bytes, range]]:
    """Yield each chunk's type, or a text's keyword, and its place."""
    place, kind = 8, b""
    while kind != b"IEND" and place < len(data):
        kind, stop = data[place + 4 : place + 8], Distance(place, place + 12).target(data)
        keyword = data[place + 8 : place + 88].partition(b"\0")[0]
        yield keyword if kind in (b"tEXt", b"zTXt", b"iTXt") else kind, range(place, stop)
        place = stop


def _chunk(kind: bytes, content: bytes) -> bytes:
    return len(content).to_bytes(4) + kind + content + zlib.crc32(kind + content).to_bytes(4)


def _profile(data: Data, chunk: range, change: Callable[[bytes], bytes]) -> bytes:
    """Return the chunk of a raw profile after a change. With no chunk, return a new one of IPTC."""
    keyword, name, digits = _PROFILE + b"iptc", b"IPTC profile", b""
    if chunk:
        keyword, _, text = data[chunk.start + 8 : chunk.stop - 4].partition(b"\0")
        if data[chunk.start + 4 : chunk.start + 8] == b"zTXt":
            text = zlib.decompress(text[1:])
        _, name, _, digits = text.split(b"\n", 3)
    new = change(bytes.fromhex(digits.decode()))
    text = b"\n%b\n%8d\n%b\n" % (name, len(new), new.hex("\n", -36).encode())
    return _chunk(b"zTXt", keyword + bytes(2) + zlib.compress(text))


def _with_windows(exif: bytes, windows: bytes) -> bytes:
    return spliced(exif, exif_splices(exif, range(len(exif)), windows))


def webp_splices(data: Data, wanted: Blocks) -> list[Splice]:
    size, place, chunks = Distance(4, 8, "little"), 12, {}
    while place < size.target(data):
        stop = Distance(place + 4, place + 8, "little").target(data)
        chunks[data[place : place + 4]] = range(place, stop + stop % 2)
        place = stop + stop % 2
    packets = [chunks[b"XMP "]] if b"XMP " in chunks else []
    splices = replaced(packets, _riff_chunk(b"XMP ", wanted.packet), place)
    if wanted.windows:
        start = chunks[b"EXIF"].start + 8
        exif = data[start : Distance(start - 4, start, "little").target(data)]
        new = _riff_chunk(b"EXIF", _with_windows(exif, wanted.windows))
        splices += replaced([chunks[b"EXIF"]], new, 0)
    if b"VP8X" in chunks:
        splices.append(Splice(20, 21, bytes([data[20] | _HAS_XMP])))
    else:
        splices.append(Splice(12, 12, _riff_chunk(b"VP8X", _webp_features(data))))
    return corrected(data, splices, [size])


def _webp_features(data: Data) -> bytes:
    """Return the header that a simple WebP needs once it has metadata: flags, width and height."""
    if data[12:16] == b"VP8L":
        bits = int.from_bytes(data[21:25], "little")
        flags, sides = _HAS_ALPHA * (bits >> 28 & 1), (bits & 0x3FFF, bits >> 14 & 0x3FFF)
    else:
        bits = int.from_bytes(data[26:30], "little")
        flags, sides = 0, ((bits & 0x3FFF) - 1, (bits >> 16 & 0x3FFF) - 1)
    return (flags | _HAS_XMP | sides[0] << 32 | sides[1] << 56).to_bytes(10, "little")


def _riff_chunk(kind: bytes, content: bytes) -> bytes:
    return kind + len(content).to_bytes(4, "little") + content + b"\0" * (len(content) % 2)


def gif_splices(data: Data, wanted: Blocks) -> list[Splice]:
    place = 13 + (6 << (data[10] & 7) if data[10] & 0x80 else 0)  # after the colour table
    if data[place : place + len(_GIF_LOOP)] == _GIF_LOOP:  # some readers look for it only there
        place += len(_GIF_LOOP) + 5
    old = re.search(re.escape(_GIF_XMP) + b".*?" + re.escape(_GIF_RAMP), data, re.DOTALL)
    new = replaced([range(*old.span())] if old else [], _GIF_XMP + wanted.packet + _GIF_RAMP, place)
    return [Splice(3, 6, b"89a"), *new]  # the version before has no extensions


def psd_splices(data: Data, wanted: Blocks) -> list[Splice]:
    start = Distance(26, 30).target(data)  # after the colour mode's data
    stop = Distance(start, start + 4).target(data)
    resources = iptc.with_resource(data[start + 4 : stop], iptc.XMP, lambda _: wanted.packet)
    if wanted.iptc:
        resources = iptc.with_resource(resources, iptc.IPTC, wanted.iptc)
    if windows := wanted.windows:
        resources = iptc.with_resource(resources, iptc.EXIF, lambda b: _with_windows(b, windows))
    return [Splice(start, stop, len(resources).to_bytes(4) + resources)]
