"""Holds back what a photo program could not read without loss, and says how it reads the rest.

Programs reread whole folders, so one photo that is at risk holds back its folder.
"""

import shlex
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from posixpath import dirname

from retag.errors import RetagError, UnreadablePhoto
from retag.keywords import Keyword, among, fold
from retag.photos.metadata import xmp
from retag.sources.catalogs import PROGRAMS, catalogs_near
from retag.sources.catalogs.contents import Program
from retag.sources.folder import FoundPhoto
from retag.sync.drafting import Draft
from retag.sync.ledger import FULL
from retag.sync.library import OwnerFiles
from retag.sync.losses import MatchedCatalog, is_proprietary_raw
from retag.sync.privacy import Privacy
from retag.types import Outcome
from retag.workdir.work import Work

_UNKNOWN_PROGRAM = (
    "If a photo program keeps a catalogue of these photos, do not have it reread them yet: that "
    "can erase what only the catalogue has. Give it to `retag run` with --catalog and export "
    "again. retag then checks, and names the steps."
)


class Programs:
    """The programs that hold these photos, but for those that the owner says to `ignore`."""

    def __init__(self, library: OwnerFiles, ignore: Collection[str] = ()) -> None:
        self._library, self._ignored = library, set(map(fold, ignore))
        self._given = Path(given).resolve() if (given := library.work.settings.catalog) else None

    @cached_property
    def _all_catalogs(self) -> list[MatchedCatalog]:
        """The one that was given, and those that lie near the photos or in their usual places."""
        library = self._library
        found = [MatchedCatalog(self._given, library)] if self._given else []
        near = catalogs_near(library.source) if library.source.is_dir() else ()
        for path in sorted({path.resolve() for _, path in near} - {self._given}):
            with suppress(RetagError, OSError):
                found.append(MatchedCatalog(path, library))
        return [catalog for catalog in found if catalog.images]

    @cached_property
    def _catalogs(self) -> list[MatchedCatalog]:
        return [c for c in self._all_catalogs if fold(c.program.name) not in self._ignored]

    @cached_property
    def privacy(self) -> Privacy:
        """Tells the keywords that must not be put into any file."""
        catalogs = (catalog.contents for catalog in self._all_catalogs)
        return Privacy(catalogs, self._library.journal.root)

    def still_catalogued(self, name: str, keywords: list[Keyword]) -> list[Keyword]:
        """Return a photo's keywords of the last run, less those since deleted in the catalogue."""
        for catalog in self._all_catalogs:
            if catalog.path == self._given and name in catalog.images:
                held = catalog.contents.keywords(catalog.images[name])
                return [keyword for keyword in keywords if among(Keyword(keyword.text), held)]
        return keywords

    def wants_short_name(self, photo: FoundPhoto) -> bool:
        holders = (catalog.program for catalog in self._catalogs if photo.name in catalog.images)
        return any(program.reads_sidecars_of_raw_only for program in holders)

    def screen(self, drafts: Sequence[Draft], outcome: Outcome) -> list[Draft]:
        """Return the drafts that are safe. The others go into `outcome`, with what to do first."""
        reasons: dict[str, str] = {}

        def hold_back(program: Program, names: set[str], why: str, path: Path | None) -> None:
            reasons.update(dict.fromkeys(names, f"{program.name} {why}"))
            outcome.notes += [_save_first(program, map(dirname, names), path)] if names else []

        for catalog in self._catalogs:
            why = "has work in its folder that is not in the files yet"
            hold_back(catalog.program, _at_risk(catalog, drafts), why, catalog.path)
        known = {fold(catalog.program.name) for catalog in self._all_catalogs} | self._ignored
        for program in PROGRAMS:
            if program.namespace and fold(program.name) not in known:
                why = "would take a new sidecar for all that it knows of the photo"
                hold_back(program, self._new_among_sidecars_of(program, drafts), why, None)
        for draft in drafts:
            if why := reasons.get(draft.photo.name) or self._why_unread(draft):
                outcome.refused[draft.target.name] = why
        return [draft for draft in drafts if draft.target.name not in outcome.refused]

    def steps(self, written: Sequence[Draft]) -> list[str]:
        """Return what the owner must do for their program to show what is in the files now.

        That is the program of the catalogue which they gave, or else of those that were found.
        """
        if not self._catalogs:
            return [_UNKNOWN_PROGRAM] if written and not self._ignored else []
        notes, given = [], [catalog for catalog in self._catalogs if catalog.path == self._given]
        for catalog in given or self._catalogs:
            program = catalog.program
            drafts = [draft for draft in written if draft.photo.name in catalog.images]
            unread = list(catalog.unread())
            folders = {dirname(name) for name in (*unread, *(d.photo.name for d in drafts))}
            removes = {dirname(draft.photo.name) for draft in drafts if draft.removes}
            unsafe = {folder for folder in folders if catalog.losing(folder, folder in removes)}
            if program.namespace:  # it rereads only its own sidecars, so it must write them first
                photos = self._library.ledger.by_name
                unsafe |= {dirname(name) for name in unread if FULL not in photos[name].files}
            notes += [_save_first(program, unsafe, catalog.path)] if unsafe else []
            by_step = defaultdict(list)
            for folder in sorted(folders - unsafe, key=removes.__contains__):
                step = program.removal_step if folder in removes else ""
                by_step[step or program.read_step].append(folder)
            notes += (step.format(folders=_listed(names)) for step, names in by_step.items())
        return notes

    def _new_among_sidecars_of(self, program: Program, drafts: Sequence[Draft]) -> set[str]:
        """Return the photos that would get a new sidecar where the program has its own."""
        new = {draft.photo.name for draft in drafts if draft.old is None}
        unseen, marker = set(map(dirname, new)), program.namespace.encode()
        for name in (name for photo in self._library.photos.values() for name in photo.sidecars):
            with suppress(UnreadablePhoto):
                folder = dirname(name)
                if folder in unseen and marker in xmp.read_sidecar(self._library.source / name):
                    unseen.remove(folder)
        return {name for name in new if dirname(name) not in unseen}

    def _why_unread(self, draft: Draft) -> str:
        """Return why the owner's program would not read this sidecar, or "".

        With Lightroom's catalogue given, a JPEG gets no sidecar, since no one would read it.
        """
        name = draft.photo.name
        holders = [catalog for catalog in self._catalogs if name in catalog.images]
        is_unread = all(catalog.program.reads_sidecars_of_raw_only for catalog in holders)
        is_given = any(catalog.path == self._given for catalog in holders)
        if draft.old is not None or is_proprietary_raw(name) or not (is_given and is_unread):
            return ""
        how = "--exiftool" if name.lower().endswith(".dng") else "--embed"
        return f"{holders[0].program.name} reads this format's keywords from the photo; use {how}"


