"""Files are built block by block here, and taken apart again with no code of retag's."""

import io
import os
import random
import struct
import zlib
from datetime import datetime

import pytest
from PIL import Image

from retag.keywords import Keyword
from retag.photos.metadata.reading import read_keywords
from tests.drawn import contents, exif, packet, photo
from tests.export.writing import Edit, embed, undo

XMP, RESOURCES = b"http://ns.adobe.com/xap/1.0/\0", b"Photoshop 3.0\0"
TAKEN, LONG_AGO = datetime(2020, 5, 17, 12), 1_243_857_600_123_456_000
CHANGE = Edit((Keyword("héron", ("Birds",)),), (Keyword("puddle"),))


def encoded(kind, colour="teal"):
    Image.new("RGB", (16, 16), colour).save(file := io.BytesIO(), kind)
    return file.getvalue()


def segment(marker, content):
    return bytes([0xFF, marker]) + struct.pack(">H", len(content) + 2) + content


def resource(number, content):
    return (
        b"8BIM" + struct.pack(">HHI", number, 0, len(content)) + content + bytes(len(content) % 2)
    )


def index(order, first_size=0, offset=0, size=0):
    """A multi-picture index of two pictures."""
    head = {"<": b"II", ">": b"MM"}[order] + struct.pack(f"{order}HIH", 42, 8, 1)
    entries = struct.pack(f"{order}8I", 0x30000, first_size, 0, 0, 0, size, offset, 0)
    return segment(
        0xE2, b"MPF\0" + head + struct.pack(f"{order}HHIII", 0xB002, 7, 32, 26, 0) + entries
    )


def maker_note(order, offset=0):
    """EXIF whose maker note has one entry: the offset of a preview, from the EXIF's start."""
    head = {"<": b"II", ">": b"MM"}[order] + struct.pack(f"{order}HI", 42, 8)
    entries = (0x8769, 4, 1, 26), (0x927C, 7, 18, 44), (0x0088, 4, 1, offset)
    directories = b"".join(struct.pack(f"{order}HHHIII", 1, *entry, 0) for entry in entries)
    return segment(0xE1, b"Exif\0\0" + head + directories)


def segments(jpeg):
    """Those before the scan, and all the rest."""
    found, place = [], 2
    while jpeg[place + 1] != 0xDA:
        found.append(jpeg[place : (place := place + 2 + int.from_bytes(jpeg[place + 2 :][:2]))])
    return found, jpeg[place:]


class Jpeg:
    """Segments in any order, then a second picture, a preview and a trailer."""

    suffix = "jpg"

    def __init__(self, chance):
        self.order, self.second = chance.choice("<>"), encoded("JPEG", "red")
        self.trailer = (
            self.second + encoded("JPEG", "blue") + chance.randbytes(chance.randrange(99))
        )
        tables, self.scan = segments(encoded("JPEG"))
        iptc = b"\x1c\x02\x5a\0\4Oslo" + b"\x1c\x02\x19\0\6puddle"
        optional = [
            *(index(self.order), maker_note(self.order), b"", b""),
            segment(0xE1, XMP + packet(flat=["puddle"]) + b" " * chance.choice([0, 1, 4000])),
            segment(0xED, RESOURCES + resource(0x3ED, b"odd") + resource(0x404, iptc)),
            segment(0xE2, b"ICC_PROFILE\0\1\1" + (128).to_bytes(4) + bytes(124)),
        ]
        self.head = [one for one in optional if one and chance.random() < 0.75] + tables
        markers = chance.choices([*range(0xE1, 0xED), 0xEF, 0xFE], k=chance.randrange(5))
        self.head += [
            segment(m, b"maker\0" + chance.randbytes(chance.randrange(300))) for m in markers
        ]
        chance.shuffle(self.head)

    def build(self, head=None):
        """The file with these segments, and with the offsets that are right for them."""
        head = head or self.head
        end, place, built = 2 + sum(map(len, head)) + len(self.scan), 2, b"\xff\xd8"
        for one in head:
            if one[4:8] == b"MPF\0":
                one = index(self.order, end, end - place - 8, len(self.second))
            elif one[4:8] == b"Exif":
                one = maker_note(self.order, end + len(self.second) - place - 10)
            built, place = built + one, place + len(one)
        return built + self.scan + self.trailer

    def check(self, written):
        head = segments(written)[0]
        assert written == self.build(head)
        assert self._others(head) == self._others(self.head)

    def _others(self, head):
        return [
            one[4:8] if one[4:8] in (b"MPF\0", b"Exif") else self._without_iptc_keywords(one)
            for one in head
            if not one[4:].startswith(XMP)
        ]

    def _without_iptc_keywords(self, one):
        if not one[4:].startswith(RESOURCES):
            return one
        return one[4:].partition(b"8BIM\4\4")[0], b"\x1c\x02\x5a\0\4Oslo" in one


