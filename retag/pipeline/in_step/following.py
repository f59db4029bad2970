"""Reads what became of retag's keywords, after each scan and before each export."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from retag.errors import MissingExtra, RetagError, UnreadablePhoto, some_of
from retag.keywords import marks
from retag.keywords.keyword import Role, fold
from retag.pipeline.in_step import disk, evidence, roles
from retag.pipeline.in_step.lessons import Lessons
from retag.pipeline.in_step.witnesses import hear_witnesses
from retag.pipeline.work import Work
from retag.sources.folder import FoundPhoto, find_photos
from retag.sources.listing import is_text
from retag.store.artifact import DamagedArtifact
from retag.store.collection import Collection, Scanned
from retag.store.exports import database
from retag.store.exports.journal import Journal, digest
from retag.store.exports.ledger import (
    EMBEDDED,
    MAIN,
    READ_PLACES,
    Entry,
    Holder,
    Known,
    Ledger,
    read_ledger,
    save_ledger,
)

log = logging.getLogger(__name__)


def after_scan(work: Work, scanned: dict[str, Scanned], program: str | None) -> dict[str, Scanned]:
    """The photos as a run has just read them, with the roles that the ledger knows of."""
    photos = work.listing.photos
    is_given = work.listing.tags is not None and not work.settings.catalog
    if is_given and not work.settings.tags:  # a data set, whose listing knows no XMP
        photos = find_photos(work.source) if database.exists(work.origin.root) else []
    follower = _Follower(work, photos, last_scan(work))
    if is_given or _last_source(work) != program:
        follower.start_afresh()
    else:
        follower.note_answers()
    follower.read_files(scanned)
    scanned = {name: roles.unbranched(read, follower.branches) for name, read in scanned.items()}
    follower.read_source(scanned, program)
    ledger = follower.finish()
    if warning := missing_keywords(ledger, scanned):
        log.warning(warning)
    if not is_given:
        for name in scanned.keys() & ledger.entries.keys():
            scanned[name] = roles.with_roles(scanned[name], ledger.entries[name])
    return scanned


def before_export(
    work: Work,
    scanned: Mapping[str, Scanned],
    photos: Sequence[FoundPhoto],
    folder: str,
    rejects: bool,
) -> Ledger:
    """The ledger, after a look at the files that have changed, and at the copies under `folder`.

    With `rejects`, the owner says that they deleted the keywords that went missing.
    """
    follower = _Follower(work, photos, scanned)
    if not work.settings.tags:
        follower.note_answers()
    follower.read_files(scanned)
    if folder:
        follower.read_copies(folder)
    for holder, entries in follower.holders() if rejects else ():
        follower.put(holder, [entry.deleted() if entry.is_missing else entry for entry in entries])
    ledger = follower.finish()
    ledger.round += 1
    return ledger


def missing_keywords(ledger: Ledger, photos: Mapping[str, object]) -> str:
    """What to tell the owner of keywords that may have been deleted or overwritten, if any."""
    missing = [
        photo
        for photo, places in ledger.entries.items()
        for entry in places.get(MAIN, ())
        if entry.is_missing and photo in photos
    ]
    if not missing:
        return ""
    return (
        f"Of the keywords that retag wrote, {len(missing):,} went missing when a program rewrote "
        f"the sidecars of {some_of(dict.fromkeys(missing), 3)}. darktable overwrites keywords that "
        "it has not read, and a deletion looks the same; `retag run --catalog` can often tell. "
        "`retag export --xmp --lost write` writes them again, and `--lost reject` takes them as "
        "deleted."
    )


def as_known(work: Work, photo: FoundPhoto) -> Known:
    return Known(disk.identity(work.source, photo), _stamps(photo))


class _Follower:
    def __init__(
        self, work: Work, photos: Sequence[FoundPhoto], before: Mapping[str, Scanned]
    ) -> None:
        self._work, self._root = work, work.origin.root
        self._photos = {p.name: p for p in photos if p.stamp and is_text(p.name)}
        self._before = before
        self._is_new = not database.exists(self._root)
        self._ledger, journal = read_ledger(self._root), Journal(self._root)
        self._lessons = Lessons(work, self._photos)
        known, former = self._ledger.photos, self._lessons.former
        has_moved = disk.follow_moves(journal, work.source, self._photos, known, former)
        if disk.settle(journal, work.source) or has_moved:
            self._ledger = read_ledger(self._root)
        self._changed: dict[Holder, list[Entry]] = {}
        self._looked: set[str] = set()
        self._branches_before = list(self._ledger.branches)

    @property
    def branches(self) -> set[str]:
        return set(map(fold, self._ledger.branches))

    def holders(self, *places: str) -> list[tuple[Holder, list[Entry]]]:
        return [
            (Holder(photo, place), entries)
            for photo, by_place in self._ledger.entries.items()
            for place, entries in by_place.items()
            if entries and (place in places or not places)
        ]

    def put(self, holder: Holder, entries: list[Entry]) -> None:
        if entries != (old := self._ledger.at(*holder)):
            self._changed.setdefault(holder, old)
            self._ledger.put(holder, entries)

    def start_afresh(self) -> None:
        """The keywords come from another source than before, so a difference is no edit."""
        for holder, entries in self.holders():
            self.put(holder, [e._replace(seen=False) for e in entries if not e.is_answer])

    def note_answers(self) -> None:
        for photo in self._photos:
            scanned = self._before.get(photo) or self._before.get(
                self._lessons.former.get(photo, "")
            )
            said, entries = self._lessons.said(photo), self._ledger.at(photo)
            if scanned and scanned.stamp and (said.answers or entries):
                noted = evidence.with_answers(entries, said, scanned.keywords, self._ledger.round)
                self.put(Holder(photo, MAIN), noted)

    def read_files(self, scanned: Mapping[str, Scanned]) -> None:
        for name, photo in self._photos.items():
            read, known = scanned.get(name), self._ledger.photos.get(name)
            is_listed = bool(self._ledger.at(name, EMBEDDED))
            embeds = is_listed or (not photo.sidecar and _has_ours(read))
            if not (photo.sidecar or embeds or name in self._ledger.entries):
                continue
            if self._is_new and not embeds and _stamps(photo) == _stamps(self._before.get(name)):
                continue
            if known and known.looked == _stamps(photo):
                if name in self._ledger.entries:
                    self._know(photo)
                continue
            with suppress(UnreadablePhoto, MissingExtra):  # the run or the export names it
                is_noted = name in self._ledger.entries
                for place, file in disk.files_of(
                    self._work.source, photo, is_noted, embeds
                ).items():
                    self._read(Holder(name, place), file, read)
                self._know(photo)

    def _know(self, photo: FoundPhoto) -> None:
        known = as_known(self._work, photo)
        if self._ledger.photos.get(photo.name) != known:
            self._ledger.photos[photo.name] = known
            self._looked.add(photo.name)

    def _read(self, holder: Holder, file: evidence.File, read: Scanned | None) -> None:
        if (branch := marks.branch_of(file.lists)) and branch not in self._ledger.branches:
            self._ledger.branches.append(branch)
        file = file._replace(lists=marks.unbranched(file.lists, self._ledger.branch))
        catalogued = bool(read and read.catalogued)
        listed = read.keywords if read and (catalogued or self._work.settings.tags) else None
        said = self._lessons.said(holder.photo)
        context = evidence.Context(self._ledger.round, said, listed, catalogued)
        self.put(holder, evidence.read_file(self._ledger.at(*holder), file, context))

    def read_copies(self, folder: str) -> None:
        """The sidecars under another folder, where someone else has changed them."""
        journal = Journal(self._root)
        left = journal.left(folder)
        for name, holders in journal.holders(folder).items():
            with suppress(UnreadablePhoto):
                content = disk.content_of(Path(folder) / name)
                if content and digest(content) != left[name].digest:
                    for holder in holders:
                        self._read(holder, disk.sidecar(content), None)

    def read_source(self, scanned: Mapping[str, Scanned], program: str | None) -> None:
        for holder, entries in self.holders(*READ_PLACES):
            if (read := scanned.get(holder.photo)) and read.stamp:
                self.put(holder, evidence.read_source(entries, read))
        if program in ("darktable", "digiKam"):
            catalogued = {name: read for name, read in scanned.items() if read.catalogued}
            for holder, entries in hear_witnesses(self.holders(MAIN), catalogued):
                self.put(holder, entries)

    def finish(self) -> Ledger:
        """The answers are saved first: were the ledger ahead of them, a cut would lose them."""
        self._lessons.record(self._changed, self._ledger)
        news = self._changed or self._ledger.branches != self._branches_before
        if news or (self._looked and not self._is_new):
            for photo in {holder.photo for holder in self._changed} & self._photos.keys():
                if photo not in self._ledger.photos:
                    self._know(self._photos[photo])
            save_ledger(self._root, self._ledger, self._changed, self._looked)
        return self._ledger


def last_scan(work: Work) -> dict[str, Scanned]:
    if work.path("collection").exists():
        with suppress(DamagedArtifact), work.open(Collection) as collection:
            return collection.photos()
    return {}


def _last_source(work: Work) -> str | None:
    """The program whose catalogue the last scan read, "table", or None for the files themselves."""
    with suppress(RetagError), work.open(Collection) as collection:
        return "table" if "tags" in collection.record.other_inputs else collection.program()
    return None


def _has_ours(read: Scanned | None) -> bool:
    return read is not None and any(keyword.role == Role.MACHINE for keyword in read.keywords)


def _stamps(photo: FoundPhoto | Scanned | None) -> str:
    return f"{photo.stamp} {photo.sidecar_stamp}" if photo else ""
