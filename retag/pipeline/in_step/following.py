"""Reads what became of retag's keywords, and records the owner's edits of them as answers.

A deletion becomes a "no". A keyword that the owner puts on by hand withdraws an earlier "no".
"""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from retag.errors import MissingExtra, RetagError, UnreadablePhoto, some_of
from retag.keywords import marks, xmp
from retag.keywords.keyword import Keyword, Role, distinct, fold, key
from retag.keywords.reading import embedded_lists
from retag.pipeline.in_step import disk, evidence
from retag.pipeline.in_step.said import NOTHING, Said, last_vocabulary, said_by_photo
from retag.pipeline.work import Work
from retag.sources.folder import FoundPhoto, find_photos, twins
from retag.sources.listing import is_text
from retag.store.artifact import DamagedArtifact
from retag.store.collection import Collection, Scanned
from retag.store.exports import database
from retag.store.exports.journal import Journal, digest
from retag.store.exports.ledger import (
    EMBEDDED,
    MAIN,
    SECOND,
    Deed,
    Entry,
    Fate,
    Holder,
    Known,
    Ledger,
    entry_for,
    read_ledger,
    save_ledger,
)
from retag.store.features import Features, Seen
from retag.store.verdicts import Verdict, record_verdicts

log = logging.getLogger(__name__)

DARKTABLE = b"darktable.sf.net"
_PLACES = (MAIN, SECOND, EMBEDDED)


