"""A small library goes through random sequences of commands, the owner's edits and faults.

RETAG_SEQUENCES=1000 runs that many.
"""

import json
import os
import random
import shutil
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from PIL import Image

from retag import api
from retag.errors import RetagError
from retag.store.features import Features
from retag.store.verdicts import Verdict, read_verdicts, record_verdicts
from tests.drawn import packet
from tests.export import owner
from tests.export.faults import before_each_write, cut_off, run_here
from tests.helpers import SAMPLE, read_table

FOUND_A_FAULT = (75, 80, 216, 281, 339, 408, 449, 477, 486, 682)
SEEDS = sorted({*range(int(os.environ.get("RETAG_SEQUENCES", 15))), *FOUND_A_FAULT})
STEPS = 14
TAGS = ("sea", "sky", "dog")
GIVEN = {"a/0.jpg": {"sea"}, "a/1.jpg": {"sky", "dog"}, "b/2.jpg": {"dog"}, "b/3.jpg": set()}
SETTINGS = {"backbone": "sift", "words": 4, "method": "tagvote", "rule": "top", "min_uses": 1}


@dataclass(eq=False)
class Photo:
    """What the owner would expect of it."""

    name: str
    pixels: bytes = field(repr=False)
    inside: set
    own: set
    """The owner's keywords, which must be in the file unless they are `condemned`."""
    condemned: set = field(default_factory=set)
    deleted: set = field(default_factory=set)
    answers: dict = field(default_factory=dict)
    label: str | None = None
    unread: set = field(default_factory=set)
    """The tags that the owner has edited since the last run."""
    changed: bool = False
    run_as: str | None = None


