"""Where the image data lie in a HEIC or AVIF file: the boxes of ISO/IEC 14496-12."""

import io
from collections.abc import Iterator
from typing import BinaryIO

_METADATA = (b"Exif", b"mime", b"uri ")


def image_items(file: BinaryIO, size: int) -> Iterator[range]:
    """Yield the items that are not metadata, and their properties, such as rotation and profile."""
    meta = dict(boxes(file, dict(boxes(file, range(size)))[b"meta"][4:]))
    yield dict(boxes(file, meta[b"iprp"]))[b"ipco"]
    kinds = dict(_item_kinds(file, meta[b"iinf"]))
    for item, method, start, length in sorted(_extents(file, meta[b"iloc"]), key=lambda e: e[0]):
        if kinds[item] not in _METADATA:
            within = (range(size), meta.get(b"idat", range(0)))[method]
            yield within[start : start + length if length else None]


def boxes(file: BinaryIO, within: range) -> Iterator[tuple[bytes, range]]:
    """Yield each box's type, and the place of its content."""
    place = within.start
    while place + 8 <= within.stop:
        file.seek(place)
        length, kind = _number(file, 4), file.read(4)
        length = _number(file, 8) if length == 1 else length or within.stop - place
        yield kind, range(file.tell(), place + length)
        place += max(length, 8)


def _item_kinds(file: BinaryIO, box: range) -> Iterator[tuple[int, bytes]]:
    file.seek(box.start)
    for _, entry in list(boxes(file, box[8 if _number(file, 1) else 6 :])):
        file.seek(entry.start)
        version = _number(file, 4) >> 24
        item, _protection = _number(file, 4 if version > 2 else 2), _number(file, 2)
        yield item, file.read(4)


def _extents(file: BinaryIO, box: range) -> Iterator[tuple[int, int, int, int]]:
    """Yield each piece's item, origin (the file or `idat`), start and length."""
    file.seek(box.start)
    table = io.BytesIO(file.read(len(box)))
    version = _number(table, 4) >> 24
    start_size, length_size = divmod(_number(table, 1), 16)
    base_size, index_size = divmod(_number(table, 1), 16)
    if not length_size:
        raise ValueError("extents with no length")
    id_size = 4 if version > 1 else 2
    for _ in range(_number(table, id_size)):
        item, method = _number(table, id_size), _number(table, 2 if version else 0) % 16
        _file, base = _number(table, 2), _number(table, base_size)
        for _ in range(_number(table, 2)):
            _number(table, index_size if version else 0)
            yield item, method, base + _number(table, start_size), _number(table, length_size)


def _number(file: BinaryIO, size: int) -> int:
    if len(read := file.read(size)) < size:
        raise EOFError
    return int.from_bytes(read)
