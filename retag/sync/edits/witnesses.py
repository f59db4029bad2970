"""darktable and digiKam read whole folders, so what they hold tells of a missing keyword."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from posixpath import dirname
from statistics import median

from retag.keywords import Keyword, mark
from retag.sync.ledger import STANDING, Photo, file_stamp, times_in

_Group = tuple[int, str | None]
"""A round of exporting, and a folder or None for all."""


def judge_missing(photos: Sequence[Photo]) -> Iterator[tuple[Photo, Keyword, bool]]:
    """Yield each missing keyword that can be judged, and whether the owner deleted it.

    The witnesses are the round's other keywords in the same folder, or in all where that has none.
    The missing keyword's tag is no witness, since it may be deleted everywhere. `photos` are those
    that the catalogue holds.
    """
    if not any(photo.missing for photo in photos):
        return
    unread: defaultdict[_Group, Counter[str]] = defaultdict(Counter)  # has every written tag
    read_at: defaultdict[_Group, list[int]] = defaultdict(list)
    for photo in photos:
        for record in (record for record in photo.records if record.action in STANDING):
            for group in ((record.round, dirname(photo.name)), (record.round, None)):
                unread[group][mark(record.keyword)] += not record.in_catalog
                read_at[group] += [_modified(photo)] * record.in_catalog
    for photo in photos:
        for keyword in list(photo.missing):
            round_, tag = getattr(photo.record(keyword), "round", -1), mark(keyword)
            near = round_, dirname(photo.name)
            group = near if unread[near].keys() - {tag} else (round_, None)
            times, unread_others = read_at[group], unread[group].total() - unread[group][tag]
            if not times and unread_others:
                yield photo, keyword, False
            # One that went before the program read the others was never read.
            elif len(times) > unread_others and _modified(photo) >= median(times):
                yield photo, keyword, True


def _modified(photo: Photo) -> int:
    return max(times_in(file_stamp(photo.main_file.stamp if photo.main_file else "")), default=0)