def after_scan(work: Work, scanned: dict[str, Scanned], program: str | None) -> dict[str, Scanned]:
    """The photos as a run has just read them, with the roles that the ledger knows of."""
    photos = work.listing.photos
    is_given = work.listing.tags is not None and not work.settings.catalog
    if is_given and not work.settings.tags:  # a data set, whose listing knows no XMP
        photos = find_photos(work.source) if database.exists(work.origin.root) else []
    follower = _Follower(work, photos, last_scan(work))
    follower.read_files(scanned)
    scanned = {name: _unbranched(read, follower.branches) for name, read in scanned.items()}
    follower.read_source(scanned, program)
    ledger = follower.finish()
    if warning := missing_keywords(ledger, scanned):
        log.warning(warning)
    if not is_given:
        for name in scanned.keys() & ledger.entries.keys():
            scanned[name] = _with_roles(scanned[name], ledger.entries[name])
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
    follower.read_files(scanned)
    if folder:
        follower.read_copies(folder)
    for holder, entries in follower.holders() if rejects else ():
        follower.put(
            holder, [e._replace(fate=Fate.DELETED) if e.is_missing else e for e in entries]
        )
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
        self.before = before
        self._is_new = not database.exists(self._root)
        self._ledger, journal = read_ledger(self._root), Journal(self._root)
        self._seen = _last_seen(work)
        self._former = disk.former_names(self._photos, {n: s.stamp for n, s in self._seen.items()})
        known = self._ledger.photos
        has_moved = disk.follow_moves(journal, work.source, self._photos, known, self._former)
        if disk.settle(journal, work.source) or has_moved:
            self._ledger = read_ledger(self._root)
        self._said = said_by_photo(work)
        self._changed: dict[Holder, list[Entry]] = {}
        self._looked: set[str] = set()
        self._branches_before = list(self._ledger.branches)
        self._note_answers()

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

    def _answers(self, photo: str) -> Said:
        return self._said.get(self._former.get(photo, photo)) or self._said.get(photo, NOTHING)

    def _note_answers(self) -> None:
        for photo in self._photos:
            scanned = self.before.get(photo) or self.before.get(self._former.get(photo, ""))
            said, entries = self._answers(photo), self._ledger.at(photo)
            if scanned and scanned.stamp and (said.answers or entries):
                noted = evidence.with_answers(entries, said, scanned.keywords, self._ledger.round)
                self.put(Holder(photo, MAIN), noted)

    def read_files(self, scanned: Mapping[str, Scanned]) -> None:
        for name, photo in self._photos.items():
            read, known = scanned.get(name), self._ledger.photos.get(name)
            embeds = bool(self._ledger.at(name, EMBEDDED)) or (
                not photo.sidecar and _has_ours(read)
            )
            if not (photo.sidecar or embeds or name in self._ledger.entries):
                continue
            if self._is_new and not embeds and _stamps(photo) == _stamps(self.before.get(name)):
                continue
            if known and known.looked == _stamps(photo):
                if name in self._ledger.entries:
                    self._know(photo)
                continue
            with suppress(UnreadablePhoto, MissingExtra):  # the run or the export names it
                for place, file in list(self._files(photo, embeds)):
                    self._read(Holder(name, place), file, read)
                self._know(photo)

    def _know(self, photo: FoundPhoto) -> None:
        known = as_known(self._work, photo)
        if self._ledger.photos.get(photo.name) != known:
            self._ledger.photos[photo.name] = known
            self._looked.add(photo.name)

    def _files(self, photo: FoundPhoto, embeds: bool) -> Iterator[tuple[str, evidence.File]]:
        root = self._work.source
        names = [*photo.sidecars, "", ""][:2]
        contents = [xmp.read_sidecar(root / name) if name else None for name in names]
        has_marks = any(xmp.WRITTEN.namespace.encode() in (content or b"") for content in contents)
        if has_marks or photo.name in self._ledger.entries:
            main, second = map(self._sidecar, contents)
            yield (
                MAIN,
                main._replace(
                    superseded=main.superseded or (not main.lists and bool(second.lists))
                ),
            )
            yield SECOND, second
        if embeds:
            yield (
                EMBEDDED,
                evidence.File(self._plain(embedded_lists(root / photo.name)), embedded=True),
            )

    def _sidecar(self, content: bytes | None) -> evidence.File:
        if not content:
            return evidence.File({}, superseded=True)
        lists = xmp.keyword_lists(xmp.parse(content, "a sidecar"))
        return evidence.File(self._plain(lists), DARKTABLE in content)

    def _plain(self, lists: xmp.Lists) -> xmp.Lists:
        if (branch := marks.branch_of(lists)) and branch not in self._ledger.branches:
            self._ledger.branches.append(branch)
        return marks.unbranched(lists, self._ledger.branch)

    def _read(self, holder: Holder, file: evidence.File, read: Scanned | None) -> None:
        catalogued = bool(read and read.catalogued)
        listed = read.keywords if read and (catalogued or self._work.settings.tags) else None
        said = self._answers(holder.photo)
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
                        self._read(holder, self._sidecar(content), None)

    def read_source(self, scanned: Mapping[str, Scanned], program: str | None) -> None:
        for holder, entries in self.holders(*_PLACES):
            if (read := scanned.get(holder.photo)) and read.stamp:
                self.put(holder, evidence.read_source(entries, read))
        if program == "darktable":
            self._hear_witnesses({name for name, read in scanned.items() if read.catalogued})

    def _hear_witnesses(self, catalogued: set[str]) -> None:
        """Those of a photo's own folder, or of the whole round where that has no others."""
        times = {n: _changed(photo) for n, photo in self._photos.items() if n in catalogued}
        holders = [
            (holder, entries) for holder, entries in self.holders(MAIN) if holder.photo in times
        ]
        near: dict[tuple[int, str], evidence.Witnesses] = defaultdict(evidence.Witnesses)
        far: dict[int, evidence.Witnesses] = defaultdict(evidence.Witnesses)
        for (photo, _), entries in holders:
            for entry in entries:
                if entry.is_ours:
                    near[entry.round, photo.rpartition("/")[0]].add(entry, times[photo])
                    far[entry.round].add(entry, times[photo])

        def judge(entry: Entry, photo: str) -> Entry:
            if not entry.is_missing:
                return entry
            around = near[entry.round, photo.rpartition("/")[0]]
            return (around if around.besides(entry) else far[entry.round]).judge(
                entry, times[photo]
            )

        for holder, entries in holders:
            self.put(holder, [judge(entry, holder.photo) for entry in entries])

    def finish(self) -> Ledger:
        """The answers are saved first: were the ledger ahead of them, a cut would lose them."""
        if verdicts := list(self._verdicts()):
            record_verdicts(self._root, verdicts, "program")
            _tell(verdicts)
        news = self._changed or self._ledger.branches != self._branches_before
        if news or (self._looked and not self._is_new):
            for photo in {holder.photo for holder in self._changed} & self._photos.keys():
                if photo not in self._ledger.photos:
                    self._know(self._photos[photo])
            save_ledger(self._root, self._ledger, self._changed, self._looked)
        return self._ledger

    def _verdicts(self) -> Iterator[Verdict]:
        edits: dict[tuple[str, Keyword], bool | None] = {}
        for holder, old in self._changed.items():
            said = self._answers(holder.photo)
            for entry in self._ledger.at(*holder):
                was, answer = entry_for(entry.keyword, old), said.of(entry.keyword)
                was_deleted = was is not None and was.fate == Fate.DELETED
                if entry.fate == Fate.DELETED:
                    if not was_deleted and answer is not False:
                        edits[holder.photo, entry.keyword] = False
                elif entry.is_theirs and not (was and was.is_theirs) and answer is False:
                    edits.setdefault((holder.photo, entry.keyword), None)
        if edits:
            yield from self._as_verdicts(edits)

    def _as_verdicts(self, edits: Mapping[tuple[str, Keyword], bool | None]) -> Iterator[Verdict]:
        """With the tags' names and the digests of the last run. A RAW and its JPEG each get one."""
        vocabulary, photos = last_vocabulary(self._work), list(self._photos)
        picture_of, of_picture = dict(zip(photos, twins(photos), strict=True)), defaultdict(list)
        for photo, picture in picture_of.items():
            of_picture[picture].append(photo)
        for (photo, keyword), present in edits.items():
            column = vocabulary.column(keyword)
            tag = keyword.text if column is None else vocabulary.names[column]
            for name in of_picture[picture_of[photo]] if photo in picture_of else [photo]:
                seen = self._seen.get(self._former.get(name, name))
                yield Verdict(name, seen.digest if seen else "", tag, present)


