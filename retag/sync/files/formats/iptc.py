"""IPTC's datasets (IIM 4.2), and Photoshop's image resources, which hold them in most formats."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence

from retag.sync.files.formats.splices import Splice, replaced, spliced

IPTC, EXIF, XMP = 0x0404, 0x0422, 0x0424
_KEYWORDS = b"\x1c\x02\x19"
_SIGNATURE = re.compile(rb"8BIM|AgHg|DCSR|PHUT|MeSa")


def with_keywords(keywords: Sequence[str], encoding: str, datasets: bytes) -> bytes:
    """Return the datasets with these keywords. One that stays keeps its bytes."""
    place, stored, blocks, in_order_at = 0, {}, [], 0
    while datasets[place : place + 1] == b"\x1c":
        start, length = place + 5, int.from_bytes(datasets[place + 3 : place + 5])
        if length >= 0x8000:  # then it says how many bytes the length has
            start += length - 0x8000
            length = int.from_bytes(datasets[place + 5 : start])
        if (tag := datasets[place : place + 3]) == _KEYWORDS:
            value = datasets[start : start + length]
            stored[value.decode(encoding, "replace").strip("\0")] = value
            blocks.append(range(place, start + length))
        place = start + length
        in_order_at = place if tag < _KEYWORDS else in_order_at
    values = (stored.get(text) or text.encode(encoding, "replace") for text in keywords)
    new = b"".join(_KEYWORDS + len(value).to_bytes(2) + value for value in values)
    padding = datasets[place:].rstrip(b"\0")
    return spliced(datasets[:place], replaced(blocks, new, in_order_at)) + padding


def with_resource(resources: bytes, number: int, change: Callable[[bytes], bytes]) -> bytes:
    """Return the resources with one of them changed. If it is missing, it is made from b""."""
    found = list(_resources(resources))
    end = min(found[-1][2] + found[-1][2] % 2, len(resources)) if found else 0
    head, start, stop = b"\0" * (end % 2) + b"8BIM" + number.to_bytes(2) + b"\0\0", end, end
    old = b""
    for _, first, last in [resource for resource in found if resource[0] == number][:1]:
        head, start, stop = b"", first - 4, min(last + last % 2, len(resources))
        old = resources[first:last]
    if (new := change(old)) == old:
        return resources
    block = head + len(new).to_bytes(4) + new + b"\0" * (len(new) % 2)
    changed = spliced(resources, [Splice(start, stop, block)])
    return with_digest(changed, old, new) if number == IPTC else changed


def with_digest(resources: bytes, old: bytes, new: bytes) -> bytes:
    """Keep the IPTC's digest right: where it is wrong, Adobe's programs prefer IPTC to XMP."""
    was, now = (hashlib.md5(data, usedforsecurity=False).digest() for data in (old, new))
    return resources.replace(was, now, 1)


def _resources(resources: bytes) -> Iterator[tuple[int, int, int]]:
    """Yield each resource's number, and where its data start and stop."""
    place = 0
    while _SIGNATURE.match(resources, place):
        start = place + 6 + (resources[place + 6] + 2 & ~1) + 4  # its name has an even length
        stop = start + int.from_bytes(resources[start - 4 : start])
        yield int.from_bytes(resources[place + 4 : place + 6]), start, stop
        place = stop + stop % 2
