"""Random sequences of tidying, filing, exports and taking back, with the default method.

One keyword is private in a catalogue beside the photos. `test_sequences.py` says how to run more.
"""

import random
from contextlib import suppress

import numpy as np
import pytest

from retag import api
from retag.errors import RetagError
from retag.workdir.history.verdicts import Verdict
from tests import catalogs
from tests.drawn import contents, photo
from tests.export import owner
from tests.export.faults import cut_off
from tests.export.quick_store import use_quick_store
from tests.export.test_sequences import SEEDS
from tests.helpers import record_verdicts

SUBJECTS = [("town", "fence"), ("sea", "boat"), ("dog",)]
SECRET, ITS_PHOTO = "clinic", "00.jpg"
GIVEN = {f"{n:02}.jpg": set(SUBJECTS[n % 3][n // 18 :] * (n < 21)) for n in range(24)}
GIVEN[ITS_PHOTO].add(SECRET)
FIELDS = ("flat", "lightroom", "digikam", "unconfirmed")
STEPS = 10


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    root = tmp_path_factory.mktemp("tidying") / "library"
    for name, tags in GIVEN.items():
        photo(root / "pictures" / name, **dict.fromkeys(FIELDS[:3], sorted(tags)))
    chance = np.random.default_rng(0)
    features = np.tile(chance.normal(size=(3, 32)), (8, 1)) + 0.2 * chance.normal(size=(24, 32))
    np.savez(root / "f.npz", photos=list(GIVEN), features=features)
    items = [catalogs.Item(ITS_PHOTO, (SECRET,))]
    path = catalogs.write_darktable(root / "darktable", items, str(root / "pictures"))
    catalogs.execute(path.with_name("data.db"), "ALTER TABLE tags ADD flags DEFAULT 2")
    with pytest.MonkeyPatch.context() as patch:
        use_quick_store(patch)
        api.run(root / "pictures", root / "work", features=root / "f.npz", jobs=1)
    return root.rename(root.with_name("start")), root


def leaf(path):
    return path.rpartition("|")[2]


class Library:
    def __init__(self, root, seed):
        self.random, self.log, self.root = random.Random(seed), [], root
        self.pictures, self.work = root / "pictures", root / "work"
        self.write = self.random.choice([api.export_xmp, api.export_embedded])
        self.wanted = {name: tags - {SECRET} for name, tags in GIVEN.items()}
        """The owner's public keywords, as the next export is to leave them."""
        self.secret, self.earlier = SECRET, []

    def file(self, name):
        sidecar = self.pictures / f"{name}.xmp"
        return sidecar if sidecar.exists() else self.pictures / name

    def files(self):
        found = contents(self.pictures).items()
        return {name: (data, (self.pictures / name).stat().st_mtime_ns) for name, data in found}

    def public(self):
        return sorted(set().union(*self.wanted.values()))

    def tidy(self):
        keyword, other = self.random.choices(self.public() or ["none"], k=2)
        new = f"word{len(self.log)}"
        changes = [("rename", new), ("merge", other), ("move", other), ("move", new), ("delete",)]
        self.log.append(change := (keyword, *self.random.choice(changes)))
        with suppress(RetagError):  # such as a keyword moved under itself
            if made := api.tidy_keywords(self.work, [change]).changes:
                self.earlier.append((self.wanted, self.secret))
                self.wanted = {
                    name: {made.get(path, path) for path in paths} - {None}
                    for name, paths in self.wanted.items()
                }

    def tidy_the_secret(self):
        action = self.random.choice(["rename", "move"])
        self.log.append(change := (self.secret, action, f"hush{len(self.log)}"))
        self.earlier.append((self.wanted, self.secret))
        self.secret = api.tidy_keywords(self.work, [change]).changes[self.secret]

    def undo_tidying(self):
        if self.earlier:
            self.log.append("undo the tidying")
            api.undo_tidying(self.work)
            self.wanted, self.secret = self.earlier.pop()

    def give_again(self):
        """The owner types a keyword that the photo had at first, and has lost to tidying."""
        self.export()
        leaves = set(map(leaf, self.public()))
        for name in self.random.sample(sorted(GIVEN), len(GIVEN)):
            for keyword in sorted(GIVEN[name] - leaves - {SECRET})[:1]:
                self.log.append(f"give {name} {keyword} again")
                owner.edit(self.file(name), "digiKam", add=[keyword])
                self.wanted, self.earlier = self.wanted | {name: self.wanted[name] | {keyword}}, []
                return self.run()
        return None

    def accept(self):
        name, path = self.random.choice(sorted(GIVEN)), self.random.choice(self.public() or [""])
        if path:
            self.log.append(f"accept {path} on {name}")
            record_verdicts(self.work, [Verdict(name, "", leaf(path), True)])
            self.wanted, self.earlier = self.wanted | {name: self.wanted[name] | {path}}, []

    def run(self):
        self.log.append("run")
        api.run(None, self.work, jobs=1)

    def export(self):
        def write():
            return self.write(self.work, changes=changes, ignore="darktable")

        changes, before = self.random.choice(["reviewed", "additions", "additions"]), self.files()
        self.log.append(f"export {changes}")
        if self.random.random() < 0.2:
            self.run()  # else the cut may hit the learning, which only a run completes
            cut_off(write, at := self.random.randrange(12))
            self.log.append(f"after a cut at {at}")
        assert not write().refused
        for name, wanted in self.wanted.items():
            paths, guesses = (set(owner.entries(self.file(name), f)) for f in FIELDS[1::2])
            assert paths - guesses - {SECRET} == wanted, (name, paths, guesses)
        return before

    def export_and_undo(self):
        if (before := self.export()) != self.files():
            self.log.append("undo")
            assert not api.undo_export(self.work).refused
            assert self.files() == before

    def export_and_retract(self):
        self.export()
        self.log.append("retract")
        assert not api.retract(self.work, ignore="darktable").refused
        for name, wanted in self.wanted.items():
            for field in FIELDS[:3]:
                assert owner.leaves(self.file(name), field) - {SECRET} == set(map(leaf, wanted))

    def check_the_secret(self):
        for name, content in contents(self.pictures).items():
            assert b"hush" not in content, name
            assert (SECRET.encode() in content) == name.startswith(ITS_PHOTO), name

    def check_the_lists(self):
        (out := self.root / "out").mkdir()
        api.export_tables(self.work, csv=out / "tags.csv", changes="additions")
        api.write_keyword_list(self.work, out / "keywords.txt")
        for name, content in contents(out).items():
            assert SECRET.encode() not in content and leaf(self.secret).encode() not in content, (
                name
            )


def test_the_default_method_has_guesses_to_take_back(root):
    assert Library(root, 0).write(root / "work", changes="additions", dry_run=True).unreviewed >= 5


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_the_files_have_the_tidied_keywords_and_no_private_one(root, seed):
    library = Library(root, seed)
    steps = {library.tidy: 5, library.tidy_the_secret: 1, library.undo_tidying: 1, library.run: 2}
    steps |= {library.accept: 1, library.give_again: 1, library.export: 2}
    steps |= {library.export_and_undo: 1, library.export_and_retract: 1}
    try:
        for step in library.random.choices(list(steps), list(steps.values()), k=STEPS):
            step()
            library.check_the_secret()
        library.export_and_retract()
        library.check_the_lists()
    except BaseException as failure:
        failure.add_note("\n".join(map(str, [library.write.__name__, *library.log])))
        raise
