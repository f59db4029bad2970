import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from PIL import Image

from retag import api
from retag.workdir.history.verdicts import Verdict, read_verdicts
from tests.drawn import contents, packet
from tests.export import owner
from tests.export.faults import run_here
from tests.export.quick_store import use_quick_store
from tests.helpers import SAMPLE, read_table, record_verdicts

EVERY_ADDITION = ("--changes", "additions")
GIVEN = {
    "a/0.jpg": ["sea"],
    "a/1.jpg": ["sea", "sky"],
    "a/2.jpg": ["Animals|dog"],
    "b/3.jpg": ["sky", "Animals|dog"],
    "b/4.jpg": ["sky"],
}


@dataclass
class Small:
    """Five photos, on each of which every tag that it lacks is suggested: eight in all."""

    pictures: Path
    work: Path
    given = GIVEN

    def run(self, **settings):
        return api.run(None, self.work, jobs=1, **settings)

    def export(self, **options):
        return api.export_xmp(self.work, **{"changes": "additions"} | options)

    def sidecar(self, photo):
        return self.pictures / f"{photo}.xmp"

    def held(self, photo, folder=None):
        """The leaves in any of the three fields of its sidecar."""
        sidecar = (folder or self.pictures) / f"{photo}.xmp"
        return owner.leaves(sidecar, "flat", "lightroom", "digikam")

    def files(self):
        return contents(self.pictures)

    def answer(self, photo, tag, present):
        record_verdicts(self.work, [Verdict(photo, "", tag, present)])

    def answers(self):
        return {(v.photo, v.tag): v.present for v in read_verdicts(self.work)}

    def actions(self, photo):
        return {row["tag"]: row["action"] for row in read_table(self.work) if row["photo"] == photo}


@pytest.fixture(scope="session")
def _small_run(tmp_path_factory):
    root = tmp_path_factory.mktemp("small")
    for number, (name, tags) in enumerate(GIVEN.items(), 1):
        (root / "pictures" / name).parent.mkdir(parents=True, exist_ok=True)
        keywords = packet(flat=[tag.rpartition("|")[2] for tag in tags], lightroom=tags)
        scene = Image.open(SAMPLE / f"photos/scene00{number}.jpg").resize((64, 64))
        scene.save(root / "pictures" / name, xmp=keywords)
    settings = {"backbone": "sift", "words": 4, "method": "cbar", "min_uses": 1, "top": 3}
    api.run(root / "pictures", root / "work", rule="top", **settings)
    return root


@pytest.fixture
def small(_small_run, tmp_path, monkeypatch):
    run_here(monkeypatch)
    root = shutil.copytree(_small_run, tmp_path / "small")
    api.run(root / "pictures", root / "work", jobs=1)
    return Small(root / "pictures", root / "work")


@pytest.fixture
def root(start, monkeypatch):
    """A fresh copy of the module's `start` for one random sequence, where that was made."""
    run_here(monkeypatch)
    use_quick_store(monkeypatch)
    shutil.rmtree(start[1], ignore_errors=True)
    return shutil.copytree(*start)
