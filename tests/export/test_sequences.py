"""A small library goes through random sequences of commands, the owner's edits and faults.

RETAG_SEQUENCES=1000 runs that many, and RETAG_SEQUENCES=200:300 those seeds. Seeds drift with every
change to the steps, so each fault that was found has a test of its own in `test_found_faults.py`.
"""

import os
import shutil

import pytest
from PIL import Image

from retag import api
from tests.drawn import packet
from tests.export.quick_store import use_quick_store
from tests.export.sequence import GIVEN, TAGS, Library
from tests.helpers import SAMPLE

SEEDS = range(*map(int, os.environ.get("RETAG_SEQUENCES", "15").split(":")))
STEPS = 12
SETTINGS = {"backbone": "sift", "words": 4, "method": "cbar", "rule": "top", "min_uses": 1}


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    """Two finished work folders on one library, and the place at which they were made."""
    root = tmp_path_factory.mktemp("sequences") / "library"
    for number, (name, tags) in enumerate(GIVEN.items()):
        (root / "pictures" / name).parent.mkdir(parents=True, exist_ok=True)
        scene = Image.open(SAMPLE / f"photos/scene00{number + 1}.jpg").resize((64, 64))
        fields = dict.fromkeys(["flat", "lightroom", "digikam"], sorted(tags))
        scene.save(root / "pictures" / name, xmp=packet(**fields))
    (root / "tags.txt").write_text("\n".join(TAGS))
    with pytest.MonkeyPatch.context() as patch:
        use_quick_store(patch)
        api.run(root / "pictures", root / "work", vocabulary=root / "tags.txt", top=2, **SETTINGS)
    shutil.copytree(root / "work", root / "other")
    return root.rename(root.with_name("start")), root


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_of_the_owners_is_lost(root, seed):
    library = Library(root, seed)
    try:
        for _ in range(STEPS):
            library.step()
        library.settle()
    except BaseException as failure:
        failure.add_note("\n".join([f"{library.program} {bool(library.catalog)}", *library.log]))
        raise


def test_the_check_of_undoing_can_fail(root, monkeypatch):
    library = Library(root, seed=0)
    library.write("export", lambda: api.export_xmp(library.work, changes="additions"))
    monkeypatch.setattr("retag.sync.files.targets.Target.commit", lambda *_, **__: "")
    with pytest.raises(AssertionError, match="beside"):
        library.undo()