class Library:
    def __init__(self, root, seed):
        self.random, self.log, self.root = random.Random(seed), [], root
        self.pictures, self.work, self.out = root / "pictures", root / "work", root / "out"
        self.program = self.random.choice(["digiKam", "Lightroom", "Immich"])
        self.photos = [
            Photo(name, (self.pictures / name).read_bytes(), set(tags), set(tags), run_as=name)
            for name, tags in GIVEN.items()
        ]
        self.away, self.names, self.exports = None, Counter(), []

    def path(self, photo):
        return (self.root if self.is_away(photo) else self.pictures) / photo.name

    def sidecar(self, photo):
        return Path(f"{self.path(photo)}.xmp")

    def is_away(self, photo):
        return photo.name.partition("/")[0] == self.away

    def here(self):
        return [photo for photo in self.photos if not self.is_away(photo)]

    def shown(self, photo, sidecar=None):
        """The keywords that the owner's program shows."""
        sidecar, fields = sidecar or self.sidecar(photo), owner.PROGRAMS[self.program]
        return owner.leaves(sidecar, fields[0]) if sidecar.exists() else photo.inside

    def snapshot(self):
        files = {p: self.sidecar(p) for p in self.photos} | {f: f for f in self.out.rglob("*.xmp")}
        return {key: path.read_bytes() for key, path in files.items() if path.exists()}

    def step(self):
        steps = {self.run: 3, self.answer: 3, self.export: 5, self.retract: 1, self.undo: 2}
        steps |= {self.edit: 4, self.rename: 1, self.unmount: 1}
        self.random.choices(list(steps), list(steps.values()))[0]()
        self.check()

    def check(self):
        for photo in self.photos:
            assert self.path(photo).read_bytes() == photo.pixels
            assert photo.own - photo.condemned <= self.shown(photo), photo
            assert not photo.deleted & self.shown(photo), photo
            assert not photo.label or owner.label(self.sidecar(photo)) == photo.label

    # What the owner does

    def answer(self):
        photo = self.random.choice([photo for photo in self.photos if photo.run_as])
        # Where an answer contradicts an edit that no run has read, neither is known to be later.
        if not (tags := sorted(set(TAGS) - photo.unread)):
            return
        tag, present = self.random.choice(tags), self.random.choice([True, False])
        if photo.answers.keys() & tags and self.random.random() < 0.5:
            tag = self.random.choice(sorted(photo.answers.keys() & tags))
            present = self.random.choice([None, not photo.answers[tag]])
        self.log.append(f"answer {photo.run_as} {tag} {present}")
        with Features(self.work / "features.h5") as features:
            digest = features.digests()[photo.run_as]
        record_verdicts(self.work, [Verdict(photo.run_as, digest, tag, present)])
        photo.answers[tag] = present
        if present is False:
            photo.condemned.add(tag)
        else:
            photo.deleted.discard(tag)
        photo.answers = {tag: said for tag, said in photo.answers.items() if said is not None}

    def edit(self):
        photo, tag = self.random.choice(self.here()), self.random.choice(TAGS)
        sidecar, shown = self.sidecar(photo), self.shown(photo)
        if not sidecar.exists():
            owner.edit(sidecar, self.program, add=sorted(photo.inside), label="none")
            photo.label = "none"
            if not photo.inside:
                owner.edit(sidecar, self.program, delete=TAGS)
        photo.changed = True
        for export in self.exports:
            export.pop(photo, None)
        if self.random.random() < 0.25 or tag in photo.unread:  # two edits would leave no trace
            photo.label = f"label {len(self.log)}"
            self.log.append(f"label {photo.name}")
            owner.edit(sidecar, self.program, label=photo.label)
            return
        photo.unread.add(tag)
        self.log.append(f"{'delete' if tag in shown else 'add'} {photo.name} {tag}")
        if tag in shown:
            if tag in owner.leaves(sidecar, "written", "deleted") or photo.answers.get(tag):
                photo.deleted.add(tag)
                photo.answers[tag] = False
            photo.own.discard(tag)
            owner.edit(sidecar, self.program, delete=[tag])
        else:
            if tag not in owner.leaves(sidecar, "unconfirmed") or tag in photo.deleted:
                photo.own.add(tag)
            photo.deleted.discard(tag)
            photo.condemned.discard(tag)
            if photo.answers.get(tag) is False:
                del photo.answers[tag]
            owner.edit(sidecar, self.program, add=[tag])

    def rename(self):
        photo, self.names["new"] = self.random.choice(self.here()), self.names["new"] + 1
        folder = photo.name.partition("/")[0]
        if self.random.random() < 0.5:
            moved = {p: f"f{self.names['new']}/{p.name.partition('/')[2]}" for p in self.here()}
            moved = {p: name for p, name in moved.items() if p.name.startswith(f"{folder}/")}
            (self.pictures / folder).rename(self.pictures / f"f{self.names['new']}")
        else:
            moved = {photo: f"{folder}/p{self.names['new']}.jpg"}
            self.path(photo).rename(self.pictures / moved[photo])
            with suppress(FileNotFoundError):
                self.sidecar(photo).rename(self.pictures / f"{moved[photo]}.xmp")
        for photo, name in moved.items():
            self.log.append(f"rename {photo.name} {name}")
            photo.name, photo.changed = name, True

    def unmount(self):
        """Or mount again. The mount point stays, as an empty folder."""
        folder = self.away or self.random.choice(self.photos).name.partition("/")[0]
        self.log.append(f"{'mount' if self.away else 'unmount'} {folder}")
        if self.away:
            (self.root / folder).rename(self.pictures / folder)
        else:
            (self.pictures / folder).rename(self.root / folder)
            (self.pictures / folder).mkdir()
        self.away = None if self.away else folder

    # What retag does

    def perform(self, name, command, disturbances):
        """Run a command to its end: at once, after a cut at some write, or beside an edit."""
        chance, at = self.random.random(), self.random.randrange(9)
        if chance < 0.3:
            self.log.append(f"{name}, cut at {at}")
            finished = []
            if not cut_off(lambda: finished.append(command()), at):
                return finished[0]
            self.check()
            if self.random.random() < 0.5:
                self.random.choice(disturbances)()
        elif chance < 0.4 and name != "run":
            self.log.append(f"{name}, and meanwhile")
            edits = [self.edit]
            with before_each_write(lambda write: write == "fsync" and edits and edits.pop()()):
                return command()
        self.log.append(name)
        return command()

    def run(self):
        top = self.random.choice([1, 2, 2, 3])
        self.perform("run", lambda: api.run(None, self.work, top=top, jobs=1), [self.edit])
        said = {(v.photo, v.tag): v.present for v in read_verdicts(self.work)}
        for photo in self.photos:
            photo.run_as = None if self.is_away(photo) else photo.name
            if photo.run_as:
                photo.unread, photo.changed = set(), False
                answers = {tag: yes for (name, tag), yes in said.items() if name == photo.name}
                assert answers == photo.answers, photo

    def write(self, name, command, may_refuse):
        """An export or a retraction, which one undoing takes back however it was cut."""
        before, record = self.snapshot(), dict.fromkeys(self.photos)
        self.exports.append(record)
        outcome = self.perform(name, command, [self.edit, self.rename])
        assert may_refuse() or not outcome.refused, outcome
        after = self.snapshot()
        keys = record.keys() | {key for key in after if isinstance(key, Path)}
        record.clear()
        record |= {key: before.get(key) for key in keys if before.get(key) != after.get(key)}
        if outcome.refused or len(keys & set(self.photos)) < len(self.photos):
            self.exports[:] = [{}] * 99  # it is not known how many undoings this takes
        elif not record:
            self.exports.pop()
        elif self.exports[:-1] and not self.exports[-2]:
            self.exports[:] = [{}] * 99
        return outcome

    def is_unsettled(self):
        return self.away or any(photo.changed for photo in self.photos)

    def export(self):
        if self.is_unsettled() and self.random.random() < 0.5:
            self.run()
        changes = self.random.choice(["reviewed", "additions", "additions", "all"])
        options = {"changes": changes, "branch": self.random.choice([None, None, "auto", ""])}
        options["to"] = self.out if self.random.random() < 0.15 else None
        self.write(f"export {options}", lambda: self.export_once(options), self.is_unsettled)
        if self.is_unsettled():
            return
        # Every format agrees, nothing is left to do, and the answers have reached the files.
        api.export_tables(self.work, jsonl=self.root / "tags.jsonl", changes=changes)
        table = map(json.loads, (self.root / "tags.jsonl").read_text().splitlines())
        tags = {row["photo"]: set(row["tags"]) for row in table}
        for photo in (photo for photo in self.photos if photo.run_as):
            copy = self.out / f"{photo.name}.xmp"
            held = self.shown(photo, copy if options["to"] and copy.exists() else None)
            assert held == tags[photo.name], photo
            assert all((tag in held) == present for tag, present in photo.answers.items()), photo
            assert photo.own - photo.answers.keys() <= held, photo

    def export_once(self, options):
        try:
            return api.export_xmp(self.work, **options)
        finally:  # the removals that no one reviewed are wanted here
            for row in read_table(self.work) if options["changes"] == "all" else ():
                for photo in self.photos:
                    if (row["photo"], row["action"], row["reviewed"]) == (
                        photo.run_as,
                        "remove",
                        "",
                    ):
                        photo.own.discard(row["tag"])

    def retract(self):
        tags = self.random.choice([TAGS, TAGS[:1]])
        edited = len(self.log)
        self.write(f"retract {tags}", lambda: api.retract(self.work, tags=tags), self.is_unsettled)
        if not any("meanwhile" in line for line in self.log[edited:]):
            for photo in (photo for photo in self.here() if self.sidecar(photo).exists()):
                ours = owner.leaves(self.sidecar(photo), "unconfirmed") & self.shown(photo)
                assert not ours & set(tags) - photo.own - photo.answers.keys(), photo

    def undo(self):
        def command():
            try:
                return api.undo_export(self.work)
            except RetagError as error:
                assert "no export to undo" in str(error)

        outcome = self.perform("undo", command, [self.edit, self.rename])
        if outcome is None:
            assert not any(self.exports)
        elif outcome.refused:
            assert self.away or any("meanwhile" in line for line in self.log[-3:]), outcome
            self.exports[:] = [{}] * 99
        else:
            now = self.snapshot()
            assert all(now.get(key) == old for key, old in self.exports.pop().items())


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    """A finished run, and the place at which it was made."""
    root = tmp_path_factory.mktemp("sequences") / "library"
    for number, (name, tags) in enumerate(GIVEN.items()):
        (root / "pictures" / name).parent.mkdir(parents=True, exist_ok=True)
        scene = Image.open(SAMPLE / f"photos/scene00{number + 1}.jpg").resize((64, 64))
        scene.save(root / "pictures" / name, xmp=packet(flat=sorted(tags)))
    (root / "tags.txt").write_text("\n".join(TAGS))
    api.run(root / "pictures", root / "work", vocabulary=root / "tags.txt", top=2, **SETTINGS)
    return root.rename(root.with_name("start")), root


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_of_the_owners_is_lost(start, seed, monkeypatch):
    run_here(monkeypatch)
    monkeypatch.setattr(os, "fsync", lambda file: None)
    shutil.rmtree(start[1], ignore_errors=True)
    library = Library(shutil.copytree(*start), seed)
    try:
        for _ in range(STEPS):
            library.step()
        if library.away:
            library.unmount()
        library.run()
    except BaseException as failure:
        failure.add_note("\n".join([library.program, *library.log]))
        raise
