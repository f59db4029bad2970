"""Holds back what a photo program could not read without loss, and says how it reads the rest.

A program that rereads a photo's files replaces what its catalogue has. So the catalogue, whether it
was given or found, is compared with the files as the export would leave them. Programs reread whole
folders, and so every photo of a folder counts. Each program's module says what it would lose.
"""

import shlex
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from retag.errors import RetagError, UnreadablePhoto, some_of
from retag.keywords import xmp
from retag.keywords.facts import read_facts
from retag.keywords.keyword import Keyword, among, fold
from retag.keywords.meaning import interpret
from retag.photos.suffixes import RAW_SUFFIXES
from retag.sources.catalogs import PROGRAMS, catalogs_near, read_catalog
from retag.sources.catalogs.contents import Comparison, Contents, Program
from retag.sources.catalogs.matching import match_paths
from retag.sources.folder import FoundPhoto
from retag.sync import documents, new_sidecar
from retag.sync.drafting import Draft
from retag.sync.ledger import FULL, INSIDE, SHORT, STANDING, Ledger
from retag.sync.library import Library
from retag.sync.targets import Target, target_at
from retag.types import Outcome

_UNKNOWN_PROGRAM = (
    "If you use darktable, digiKam or Lightroom, do not have it read these files yet: that can "
    "erase what only its catalogue has. Give `retag run` the catalogue with --catalog and export "
    "again. retag then checks, and names the steps."
)


@dataclass
class Catalog:
    path: Path
    program: Program
    contents: Contents
    images: dict[str, int]
    """The program's number for each photo that it holds."""


