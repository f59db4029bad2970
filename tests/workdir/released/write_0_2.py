"""Writes 0.2.tar.xz: drawn photos and their work folder, as release 0.2 left them.

Run it with commit 9a8e18c on PYTHONPATH. The archive is kept as it is; this says what is in it.
"""

import json
import os
import shutil
import tarfile
import tempfile
from pathlib import Path

from PIL import Image
from retag.store.verdicts import Verdict, read_verdicts, record_verdicts

from retag import api
from tests.drawn import packet
from tests.export import owner
from tests.helpers import SAMPLE

GIVEN = {
    "a/0.jpg": ["sea"],
    "a/1.jpg": ["sea", "sky"],
    "a/2.jpg": ["dog"],
    "b/3.jpg": ["sky", "dog"],
}


def settle(pictures, work):
    """An archive keeps whole seconds."""
    for path in pictures.rglob("*.*"):
        os.utime(path, (int(path.stat().st_mtime),) * 2)
    api.run(pictures, work, backbone="sift", words=4, method="cbar", min_uses=1, top=3, jobs=1)


def keep_sidecars(pictures, name):
    shutil.copytree(pictures, pictures.with_name(name), ignore=shutil.ignore_patterns("*.jpg"))


def main(root):
    pictures, work = root / "pictures", root / "work"
    for number, (name, tags) in enumerate(GIVEN.items(), 1):
        (pictures / name).parent.mkdir(parents=True, exist_ok=True)
        scene = Image.open(SAMPLE / f"photos/scene00{number}.jpg").resize((64, 64))
        scene.save(pictures / name, xmp=packet(flat=tags))
    (pictures / "b/3.xmp").write_bytes(packet(attributes='xmp:Rating="3"', flat=["sky", "dog"]))
    settle(pictures, work)
    keep_sidecars(pictures, "before")
    record_verdicts(
        work, [Verdict("a/1.jpg", "", "sky", False), Verdict("a/1.jpg", "", "dog", True)]
    )
    api.export_xmp(work, changes="reviewed")
    api.export_xmp(work, branch="Guessed")
    owner.edit(pictures / "a/0.jpg.xmp", "Lightroom", add=["mine"], delete=["sky"])
    owner.overwrite(pictures / "a/2.jpg.xmp")
    settle(pictures, work)
    answers = [(verdict.photo, verdict.tag, verdict.present) for verdict in read_verdicts(work)]
    (root / "answers.json").write_text(json.dumps(answers))
    settings = work / "retag.json"
    settings.write_text(settings.read_text().replace(str(pictures), "PICTURES"))
    with tarfile.open(Path(__file__).with_name("0.2.tar.xz"), "w:xz") as archive:
        for path in sorted(root.iterdir()):
            archive.add(path, path.name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
