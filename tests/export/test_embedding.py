"""`--embed` changes a photo's keywords and nothing else, and can be taken back."""

import json
import shutil
import subprocess
from itertools import count
from pathlib import Path

import pytest
from PIL import Image, ImageSequence

from retag import api
from retag.keywords import Keyword, Role
from retag.photos import pixels  # noqa: F401 (lets Pillow open every size)
from retag.photos.metadata.reading import read_keywords
from retag.sources.folder import find_photos
from retag.workdir.history.database import read_rows
from tests.drawn import contents, exif, exiftool_fields, needs_exiftool, packet, photo
from tests.export import owner
from tests.export.faults import cut_off
from tests.export.writing import Edit, embed, keywords, undo

pytestmark = needs_exiftool

HERON = Keyword("héron", ("Birds",), Role.MACHINE)
KEYWORD_FIELDS = (
    *("XMP-dc:Subject", "XMP-lr:HierarchicalSubject", "XMP-digiKam:TagsList", "XMP-retag:"),
    *("IPTC:Keywords", "IFD0:XPKeywords"),
)
BOOKKEEPING = (
    *("System:", "ExifTool:ExifToolVersion", "SourceFile", "RIFF:WebP_Flags"),
    *("File:CurrentIPTCDigest", "Photoshop:IPTCDigest", "XMP-xmpNote:HasExtendedXMP"),
    *(
        "MPImage1:MPImageLength",
        "MPImage2:MPImageStart",
        "QuickTime:MediaData",
        "File:FileType",
        "RIFF:Image",
    ),
)
"""What says where things lie in the file, or that it has XMP."""


def all_fields(paths, ignoring):
    """For each file, all that ExifTool finds in it."""
    command = ["exiftool", "-json", "-a", "-u", "-b", "-G1", "-struct", *paths]
    found = json.loads(subprocess.run(command, capture_output=True).stdout)
    return [{k: v for k, v in fields.items() if not k.startswith(ignoring)} for fields in found]


def differences(names, before, after, ignoring=()):
    return [
        (name, key, old.get(key), new.get(key))
        for name, old, new in zip(names, before, after, strict=True)
        for key in old.keys() | new.keys()
        if old.get(key) != new.get(key) and not key.startswith(ignoring)
    ]


def frames(path):
    pytest.importorskip("pillow_heif").register_heif_opener()
    with Image.open(path) as image:
        sequence = [image] if image.format == "PSD" else ImageSequence.Iterator(image)
        return [(frame.mode, frame.size, frame.tobytes()) for frame in sequence]


def check_embedding(root, names):
    """Returns the photos that were changed. The others have got sidecars."""
    paths, had = [root / name for name in names], keywords(root)
    start, before = contents(root), all_fields(paths, BOOKKEEPING)
    outcome = embed(root, dict.fromkeys(names, Edit((HERON,))))
    assert not outcome.refused
    assert keywords(root) == had | {name: had[name] | {HERON} for name in names}
    changed = [name for name in names if (root / name).read_bytes() != start[name]]
    for name, fields in zip(changed, exiftool_fields(*(root / n for n in changed)), strict=True):
        assert "héron" in fields["Subject"] and "Birds|héron" in fields["HierarchicalSubject"], name
        # ExifTool reads UTF-8 that is not declared as Latin-1, the owner's keywords too.
        assert {"héron", "hÃ©ron"} & set(fields.get("Keywords", ["héron"])), name
        original = root.parent / f"original{(root / name).suffix}"
        original.write_bytes(start[name])
        assert frames(root / name) == frames(original), name
    assert not differences(names, before, all_fields(paths, BOOKKEEPING), KEYWORD_FIELDS)
    assert not undo(root).refused
    assert contents(root) == start
    return changed


def test_every_format_takes_keywords_and_gives_them_back(tmp_path):
    pytest.importorskip("pillow_heif").register_heif_opener()
    root, picture = tmp_path / "photos", Image.effect_noise((48, 32), 60).convert("RGB")
    photo(root / "iptc.jpg", ["été".encode("cp1252")])
    names = [f"{kind}.{kind}" for kind in ("jpg", "png", "tif", "webp", "gif", "heic", "avif")]
    for name in [*names, "bmp.bmp"]:
        picture.save(root / name)
    fields = ["-Artist=A. Person", "-IPTC:City=Oslo", "-XMP:Title=Pier", "-XMP:Subject=lake"]
    command = ["exiftool", "-q", "-q", "-overwrite_original", *fields, "-IPTCDigest=new", *names]
    subprocess.run(command, cwd=root, check=True)
    photo(root / "raw.nef")
    assert check_embedding(root, [*names, "iptc.jpg", "bmp.bmp", "raw.nef"]) == [*names, "iptc.jpg"]


def test_every_awkward_photo_takes_keywords_and_gives_them_back(shared, tmp_path):
    root = shutil.copytree(shared / "awkward", tmp_path / "photos", copy_function=shutil.copyfile)
    for folder in (root, *(path for path in root.rglob("*") if path.is_dir())):
        folder.chmod(0o755)
    shutil.rmtree(root / "library/broken")
    names = [found.name for found in find_photos(root)]
    with_sidecars = {name.rpartition(".")[2] for name in {*names} - {*check_embedding(root, names)}}
    assert with_sidecars == {"dng", "tif", "jxl"}  # the TIFF is a BigTIFF


