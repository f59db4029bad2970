"""The shared library of odd files, where it is at hand."""

import json
import shutil
from pathlib import Path

import pytest

from retag import api
from retag.errors import UnreadablePhoto
from retag.keywords import Keyword, Role
from retag.photos.metadata.reading import read_keywords
from retag.photos.pixels import read_photo
from retag.sources.folder import find_photos
from retag.sources.tables.tags import match_photos, read_tag_table
from retag.workdir.artifacts.collection import Collection
from tests.drawn import contents, exiftool_fields, needs_exiftool
from tests.export.writing import Edit, export, undo

AWKWARD = Path(__file__).parents[3] / "shared/awkward"
LIBRARY = AWKWARD / "library"
pytestmark = pytest.mark.skipif(not AWKWARD.is_dir(), reason="needs the library of odd files")


def expected(folder=AWKWARD):
    photos = json.loads((folder / "expected.json").read_bytes())["photos"]
    return {name: set(tags) for name, tags in photos.items()}


def test_every_photo_reads_as_expected():
    found, skipped = {}, set()
    for name, _, sidecar, *_ in find_photos(LIBRARY):
        try:
            read_photo(LIBRARY / name, 64)
        except UnreadablePhoto:
            skipped.add(name)
            continue
        found[name] = {k.text for k in read_keywords(LIBRARY / name, sidecar and LIBRARY / sidecar)}
    assert found == expected()
    assert skipped == set(json.loads((AWKWARD / "expected.json").read_bytes())["skipped"])


def test_every_programs_files_read_as_expected(tmp_path):
    api.stage("extract", tmp_path, source=AWKWARD / "programs", backbone="sift")
    with Collection(tmp_path / "collection.h5") as collection:
        found = {name: photo.keywords for name, photo in collection.photos().items()}
    wanted = json.loads((AWKWARD / "programs/expected.json").read_bytes())
    assert {name: sorted(k.text for k in given) for name, given in found.items()} == {
        name: sorted(given) for name, given in wanted.items()
    }
    protected = {
        (n, k.text) for n, given in found.items() for k in given if k.role == Role.PROTECTED
    }
    assert protected == {
        ("face_names/picnic.jpg", "Tilda Example"),
        ("slash_hierarchy/party.jpg", "Tilda Example"),
    }


def test_every_table_reads_as_expected():
    names = list(expected())
    tables = [path for path in (AWKWARD / "tables").iterdir() if path.name != "expected.json"]
    assert tables
    for path in tables:
        matched, _ = match_photos(read_tag_table(path), names, LIBRARY)
        found = {n: {k.text for k in tags} for n, tags in zip(names, matched, strict=True) if tags}
        assert found == expected(AWKWARD / "tables")


@needs_exiftool
def test_every_photo_gets_a_sidecar_that_exiftool_reads(tmp_path):
    root = shutil.copytree(LIBRARY, tmp_path / "library", copy_function=shutil.copyfile)
    for folder in (root, *filter(Path.is_dir, root.rglob("*"))):
        folder.chmod(0o755)
    start, wanted = contents(root), expected()
    edits = dict.fromkeys(wanted, Edit((Keyword("added"),)))
    export(root, edits)
    sidecars = {photo.name: photo.sidecar for photo in find_photos(root)}
    read_back = exiftool_fields(*(root / sidecars[name] for name in wanted))
    for tags, fields in zip(wanted.values(), read_back, strict=True):
        assert set(fields["Subject"]) == tags | {"added"} and "Warning" not in fields
        assert {path.split("|")[-1] for path in fields["HierarchicalSubject"]} == tags | {"added"}
    undo(root)
    assert contents(root) == start


@pytest.mark.parametrize("kind", ["jpeg_xl", "psd", "takeout", "captions"])
def test_more_kinds_of_files_read_as_expected(tmp_path, kind):
    tags_from = "captions" if kind == "captions" else None
    summary = api.run(AWKWARD / "more" / kind, tmp_path, backbone="sift", tags_from=tags_from)
    with Collection(tmp_path / "collection.h5") as collection:
        found = {name: [k.text for k in given] for name, given in collection.keywords().items()}
    assert found == json.loads((AWKWARD / "more/expected.json").read_bytes())[kind]
    assert not summary.skipped
