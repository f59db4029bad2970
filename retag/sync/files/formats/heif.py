"""HEIC and AVIF (ISO/IEC 14496-12 and 23008-12), whose XMP is an item beside the pictures."""

import io
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple, cast

from retag.errors import UnreadablePhoto
from retag.photos.boxes import boxes, extents, item_types, location_widths
from retag.sync.files.formats.splices import Blocks, Data, Distance, Splice, corrected, moved
from retag.sync.files.formats.tiff import exif_splices

_XMP = b"application/rdf+xml\0"
_WITHOUT_OFFSETS = {b"ftyp", b"meta", b"mdat", b"free", b"skip"}


class _Box(NamedTuple):
    kind: bytes
    start: int
    content: range


def heif_splices(data: Data, wanted: Blocks) -> list[Splice]:
    top = _boxes(data, range(len(data)))
    if not {box.kind for box in top} <= _WITHOUT_OFFSETS:
        raise UnreadablePhoto("it holds a film or other data that would be lost if they moved")
    [meta] = (box for box in top if box.kind == b"meta")
    inner = {box.kind: box for box in _boxes(data, meta.content[4:])}
    primary = int.from_bytes(_content(data, inner[b"pitm"])[4:])
    types = dict(item_types(_file(data), inner[b"iinf"].content))
    containers = [*top, *(inner[kind] for kind in (b"iloc", b"idat") if kind in inner)]
    distances = [size for box in containers for size in _size(data, box)]
    describing = set(_describing(data, inner[b"iref"], primary)) if b"iref" in inner else set()
    splices: list[Splice] = []
    xmp_item = None
    for item, (base, offset, length) in _pieces(data, inner):
        distances += [base, offset]
        start, stop = length.origin, length.target(data)
        if item in describing and _XMP in types[item] and xmp_item in (None, item):
            splices.append(Splice(start, stop, wanted.packet if xmp_item is None else b""))
            distances.append(length)
            xmp_item = item
        elif item in describing and types[item].startswith(b"Exif") and wanted.windows:
            exif = range(Distance(start, start + 4).target(data), stop)
            changes = exif_splices(data, exif, wanted.windows)
            splices += [*changes, length.set_to(moved(stop, changes) - start)]
    if xmp_item is None:
        media = next((box for box in top if box.kind == b"mdat"), None)
        if media is None:
            raise UnreadablePhoto("it has no box for media data")
        item, end = max(types) + 1, media.content.stop
        splices += _new_item(data, inner, item, primary)
        place = moved(end, [*splices, *_new_location(data, inner[b"iloc"], item, 0, 0)])
        splices += _new_location(data, inner[b"iloc"], item, place, len(wanted.packet))
        splices.append(Splice(end, end, wanted.packet))
    return corrected(data, splices, distances)


def _file(data: Data) -> BinaryIO:
    return io.BytesIO(data) if isinstance(data, bytes) else cast(BinaryIO, data)


def _boxes(data: Data, within: range) -> list[_Box]:
    found: list[_Box] = []
    for kind, content in boxes(_file(data), within):
        found.append(_Box(kind, found[-1].content.stop if found else within.start, content))
    return found


def _content(data: Data, box: _Box) -> bytes:
    return data[box.content.start : box.content.stop]


def _box(kind: bytes, content: bytes) -> bytes:
    return (8 + len(content)).to_bytes(4) + kind + content


def _size(data: Data, box: _Box) -> list[Distance]:
    """Return where a box's size is stored. One that reaches to the file's end may have none."""
    if box.content.start - box.start > 8:
        return [Distance(box.start + 8, box.start, width=8)]
    return [Distance(box.start, box.start)] * any(data[box.start : box.start + 4])


def _describing(data: Data, iref: _Box, primary: int) -> Iterator[int]:
    """Yield the items that describe the main picture. A gain map has XMP of its own."""
    width = 4 if data[iref.content.start] else 2
    for reference in _boxes(data, iref.content[4:]):
        content = _content(data, reference)
        targets = (content[at : at + width] for at in range(width + 2, len(content), width))
        if reference.kind == b"cdsc" and primary.to_bytes(width) in targets:
            yield int.from_bytes(content[:width])


def _pieces(data: Data, inner: dict[bytes, _Box]) -> Iterator[tuple[int, list[Distance]]]:
    """Yield each extent's item, with its base, offset and length. Each counts from the last."""
    for item, method, numbers in extents(_file(data), inner[b"iloc"].content):
        origin, distances = inner[b"idat"].content.start if method == 1 else 0, []
        for place, value in numbers:
            distances.append(Distance(place.start, origin, width=len(place)))
            origin += value
        if method < 2:  # else it counts from another item
            yield item, distances


def _new_item(data: Data, inner: dict[bytes, _Box], item: int, primary: int) -> list[Splice]:
    """List an XMP item in `iinf`, and say in `iref` that it describes the main picture."""
    iinf, iref = inner[b"iinf"], inner.get(b"iref")
    listed, references = _content(data, iinf), _content(data, iref) if iref else bytes(4)
    stop, width = 8 if listed[0] else 6, 4 if references[0] else 2
    count = (int.from_bytes(listed[4:stop]) + 1).to_bytes(stop - 4)
    entry = _box(b"infe", b"\2\0\0\0" + item.to_bytes(2) + b"\0\0mime\0" + _XMP)
    reference = _box(b"cdsc", item.to_bytes(width) + b"\0\1" + primary.to_bytes(width))
    new_iinf = _box(b"iinf", listed[:4] + count + listed[stop:] + entry)
    new_iref = _box(b"iref", references + reference)
    start, end = (iref.start, iref.content.stop) if iref else (iinf.content.stop,) * 2
    return [Splice(iinf.start, iinf.content.stop, new_iinf), Splice(start, end, new_iref)]


def _new_location(data: Data, iloc: _Box, item: int, place: int, size: int) -> list[Splice]:
    """List in `iloc` where a new item lies."""
    number, method, base, index, offset, length = location_widths(_file(data), iloc.content)
    count = Distance(iloc.content.start + 6, 0, width=number)
    start = item.to_bytes(number) + bytes(method + 2) + (0 if offset else place).to_bytes(base)
    extent = bytes(index) + (place if offset else 0).to_bytes(offset) + size.to_bytes(length)
    entry = Splice(iloc.content.stop, iloc.content.stop, start + b"\0\1" + extent)
    return [count.set_to(count.target(data) + 1), entry]