def chunk(kind, content):
    return struct.pack(">I", len(content)) + kind + content + zlib.crc32(kind + content).to_bytes(4)


class Png:
    """Chunks on either side of the picture, and a trailer."""

    suffix = "png"

    def __init__(self, chance):
        plain, self.trailer = encoded("PNG"), chance.randbytes(chance.choice([0, 50]))
        self.start, picture, self.end = plain[:33], plain[33:-12], plain[-12:]
        optional = [
            chunk(b"iTXt", b"XML:com.adobe.xmp" + bytes(5) + packet(flat=["puddle"])),
            chunk(b"eXIf", exif(TAKEN)[6:]),
            chunk(b"tEXt", b"Comment\0by the sea"),
            chunk(b"zTXt", b"parameters\0\0" + zlib.compress(b"steps: 20")),
            *(chunk(kind, chance.randbytes(chance.randrange(40))) for kind in (b"prVt", b"maKE")),
        ]
        self.chunks = [one for one in optional if chance.random() < 0.7] + [picture]
        chance.shuffle(self.chunks)

    def build(self, chunks=None):
        return self.start + b"".join(chunks or self.chunks) + self.end + self.trailer

    def check(self, written):
        start = written.index(b"iTXtXML:com.adobe.xmp") - 4
        stop = start + 12 + int.from_bytes(written[start : start + 4])
        assert written[start:stop] == chunk(b"iTXt", written[start + 8 : stop - 4])
        others = [one for one in self.chunks if one[4:8] != b"iTXt"]
        assert written[:start] + written[stop:] == self.build(others)


def with_times(root):
    return {name: (data, (root / name).stat().st_mtime_ns) for name, data in contents(root).items()}


@pytest.mark.filterwarnings("ignore:Image appears to be a malformed MPO")
@pytest.mark.parametrize("kind", [Jpeg, Png])
def test_only_the_keyword_blocks_change_and_undo_gives_every_byte_back(tmp_path, kind):
    (root := tmp_path / "photos").mkdir()
    files = {f"{seed}.{kind.suffix}": kind(random.Random(seed)) for seed in range(60)}
    for name, file in files.items():
        (root / name).write_bytes(file.build())
    states = []
    for edit in (CHANGE, CHANGE._replace(add=(*CHANGE.add, Keyword("reed")))):
        states.append(with_times(root))
        assert not embed(root, dict.fromkeys(files, edit)).refused
        for name, file in files.items():
            file.check(written := (root / name).read_bytes())
            assert set(read_keywords(root / name)) == set(edit.add)
            assert b"puddle" not in written
    for state in reversed(states):
        assert not undo(root).refused
        assert with_times(root) == state


def test_a_photo_with_no_date_keeps_the_time_of_its_file_and_changes_its_size(tmp_path):
    root = tmp_path / "photos"
    undated = photo(root / "a.jpg", flat=["puddle", "a long keyword " * 60])
    dated = photo(root / "b.jpg", exif=exif(TAKEN), flat=["puddle"])
    for path in (undated, dated):
        os.utime(path, ns=(LONG_AGO, LONG_AGO))
    size, edit = undated.stat().st_size, Edit(remove=tuple(read_keywords(undated)))
    embed(root, dict.fromkeys(["a.jpg", "b.jpg"], edit))
    assert undated.stat().st_mtime_ns == LONG_AGO < dated.stat().st_mtime_ns
    assert undated.stat().st_size > size and not read_keywords(undated)


def test_an_undo_that_cannot_be_exact_keeps_the_later_edit(tmp_path):
    path = photo(tmp_path / "photos/a.jpg", [b"puddle"], exif(TAKEN, Artist="Ada"), flat=["puddle"])
    embed(path.parent, {"a.jpg": CHANGE})
    path.write_bytes(path.read_bytes().replace(b"Ada\0", b"Eve\0"))
    assert not undo(path.parent).refused
    assert read_keywords(path) == [Keyword("puddle")] and b"\x19\0\6puddle" in path.read_bytes()
    assert b"Eve\0" in path.read_bytes()


@pytest.mark.parametrize("dry_run", [True, False])
def test_a_photo_whose_data_cannot_move_is_named_and_left_alone(tmp_path, dry_run):
    (root := tmp_path / "photos").mkdir()
    jpeg = encoded("JPEG")
    (root / "a.jpg").write_bytes(jpeg + b"AXS!notes AXS!" + struct.pack(">II", len(jpeg), 0))
    (root / "b.tif").write_bytes(encoded("TIFF") + b"an editor's recipe")
    before = contents(root)
    outcome = embed(root, dict.fromkeys(before, CHANGE), dry_run=dry_run)
    assert outcome.refused.keys() == before.keys() and not outcome.changed
    assert contents(root) == before
