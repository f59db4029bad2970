"""Which of a photo's suggested changes go into a data set. A swap goes whole or not at all."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import product

from retag.keywords import Keyword, fold
from retag.methods.suspects.ranking import MAX_OVERLAP
from retag.pipeline.table import TagRow
from retag.sources.corrections import Correction

IsChosen = Callable[[TagRow], bool]
"""Whether the choice of changes takes an addition or a removal."""


class Cooccurrence:
    """How often labels are on the same photo."""

    def __init__(self, photos: Iterable[Sequence[Keyword]]) -> None:
        self._counts: Counter[tuple[str, ...]] = Counter()
        for keywords in photos:
            self._counts.update(product({fold(keyword.text) for keyword in keywords}, repeat=2))

    def exclude(self, one: TagRow, other: TagRow) -> bool:
        """Return whether two labels are so seldom together that one may replace the other."""
        first, second = fold(one.keyword.text), fold(other.keyword.text)
        rarer = min(self._counts[first, first], self._counts[second, second])
        return self._counts[first, second] <= MAX_OVERLAP * rarer


def one_class(rows: Sequence[TagRow], is_chosen: IsChosen) -> Correction:
    """Return the correction of a photo that takes one class. It never loses it for none.

    A new class removes the old one, so it must be chosen as a removal is.
    """
    given = next((row for row in rows if row.action != "add"), None)
    if not (best := next(iter(_surest_first(rows, "add")), None)):
        return Correction({}, [])
    if given is None:
        return Correction({}, [best.keyword.text] if is_chosen(best) else [])
    is_likelier = not given.reviewed and (best.score or 0) > (given.score or 0)
    gives_way = best.reviewed or given.action == "remove" or is_likelier
    is_swap = gives_way and is_chosen(best._replace(action="remove"))
    return Correction({fold(given.keyword.text): best.keyword.text} if is_swap else {}, [])


def several_labels(
    rows: Sequence[TagRow], is_chosen: IsChosen, together: Cooccurrence
) -> Correction:
    """Return the correction of a photo that may have several labels.

    A removal and an addition whose labels exclude each other are a swap, which is made if both
    are chosen. An answer on either half counts for itself.
    """
    additions = _surest_first(rows, "add")
    replaced: dict[str, str | None] = {}
    for removal in _surest_first(rows, "remove"):
        rival = next((row for row in additions if together.exclude(removal, row)), None)
        if rival and is_chosen(removal) and is_chosen(rival):
            replaced[fold(removal.keyword.text)] = rival.keyword.text
            additions.remove(rival)
        elif is_chosen(removal):
            replaced[fold(removal.keyword.text)] = None
        elif rival and not rival.reviewed:
            additions.remove(rival)
    return Correction(replaced, [row.keyword.text for row in additions if is_chosen(row)])


def _surest_first(rows: Sequence[TagRow], action: str) -> list[TagRow]:
    changes = (row for row in rows if row.action == action)
    return sorted(changes, key=lambda row: (not row.reviewed, -(row.confidence or 0)))