def _tell(verdicts: Sequence[Verdict]) -> None:
    if deleted := [f"{v.tag} on {v.photo}" for v in verdicts if v.present is False]:
        log.info("Taken as rejected, since you deleted them: %s.", some_of(deleted, 3))
    if added := [f"{v.tag} on {v.photo}" for v in verdicts if v.present is None]:
        log.info("Taken as yours, since you added them: %s.", some_of(added, 3))


def _with_roles(read: Scanned, places: Mapping[str, list[Entry]]) -> Scanned:
    """What retag added is the machine's, whatever became of the marks. An answer overrides that."""
    counted = _PLACES if read.catalogued else (MAIN if read.sidecar else EMBEDDED,)
    entries = [entry for place in counted for entry in places.get(place, ())]

    def role(keyword: Keyword) -> Role:
        entry = entry_for(keyword, entries)
        if entry is None or keyword.role not in (Role.OWN, Role.MACHINE):
            return keyword.role
        added = entry.deed in (Deed.SUGGESTED, Deed.ACCEPTED, Deed.RETRACTED)
        return Role.MACHINE if added else Role.OWN if entry.deed == Deed.OWNED else keyword.role

    return read._replace(keywords=[k._replace(role=role(k)) for k in read.keywords])


def _unbranched(read: Scanned, branches: set[str]) -> Scanned:
    """A catalogue, or a file that has lost its marks, shows retag's branch as any other."""
    if not branches or all(branches.isdisjoint(key(k.path[:1])) for k in read.keywords):
        return read
    keywords = (
        keyword._replace(parents=keyword.parents[1:])
        if fold(keyword.path[0]) in branches
        else keyword
        for keyword in read.keywords
        if keyword.parents or fold(keyword.text) not in branches
    )
    return read._replace(keywords=distinct(keywords))


def last_scan(work: Work) -> dict[str, Scanned]:
    if work.path("collection").exists():
        with suppress(DamagedArtifact), work.open(Collection) as collection:
            return collection.photos()
    return {}


def _last_seen(work: Work) -> dict[str, Seen]:
    """By the names under which the answers are kept."""
    with suppress(RetagError), work.open(Features) as features:
        return features.missing() | features.seen()
    return {}


def _has_ours(read: Scanned | None) -> bool:
    return read is not None and any(keyword.role == Role.MACHINE for keyword in read.keywords)


def _stamps(photo: FoundPhoto | Scanned | None) -> str:
    return f"{photo.stamp} {photo.sidecar_stamp}" if photo else ""


def _changed(photo: FoundPhoto) -> int:
    """When its sidecar was last written."""
    return int((photo.sidecar_stamp or "0:0").split()[0].partition(":")[2] or 0)