class Programs:
    """The programs that hold these photos, but for those that the owner says to `ignore`."""

    def __init__(
        self, library: Library, ledger: Ledger, given: Path | None, ignore: Collection[str]
    ) -> None:
        self._library, self._ledger, self._given = library, ledger, given
        self._ignored = set(map(fold, ignore))

    @cached_property
    def catalogs(self) -> list[Catalog]:
        source, found = self._library.source, []
        near = [path.resolve() for _, path in catalogs_near(source)] if source.is_dir() else []
        for path in dict.fromkeys([*([self._given.resolve()] if self._given else []), *near]):
            try:
                program, contents = read_catalog(path)
            except (RetagError, OSError):
                if self._given and path == self._given.resolve():
                    raise
                continue
            paths = {image: own.path for image, own in contents.images.items()}
            names = match_paths(paths, list(self._library.photos), source)
            if names:
                found.append(Catalog(path, program, contents, {n: i for i, n in names.items()}))
        return found

    @cached_property
    def private(self) -> set[str]:
        """The folded names of the keywords that must not be put into any file."""
        return {fold(own.text) for catalog in self.catalogs for own in catalog.contents.private}

    def wants_short_name(self, photo: FoundPhoto) -> bool:
        return any(
            c.program.reads_sidecars_of_raw_only and photo.name in c.images for c in self._used
        )

    def screen(self, drafts: Sequence[Draft], outcome: Outcome) -> list[Draft]:
        """Return the drafts that are safe. The others go into `outcome`, with what to do first."""
        by_folder: defaultdict[str, list[Draft]] = defaultdict(list)
        for draft in drafts:
            by_folder[_folder(draft.photo.name)].append(draft)
        reasons: dict[str, str] = {}
        for catalog in self._used:
            program = catalog.program
            at_risk = {n for f, own in by_folder.items() for n in self._at_risk(catalog, f, own)}
            unsafe = {_folder(name) for name in at_risk}
            why = f"{program.name} has work in its folder that is not in the files yet"
            reasons |= dict.fromkeys(at_risk & {draft.photo.name for draft in drafts}, why)
            outcome.notes += [self._save_first(catalog, unsafe)] if unsafe else []
        for program in (own for own in PROGRAMS if own.namespace and self._is_unknown(own)):
            why = f"{program.name} would take a new sidecar for all that it knows of the photo"
            names = [n for f, own in by_folder.items() for n in self._strangers(program, f, own)]
            reasons |= dict.fromkeys(names, why)
            outcome.notes += [_first_step(program, map(_folder, names))] if names else []
        for draft in (draft for draft in drafts if draft.photo.name in reasons):
            outcome.refused[draft.target.name] = reasons[draft.photo.name]
        safe = [draft for draft in drafts if draft.photo.name not in reasons]
        return [draft for draft in safe if self._is_read(draft, outcome)]

    def steps(self, written: Sequence[Draft]) -> list[str]:
        """Return what the owner must do for their programs to show what is in the files now."""
        if not self._used:
            return [_UNKNOWN_PROGRAM] if written and not self._ignored else []
        notes = []
        for catalog in self._used:
            drafts = [draft for draft in written if draft.photo.name in catalog.images]
            folders = {_folder(name) for name in self._unread(catalog)}
            folders |= {_folder(draft.photo.name) for draft in drafts}
            removes = {_folder(draft.photo.name) for draft in drafts if _removes(draft)}
            unsafe = {f for f in folders if self._losing(catalog, f, f in removes, {})}
            notes += [self._save_first(catalog, unsafe)] if unsafe else []
            step, other = catalog.program.read_step, catalog.program.removal_step
            plain = folders - unsafe - (removes if other else set())
            for text, chosen in ((step, plain), (other, removes - unsafe)):
                notes += [text.format(folders=_named(chosen))] if text and chosen else []
        return notes

    @cached_property
    def _used(self) -> list[Catalog]:
        return [own for own in self.catalogs if fold(own.program.name) not in self._ignored]

    @cached_property
    def _by_folder(self) -> dict[str, list[FoundPhoto]]:
        photos = defaultdict(list)
        for photo in self._library.photos.values():
            photos[_folder(photo.name)].append(photo)
        return photos

    def _is_unknown(self, program: Program) -> bool:
        known = {fold(catalog.program.name) for catalog in self.catalogs} | self._ignored
        return fold(program.name) not in known

    def _at_risk(self, catalog: Catalog, folder: str, drafts: Sequence[Draft]) -> set[str]:
        """The photos that only the drafts put at risk; or all, if the folder is at risk anyway."""
        removes = any(_removes(draft) for draft in drafts if draft.photo.name in catalog.images)
        if not any(draft.photo.name in catalog.images for draft in drafts):
            return set()
        losing = self._losing(catalog, folder, removes, {d.target.name: d for d in drafts})
        if any(self._would_lose(catalog, photo, removes, {}) for photo in losing):
            losing = self._by_folder[folder]
        return {photo.name for photo in losing}

    def _losing(
        self, catalog: Catalog, folder: str, removes: bool, drafts: dict[str, Draft]
    ) -> list[FoundPhoto]:
        photos = (photo for photo in self._by_folder[folder] if photo.name in catalog.images)
        return [photo for photo in photos if self._would_lose(catalog, photo, removes, drafts)]

    def _would_lose(
        self, catalog: Catalog, photo: FoundPhoto, removes: bool, drafts: dict[str, Draft]
    ) -> bool:
        source, image, program = self._library.source, catalog.images[photo.name], catalog.program
        slot = FULL
        if program.reads_sidecars_of_raw_only:
            slot = SHORT if _is_proprietary_raw(photo.name) else INSIDE
        with suppress(UnreadablePhoto):  # nor can the program read it
            target, inside = (target_at(source, photo, own) for own in (slot, INSIDE))
            sidecar = None if slot == INSIDE else _content(target, drafts)
            lists = target.lists(sidecar) if sidecar else {}
            if not lists and not (sidecar and program.namespace):
                lists = inside.lists(_content(inside, drafts))
            held = [*interpret(lists), *self._accounted_for(photo.name, drafts.values())]
            names = {fold(name) for keyword in held for name in keyword.path}
            names.update(map(fold, self._ledger.branches))
            comparison = Comparison(
                catalog.contents.properties.get(image, {}),
                documents.properties(sidecar or new_sidecar.from_photo(source / photo.name)),
                catalog.contents.facts(image),
                read_facts(source / photo.name, [source / name for name in photo.sidecars]),
                has_sidecar=bool(sidecar),
                lacks_keywords=any(
                    fold(k.text) not in names for k in catalog.contents.keywords(image)
                ),
            )
            return program.would_lose(comparison, removes)
        return False

    def _accounted_for(self, name: str, drafts: Iterable[Draft]) -> list[Keyword]:
        """The keywords that retag has put on a photo or taken off it, or is about to."""
        photo = self._ledger.by_name.get(name)
        steps = (step for draft in drafts if draft.photo is photo for step in draft.steps)
        return [own.keyword for own in (*(photo.records if photo else ()), *steps)]

    def _strangers(self, program: Program, folder: str, drafts: Sequence[Draft]) -> list[str]:
        """The photos that get a new sidecar in a folder where the program has its own."""
        new = [draft.photo.name for draft in drafts if draft.old is None]
        names = (name for photo in self._by_folder[folder] for name in photo.sidecars)
        for name in names if new else ():
            with suppress(UnreadablePhoto):
                if program.namespace.encode() in xmp.read_sidecar(self._library.source / name):
                    return new
        return []

    def _is_read(self, draft: Draft, outcome: Outcome) -> bool:
        """With Lightroom's catalogue given, a JPEG gets no sidecar that no program would read."""
        holders = [own for own in self._used if draft.photo.name in own.images]
        is_given = self._given and any(own.path == self._given.resolve() for own in holders)
        if draft.old is not None or _is_proprietary_raw(draft.photo.name) or not is_given:
            return True
        if not all(own.program.reads_sidecars_of_raw_only for own in holders):
            return True
        how = "--exiftool" if draft.photo.name.lower().endswith(".dng") else "--embed"
        why = f"{holders[0].program.name} reads this format's keywords from the photo; use {how}"
        outcome.refused[draft.target.name] = why
        return False

    def _unread(self, catalog: Catalog) -> list[str]:
        """The photos whose files have keywords of retag's that the catalogue does not."""
        return [
            photo.name
            for photo in self._ledger.photos.values()
            if photo.name in catalog.images and photo.main_file
            for record in photo.records
            if record.action in STANDING
            and among(record.keyword, photo.main_file.keywords)
            and not among(
                Keyword(record.keyword.text), catalog.contents.keywords(catalog.images[photo.name])
            )
        ]

    def _save_first(self, catalog: Catalog, folders: Iterable[str]) -> str:
        return _first_step(catalog.program, folders, f" in {shlex.quote(str(catalog.path))}")


def _first_step(program: Program, folders: Iterable[str], where: str = "") -> str:
    return (
        f"Do not have {program.name} read the files in {_named(set(folders))} yet: it could lose "
        f"your work{where}. {program.save_step} Then run and export again. (If you no longer use "
        f"it, export with --ignore {program.name}.)"
    )


def _content(target: Target, drafts: dict[str, Draft]) -> bytes | None:
    return drafts[target.name].new if target.name in drafts else target.read()


def _removes(draft: Draft) -> bool:
    return any(step.removes for step in draft.steps)


def _is_proprietary_raw(name: str) -> bool:
    return name[name.rfind(".") :].lower() in RAW_SUFFIXES - {".dng"}


def _folder(name: str) -> str:
    return name.rpartition("/")[0]


def _named(folders: Collection[str]) -> str:
    names = (shlex.quote(folder) if folder else "the top folder" for folder in sorted(folders))
    return some_of(names, 20)