@pytest.mark.parametrize("kind", ["jpg", "tif", "png", "webp", "heic"])
def test_a_removal_leaves_every_field_and_the_iptc_digest_stays_right(tmp_path, kind):
    pytest.importorskip("pillow_heif").register_heif_opener()
    (path := tmp_path / f"photos/a.{kind}").parent.mkdir()
    Image.new("RGB", (32, 24)).save(path, exif=exif(Artist="Ada"))
    tags = ("Subject", "IPTC:Keywords", "XMP-microsoft:LastKeywordXMP")
    fields = [f"-{tag}={text}" for tag in tags for text in ("waterfall", "puddle")]
    command = ["exiftool", "-overwrite_original", "-XPKeywords=puddle;waterfall", "-IPTCDigest=new"]
    subprocess.run([*command, *fields, path], check=True, capture_output=True)
    before = path.read_bytes()
    embed(path.parent, {path.name: Edit(remove=(Keyword("puddle"),))})
    (after,) = all_fields([path], ())
    assert "puddle" not in str(after) and after["IFD0:XPKeywords"] == "waterfall"
    assert b"puddle" not in path.read_bytes().replace(b"\0", b"")
    if kind in ("jpg", "tif"):
        assert after["File:CurrentIPTCDigest"] == after["Photoshop:IPTCDigest"]
    undo(path.parent)
    assert path.read_bytes() == before


@pytest.mark.parametrize("fault", ["keywords", "other bytes"])
def test_a_copy_that_would_differ_is_not_used(tmp_path, monkeypatch, fault):
    path = photo(tmp_path / "photos/a.jpg", flat=["lake"])
    start, write = contents(path.parent), Path.write_bytes
    old, new = (b"lake", b"lace") if fault == "keywords" else (b"JFIF\0\1\1", b"JFIF\0\1\2")
    monkeypatch.setattr(Path, "write_bytes", lambda file, data: write(file, data.replace(old, new)))
    assert embed(path.parent, {"a.jpg": Edit((HERON,))}).refused.keys() == {"a.jpg"}
    assert contents(path.parent) == start


def test_a_cut_at_any_write_leaves_each_photo_whole(small):
    paths = [small.pictures / name for name in small.given]
    before, names = list(map(frames, paths)), small.files().keys()
    for at in count():
        was_cut = cut_off(lambda: api.export_embedded(small.work, changes="additions"), at)
        assert list(map(frames, paths)) == before
        is_done = [len(read_keywords(path)) == 3 for path in paths]
        last = api.last_export(small.work)
        assert (len(last.files) if last else 0) == sum(is_done)
        assert not last or last.finished != was_cut
        assert not api.export_embedded(small.work, changes="additions").refused
        assert len(api.undo_export(small.work).changed) == 5 and small.files().keys() == names
        assert [len(read_keywords(p)) for p in paths] == [
            len(tags) for tags in small.given.values()
        ]
        if not was_cut:
            break
    assert at > 5


def test_embedded_keywords_are_followed_and_retracted(small, retag):
    small.answer("a/2.jpg", "sea", True)
    small.sidecar("b/4.jpg").write_bytes(packet(flat=["sky"]))
    small.run()
    told = retag("export", "--work", small.work, "--embed", "--changes", "additions").stderr
    assert "6 files written" in told and small.held("b/4.jpg") == {"sea", "sky", "dog"}
    assert api.run(None, small.work).added == 0
    [(kept,)] = read_rows(
        small.work, "SELECT sum(length(old_content) + length(original)) FROM saves"
    )
    assert kept < sum(map(len, small.files().values())) / 2  # no copy of a photo
    owner.edit(small.pictures / "a/0.jpg", "Lightroom", delete=["sky"])
    retag("export", "--work", small.work, "--retract")
    assert small.answers() == {("a/2.jpg", "sea"): True, ("a/0.jpg", "sky"): False}
    inside = {name: owner.leaves(small.pictures / name, "digikam") for name in small.given}
    assert (inside["a/0.jpg"], inside["a/2.jpg"], inside["b/4.jpg"]) == (
        {"sea"},
        {"dog", "sea"},
        {"sky"},
    )


def test_a_deleted_keyword_leaves_no_trace_in_the_photo(small):
    api.export_embedded(small.work, changes="additions")
    owner.edit(small.pictures / "a/1.jpg", "Lightroom", delete=["sky"])
    small.run()
    api.export_embedded(small.work, changes="additions")
    assert b"sky" not in owner.read(small.pictures / "a/1.jpg")


def test_undo_keeps_what_the_owner_did_to_a_photo_since(small):
    api.export_embedded(small.work, changes="additions")
    owner.edit(small.pictures / "a/0.jpg", "digiKam", add=["mine"], label="red")
    (small.pictures / "a/0.jpg").rename(small.pictures / "b/moved.jpg")
    assert not api.undo_export(small.work).refused
    assert owner.leaves(small.pictures / "b/moved.jpg", "flat") == {"sea", "mine"}
    assert owner.label(small.pictures / "b/moved.jpg") == "red"
