"""The keywords that the owner gave, as if retag had never exported anything.

The scorer learns from these. If it learned from what retag has written, every export would change
the next run, which would then have more to export.
"""

from collections.abc import Sequence

from retag.keywords import Keyword, among
from retag.sync.ledger import Action, Ledger
from retag.workdir.pictures import picture_rows
from retag.workdir.tidied import TidiedKeywords
from retag.workdir.work import Work


def owners_keywords(work: Work, keywords: Sequence[list[Keyword]]) -> Sequence[list[Keyword]]:
    """Return each picture's `keywords` without the additions and removals that retag made."""
    exported = [photo for photo in Ledger.read(work.origin.root).photos.values() if photo.records]
    if not exported:
        return keywords
    rows, tidied, owners = picture_rows(work), TidiedKeywords(work), list(keywords)
    for photo in exported:
        if (row := rows.get(photo.name, rows.get(photo.run_name))) is None:
            continue
        added = list(filter(None, map(tidied.suggestion, photo.keywords(Action.ACCEPTED))))
        taken_off = photo.keywords(Action.REMOVED, Action.DROPPED)
        removed = filter(None, map(tidied.suggestion, taken_off))
        kept = [k for k in owners[row] if not k.is_guess and not among(k, added)]
        owners[row] = kept + [k.as_owners() for k in removed if not among(k, kept)]
    return owners
