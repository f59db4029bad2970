"""darktable and digiKam read whole folders, so what they hold tells of a missing keyword."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

from retag.keywords import Keyword, mark
from retag.sync.ledger import STANDING, Photo, Record


def judge_missing(photos: Sequence[Photo]) -> Iterator[tuple[Photo, Keyword, bool]]:
    """Yield each missing keyword that can be judged, and whether the owner deleted it.

    The witnesses are the round's other keywords in the same folder, or in all where that has none.
    `photos` are those that the catalogue holds.
    """
    if not any(photo.missing for photo in photos):
        return
    groups: defaultdict[tuple[int, str | None], _Witnesses] = defaultdict(_Witnesses)
    for photo in photos:
        for record in (record for record in photo.records if record.action in STANDING):
            for folder in (photo.name.rpartition("/")[0], None):
                groups[record.round, folder].add(record, _modified(photo))
    for photo in photos:
        for keyword in list(photo.missing):
            round_ = getattr(photo.record(keyword), "round", -1)
            near = groups[round_, photo.name.rpartition("/")[0]]
            witnesses = near if near.besides(keyword) else groups[round_, None]
            if (is_deleted := witnesses.judge(keyword, _modified(photo))) is not None:
                yield photo, keyword, is_deleted


def _modified(photo: Photo) -> int:
    stamp = photo.main_file.stamp if photo.main_file else ""
    return int(stamp.partition(" ")[0].partition(":")[2] or 0)


class _Witnesses:
    """The keywords of one round. One's own tag is no witness: it may be deleted everywhere."""

    def __init__(self) -> None:
        self._written: Counter[str] = Counter()
        self._read: Counter[str] = Counter()
        self._times: list[int] = []

    def add(self, record: Record, modified: int) -> None:
        self._written[mark(record.keyword)] += 1
        if record.in_catalog:
            self._read[mark(record.keyword)] += 1
            self._times.append(modified)

    def besides(self, keyword: Keyword) -> int:
        return self._written.total() - self._written[mark(keyword)]

    def judge(self, keyword: Keyword, modified: int) -> bool | None:
        if not self._times:
            return False if self.besides(keyword) else None
        unread = self.besides(keyword) - len(self._times) + self._read[mark(keyword)]
        # One that went before the program read the others was never read.
        return True if len(self._times) > unread and modified >= median(self._times) else None
