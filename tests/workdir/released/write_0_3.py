"""Writes 0.3.tar.xz: drawn photos and their work folder, as release 0.3 left them.

Run it with commit ebbadab on PYTHONPATH. The archive is kept as it is; this says what is in it.
`states.json` is what 0.3 read from the folder, and again after each undoing of a tidying.
0.4.tar.xz comes from the same steps on commit 64183d6, where the modules have other paths.
"""

import csv  # noqa: I001
import json
import os
import shutil
import tarfile
import tempfile
from pathlib import Path

from PIL import Image

from retag import api
from retag.review.reviewer import Reviewer
from retag.store.review import save_choices
from retag.store.rulings import list_rulings
from retag.store.tidy_steps import read_declined
from retag.store.verdicts import read_verdicts
from retag.work.tidied import read_tidied
from retag.work import Work
from tests.drawn import packet
from tests.helpers import SAMPLE

MORE = {1: ["cloud"], 2: ["cloud", "tree"], 3: ["cloud", "junk"], 4: ["tree", "junk"]}


def draw(pictures):
    pictures.mkdir()
    with (SAMPLE / "tags.csv").open(newline="") as lines:
        for number, (name, tags) in enumerate(list(csv.reader(lines))[1:25], 1):
            keywords = [*filter(None, tags.split(", ")), *MORE.get(number, ())]
            small = Image.open(SAMPLE / name).resize((64, 64))
            small.save(pictures / f"{number}.jpg", xmp=packet(flat=keywords))


def run(pictures, work):
    """An archive keeps whole seconds."""
    for path in pictures.rglob("*.*"):
        os.utime(path, (int(path.stat().st_mtime),) * 2)
    api.run(pictures, work, backbone="sift", words=16, min_uses=2, jobs=1)


def answer(work, tag, said, manner="seen", undone=False):
    reviewer = Reviewer(Work.reading(work))
    answers = [(f"{number}.jpg", present) for number, present in said.items()]
    step = reviewer.answer(tag, answers, manner)["step"]
    if undone:
        reviewer.undo(step)
    reviewer.close()


def state(work):
    tidied = read_tidied(Work.reading(work))
    photos = sorted(path.name for path in (work.parent / "pictures").glob("*.jpg"))
    changed = {photo: sorted(k.text for k, _ in tidied.replacements(photo)) for photo in photos}
    return {
        "answers": read_verdicts(work),
        "teaching": read_verdicts(work, teaching=True),
        "rulings": list_rulings(work),
        "tidied": changed,
    }


def decide(pictures, work):
    answer(work, "clouds", {2: False, 5: True, 6: False})
    answer(work, "cloud", {7: True})
    answer(work, "junk", {8: True})
    answer(work, "grass", {9: True, 10: False}, undone=True)
    api.rule(work, "clouds", never=True)
    api.rule(work, "tree", kind="place")
    api.rule(work, "grass", "trees", same=True)
    api.tidy_keywords(work, [("grass", "rename", "lawn")])
    answer(work, "lawn", {11: True})
    api.undo_tidying(work)
    api.tidy_keywords(work, [("clouds", "merge", "cloud"), ("tree", "keep", "trees")])
    answer(work, "cloud", {12: True, 6: None})
    api.export_xmp(work, changes="reviewed")
    run(pictures, work)
    api.tidy_keywords(work, [("junk", "delete"), ("tree", "rename", "oak")])
    api.rule(work, "oak", kind="subject")
    answer(work, "oak", {13: True})
    for path in list(pictures.glob("4.jpg*")):
        path.rename(path.with_name(f"renamed{path.name[1:]}"))
    run(pictures, work)
    save_choices(work, where="embed", changes="all")
    api.export_xmp(work, changes="all")
    api.undo_export(work)
    api.export_xmp(work, changes="additions")
    run(pictures, work)


def main(root):
    pictures, work = root / "pictures", root / "work"
    draw(pictures)
    run(pictures, work)
    decide(pictures, work)
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(root, Path(scratch, "copy")) / "work"
        states = [state(copy) | {"refusals": sorted(read_declined(copy))}]
        for _ in range(2):
            api.undo_tidying(copy)
            states.append(state(copy))
    (root / "states.json").write_text(json.dumps(states))
    settings = work / "retag.json"
    settings.write_text(settings.read_text().replace(str(pictures), "PICTURES"))
    with tarfile.open(Path(__file__).with_name("0.3.tar.xz"), "w:xz") as archive:
        for path in sorted(root.iterdir()):
            archive.add(path, path.name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
