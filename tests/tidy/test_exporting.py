"""Tidied keywords in the files, as ExifTool reads them."""

import numpy as np
import pytest

from retag import api
from tests.drawn import exiftool_fields, needs_exiftool, photo
from tests.helpers import read_table

pytestmark = needs_exiftool

BEFORE = {
    "a.jpg": {"ocan", "dog", "paris", "hh"},
    "b.jpg": {"ocean", "ocan", "sun and sand"},
    "c.jpg": {"People|Ada", "Pets|cat", "Pets"},
}
CHANGES = [
    ("ocan", "merge", "ocean"),
    ("dog", "move", "Animals"),
    ("paris", "rename", "Paris"),
    ("hh", "delete"),
    ("sun and sand", "split", "sun; Ground|sand; ocean"),
    ("Ada", "rename", "Ada King"),
    ("cat", "move", "Animals"),
]
AFTER = {
    "a.jpg": {"ocean", "Animals|dog", "Paris"},
    "b.jpg": {"ocean", "sun", "Ground|sand"},
    "c.jpg": {"People|Ada King", "Animals|cat"},
}


class Library:
    def __init__(self, root, embeds):
        self.photos, self.work, self._embeds = root / "photos", root / "work", embeds
        for name, paths in BEFORE.items():
            flat = sorted(path.rpartition("|")[2] for path in paths)
            nested = {"lightroom": sorted(path for path in paths if "|" in path)}
            fields = nested if nested["lightroom"] else {}
            photo(self.photos / name, [leaf.encode() for leaf in flat], flat=flat, **fields)
        np.savez(root / "f.npz", photos=list(BEFORE), features=np.eye(3))
        api.run(self.photos, self.work, features=root / "f.npz")

    def export(self):
        export = api.export_embedded if self._embeds else api.export_xmp
        return export(self.work, changes="reviewed")

    def assert_holds(self, expected):
        for name, paths in expected.items():
            sidecar = self.photos / f"{name}.xmp"
            [fields] = exiftool_fields(sidecar if sidecar.exists() else self.photos / name)
            leaves = {path.rpartition("|")[2] for path in paths}
            assert set(fields["Subject"]) == leaves
            for field, separator in (("HierarchicalSubject", "|"), ("TagsList", "/")):
                listed = {path.replace(separator, "|") for path in fields.get(field, paths)}
                assert {path for path in paths if "|" in path} <= listed <= paths
            if self._embeds:
                assert set(np.atleast_1d(fields["Keywords"])) == leaves


@pytest.fixture(params=["sidecars", "embedded"])
def library(request, tmp_path):
    made = Library(tmp_path, request.param == "embedded")
    api.tidy_keywords(made.work, CHANGES)
    made.export()
    made.assert_holds(AFTER)
    return made


def test_an_export_of_tidied_keywords_is_undone(library):
    assert not library.export().changed
    api.undo_export(library.work)
    library.assert_holds(BEFORE)


@pytest.mark.parametrize("reads_again", [False, True])
def test_tidying_that_is_undone_leaves_the_files_with_the_next_export(library, reads_again):
    if reads_again:
        api.run(None, library.work)
        assert not any(row["reviewed"] for row in read_table(library.work))
        assert not library.export().changed
    api.undo_tidying(library.work)
    library.export()
    library.assert_holds(BEFORE)
    api.run(None, library.work)
    assert not library.export().changed
