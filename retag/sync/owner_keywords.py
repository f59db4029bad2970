"""The keywords that the owner gave, as if retag had never exported anything.

The scorer learns from these. If it learned from what retag has written, every export would change
the next run, which would then have more to export.
"""

from collections.abc import Sequence

from retag.keywords import Keyword, Role, among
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
        done = [
            (record.action, now)
            for record in photo.records
            if (now := tidied.suggestion(record.keyword))
        ]
        added = [word for action, word in done if action == Action.ACCEPTED]
        removed = [word for action, word in done if action in (Action.REMOVED, Action.DROPPED)]
        kept = [k for k in owners[row] if k.role != Role.MACHINE and not among(k, added)]
        owners[row] = kept + [k._replace(role=Role.OWN) for k in removed if not among(k, kept)]
    return owners
