"""A small library that takes random steps, and what its owner would expect after each."""

import json
import os
import random
import shutil
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from retag import api
from retag.errors import RetagError
from retag.workdir.artifacts.features import Features
from retag.workdir.history.verdicts import Verdict, read_verdicts
from tests import catalogs
from tests.drawn import contents
from tests.export import owner
from tests.export.faults import before_each_write, cut_off
from tests.helpers import read_table, record_verdicts

TAGS = ("sea", "sky", "dog")
GIVEN = {"a/0.jpg": {"sea"}, "a/1.jpg": {"sky", "dog"}, "b/2.jpg": {"dog"}, "b/3.jpg": set()}


@dataclass(eq=False)
class Photo:
    name: str
    pixels: bytes = field(repr=False)
    given: set
    """The owner's keywords, which must be in the file unless they are `condemned`."""
    run_as: str | None
    condemned: set = field(default_factory=set)
    deleted: set = field(default_factory=set)
    answers: dict = field(default_factory=dict)
    label: str | None = None
    unread: set = field(default_factory=set)
    """The tags that the owner has edited since the last run."""
    changed: bool = False
    has_own_sidecar: bool = False
    hidden: set = field(default_factory=set)
    """What the owner has put inside it while it had retag's sidecar."""


def pixels(path):
    jpeg = path.read_bytes()
    return jpeg[jpeg.index(b"\xff\xdb") :]


