"""Where the items lie in a HEIC or AVIF file: the boxes of ISO/IEC 14496-12."""

import io
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

_METADATA = (b"Exif", b"mime", b"uri ")


class Extent(NamedTuple):
    """One piece of an item, as `iloc` lists it. It starts at the sum of its base and offset."""

    item: int
    method: int
    """What its base counts from: 0 for the file, 1 for the box `idat`, 2 for another item."""
    numbers: list[tuple[range, int]]
    """Its base, offset and length, each after the place where it is stored."""


def image_items(file: BinaryIO, size: int) -> Iterator[range]:
    """Yield the items that are not metadata, and their properties, such as rotation and profile."""
    meta = dict(boxes(file, dict(boxes(file, range(size)))[b"meta"][4:]))
    yield dict(boxes(file, meta[b"iprp"]))[b"ipco"]
    types, pieces = dict(item_types(file, meta[b"iinf"])), extents(file, meta[b"iloc"])
    for item, method, numbers in sorted(pieces, key=lambda piece: piece.item):
        if not types[item].startswith(_METADATA):
            base, offset, length = (value for _, value in numbers)
            within = (range(size), meta.get(b"idat", range(0)))[method]
            yield within[base + offset :][: length or None]


def boxes(file: BinaryIO, within: range) -> Iterator[tuple[bytes, range]]:
    """Yield each box's type, and the place of its content."""
    place = within.start
    while place + 8 <= within.stop:
        file.seek(place)
        length, kind = _number(file, 4), file.read(4)
        length = _number(file, 8) if length == 1 else length or within.stop - place
        yield kind, range(file.tell(), place + length)
        place += max(length, 8)


def item_types(file: BinaryIO, iinf: range) -> Iterator[tuple[int, bytes]]:
    """Yield each item's number, and its type with the name and content type that follow that."""
    file.seek(iinf.start)
    for _, entry in list(boxes(file, iinf[8 if _number(file, 1) else 6 :])):
        file.seek(entry.start)
        version = _number(file, 4) >> 24
        item, _protection = _number(file, 4 if version > 2 else 2), _number(file, 2)
        yield item, file.read(min(max(entry.stop - file.tell(), 4), 1024))


def location_widths(file: BinaryIO, iloc: range) -> tuple[int, ...]:
    """Return the widths of an item's number, method, base, and extents' index, offset, length."""
    file.seek(iloc.start)
    version, _, _, _, of_extents, bases = file.read(6)
    number, method, index = (4 if version > 1 else 2), 2 * bool(version), bases % 16 * bool(version)
    return number, method, bases // 16, index, *divmod(of_extents, 16)


def extents(file: BinaryIO, iloc: range) -> Iterator[Extent]:
    number, method, base, index, offset, length = location_widths(file, iloc)
    if not length:
        raise ValueError("extents with no length")
    table = io.BytesIO(file.read(len(iloc[6:])))

    def stored(width: int) -> tuple[range, int]:
        return iloc[6 + table.tell() :][:width], _number(table, width)

    for _ in range(_number(table, number)):
        item, kept_in = _number(table, number), _number(table, method) % 16
        _file, start = _number(table, 2), stored(base)
        for _ in range(_number(table, 2)):
            _number(table, index)
            yield Extent(item, kept_in, [start, stored(offset), stored(length)])


def _number(file: BinaryIO, size: int) -> int:
    if len(read := file.read(size)) < size:
        raise EOFError
    return int.from_bytes(read)
