"""The parts of a JPEG XL file (ISO/IEC 18181) that can be read without decoding it."""

import io
from collections.abc import Iterator
from typing import BinaryIO

from retag.photos.boxes import boxes

CODESTREAM = b"\xff\x0a"
"""The start of a file that holds only the picture, and no metadata."""
CONTAINER = b"\0\0\0\x0cJXL "
_RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))


def codestream(file: BinaryIO) -> Iterator[range]:
    """Yield the places of the coded picture, which a container may cut into numbered parts."""
    whole = range(file.seek(0, io.SEEK_END))
    file.seek(0)
    if file.read(2) == CODESTREAM:
        yield whole
        return
    for kind, content in boxes(file, whole):
        if kind in (b"jxlc", b"jxlp"):
            yield content[4:] if kind == b"jxlp" else content


def stated_size(file: BinaryIO) -> tuple[int, int]:
    """Return the width and height in the SizeHeader. The decoder would allocate them unasked."""
    start = b""
    for part in codestream(file):
        file.seek(part.start)
        start += file.read(min(len(part), 12 - len(start)))
    bits = int.from_bytes(start[2:], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 2**count)
        return value

    def side(is_small: int) -> int:
        return 8 * (take(5) + 1) if is_small else take((9, 13, 18, 30)[take(2)]) + 1

    is_small = take(1)
    height, ratio = side(is_small), take(3)
    wide, high = _RATIOS[ratio - 1]
    return height * wide // high if ratio else side(is_small), height