class Library:
    def __init__(self, root, seed):
        self.random, self.log, self.root = random.Random(seed), [], root
        self.pictures, self.work, self.out = root / "pictures", root / "work", root / "out"
        self.program = self.random.choice(["digiKam", "Lightroom", "Immich"])
        self.photos = [
            Photo(name, pixels(self.pictures / name), set(tags), name)
            for name, tags in GIVEN.items()
        ]
        self.tags, self.away, self.backup, self.has_other_folder = list(TAGS), None, None, False
        self.exports = {}
        """By each export's number, what its files were before it. An edited one is left out."""
        self.unmarked_deletions = set()
        """Such a deletion in the catalogue is a rejection if an export marks the file first."""
        self.catalog = None
        if self.program == "digiKam" and self.random.random() < 0.5:
            self.catalog = {photo: set(photo.given) for photo in self.photos}
            self.run()

    def path(self, photo):
        return (self.root if self.is_away(photo) else self.pictures) / photo.name

    def sidecar(self, photo):
        return Path(f"{self.path(photo)}.xmp")

    def file(self, photo):
        """The one that the owner's program reads."""
        return self.sidecar(photo) if self.sidecar(photo).exists() else self.path(photo)

    def is_away(self, photo):
        return photo.name.partition("/")[0] == self.away

    def here(self):
        return [photo for photo in self.photos if not self.is_away(photo)]

    def shown(self, photo, file=None):
        return owner.leaves(file or self.file(photo), owner.PROGRAMS[self.program][0])

    def editor(self, file):
        """Only retag's marks can show that a keyword has left just some of the fields."""
        return self.program if owner.entries(file, "writer") else "digiKam"

    def snapshot(self):
        files = {(p, "beside"): self.sidecar(p) for p in self.photos}
        files |= {(None, path): path for path in self.out.rglob("*.xmp")}
        inside = {
            (p, "inside"): [owner.entries(self.path(p), part) for part in owner.TAGS]
            for p in self.photos
        }
        return inside | {key: path.read_bytes() for key, path in files.items() if path.exists()}

    def step(self):
        steps = {self.run: 3, self.answer: 4, self.export: 7, self.retract: 1, self.undo: 3}
        steps |= {self.edit: 5, self.rename: 1, self.unmount: 1, self.edit_inside: 1}
        steps |= {self.back_up_or_restore: 2, self.rename_keyword: 1, self.use_other_folder: 1}
        self.random.choices(list(steps), list(steps.values()))[0]()
        self.check()

    def check(self):
        for photo in self.photos:
            assert pixels(self.path(photo)) == photo.pixels
            assert photo.given - photo.condemned <= self.shown(photo), photo
            assert not photo.deleted & self.shown(photo), photo
            assert not photo.label or owner.label(self.file(photo)) == photo.label

    def is_unsettled(self):
        return self.away or any(photo.changed for photo in self.photos)

    def settle(self):
        """Have every photo at hand, and retag know of every edit."""
        if self.away:
            self.unmount()
        if self.catalog:
            self.reread()
        if self.catalog or any(photo.changed or not photo.run_as for photo in self.photos):
            self.run()

    def touched(self, photo):
        photo.changed = True
        for before in self.exports.values():
            for place in ("beside", "inside"):
                before.pop((photo, place), None)

    # What the owner does

    def answer(self):
        photo = self.random.choice([photo for photo in self.photos if photo.run_as])
        # Where an answer contradicts an edit that no run has read, neither is known to be later.
        if not (tags := sorted(set(self.tags) - photo.unread)):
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
        (photo.condemned.add if present is False else photo.deleted.discard)(tag)
        photo.answers = {tag: said for tag, said in photo.answers.items() if said is not None}

    def label(self, photo=None):
        photo = photo or self.random.choice(self.here())
        photo.label = f"label {len(self.log)}"
        self.log.append(f"label {photo.name}")
        owner.edit(self.file_to_edit(photo), self.program, label=photo.label)

    def file_to_edit(self, photo):
        """A program that makes a sidecar starts it from the photo's XMP."""
        self.touched(photo)
        if not self.sidecar(photo).exists() and self.random.random() < 0.6:
            self.sidecar(photo).write_bytes(owner.read(self.path(photo)))
            photo.has_own_sidecar = True
            self.log.append(f"make a sidecar for {photo.name}")
        return self.file(photo)

    def edit(self, may_delete=True):
        if self.catalog:  # else a deletion can look like an overwrite, and retag rightly asks
            self.settle()
        photo, tag = self.random.choice(self.here()), self.random.choice(self.tags)
        if self.random.random() < 0.2 or tag in photo.unread:  # two edits would leave no trace
            return self.label(photo)
        if not may_delete and tag in self.shown(photo):
            return self.label(photo)
        file, shown = self.file_to_edit(photo), self.shown(photo)
        photo.unread.add(tag)
        self.log.append(f"{'delete' if tag in shown else 'add'} {photo.name} {tag}")
        if tag in shown:
            if owner.entries(file, "writer") or photo.answers.get(tag):
                photo.deleted.add(tag)
                photo.answers[tag] = False
            photo.given.discard(tag)
            owner.edit(file, self.editor(file), delete=[tag])
        else:
            photo.given.add(tag)
            photo.deleted.discard(tag)
            photo.condemned.discard(tag)
            if photo.answers.get(tag) is False:
                del photo.answers[tag]
            owner.edit(file, self.editor(file), add=[tag])
        if self.catalog:
            self.catalog[photo] ^= {tag}
            if tag in shown and tag not in photo.deleted:
                self.unmarked_deletions.add((photo, tag))
            self.save_catalog()
        return None

    def edit_inside(self):
        photo, name = self.random.choice(self.here()), f"granny {len(self.log)}"
        if self.sidecar(photo).exists() and not photo.has_own_sidecar and not self.catalog:
            self.log.append(f"add {name} inside {photo.name}")
            owner.edit(self.path(photo), "digiKam", add=[name])
            photo.hidden.add(name)
            self.touched(photo)

    def reread(self):
        self.log.append("reread")
        self.catalog |= {photo: self.shown(photo) for photo in self.here()}

    def save_catalog(self):
        shutil.rmtree(self.root / "x", ignore_errors=True)
        items = [catalogs.Item(p.name, tuple(sorted(tags))) for p, tags in self.catalog.items()]
        return catalogs.write_digikam(self.root / "x", items, str(self.pictures))

    def rename(self):
        photo, new = self.random.choice(self.here()), f"n{len(self.log)}"
        folder = photo.name.partition("/")[0]
        if self.random.random() < 0.5:
            inside = (p for p in self.here() if p.name.startswith(f"{folder}/"))
            moved = {p: f"{new}/{p.name.partition('/')[2]}" for p in inside}
            (self.pictures / folder).rename(self.pictures / new)
        else:
            moved = {photo: f"{folder}/{new}.jpg"}
            self.path(photo).rename(self.pictures / moved[photo])
            with suppress(FileNotFoundError):
                self.sidecar(photo).rename(self.pictures / f"{moved[photo]}.xmp")
        for photo, name in moved.items():
            self.log.append(f"rename {photo.name} {name}")
            photo.name, photo.changed = name, True

    def rename_keyword(self):
        self.settle()
        old, new = self.random.choice(self.tags), f"word{len(self.log)}"
        if len(holders := [photo for photo in self.photos if old in self.shown(photo)]) < 2:
            return
        self.log.append(f"rename the keyword {old} to {new}")
        self.tags[self.tags.index(old)], self.backup = new, None
        (self.root / "tags.txt").write_text("\n".join(self.tags))
        for photo in holders:
            owner.edit(self.file(photo), self.editor(self.file(photo)), add=[new], delete=[old])
            self.touched(photo)
        for photo in self.photos:
            for names in (photo.given, photo.condemned, photo.deleted):
                names ^= {old, new} if old in names else set()
            photo.answers = {new if tag == old else tag: v for tag, v in photo.answers.items()}
        if self.catalog:
            self.reread()
        self.run()

    def back_up_or_restore(self):
        self.settle()
        self.log.append("restore" if self.backup else "back up")
        if not self.backup:
            self.backup = {photo: self.copy_of(photo) for photo in self.photos}
            return
        for photo, (files, then) in self.backup.items():
            for path, saved in zip((self.path(photo), self.sidecar(photo)), files, strict=True):
                if saved:
                    path.write_bytes(saved[0])
                    os.utime(path, ns=(saved[1], saved[1]))
                else:
                    path.unlink(missing_ok=True)
            photo.condemned |= then["condemned"] | photo.deleted
            photo.deleted = set()
            vars(photo).update({name: value for name, value in then.items() if name != "condemned"})
            self.touched(photo)
        self.backup = None
        self.run(self.check)  # retag cannot know a backup that is edited before it has seen it

    def copy_of(self, photo):
        paths = self.path(photo), self.sidecar(photo)
        files = [p.exists() and (p.read_bytes(), p.stat().st_mtime_ns) for p in paths]
        sets = {name: set(vars(photo)[name]) for name in ("given", "condemned", "hidden")}
        return files, sets | {"label": photo.label, "has_own_sidecar": photo.has_own_sidecar}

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
        if chance < 0.25:
            self.log.append(f"{name}, cut at {at}")
            finished = []
            if not cut_off(lambda: finished.append(command()), at):
                return finished[0]
            self.check()
            if self.random.random() < 0.5 and not self.catalog:
                self.random.choice(disturbances)()
        elif chance < 0.35 and name != "run":
            self.log.append(f"{name}, and meanwhile")
            # To delete a keyword while an undoing takes it out is not known to be a rejection.
            edits = [self.label if self.catalog else partial(self.edit, name != "undo")]
            with before_each_write(lambda write: write == "fsync" and edits and edits.pop()()):
                return command()
        self.log.append(name)
        return command()

    def run(self, disturbance=None):
        settings = {"top": self.random.choice([1, 2, 2, 3]), "jobs": 1}
        if self.catalog:
            settings["catalog"] = self.save_catalog()
        self.perform(
            "run", lambda: api.run(None, self.work, **settings), [disturbance or self.edit]
        )
        said = {(v.photo, v.tag): v.present for v in read_verdicts(self.work)}
        rows = {(row["photo"], row["tag"]) for row in read_table(self.work)}
        for photo in self.photos:
            photo.run_as = None if self.is_away(photo) else photo.name
            if photo.run_as:
                photo.unread, photo.changed = set(), False
                answers = {tag: yes for (name, tag), yes in said.items() if name == photo.name}
                for tag in [tag for holder, tag in self.unmarked_deletions if holder is photo]:
                    self.unmarked_deletions.remove((photo, tag))
                    if answers.get(tag) is False and owner.entries(self.file(photo), "writer"):
                        photo.answers[tag] = False
                        photo.condemned.add(tag)
                assert answers == photo.answers, (answers, photo)
                assert all((photo.name, name) in rows for name in photo.hidden), photo

    def write(self, name, command):
        """An export or a retraction, which one undoing takes back however it was cut."""
        before = self.exports["now"] = self.snapshot()
        edited = set(before) | {(photo, "beside") for photo in self.photos}
        before |= dict.fromkeys(edited - before.keys())
        outcome = self.perform(name, command, [self.edit, self.rename])
        assert self.is_unsettled() or not outcome.refused, outcome
        after, before = self.snapshot(), self.exports.pop("now")
        before |= dict.fromkeys(after.keys() - edited)
        changed = {key: old for key, old in before.items() if after.get(key) != old}
        if number := self.last_export():  # one that completes the last has the same number
            self.exports[number] = changed | self.exports.get(number, {})
        assert number or not changed
        return outcome

    def last_export(self):
        query = "SELECT max(export) FROM saves WHERE state != 'undone'"
        if not (self.work / "history.sqlite").exists():
            return None
        with closing(sqlite3.connect(self.work / "history.sqlite")) as database:
            return database.execute(query).fetchone()[0]

    def export(self):
        if self.is_unsettled() and self.random.random() < 0.5:
            self.run()
        changes = self.random.choice(["reviewed", "sure", "additions", "additions", "all"])
        options = {"changes": changes, "branch": self.random.choice([None, None, "guess", ""])}
        options |= {"lost": "write"} if self.has_other_folder else {}
        write, where = api.export_xmp, self.random.random()
        if where < 0.3:
            write = api.export_embedded
        elif where < 0.4:
            options["to"] = self.out
        if self.random.random() < 0.15:
            self.log.append(f"preview {write.__name__} {options}")
            before = contents(self.root)
            write(self.work, dry_run=True, **options)
            assert contents(self.root) == before
            return
        self.write(f"{write.__name__} {options}", lambda: self.export_once(write, options))
        if not self.is_unsettled():
            self.check_export(options)

    def export_once(self, write, options):
        try:
            return write(self.work, **options)
        finally:  # the removals that no one reviewed are wanted here
            for row in read_table(self.work) if options["changes"] == "all" else ():
                for photo in (photo for photo in self.photos if photo.run_as == row["photo"]):
                    if (row["action"], row["reviewed"]) == ("remove", ""):
                        photo.given.discard(row["tag"])

    def check_export(self, options):
        """Every format agrees, and the answers have reached the files."""
        api.export_tables(self.work, jsonl=self.root / "tags.jsonl", changes=options["changes"])
        table = map(json.loads, (self.root / "tags.jsonl").read_text().splitlines())
        tags = {row["photo"]: set(row["tags"]) for row in table}
        for photo in (photo for photo in self.photos if photo.run_as):
            copy = self.out / f"{photo.name}.xmp"
            held = self.shown(photo, copy if "to" in options and copy.exists() else None)
            assert self.catalog or held | photo.hidden == tags[photo.name], (photo, held, tags)
            assert all((tag in held) == present for tag, present in photo.answers.items()), photo
            assert photo.given - photo.answers.keys() <= held, photo

    def use_other_folder(self):
        """A second work folder, which suggests other tags, runs and exports."""
        self.settle()
        other, top = self.root / "other", self.random.choice([1, 3])
        self.log.append(f"the other folder exports its top {top}")
        api.run(self.pictures, other, top=top, jobs=1, vocabulary=self.root / "tags.txt")
        changed = api.export_xmp(other, changes="additions").changed
        self.has_other_folder = True
        for photo in (photo for photo in self.photos if f"{photo.name}.xmp" in changed):
            self.touched(photo)
            photo.deleted.clear()  # it cannot know of a deletion that no file shows
        self.run()

    def retract(self):
        tags, start = self.random.choice([self.tags, self.tags[:1]]), len(self.log)
        self.write(f"retract {tags}", lambda: api.retract(self.work, tags=tags))
        if not any("meanwhile" in line for line in self.log[start:]):
            for photo in self.here():
                ours = owner.leaves(self.file(photo), "unconfirmed") & self.shown(photo)
                assert not ours & set(tags) - photo.given - photo.answers.keys(), photo

    def undo(self):
        def command():
            try:
                return api.undo_export(self.work)
            except RetagError as error:
                assert "no export to undo" in str(error)

        start = len(self.log)
        outcome = self.perform("undo", command, [self.edit, self.rename])
        if outcome is None:
            assert not any(self.exports.values())
            return
        now, before = self.snapshot(), self.exports[max(self.exports)]
        for (photo, place), old in list(before.items()):
            if not (photo and self.is_away(photo)):
                assert now.get((photo, place)) == before.pop((photo, place)), (photo, place, old)
        if outcome.refused:
            assert self.away or any("meanwhile" in line for line in self.log[start:]), outcome
        else:
            assert not self.exports.pop(max(self.exports))
