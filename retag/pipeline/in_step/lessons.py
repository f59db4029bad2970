"""The owner's edits, as answers.

A deletion becomes a "no". A keyword that the owner puts on by hand withdraws an earlier "no".
"""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from retag.errors import RetagError, some_of
from retag.keywords.keyword import Keyword
from retag.pipeline.in_step import disk
from retag.pipeline.in_step.said import NOTHING, Said, last_vocabulary, said_by_photo
from retag.pipeline.work import Work
from retag.sources.folder import FoundPhoto, twins
from retag.store.exports.ledger import (
    Entry,
    Fate,
    Holder,
    Ledger,
    entry_for,
)
from retag.store.features import Features, Seen
from retag.store.verdicts import Verdict, record_verdicts

log = logging.getLogger(__name__)


class Lessons:
    """The answers are kept under the names of the last run, and these photos may have others."""

    def __init__(self, work: Work, photos: Mapping[str, FoundPhoto]) -> None:
        self._work, self._photos = work, list(photos)
        self._seen: dict[str, Seen] = {}
        with suppress(RetagError), work.open(Features) as features:
            self._seen = features.missing() | features.seen()
        self.former = disk.former_names(photos, {n: s.stamp for n, s in self._seen.items()})
        self._said = said_by_photo(work, self.former)

    def said(self, photo: str) -> Said:
        return self._said.get(self.former.get(photo, photo), NOTHING)

    def record(self, before: Mapping[Holder, list[Entry]], ledger: Ledger) -> None:
        """What follows from the entries that have changed since `before`."""
        edits: dict[tuple[str, Keyword], bool | None] = {}
        for holder, old in before.items():
            for entry in ledger.at(*holder):
                was = entry_for(entry.keyword, old)
                is_refused = self.said(holder.photo).of(entry.keyword) is False
                if entry.fate == Fate.DELETED:
                    if not (was and was.fate == Fate.DELETED) and not is_refused:
                        edits[holder.photo, entry.keyword] = False
                elif entry.is_theirs and not (was and was.is_theirs) and is_refused:
                    edits.setdefault((holder.photo, entry.keyword), None)
        if edits:
            verdicts = list(self._verdicts(edits))
            record_verdicts(self._work.origin.root, verdicts, "program")
            _tell(verdicts)

    def _verdicts(self, edits: Mapping[tuple[str, Keyword], bool | None]) -> Iterator[Verdict]:
        """A RAW and its JPEG each get one."""
        vocabulary, of_picture = last_vocabulary(self._work), defaultdict(list)
        picture_of = dict(zip(self._photos, twins(self._photos), strict=True))
        for photo, picture in picture_of.items():
            of_picture[picture].append(photo)
        for (photo, keyword), present in edits.items():
            column = vocabulary.column(keyword)
            tag = keyword.text if column is None else vocabulary.names[column]
            for name in of_picture[picture_of[photo]] if photo in picture_of else [photo]:
                seen = self._seen.get(self.former.get(name, name))
                yield Verdict(name, seen.digest if seen else "", tag, present)


def _tell(verdicts: Sequence[Verdict]) -> None:
    if deleted := [f"{v.tag} on {v.photo}" for v in verdicts if v.present is False]:
        log.info("Taken as rejected, since you deleted them: %s.", some_of(deleted, 3))
    if added := [f"{v.tag} on {v.photo}" for v in verdicts if v.present is None]:
        log.info("Taken as yours, since you added them: %s.", some_of(added, 3))
