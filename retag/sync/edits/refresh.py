"""Brings the ledger up to date with the files and the catalogue: after a scan, before an export."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from retag.errors import UnreadablePhoto, some_of
from retag.keywords import Keyword, mark
from retag.photos.metadata import xmp
from retag.sources.folder import FoundPhoto
from retag.sync.edits import renaming
from retag.sync.edits.answers import Edits
from retag.sync.edits.differences import UNKNOWN, Difference, look_at_files
from retag.sync.edits.moves import follow_moved_photos
from retag.sync.edits.witnesses import judge_missing
from retag.sync.ledger import FULL, SHORT, FileState, Ledger, Photo, ledger_exists
from retag.sync.library import OwnerFiles, is_touched
from retag.sync.writing import settle_planned
from retag.types import Lost
from retag.workdir.artifacts.collection import ScannedPhoto
from retag.workdir.history.tidy_steps import keep_keywords
from retag.workdir.history.verdicts import Manner, Verdict, current_entries, read_log

log = logging.getLogger(__name__)

Answers = list[tuple[Verdict, Manner]]
Scan = Mapping[str, ScannedPhoto]
_HEADINGS = {
    False: "Taken as rejected, since you deleted them",
    None: "Taken as yours, since you added them",
}


class Refresh:
    """Making one reads the files that have changed, with those under the `folder` of `--to`.

    `after_scan` or `before_export` then judges the changes, and saves what follows from them.
    """

    def __init__(self, library: OwnerFiles, scanned: Scan, folder: str = "") -> None:
        self._library, self._ledger, self._edits = library, library.ledger, Edits(library)
        self._saved = {photo: photo.snapshot() for photo in library.ledger.photos.values()}
        self._moved_answers: Answers = []
        follow_moved_photos(library)
        settle_planned(library)
        self._bases = {name: photo.main_file for name, photo in library.ledger.by_name.items()}
        self._files = list(self._look(scanned, [f"{s}@{folder}" for s in (FULL, SHORT) if folder]))

    def before_export(self, lost: Lost | None) -> None:
        """Judge the files. `lost` is the owner's word on the missing keywords."""
        self._judge_files(self._library.last_scan)
        for photo in self._ledger.photos.values() if lost else ():
            for keyword in list(photo.missing):
                self._settle_missing(photo, keyword, lost == "reject")
        self._save()

    def after_scan(self, scanned: Scan, is_same_source: bool, reads_folders: bool) -> None:
        """Judge the files, and what a run has just read in the catalogue.

        Unless the keywords come from the same source as last time, a difference is no edit.
        `reads_folders` says that the catalogue's program reads sidecars a folder at a time.
        """
        entries = list(self._catalog_entries(scanned, is_same_source))
        self._rename(renaming.find_renamings(entries, self._uses_in_last_scan))
        self._judge_files(scanned)
        for entry in entries:
            self._edits.in_catalog(entry, renaming.follow_renaming(self._ledger, entry))
        for judged in judge_missing([entry.photo for entry in entries if reads_folders]):
            self._settle_missing(*judged)
        for photo in self._ledger.photos.values():
            photo.is_unread &= photo.name not in scanned
        self._save()
        if warning := missing_note(self._ledger, scanned):
            log.warning(warning)

    def _look(self, scanned: Scan, copies: Sequence[str]) -> Iterator[Difference]:
        library, ledger, by_photo = self._library, self._ledger, self._library.journal.versions()
        by_inode: defaultdict[int, set[str]] = defaultdict(set)  # a link shares its file's
        for photo in (photo for photo in ledger.photos.values() if photo.inode):
            by_inode[photo.inode] |= by_photo[photo.id]
        for name, found in library.photos.items():
            if not found.stamp or not (name in ledger.by_name or self._is_news(found, scanned)):
                continue
            photo = ledger.track(name)
            slots, base = set(photo.files), photo.main_keywords
            photo.stamp, photo.inode = found.stamp, library.inode(name)
            versions = by_photo[photo.id] | by_inode[photo.inode]
            changed = list(look_at_files(library, photo, versions, copies))
            if slots - photo.files.keys() or any(file.is_old_version for file in changed):
                self._edits.after_restoring(photo, base)
            yield from changed

    def _is_news(self, found: FoundPhoto, scanned: Scan) -> bool:
        """Return whether a photo that the ledger lacks was changed, or carries retag's marks."""
        now, then = scanned.get(found.name), self._library.last_scan.get(found.name)
        if now and any(keyword.is_guess for keyword in now.keywords) and not self._library.is_given:
            return True
        if then:
            return is_touched(found, then)
        with suppress(UnreadablePhoto):
            contents = (xmp.read_sidecar(self._library.source / name) for name in found.sidecars)
            return any(xmp.WRITTEN.namespace.encode() in content for content in contents)
        return False

    def _catalog_entries(self, scanned: Scan, is_same_source: bool) -> Iterator[Difference]:
        for name, read in scanned.items():
            photo, before = self._ledger.by_name.get(name), UNKNOWN
            then = self._library.scanned(photo) if photo else self._library.last_scan.get(name)
            if is_same_source and then and then.catalogued:
                before = FileState(tuple(then.keywords))
            now = FileState(tuple(read.keywords))
            if read.catalogued and (photo or (before is not UNKNOWN and before != now)):
                yield Difference(self._ledger.track(name), "", before, now)

    def _judge_files(self, scanned: Scan) -> None:
        self._rename(renaming.find_renamings(self._files, self._uses_in_files))
        made = self._library.journal.with_new_sidecars() if self._files else set()
        for file in self._files:
            if file.slot in (FULL, SHORT) and file.photo.id in made:
                self._edits.inside_photo(file)
            read = scanned.get(file.photo.name)
            listed = read.keywords if read and (read.catalogued or self._library.is_given) else []
            self._edits.in_file(file, renaming.follow_renaming(self._ledger, file), listed)

    def _uses_in_last_scan(self) -> Counter[str]:
        scanned = filter(None, map(self._library.last_scan.get, self._library.photos))
        return Counter(mark(keyword) for read in scanned for keyword in read.keywords)

    def _uses_in_files(self) -> Counter[str]:
        uses: Counter[str] = Counter()
        for name in self._library.photos:
            scanned = None if self._library.is_given else self._library.last_scan.get(name)
            base = self._bases.get(name) or (scanned and not scanned.catalogued and scanned)
            uses.update(map(mark, base.keywords) if base else ())
        return uses

    def _rename(self, renamings: Iterable[tuple[Keyword, Keyword]]) -> None:
        for old, new in renamings:
            if self._ledger.renamed.get(mark(old)) == list(new.path) and self._moved_answers:
                continue  # the catalogue has shown it already
            self._ledger.renamed[mark(old)] = list(new.path)
            self._ledger.renamed.pop(mark(new), None)
            log.info("You have renamed %s to %s.", "|".join(old.path), "|".join(new.path))
            tags = self._library.tag_name(old), self._library.tag_name(new)
            standing = current_entries(read_log(self._ledger.root))
            self._moved_answers += renaming.moved_answers(standing, *tags)

    def _settle_missing(self, photo: Photo, keyword: Keyword, is_deleted: bool) -> None:
        photo.missing.remove(keyword)
        if is_deleted:
            self._edits.reject(photo, keyword)

    def _save(self) -> None:
        """Save the answers and the ledger in one transaction. A RAW and its JPEG each get one."""
        library, ledger, verdicts = self._library, self._ledger, {}
        for (photo, keyword), present in self._edits.answers.items():
            tag = library.tag_name(keyword)
            for twin in library.pictures.get(photo.name, [photo]):
                name = getattr(ledger.by_name.get(twin.name), "run_name", twin.name)
                verdicts[name, tag] = Verdict(name, library.digests.get(name, ""), tag, present)
        answers = self._moved_answers + [(verdict, "program") for verdict in verdicts.values()]
        if self._edits.given_again:
            keep_keywords(ledger.root, self._edits.given_again)
        exists = ledger_exists(ledger.root)
        changed = (p for p in ledger.photos.values() if p.snapshot() != self._saved.get(p))
        kept = [photo for photo in changed if exists or self._is_worth_keeping(photo)]
        if kept or answers or exists:
            ledger.save(kept, answers)
        if answers or self._edits.given_again:
            library.read_decisions()
        for present, heading in _HEADINGS.items():
            if told := [f"{v.tag} on {v.photo}" for v in verdicts.values() if v.present is present]:
                log.info("%s: %s.", heading, some_of(told, 3))

    def _is_worth_keeping(self, photo: Photo) -> bool:
        is_marked = any(file.marks for file in photo.files.values())
        return is_marked or photo.is_unread or photo.run_name in self._library.answers


def missing_note(ledger: Ledger, present: Mapping[str, object]) -> str:
    """Return what to tell the owner of keywords that may be deleted or overwritten."""
    photos = [photo for photo in ledger.photos.values() if photo.missing and photo.name in present]
    if not photos:
        return ""
    return (
        f"Of the keywords that retag wrote, {sum(len(photo.missing) for photo in photos):,} went "
        f"missing from {some_of((photo.name for photo in photos), 3)}. A program such as "
        "darktable may have written over them unread, or another work folder took them out, and a "
        "deletion looks the same; `retag run --catalog` can often tell. "
        "`retag export --xmp --lost write` writes them again, and `--lost reject` takes them as "
        "deleted."
    )
