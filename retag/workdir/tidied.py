"""The photos' keywords as `retag tidy` has left them, whether or not that is exported yet."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from retag.keywords import Keyword, Role
from retag.photos.metadata import meaning
from retag.tags.vocabulary import SEPARATOR, full_name
from retag.workdir.artifacts.collection import Collection
from retag.workdir.history.steps import Renames
from retag.workdir.history.tidy_steps import read_steps
from retag.workdir.work import Work

_PRECEDENCE = (Role.PROTECTED, Role.OWN, Role.ANCESTOR, Role.MACHINE)
"""Where keywords of a photo are merged, the first of these roles that one of them has wins."""

Outcomes = dict[str, list[str]]
"""The new names for each old one: none if it was deleted, and several if it was split."""


class TidiedKeywords:
    """Applies the steps of `retag tidy` that are not undone to the photos' keywords.

    A photo's keywords come out the same before and after an export, so it does not matter when its
    files were last read. The object is false if nothing was tidied.
    """

    def __init__(self, work: Work) -> None:
        self._work, self._steps = work, read_steps(work.origin.root)
        self._by_photo: defaultdict[str, list[Outcomes]] = defaultdict(list)
        for step in self._steps:
            for photo, renames in {change.photo: change.keywords for change in step.photos}.items():
                self._by_photo[photo].append(_with_parts(renames, step.splits))

    def __bool__(self) -> bool:
        return bool(self._steps)

    def collection(self, photos: dict[str, list[Keyword]]) -> dict[str, list[Keyword]]:
        """Return each photo's tidied keywords, given those that were read from its files."""
        return (
            {name: self.keywords(name, read) for name, read in photos.items()} if self else photos
        )

    def keywords(self, photo: str, read: list[Keyword]) -> list[Keyword]:
        """Return one photo's tidied keywords, given those that were read from its files."""
        if photo not in self._by_photo and all(keyword.role != Role.MACHINE for keyword in read):
            return read
        outcomes = _outcomes(self._by_photo.get(photo, []))
        made = set().union(*outcomes.values())
        tidied: list[Keyword | None] = []
        for keyword in read:
            name = full_name(keyword)
            if name in outcomes:
                tidied += (_renamed(keyword, new) for new in outcomes[name])
                if name in made:  # a later step has given the name to another keyword
                    tidied.append(keyword)
            else:
                tidied.append(self.suggestion(keyword) if keyword.role == Role.MACHINE else keyword)
        return _distinct(filter(None, tidied))

    def replacements(self, photo: str) -> list[tuple[Keyword, Keyword | None]]:
        """Return each keyword that tidying takes off the photo, with each replacement or None."""
        outcomes = _outcomes(self._by_photo.get(photo, []))
        made = set().union(*outcomes.values())
        return [
            (_keyword(old), _keyword(new) if new else None)
            for old, names in outcomes.items()
            if old not in made
            for new in names or [""]
        ]

    def suggestion(self, keyword: Keyword) -> Keyword | None:
        """Return the keyword to suggest instead of this one; None if it was deleted."""
        name = full_name(keyword)
        return next((_renamed(keyword, new) for new in self._retired.get(name, [name])), None)

    @cached_property
    def _retired(self) -> Outcomes:
        """What became of the keywords that were changed, and that the owner has not used again."""
        if not self._steps:
            return {}
        retired = _outcomes(_with_parts(step.keywords, {}) for step in self._steps)
        with self._work.open(Collection) as collection:
            photos = collection.keywords()
        for photo, read in photos.items():
            for keyword in self.keywords(
                photo, [given for given in read if given.role != Role.MACHINE]
            ):
                retired.pop(full_name(keyword), None)
        return retired


def _with_parts(renames: Renames, splits: Mapping[str, list[str]]) -> Outcomes:
    return {old: splits.get(old, [new]) if new else [] for old, new in renames.items()}


def _outcomes(steps: Iterable[Outcomes]) -> Outcomes:
    """Return the final names, after all the steps, of each name that one of them changed."""
    outcomes: Outcomes = {}
    for step in steps:
        outcomes = step | {
            old: list(dict.fromkeys(new for name in names for new in step.get(name, [name])))
            for old, names in outcomes.items()
        }
    return outcomes


def _keyword(name: str) -> Keyword:
    return meaning.keyword(tuple(name.split(SEPARATOR)))


def _renamed(keyword: Keyword, name: str) -> Keyword:
    """Return the keyword under a new name. A person stays one unless only its branch said so."""
    if name == full_name(keyword):
        return keyword
    is_on_a_face = keyword.role == Role.PROTECTED != meaning.keyword(keyword.path).role
    keeps_role = keyword.role == Role.MACHINE or is_on_a_face
    return _keyword(name)._replace(role=keyword.role) if keeps_role else _keyword(name)


def _distinct(keywords: Iterable[Keyword]) -> list[Keyword]:
    found: dict[str, Keyword] = {}
    for keyword in keywords:
        first = found.setdefault(name := full_name(keyword), keyword)
        if _PRECEDENCE.index(keyword.role) < _PRECEDENCE.index(first.role):
            found[name] = keyword
    return list(found.values())
