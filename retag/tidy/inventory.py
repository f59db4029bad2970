"""Every keyword of a collection, with the photos that have it."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from retag.keywords import Keyword, Role, fold, levels
from retag.tags.vocabulary import SEPARATOR, full_name, tag_keys, with_branches
from retag.workdir.artifacts.collection import Collection
from retag.workdir.history.verdicts import read_verdicts
from retag.workdir.pictures import picture_rows
from retag.workdir.tidied import TidiedKeywords
from retag.workdir.work import Work


@dataclass(frozen=True)
class Inventory:
    """Keywords are known by their full names, such as `Animals|dog`, and letter case counts."""

    photos: dict[str, list[Keyword]]
    """Each readable photo's keywords as earlier steps have left them, and those that it was given
    in a review."""
    rejected: set[tuple[str, str]]
    """Each photo and folded tag that a review has said no to."""

    @cached_property
    def tags(self) -> dict[Keyword, str]:
        """The folded name by which answers and rulings know each keyword. The flat repeats of
        parents, which some programs write, are left out."""
        keywords = set().union(*self.photos.values())
        return tag_keys([keyword for keyword in keywords if keyword.role != Role.ANCESTOR])

    @cached_property
    def carriers(self) -> dict[str, list[str]]:
        """The photos to which the owner gave each keyword. Branches are listed too, and so are
        keywords that retag has only suggested: these may have none."""
        names = sorted(with_branches(map(full_name, self.tags)))
        carriers: dict[str, list[str]] = {name: [] for name in names}
        for photo, keywords in self.photos.items():
            for name in {full_name(keyword) for keyword in keywords if self.stands(photo, keyword)}:
                carriers[name].append(photo)
        return carriers

    def stands(self, photo: str, keyword: Keyword) -> bool:
        """Return whether the owner gave the photo this keyword, and has not rejected it."""
        is_given = keyword.role in (Role.OWN, Role.PROTECTED)
        return is_given and (photo, self.tags[keyword]) not in self.rejected


def read_inventory(work: Work) -> Inventory:
    """Return the keywords of a work folder. It needs `retag extract`, and no later stage."""
    with work.open(Collection) as collection:
        tidied = (steps := TidiedKeywords(work)).collection(collection.keywords())
    photos = {photo: list(tidied.get(photo, ())) for photo in picture_rows(work)}
    verdicts = [verdict for verdict in read_verdicts(work.origin.root) if verdict.photo in photos]
    known = Inventory(photos, set())
    by_tag = defaultdict(list)
    for keyword, tag in known.tags.items():
        by_tag[tag].append(keyword)

    def usual(tag: str) -> Keyword | None:
        if spellings := by_tag.get(fold(tag)):
            return max(spellings, key=lambda form: (len(known.carriers[full_name(form)]), form))
        path = levels(tag, SEPARATOR) or (tag,)
        return steps.suggestion(Keyword.from_path(path))

    accepted = [(v.photo, fold(v.tag), usual(v.tag)) for v in verdicts if v.present]
    for photo, tag, spelled in accepted:
        has = [form for form in photos[photo] if known.tags.get(form) == tag]
        if spelled and all(form.role == Role.MACHINE for form in has):
            photos[photo] += [form._replace(role=Role.OWN) for form in has or [spelled]]
    return Inventory(photos, {(v.photo, fold(v.tag)) for v in verdicts if not v.present})
