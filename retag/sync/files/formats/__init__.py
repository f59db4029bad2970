"""Where each file format keeps keywords, and the splices that change those bytes and no others.

A format's function takes the file's bytes and the wanted `Blocks`. Besides those blocks, its
splices change only the sizes and offsets that reach across them.
"""

from collections.abc import Callable

from retag.sync.files.formats.chunks import gif_splices, png_splices, psd_splices, webp_splices
from retag.sync.files.formats.heif import heif_splices
from retag.sync.files.formats.jpeg import jpeg_splices
from retag.sync.files.formats.splices import Blocks, Data, Splice
from retag.sync.files.formats.tiff import tiff_splices

Writer = Callable[[Data, Blocks], list[Splice]]
_WRITERS: dict[tuple[int, bytes], Writer] = {
    (0, b"\xff\xd8"): jpeg_splices,
    (0, b"\x89PNG"): png_splices,
    (0, b"II*\0"): tiff_splices,
    (0, b"MM\0*"): tiff_splices,
    (0, b"GIF8"): gif_splices,
    (0, b"8BPS\0\1"): psd_splices,
    (8, b"WEBP"): webp_splices,
    (4, b"ftyp"): heif_splices,
}


def writer_for(data: Data) -> Writer | None:
    """Return the function for the format that a file's first 12 bytes show, if there is one."""
    found = (write for (at, sign), write in _WRITERS.items() if data[at : at + len(sign)] == sign)
    return next(found, None)
