"""What the marks that retag leaves in a sidecar tell of the owner's later edits."""

from retag.keywords import xmp
from retag.keywords.keyword import Keyword, fold, key, levels, tidy


def deleted(lists: xmp.Lists) -> list[Keyword]:
    """The keywords that retag left, and that the owner has since deleted or moved.

    A program that does not know digiKam's field leaves them standing there.
    """
    placed = {key(levels(text, "|")) for text in lists.get(xmp.LIGHTROOM, [])}
    flat = {fold(tidy(text)) for text in lists.get(xmp.SUBJECT, [])}
    flat -= {path[-1] for path in placed if path}
    return [
        Keyword(path[-1], path[:-1])
        for text in lists.get(xmp.WRITTEN, [])
        if (path := levels(text, "|"))
        and key(path) not in placed
        and flat.isdisjoint(key([path[-1], text]))
    ]
