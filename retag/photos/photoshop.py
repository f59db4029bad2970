"""Photoshop's PSD and PSB files, of which retag reads the merged picture and the metadata."""

import io
import logging
from typing import TYPE_CHECKING, Any, BinaryIO

from retag.errors import UnreadablePhoto, require

if TYPE_CHECKING:
    from PIL import Image

SIGNATURE = b"8BPS"
LARGE = b"8BPS\0\2"
"""The start of a PSB file, which exiv2 does not know."""
_XMP_RESOURCE = 1060

logging.getLogger("psd_tools").setLevel(logging.ERROR)  # it warns of each block that it skips


def stated_size(file: BinaryIO) -> tuple[int, int]:
    """Return the width and height in the file's header."""
    file.seek(14)
    height, width = int.from_bytes(file.read(4)), int.from_bytes(file.read(4))
    return width, height


def merged_picture(file: BinaryIO, srgb: bool) -> "Image.Image":
    """Return all layers as one picture, which Photoshop saves after them."""
    if (picture := _document(file).topil(apply_icc=srgb)) is None:
        raise UnreadablePhoto("it has no merged picture; save it with 'Maximize Compatibility'")
    return picture


def xmp_packet(file: BinaryIO) -> bytes:
    return _document(file).image_resources.get_data(_XMP_RESOURCE) or b""


def merged_data(file: BinaryIO) -> tuple[range, range]:
    """Return where the header and the merged picture are. Three sections lie between them."""
    file.seek(0)
    header = file.read(26)
    for length_size in (4, 4, 8 if header.startswith(LARGE) else 4):
        file.seek(int.from_bytes(file.read(length_size)), io.SEEK_CUR)
    return range(len(header)), range(file.tell(), file.seek(0, io.SEEK_END))


def _document(file: BinaryIO) -> Any:
    file.seek(0)
    return require("psd_tools", "photos", "Photoshop's format").PSDImage.open(file)
