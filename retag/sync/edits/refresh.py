"""Brings the ledger up to date with the files and the catalogue: after a scan, before an export."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from retag.errors import UnreadablePhoto, some_of
from retag.keywords import Keyword, Role, mark
from retag.photos.metadata import xmp
from retag.sources.folder import FoundPhoto
from retag.sync.edits import renaming
from retag.sync.edits.answers import Edits
from retag.sync.edits.differences import Difference, look_at_files
from retag.sync.edits.roles import unbranched, with_roles
from retag.sync.edits.witnesses import judge_missing
from retag.sync.journal import Journal
from retag.sync.ledger import FULL, SHORT, FileState, Ledger, Photo, ledger_exists
from retag.sync.library import OwnerFiles, follow_renamed_photos, is_touched
from retag.sync.writing import settle_planned
from retag.types import Lost
from retag.workdir.artifacts.collection import ScannedPhoto
from retag.workdir.history.tidy_steps import keep_keywords
from retag.workdir.history.verdicts import Manner, Verdict, current_entries, read_log

log = logging.getLogger(__name__)

Answers = list[tuple[Verdict, Manner]]


class Refresh:
    """Making one follows renamed photos. `after_scan` or `before_export` then does the rest."""

    def __init__(self, library: OwnerFiles, root: Path) -> None:
        self.ledger, self.library, self._edits = Ledger.read(root), library, Edits(library)
        self._changed = follow_renamed_photos(library, self.ledger)
        self._moved_answers: Answers = []
        self.has_answers = False
        settle_planned(library, self.ledger)

    def before_export(self, folder: str, lost: Lost | None) -> Ledger:
        """Bring the ledger up to date with the files, and return it.

        `folder` is that of `--to`, and `lost` the owner's word on the missing keywords.
        """
        copies = [f"{slot}@{folder}" for slot in (FULL, SHORT) if folder]
        self._judge_files(self._look(self.library.last_scan, copies), self.library.last_scan)
        for photo in self.ledger.photos.values() if lost else ():
            for keyword in list(photo.missing):
                self._settle_missing(photo, keyword, lost == "reject")
        self._save()
        return self.ledger

    def after_scan(
        self, scanned: Mapping[str, ScannedPhoto], is_same_source: bool, reads_folders: bool
    ) -> dict[str, ScannedPhoto]:
        """Return the photos that a run has just read, with the roles that the ledger knows of.

        Unless the keywords come from the same source as last time, a difference is no edit.
        `reads_folders` says that the catalogue's program reads sidecars a folder at a time.
        """
        files = self._look(scanned, [])
        scanned = {name: unbranched(self.ledger, read) for name, read in scanned.items()}
        entries = list(self._catalog_entries(scanned, is_same_source))
        if renamed := list(renaming.find_renamings(entries, self._uses_in_last_scan)):
            self._rename(renamed)
        self._judge_files(files, scanned)
        for entry in entries:
            known = list(entry.photo.records), list(entry.photo.missing)
            self._edits.in_catalog(entry, renaming.follow_renaming(self.ledger, entry))
            if entry.came or entry.went or known != (entry.photo.records, entry.photo.missing):
                self._changed.add(entry.photo)
        for judged in judge_missing([entry.photo for entry in entries if reads_folders]):
            self._settle_missing(*judged)
        for photo in self.ledger.photos.values():
            if photo.is_unread and photo.name in scanned:
                photo.is_unread = False
                self._changed.add(photo)
        self._save()
        if warning := missing_note(self.ledger, scanned):
            log.warning(warning)
        return {
            name: with_roles(self.library, self.ledger, name, read)
            for name, read in scanned.items()
        }

    def _look(self, scanned: Mapping[str, ScannedPhoto], copies: Sequence[str]) -> list[Difference]:
        library, ledger = self.library, self.ledger
        self._base_keywords = {p.name: p.main_file for p in ledger.photos.values() if p.main_file}
        by_photo = Journal(ledger.root).versions()
        by_inode: defaultdict[int, set[str]] = defaultdict(set)  # a link shares its file's
        for known_photo in ledger.photos.values():
            by_inode[known_photo.inode] |= by_photo[known_photo.id]
        differences: list[Difference] = []
        for name, found in library.photos.items():
            if not found.stamp or not (name in ledger.by_name or self._is_news(found, scanned)):
                continue
            photo = ledger.track(name)
            known, base = (photo.stamp, photo.inode, dict(photo.files)), photo.main_file
            photo.stamp, photo.inode = found.stamp, library.inode(name)
            linked = by_inode[photo.inode] if photo.inode else set()
            changed = list(
                look_at_files(library, ledger, photo, by_photo[photo.id] | linked, copies)
            )
            differences += changed
            has_lost_a_file = known[2].keys() - photo.files.keys()
            if base and (has_lost_a_file or any(file.is_old_version for file in changed)):
                self._edits.after_restoring(photo, base)
            if known != (photo.stamp, photo.inode, photo.files):
                self._changed.add(photo)
        return differences

    def _is_news(self, found: FoundPhoto, scanned: Mapping[str, ScannedPhoto]) -> bool:
        """Return whether a photo that the ledger does not have was changed, or carries retag's
        marks.
        """
        now, then = scanned.get(found.name), self.library.last_scan.get(found.name)
        is_guessed = now and any(keyword.role == Role.MACHINE for keyword in now.keywords)
        if is_guessed and not self.library.is_given:
            return True
        if then:
            return is_touched(found, then)
        with suppress(UnreadablePhoto):
            contents = (xmp.read_sidecar(self.library.source / name) for name in found.sidecars)
            return any(xmp.WRITTEN.namespace.encode() in content for content in contents)
        return False

    def _catalog_entries(
        self, scanned: Mapping[str, ScannedPhoto], is_same: bool
    ) -> Iterator[Difference]:
        for name, now in scanned.items():
            photo = self.ledger.by_name.get(name)
            then = self.library.scanned(photo) if photo else self.library.last_scan.get(name)
            before = (
                FileState(tuple(then.keywords)) if is_same and then and then.catalogued else None
            )
            if now.catalogued and (photo or (before and list(before.keywords) != now.keywords)):
                yield Difference(
                    self.ledger.track(name), "", before, FileState(tuple(now.keywords))
                )

    def _judge_files(
        self, files: Sequence[Difference], scanned: Mapping[str, ScannedPhoto]
    ) -> None:
        self._rename(renaming.find_renamings(files, self._uses_in_files))
        made = Journal(self.ledger.root).with_new_sidecars() if files else set()
        for file in files:
            if file.slot in (FULL, SHORT) and file.photo.id in made:
                self._edits.inside_photo(file)
            read = scanned.get(file.photo.name)
            listed = read.keywords if read and (read.catalogued or self.library.is_given) else []
            self._edits.in_file(file, renaming.follow_renaming(self.ledger, file), listed)

    def _uses_in_last_scan(self) -> Counter[str]:
        photos = self.library.last_scan.items()
        return Counter(
            mark(k) for name, read in photos if name in self.library.photos for k in read.keywords
        )

    def _uses_in_files(self) -> Counter[str]:
        uses: Counter[str] = Counter()
        for name in self.library.photos:
            scanned = None if self.library.is_given else self.library.last_scan.get(name)
            base = self._base_keywords.get(name) or (scanned and not scanned.catalogued and scanned)
            uses.update(map(mark, base.keywords) if base else ())
        return uses

    def _rename(self, renamings: Iterable[tuple[Keyword, Keyword]]) -> None:
        for old, new in renamings:
            if self.ledger.renamed.get(mark(old)) == list(new.path) and self._moved_answers:
                continue  # the catalogue has shown it already
            self.ledger.renamed[mark(old)] = list(new.path)
            self.ledger.renamed.pop(mark(new), None)
            log.info("You have renamed %s to %s.", "|".join(old.path), "|".join(new.path))
            tags = self.library.tag_name(old), self.library.tag_name(new)
            self._moved_answers += renaming.moved_answers(
                current_entries(read_log(self.ledger.root)), *tags
            )

    def _settle_missing(self, photo: Photo, keyword: Keyword, is_deleted: bool) -> None:
        photo.missing.remove(keyword)
        if is_deleted:
            self._edits.reject(photo, keyword)
        self._changed.add(photo)

    def _save(self) -> None:
        """Save the answers and the ledger in one transaction. A RAW and its JPEG each get one."""
        library, verdicts = self.library, {}
        for (photo, keyword), present in self._edits.answers.items():
            names = [found.name for found in library.pictures.get(photo.name, ())] or [photo.name]
            for name in (
                getattr(self.ledger.by_name.get(twin), "run_name", twin) for twin in names
            ):
                tag = library.tag_name(keyword)
                verdicts[name, tag] = Verdict(name, library.digests.get(name, ""), tag, present)
        answers: Answers = [(verdict, "program") for verdict in verdicts.values()]
        self.has_answers = bool(answers or self._moved_answers)
        if self._edits.given_again:
            keep_keywords(self.ledger.root, self._edits.given_again)
        exists = ledger_exists(self.ledger.root)
        kept = [photo for photo in self._changed if exists or self._is_worth_keeping(photo)]
        if kept or self.has_answers or exists:
            self.ledger.save(kept, self._moved_answers + answers)
        for present, heading in _HEADINGS.items():
            if told := [f"{v.tag} on {v.photo}" for v in verdicts.values() if v.present is present]:
                log.info("%s: %s.", heading, some_of(told, 3))

    def _is_worth_keeping(self, photo: Photo) -> bool:
        is_marked = any(file.marks for file in photo.files.values())
        return is_marked or photo.is_unread or photo.run_name in self.library.answered


_HEADINGS = {
    False: "Taken as rejected, since you deleted them",
    None: "Taken as yours, since you added them",
}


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