def read_privacy(work: Work) -> Privacy:
    """Return what tells the private keywords of the catalogues that hold the last run's photos."""
    library = OwnerFiles(work)
    library.add_absent(library.last_scan)
    return Programs(library).privacy


def _at_risk(catalog: MatchedCatalog, drafts: Sequence[Draft]) -> set[str]:
    """Return the photos that their drafts put at risk, or all in a folder that is at risk."""
    by_folder, names = defaultdict(list), set()
    for draft in (draft for draft in drafts if draft.photo.name in catalog.images):
        by_folder[dirname(draft.photo.name)].append(draft)
    for folder, in_folder in by_folder.items():
        removes = any(draft.removes for draft in in_folder)
        losing = catalog.losing(folder, removes, in_folder)
        is_at_risk_anyway = losing and losing & catalog.losing(folder, removes)
        names |= {draft.photo.name for draft in in_folder} if is_at_risk_anyway else losing
    return names


def _save_first(program: Program, folders: Iterable[str], catalog: Path | None) -> str:
    where = shlex.quote(str(catalog)) if catalog else "its catalogue"
    return (
        f"Do not have {program.name} read the files in {_listed(folders)} yet: it could lose work "
        f"that is only in {where}. {program.save_step} Then run and export again. (If you no "
        f"longer use it, export with --ignore {program.name}.)"
    )


def _listed(folders: Iterable[str]) -> str:
    """Return all of the folders as one text, since the step is safe for these alone."""
    return ", ".join(shlex.quote(f) if f else "the top folder" for f in sorted(set(folders)))
