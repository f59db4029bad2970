"""TIFF 6.0, which is also the form of EXIF. No byte moves: a value that grows goes to the end."""

import struct
from collections.abc import Mapping
from typing import NamedTuple

from retag.errors import UnreadablePhoto
from retag.sync.files.formats import iptc
from retag.sync.files.formats.splices import Blocks, Data, Splice

_XMP, _IPTC, _RESOURCES, _WINDOWS = 700, 33723, 34377, 40094
_DIRECTORIES = (330, 34665, 34853, 40965)
"""SubIFDs, and the directories of EXIF, GPS and interoperability."""
_DATA = {273: 279, 324: 325, 513: 514}
"""The tags of the offsets of strips, tiles and a thumbnail, and those of their lengths."""
_BYTE, _UNDEFINED = 1, 7
_SIZES = {3: 2, 4: 4, 5: 8, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4}


class _Entry(NamedTuple):
    at: int
    kind: int
    value: range


def tiff_splices(data: Data, wanted: Blocks) -> list[Splice]:
    entries, values = _directory(data, _first(data)), {}

    def stored(tag: int) -> bytes:
        return data[entries[tag].value.start : entries[tag].value.stop] if tag in entries else b""

    if change := wanted.iptc:
        values[_IPTC] = change(stored(_IPTC))
        values[_IPTC] += b"\0" * (-len(values[_IPTC]) % 4)  # it is usually stored as LONGs
        if _RESOURCES in entries:  # they may hold a second copy
            copy = iptc.with_resource(stored(_RESOURCES), iptc.IPTC, lambda b: b and change(b))
            values[_RESOURCES] = iptc.with_digest(copy, stored(_IPTC), values[_IPTC])
    if wanted.windows:
        values[_WINDOWS] = wanted.windows
    if data[_end_of_values(data) :].strip(b"\0"):
        raise UnreadablePhoto("it ends in data that its program may look for at the very end")
    changed = {tag: value for tag, value in values.items() if value != stored(tag)}
    return _with_values(data, changed | {_XMP: wanted.packet})


def exif_splices(data: Data, exif: range, windows: bytes) -> list[Splice]:
    """Return the splices that give a block of EXIF, with or without its name, these XPKeywords."""
    start = exif.start + 6 * (data[exif.start : exif.start + 5] == b"Exif\0")
    splices = _with_values(data[start : exif.stop], {_WINDOWS: windows})
    return [Splice(start + first, start + last, new) for first, last, new in splices]


def _with_values(data: Data, values: Mapping[int, bytes]) -> list[Splice]:
    """Set tags of the first directory. What is left of an old value is erased.

    XMP always goes to the end, where it takes the place of the one that was put there before.
    """
    order, first = _order(data), _first(data)
    entries, splices, records, end = _directory(data, first), [], {}, len(data)
    if _XMP in values and _XMP in entries and entries[_XMP].value.stop == end:
        end = entries[_XMP].value.start
    is_growing = not values.keys() <= entries.keys()
    count = _number(data, first, 2)
    new_first = end + end % 2
    place = new_first + (6 + 12 * (count + len(values.keys() - entries.keys()))) * is_growing
    tail = b""
    for tag, value in values.items():
        old = entries[tag].value if tag in entries and len(entries[tag].value) > 4 else range(0)
        fits = 4 < len(value) <= len(old) and tag != _XMP
        if old and old.start < end:
            splices.append(Splice(old.start, old.stop, (value * fits).ljust(len(old), b"\0")))
        field = value if len(value) <= 4 else struct.pack(f"{order}I", old.start)
        if len(value) > 4 and not fits:
            tail += b"\0" * (len(tail) % 2)
            field = struct.pack(f"{order}I", place + len(tail))
            tail += value
        kind = entries[tag].kind if tag in entries else _UNDEFINED if tag == _IPTC else _BYTE
        length = len(value) // _SIZES.get(kind, 1)
        records[tag] = struct.pack(f"{order}HHI4s", tag, kind, length, field)
    if is_growing:
        places = range(first + 2, first + 2 + 12 * count, 12)
        kept = [data[at : at + 12] for at in places if _number(data, at, 2) not in records]
        listed = sorted([*kept, *records.values()], key=lambda r: struct.unpack(f"{order}H", r[:2]))
        head, link = struct.pack(f"{order}H", len(listed)), data[places.stop : places.stop + 4]
        tail = head + b"".join(listed) + link + tail
        splices.append(Splice(4, 8, struct.pack(f"{order}I", new_first)))
    else:
        splices += (Splice(entries[t].at, entries[t].at + 12, new) for t, new in records.items())
    return [*splices, Splice(end, len(data), tail and b"\0" * (end % 2) + tail)]


def _end_of_values(data: Data) -> int:
    """Return the end of the last thing to which any directory leads."""

    def numbers(entry: _Entry) -> list[int]:
        size = _SIZES.get(entry.kind, 4)
        return [_number(data, at, size) for at in entry.value[::size]]

    waiting, seen, end = [_first(data)], {0}, 0
    while waiting:
        if (place := waiting.pop()) not in seen and place < len(data):
            seen.add(place)
            entries, link = _directory(data, place), place + 2 + 12 * _number(data, place, 2)
            waiting += [_number(data, link, 4)]
            waiting += (n for tag in entries.keys() & _DIRECTORIES for n in numbers(entries[tag]))
            end = max(end, link + 4, *(entry.value.stop for entry in entries.values()))
            for starts in (tag for tag in entries.keys() & _DATA if _DATA[tag] in entries):
                pieces = zip(numbers(entries[starts]), numbers(entries[_DATA[starts]]), strict=True)
                end = max([end, *map(sum, pieces)])
    return end


def _directory(data: Data, place: int) -> dict[int, _Entry]:
    entries = {}
    for at in range(place + 2, place + 2 + 12 * _number(data, place, 2), 12):
        tag, kind, count, offset = struct.unpack_from(f"{_order(data)}HHII", data, at)
        length = count * _SIZES.get(kind, 1)
        start = offset if length > 4 else at + 8
        entries[tag] = _Entry(at, kind, range(start, start + length))
    return entries


def _order(data: Data) -> str:
    return "<" if data[:2] == b"II" else ">"


def _number(data: Data, at: int, size: int) -> int:
    return int.from_bytes(data[at : at + size], "little" if data[:2] == b"II" else "big")


def _first(data: Data) -> int:
    return _number(data, 4, 4)
