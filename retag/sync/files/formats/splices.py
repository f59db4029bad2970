"""Changes to stretches of a file's bytes, and the stored numbers that must follow them."""

import mmap
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

Data = bytes | mmap.mmap
ByteOrder = Literal["big", "little"]


class Blocks(NamedTuple):
    """What is to be in a photo. None leaves that block as it is."""

    packet: bytes
    extension: bytes | None
    """A JPEG's extended XMP."""
    iptc: Callable[[bytes], bytes] | None
    """Takes the IPTC datasets, and returns the new ones."""
    windows: bytes | None
    """The value of EXIF's XPKeywords."""


class Splice(NamedTuple):
    """Put `new` in the place of the bytes from `start` to `stop`."""

    start: int
    stop: int
    new: bytes


class Distance(NamedTuple):
    """A size or an offset that is stored at `at`, and counts from `origin`."""

    at: int
    origin: int
    order: ByteOrder = "big"
    width: int = 4

    def target(self, data: Data) -> int:
        return self.origin + int.from_bytes(data[self.at : self.at + self.width], self.order)

    def set_to(self, value: int) -> Splice:
        return Splice(self.at, self.at + self.width, value.to_bytes(self.width, self.order))


def moved(place: int, splices: Iterable[Splice]) -> int:
    """Return where the byte at this place lies after the splices."""
    return place + sum(len(new) - (stop - start) for start, stop, new in splices if stop <= place)


def corrected(data: Data, splices: Sequence[Splice], distances: Iterable[Distance]) -> list[Splice]:
    """Return the splices, and those that keep each distance leading where it did."""
    corrections = {
        distance.set_to(moved(distance.target(data), splices) - moved(distance.origin, splices))
        for distance in distances
    }
    return [*splices, *(fix for fix in corrections if data[fix.start : fix.stop] != fix.new)]


def spliced(data: Data, splices: Iterable[Splice]) -> bytes:
    pieces, place = [], 0
    for start, stop, new in _in_order(splices):
        if not place <= start <= stop <= len(data):
            raise ValueError("blocks overlap, or lie outside the file")
        pieces += [data[place:start], new]
        place = stop
    return b"".join([*pieces, data[place:]])


def inverse(data: Data, splices: Iterable[Splice]) -> list[Splice]:
    """Return the splices that turn the result of these into `data` again."""
    back, shift = [], 0
    for start, stop, new in _in_order(splices):
        back.append(Splice(start + shift, start + shift + len(new), data[start:stop]))
        shift += len(new) - (stop - start)
    return back


def replaced(blocks: Sequence[range], new: bytes, otherwise_at: int) -> list[Splice]:
    """Put `new` in the place of the first of these blocks, and delete the others."""
    first, *others = blocks or [range(otherwise_at, otherwise_at)]
    return [Splice(first.start, first.stop, new), *(Splice(b.start, b.stop, b"") for b in others)]


def _in_order(splices: Iterable[Splice]) -> list[Splice]:
    return sorted(splices, key=lambda splice: splice[:2])
