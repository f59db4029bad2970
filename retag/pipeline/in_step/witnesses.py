"""darktable reads whole folders, so the keywords that it holds tell of one that is missing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from statistics import median

from retag.keywords.keyword import mark
from retag.store.collection import Scanned
from retag.store.exports.ledger import Entry, Fate, Holder

Held = tuple[Holder, list[Entry]]


def hear_witnesses(sidecars: Sequence[Held], catalogued: Mapping[str, Scanned]) -> Iterator[Held]:
    """Judge by the round's other keywords in the same folder; or in all, where that has none."""
    sidecars = [held for held in sidecars if held[0].photo in catalogued]
    near: dict[tuple[int, str], _Witnesses] = defaultdict(_Witnesses)
    far: dict[int, _Witnesses] = defaultdict(_Witnesses)

    def around(entry: Entry, photo: str) -> tuple[_Witnesses, _Witnesses]:
        return near[entry.round, photo.rpartition("/")[0]], far[entry.round]

    def judge(entry: Entry, photo: str) -> Entry:
        folder, everywhere = around(entry, photo)
        witnesses = folder if folder.besides(entry) else everywhere
        return witnesses.judge(entry, _written_at(catalogued[photo]))

    for (photo, _), entries in sidecars:
        for entry in entries:
            for witnesses in around(entry, photo) if entry.is_ours else ():
                witnesses.add(entry, _written_at(catalogued[photo]))
    for holder, entries in sidecars:
        yield holder, [judge(e, holder.photo) if e.is_missing else e for e in entries]


def _written_at(scanned: Scanned) -> int:
    """The time in its first sidecar's stamp."""
    return int(scanned.sidecar_stamp.partition(" ")[0].partition(":")[2] or 0)


class _Witnesses:
    """The keywords of one round. One's own tag is no witness: it may be deleted everywhere."""

    def __init__(self) -> None:
        self._tags: Counter[str] = Counter()
        self._seen: Counter[str] = Counter()
        self._times: list[int] = []

    def add(self, entry: Entry, changed: int) -> None:
        """`changed` is when its sidecar was last written."""
        self._tags[mark(entry.keyword)] += 1
        if entry.seen:
            self._seen[mark(entry.keyword)] += 1
            self._times.append(changed)

    def besides(self, entry: Entry) -> int:
        return self._tags.total() - self._tags[mark(entry.keyword)]

    @cached_property
    def _read_at(self) -> float:
        return median(self._times)

    def judge(self, entry: Entry, changed: int) -> Entry:
        if not self._times:
            return entry._replace(fate=Fate.OVERWRITTEN) if self.besides(entry) else entry
        unseen = self.besides(entry) - len(self._times) + self._seen[mark(entry.keyword)]
        # One that went before darktable read the others was never read.
        proven = len(self._times) > unseen and changed >= self._read_at
        return entry.deleted(seen=True) if proven else entry
