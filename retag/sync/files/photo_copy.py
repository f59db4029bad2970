"""Makes a photo's bytes with other keywords, and checks that nothing else has changed."""

import hashlib
import mmap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from retag.errors import UnreadablePhoto
from retag.photos.identity import image_digest
from retag.photos.metadata.embedded import failing_as
from retag.photos.suffixes import RAW_SUFFIXES
from retag.sync.files import documents
from retag.sync.files.embedding import Fields, bare, read_fields
from retag.sync.files.formats import iptc, writer_for
from retag.sync.files.formats.splices import Blocks, Data, Splice, inverse, moved, spliced

_OPENING = '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>\n'.encode()
_CLOSING = b'\n<?xpacket end="w"?>'


class Original(NamedTuple):
    """What makes an undoing exact: all that a save changed, besides the file's keywords."""

    picture: str
    """The digest of the photo's picture; or where that would cost a read, the photo's stamp."""
    modified: int | None
    """The file's time in nanoseconds. A new sidecar had none."""
    digest: str = ""
    """Of the whole photo."""
    splices: Sequence[Splice] = ()
    """They turn the photo as it was written into the one that it replaced."""


def can_embed(photo: Path) -> bool:
    """Return whether keywords can be written into the photo.

    A camera's RAW is left alone, and BMP, BigTIFF and some others have no writer.
    """
    if photo.suffix.lower() in RAW_SUFFIXES or not photo.is_file():
        return False
    with photo.open("rb") as file:
        return writer_for(file.read(12)) is not None


def splices_for(photo: Path, new: Fields, least_size: int) -> list[Splice]:
    """Return the splices that give a photo these fields. Its XMP is padded to reach the size."""
    old = read_fields(photo)
    main, *extension = new.embedded().packets or [bare(documents.BLANK)]
    with_keywords = partial(iptc.with_keywords, new.iptc or [], new.iptc_encoding)
    windows = (";".join(new.windows) + "\0").encode("utf-16-le")
    blocks = Blocks(
        _OPENING + main + _CLOSING,
        extension[0] if extension and new.packets[1:] != old.packets[1:] else None,
        with_keywords if (new.iptc or []) != (old.iptc or []) else None,
        windows if new.windows != old.windows else None,
    )
    with _mapped(photo) as data:
        if not (write := writer_for(data)):
            raise UnreadablePhoto("its format has no place for keywords")
        splices = write(data, blocks)
        if (lacking := least_size - moved(len(data), splices)) > 0:
            padding = b" " * (lacking + 1)  # a block of odd length may have had a byte of its own
            splices = write(data, blocks._replace(packet=_OPENING + main + padding + _CLOSING))
        return splices


def original_of(photo: Path, splices: Sequence[Splice]) -> Original:
    """Return what takes these splices back."""
    picture, modified = image_digest(photo), photo.stat().st_mtime_ns
    with _mapped(photo) as data:
        return Original(picture, modified, _digest(data), inverse(data, splices))


def write_copy(photo: Path, copy: Path, splices: Sequence[Splice], new: Fields) -> None:
    """Write the spliced photo. Raises UnreadablePhoto unless exiv2 finds the new fields in it."""
    with _mapped(photo) as data:
        copy.write_bytes(spliced(data, splices))
        has_moved_picture = data[4:8] == b"ftyp"  # only there do offsets lead to the main picture
    if has_moved_picture and image_digest(copy) != image_digest(photo):
        raise UnreadablePhoto("its picture would change")
    packets, keywords, windows, _ = read_fields(copy)
    wanted = new.packets or packets, new.iptc or [], new.windows
    if (packets, keywords or [], windows) != wanted:
        raise UnreadablePhoto("its keywords would not read back as they were written")


def restored(photo: Path, originals: Sequence[Original]) -> bytes | None:
    """Return the photo before these saves, the latest first; None if it has changed otherwise."""
    data = photo.read_bytes()
    for original in originals:
        if any(splice.stop > len(data) for splice in original.splices):
            return None
        data = spliced(data, original.splices)
    return data if originals and _digest(data) == originals[-1].digest else None


def _digest(data: Data) -> str:
    return hashlib.sha256(data).hexdigest()


@contextmanager
def _mapped(photo: Path) -> Iterator[Data]:
    """Yield the file's bytes, of which only those that are used are read."""
    with (
        failing_as("its structure is damaged", unless=OSError),
        photo.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        yield data
