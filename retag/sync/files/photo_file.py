"""Gives a photo other keywords, and checks that none of its other bytes has changed."""

import hashlib
import mmap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache, partial
from pathlib import Path

from retag.errors import UnreadablePhoto
from retag.keywords import Keyword
from retag.photos.identity import image_digest
from retag.photos.metadata import reading, xmp
from retag.photos.metadata.embedded import failing_as
from retag.photos.metadata.facts import read_facts
from retag.photos.suffixes import RAW_SUFFIXES
from retag.sync.files import documents
from retag.sync.files.embedding import Fields, bare, read_fields
from retag.sync.files.formats import iptc, writer_for
from retag.sync.files.formats.splices import Blocks, Data, Splice, inverse, moved, spliced
from retag.sync.files.targets import CHANGED_MEANWHILE, Original, Target, sidecars_by_slot
from retag.sync.ledger import FULL, size_in

_OPENING = '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>\n'.encode()
_CLOSING = b'\n<?xpacket end="w"?>'


class PhotoFile(Target):
    """A photo with no capture date keeps its file's time, which is the only date that it has.

    It then grows with each write, so that backups and retag itself see the change by its size.
    """

    def read(self) -> bytes | None:
        return read_fields(self.path).encode() if self.path.exists() else None

    def lists(self, content: bytes | None) -> xmp.Lists:
        return _lists(content) if content else {}

    def render(self, content: bytes | None, lists: xmp.Lists, gone: Sequence[Keyword]) -> bytes:
        if content is None:
            raise UnreadablePhoto("it is not there")
        return Fields.decode(content).edited(lists, gone).encode()

    def prepare(self, new: bytes, picture: str) -> None:
        splices, modified = self.splices(new), self.path.stat().st_mtime_ns
        with _mapped(self.path) as data:
            whole, back = hashlib.sha256(data).hexdigest(), inverse(data, splices)
        self.original = Original(image_digest(self.path), modified, whole, back)

    def splices(self, content: bytes) -> list[Splice]:
        """Return the changes to its bytes. Raises UnreadablePhoto if more would change."""
        old, new = read_fields(self.path), Fields.decode(content)
        sizes = map(size_in, (self.stamp(), self.scanned_stamp))
        least_size = 0 if self._is_dated else max(sizes) + 1
        main, *extension = new.embedded().packets or [bare(documents.BLANK)]
        with_keywords = partial(iptc.with_keywords, new.iptc or [], new.iptc_encoding)
        windows = (";".join(new.windows) + "\0").encode("utf-16-le")
        blocks = Blocks(
            _OPENING + main + _CLOSING,
            extension[0] if extension and new.packets[1:] != old.packets[1:] else None,
            with_keywords if (new.iptc or []) != (old.iptc or []) else None,
            windows if new.windows != old.windows else None,
        )
        with _mapped(self.path) as data:
            if not (write := writer_for(data)):
                raise UnreadablePhoto("its format has no place for keywords")
            splices = write(data, blocks)
            if (lacking := least_size - moved(len(data), splices)) > 0:
                padding = b" " * (lacking + 1)  # a block of odd length may have had a spare byte
                splices = write(data, blocks._replace(packet=_OPENING + main + padding + _CLOSING))
            return splices

    def _make(self, new: bytes, undone: Sequence[Original]) -> int | None:
        if undone and (whole := restored(self.path, undone)):
            self.successor.write_bytes(whole)
            return undone[-1].modified
        fields, splices = Fields.decode(new), self.splices(new)
        with _mapped(self.path) as data:
            self.successor.write_bytes(spliced(data, splices))
            has_moved_picture = data[4:8] == b"ftyp"  # only there do offsets lead to the picture
        if has_moved_picture and image_digest(self.successor) != image_digest(self.path):
            raise UnreadablePhoto("its picture would change")
        packets, keywords, windows, _ = read_fields(self.successor)
        wanted = fields.packets or packets, fields.iptc or [], fields.windows
        if (packets, keywords or [], windows) != wanted:
            raise UnreadablePhoto("its keywords would not read back as they were written")
        if self.original and not restored(self.successor, [self.original]):
            raise UnreadablePhoto(CHANGED_MEANWHILE)  # it differs outside the splices
        return None if self._is_dated else self.path.stat().st_mtime_ns

    @cached_property
    def _is_dated(self) -> bool:
        return read_facts(self.path).time is not None

    def _is_overtaken(self, old: bytes | None) -> bool:
        """Return whether a sidecar has just appeared, which would hide the new keywords."""
        return FULL not in sidecars_by_slot(self.photo) and Path(f"{self.path}.xmp").exists()


def can_embed(photo: Path) -> bool:
    """Return whether keywords can be written into the photo.

    A camera's RAW is left alone, and BMP, BigTIFF and some others have no writer.
    """
    if photo.suffix.lower() in RAW_SUFFIXES or not photo.is_file():
        return False
    with photo.open("rb") as file:
        return writer_for(file.read(12)) is not None


def restored(photo: Path, originals: Sequence[Original]) -> bytes | None:
    """Return the photo before these saves, the latest first; None if it has changed otherwise."""
    data = photo.read_bytes()
    for original in originals:
        if any(splice.stop > len(data) for splice in original.splices):
            return None
        data = spliced(data, original.splices)
    return data if hashlib.sha256(data).hexdigest() == originals[-1].digest else None


@lru_cache(maxsize=8)
def _lists(content: bytes) -> xmp.Lists:
    return reading.lists_in(Fields.decode(content).embedded())


@contextmanager
def _mapped(photo: Path) -> Iterator[Data]:
    """Yield the file's bytes, of which only those that are used are read."""
    with (
        failing_as("its structure is damaged", unless=OSError),
        photo.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        yield data
