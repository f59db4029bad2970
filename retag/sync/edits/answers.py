"""Turns what the owner did to their keywords into answers. This is the only place that does.

A deletion is a "no", and a keyword that the owner adds by hand withdraws an earlier "no". A keyword
that is gone was not deleted if a program that had never read it wrote over the file, as darktable
does by default. It is a deletion only if that program is shown to have read the export.
"""

import sys
from collections.abc import Sequence
from contextlib import suppress

from retag.errors import UnreadablePhoto
from retag.keywords import Keyword, Role, among, lacking, mark
from retag.photos.metadata import marks, xmp
from retag.photos.metadata.reading import embedded_lists
from retag.sync.edits.differences import UNKNOWN, Difference
from retag.sync.files.fields import half_deleted, keywords_of
from retag.sync.ledger import (
    ADDED_BY_ANY,
    OWNERS_TAKEN_OFF,
    STANDING,
    TAKEN_OFF,
    Action,
    Photo,
    Record,
    times_in,
)
from retag.sync.library import OwnerFiles, is_touched

Keywords = Sequence[Keyword]


class Edits:
    """Updates the photos' records, and collects the answers that follow."""

    def __init__(self, library: OwnerFiles) -> None:
        self._library, self._answer = library, library.answer
        self.answers: dict[tuple[Photo, Keyword], bool | None] = {}
        self.given_again: list[tuple[str, str]] = []
        """Each photo and tidied keyword that the owner has brought together again."""

    def reject(self, photo: Photo, keyword: Keyword) -> None:
        record = photo.record(keyword)
        if record and record.action in ADDED_BY_ANY:
            photo.set_action(record, Action.DELETED)
        elif record:
            photo.forget(record.keyword)
        photo.settle(keyword)
        if self._answer(photo, keyword) is not False:
            self.answers[photo, keyword.as_owners()] = False

    def _end_tidying(self, photo: Photo, keyword: Keyword) -> None:
        """Let a keyword stay that has come back after tidying took it off, and its new name too."""
        tidied = self._library.tidied.replacements(photo.run_name)
        if not (new_names := [new for old, new in tidied if old.path == keyword.path]):
            return
        in_last_run = getattr(self._library.scanned(photo), "keywords", ())
        was_there = any(earlier.path == keyword.path for earlier in in_last_run)
        if photo.action(keyword) == Action.REPLACED or not was_there:
            self.given_again.append((photo.run_name, "|".join(keyword.path)))
            for new in filter(None, new_names):
                if photo.action(new) == Action.RENAMED:
                    photo.put(Record(new, Action.OWNED))

    def _besides_renamings(self, photo: Photo, came: Keywords, renamed: Keywords) -> list[Keyword]:
        """Return the keywords that came other than by a renaming. A renaming can end tidying."""
        others = lacking(came, renamed)
        for keyword in (keyword for keyword in came if keyword not in others):
            self._end_tidying(photo, keyword)
        return others

    def _take_as_owners(self, photo: Photo, keyword: Keyword) -> None:
        self._end_tidying(photo, keyword)
        plain, record = keyword.as_owners(), photo.record(keyword)
        if record or keyword.is_guess:
            photo.forget(record.keyword if record else plain)
            photo.put(Record(plain, Action.OWNED))
        photo.missing = [other for other in photo.missing if not among(other, [keyword])]
        if self._answer(photo, keyword) is False:
            self.answers.setdefault((photo, plain), None)

    def in_file(self, file: Difference, renamed: Keywords, listed: Keywords) -> None:
        """Judge a file. `renamed` has the old and new names of keywords that were only renamed,
        and `listed` the photo's keywords in a catalogue or table, if they come from one."""
        photo, now = file.photo, file.now
        is_foreign = file.lists.get(xmp.WRITER, [self._library.writer]) != [self._library.writer]
        came, went = file.came, file.went
        if now.marks and not file.is_old_version:
            if now.marks == file.before.marks:
                came += file.confirmed
            else:
                came, went = self._since_written(file, is_foreign)
        if file.before is UNKNOWN and not file.is_old_version:
            came += self._given_again(file)
        came, went = self._besides_renamings(photo, came, renamed), lacking(went, renamed)
        for keyword in went:
            self._went(file, keyword, listed)
        for keyword in came:
            self._came(file, keyword)
        for keyword in now.keywords:
            action, is_back = photo.action(keyword), is_foreign and keyword in file.came
            if keyword.is_guess and (not action or (is_back and action not in STANDING)):
                author = Action.FOREIGN if is_foreign else Action.SUGGESTED
                photo.put(Record(keyword.as_owners(), author, (file.slot,)))
        if file.slot == photo.main_slot:
            if file.is_old_version and file.before is not UNKNOWN:
                photo.missing = []
            photo.is_unread |= bool(came or went or any(among(k, file.came) for k in renamed))

    def _given_again(self, file: Difference) -> list[Keyword]:
        """Return the rejected keywords that a newly changed file has, and the catalogue had not."""
        photo, scanned = file.photo, self._library.scanned(file.photo)
        found = self._library.photos[photo.name]
        if not (scanned and scanned.catalogued and is_touched(found, scanned)):
            return []
        rejected = (k for k in file.now.keywords if self._answer(photo, k) is False)
        return [k for k in rejected if k.role == Role.OWN and not among(k, scanned.keywords)]

    def _since_written(self, file: Difference, is_foreign: bool) -> tuple[list[Keyword], ...]:
        """Return what has come and gone since retag wrote the file unseen, as the marks show.

        That was by ExifTool, before a cut, or from another work folder.
        """
        photo, known = file.photo, file.before.keywords
        written = marks.listed(file.lists, xmp.WRITTEN)
        in_doubt = (*TAKEN_OFF, *STANDING) if is_foreign else TAKEN_OFF
        kept = [keyword for keyword in known if photo.action(keyword) not in in_doubt]
        came = [] if file.before is UNKNOWN else lacking(file.now.keywords, [*written, *kept])
        went = half_deleted(file.lists)
        if is_foreign or not (file.before.stamp or photo.records):
            deleted = marks.deleted(file.lists)
            went += (k for k in deleted if among(k, known) or not file.before.marks)
        if is_foreign:
            came += [keyword for keyword in file.came if not keyword.is_guess]
            came += file.confirmed
            for keyword in lacking(file.went, [*went, *photo.missing]):
                self._taken_by_other_folder(photo, keyword)
        went = [k for k in went if photo.action(k) not in (*TAKEN_OFF, Action.DELETED)]
        unwritten = [k for k in went if photo.action(k) not in STANDING and not among(k, known)]
        return came, [k for k in went if not (k in unwritten and self._answer(photo, k))]

    def _taken_by_other_folder(self, photo: Photo, keyword: Keyword) -> None:
        """Record that another work folder has taken a keyword away.

        If this folder wants it, it counts as missing: were it written again, the two would never
        agree.
        """
        record = photo.record(keyword)
        if record and record.action == Action.FOREIGN:
            photo.set_action(record, Action.RETRACTED)
        elif self._answer(photo, keyword) or (record and record.action in STANDING):
            photo.missing.append(keyword.as_owners())
            if record:  # no round shows that the owner has deleted it
                photo.put(record._replace(round=sys.maxsize, is_first=False, in_catalog=False))

    def _went(self, file: Difference, keyword: Keyword, listed: Keywords) -> None:
        photo, has_marks = file.photo, bool(file.now.marks or file.before.marks)
        is_ours = photo.action(keyword) in STANDING
        is_taken_off = photo.action(keyword) in TAKEN_OFF and not file.now.marks
        if among(Keyword(keyword.text), file.assigned):  # the owner has moved it
            if not is_ours:
                photo.forget(keyword)
        elif is_taken_off or (not is_ours and among(keyword, listed)):
            return
        elif has_marks and self._may_be_overwritten(file, keyword):
            if (is_ours or self._answer(photo, keyword)) and not among(keyword, photo.missing):
                photo.missing.append(keyword.as_owners())
        elif has_marks or is_ours or self._answer(photo, keyword):
            self.reject(photo, keyword)

    def _may_be_overwritten(self, file: Difference, keyword: Keyword) -> bool:
        """Return whether a program, and not the owner, may have taken the keyword from the file.

        darktable rewrites two of the three fields, and any catalogue may be behind the file.
        """
        record = file.photo.record(keyword)
        round_ = record.round if record and record.action in STANDING else 0
        if not file.now.marks and not file.before.stamp:
            return True  # a new sidecar may have been made from the photo as it was before
        if _last_round_read(file.photo, file.now.keywords) >= round_:
            return False
        if not file.now.marks:
            return True
        if (record and record.in_catalog) or file.has_entry(xmp.LIGHTROOM, keyword):
            return False
        is_left_in_third = file.has_entry(xmp.DIGIKAM, keyword) or "/" in "".join(keyword.path)
        return self._is_catalogued(file.photo) or (file.by_overwriter and is_left_in_third)

    def _came(self, file: Difference, keyword: Keyword) -> None:
        photo, record = file.photo, file.photo.record(keyword)
        is_same = record and (not keyword.parents or mark(record.keyword) == mark(keyword))
        if record and is_same and self._is_written_back(file, keyword, record):
            photo.put(record._replace(slots=tuple({*record.slots, file.slot})))
            photo.settle(keyword)
        else:
            self._take_as_owners(photo, keyword)

    def _is_written_back(self, file: Difference, keyword: Keyword, record: Record) -> bool:
        """Return whether a keyword came from a program that still had it, not the owner."""
        if record.action in (Action.DELETED, Action.OUTDATED):
            return False
        if keyword.is_guess:
            return True
        scanned = self._library.scanned(file.photo)
        if scanned and scanned.catalogued and record.action in OWNERS_TAKEN_OFF:
            return among(keyword, scanned.keywords)
        return (keyword in file.came or record.action in TAKEN_OFF) and (
            among(keyword, file.photo.missing)
            or self._is_catalogued(file.photo)
            or (file.by_overwriter and not file.has_entry(xmp.DIGIKAM, keyword))
            or bool(file.before.marks and not file.now.marks)
        )

    def after_restoring(self, photo: Photo, before: Keywords) -> None:
        """Note the keywords that went with a restored backup or a deleted sidecar.

        Their catalogue may lose them when it rereads the files, and that is no deletion.
        """
        went = lacking(before, photo.main_keywords)
        for keyword in went if self._is_catalogued(photo) else ():
            record = photo.record(keyword)
            if not record or record.action == Action.OWNED:
                photo.put(Record(keyword.as_owners(), Action.OUTDATED))
            elif record.action == Action.FOREIGN:
                photo.set_action(record, Action.RETRACTED)

    def inside_photo(self, sidecar: Difference) -> None:
        """Note what the owner has added inside a photo whose sidecar an earlier release made.

        Such a sidecar does not say what was inside, so that is all of which retag knows nothing.
        """
        photo, times = sidecar.photo, times_in(sidecar.now.stamp)
        if xmp.EMBEDDED in sidecar.lists or len(times) < 2 or times[1] <= times[0]:
            return
        known = [*sidecar.now.keywords, *marks.deleted(sidecar.lists)]
        with suppress(UnreadablePhoto):
            for keyword in keywords_of(embedded_lists(self._library.source / photo.name)):
                is_new = not among(keyword, known) and not photo.record(keyword)
                is_plain = keyword.role in (Role.OWN, Role.PROTECTED)
                if is_new and is_plain and self._answer(photo, keyword) is None:
                    photo.put(Record(keyword, Action.HIDDEN))

    def _is_catalogued(self, photo: Photo) -> bool:
        return bool((scanned := self._library.scanned(photo)) and scanned.catalogued)

    def in_catalog(self, entry: Difference, renamed: Keywords) -> None:
        """Judge a photo's entry in the catalogue. Its files are judged first."""
        photo, held, file = entry.photo, entry.assigned, entry.photo.main_file or UNKNOWN
        written = [*file.keywords, *photo.missing]
        for keyword in lacking(entry.went, renamed):
            record = photo.record(keyword)
            # Where the file lacks one of retag's keywords, as a backup may, so will the catalogue.
            was_read = record and record.in_catalog and among(keyword, written)
            is_in_step = was_read or photo.action(keyword) in (None, Action.OWNED, Action.FOREIGN)
            matters = self._answer(photo, keyword) or file.marks
            is_moved = among(Keyword(keyword.text), held)
            if is_in_step and matters and not is_moved and photo.action(keyword) not in TAKEN_OFF:
                self.reject(photo, keyword)
        for keyword in self._besides_renamings(photo, entry.came, renamed):
            action = photo.action(keyword)
            is_by_retag = action in (*STANDING, *OWNERS_TAKEN_OFF, Action.RENAMED)
            is_guess = among(keyword, (k for k in file.keywords if k.is_guess))
            is_read = is_guess or (is_by_retag and among(keyword, written))
            if not is_read and action != Action.RETRACTED:
                self._take_as_owners(photo, keyword)
        last_read = _last_round_read(photo, held)
        for record in list(photo.records):
            keyword, is_moved = record.keyword, among(Keyword(record.keyword.text), held)
            if record.action == Action.RETRACTED and not among(keyword, [*held, *written]):
                # No program can write it back any more.
                photo.set_action(record, Action.DELETED)
            elif record.action not in (*STANDING, Action.FOREIGN):
                continue
            elif among(keyword, held):
                photo.put(record._replace(in_catalog=True))
                photo.settle(keyword)
            elif record.action == Action.FOREIGN:
                if record.in_catalog and not is_moved:
                    self.reject(photo, keyword)
            elif record.round <= last_read and among(keyword, written) and not is_moved:
                self.reject(photo, keyword)


def _last_round_read(photo: Photo, held: Keywords) -> int:
    """Return the latest round that a program which holds these keywords must have read."""
    standing = (record for record in photo.records if record.action in STANDING)
    proofs = (record for record in standing if among(record.keyword, held))
    return max((record.round if record.is_first else 0 for record in proofs), default=-1)
