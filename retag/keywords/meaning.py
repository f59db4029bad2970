"""From the lists in a photo's fields to its keywords, each with its place and its role."""

from retag.errors import UnreadablePhoto
from retag.keywords import xmp
from retag.keywords.keyword import Keyword, Role, distinct, fold, key, levels, mark, tidy
from retag.keywords.marks import deleted
from retag.system import limits

_HOUSEKEEPING = frozenset({"darktable", "_digikam_internal_tags_"})
# What digiKam, Lightroom and their users call the branch that holds people's names.
_PEOPLE = frozenset(
    {"people", "person", "persons", "faces", "names", "who", "family", "friends"}
    | {"personen", "leute", "menschen", "personnes", "personas", "gente", "persone", "pessoas"}
    | {"mensen", "personer", "ihmiset", "osoby", "ludzie", "lidé", "люди", "人物", "人", "사람"}
)


def interpret(lists: xmp.Lists) -> list[Keyword]:
    """The leaves of the hierarchical keywords, then the flat keywords that are not among them."""
    flat = list(filter(None, map(tidy, lists.get(xmp.SUBJECT, []))))
    paths = _paths(lists, flat)
    leaves = {fold(path[-1]) for path in paths}
    ancestors = {fold(parent) for path in paths for parent in path[:-1]}
    unconfirmed = set(map(fold, lists.get(xmp.UNCONFIRMED, [])))

    keywords = [keyword(path) for path in paths]
    for text in flat:
        if fold(text) not in leaves:
            repeat = fold(text) in ancestors
            keywords.append(Keyword(text, role=Role.ANCESTOR) if repeat else keyword((text,)))
    for found in keywords:
        if len(found.text) > limits.TAG_CHARACTERS:
            raise UnreadablePhoto(f"a keyword is over {limits.TAG_CHARACTERS:,} characters long")
    return [
        found._replace(role=Role.MACHINE)
        if found.role == Role.OWN and mark(found) in unconfirmed
        else found
        for found in distinct(keywords)
    ]


def _paths(lists: xmp.Lists, flat: list[str]) -> list[tuple[str, ...]]:
    paths = [levels(text, "|") for text in lists.get(xmp.LIGHTROOM, [])]
    # Where another field has the same keyword, a slash in digiKam's may be part of a name.
    spelled = {fold("/".join(path)) for path in paths} | {fold(t) for t in flat if "/" in t}
    others = (text for text in lists.get(xmp.DIGIKAM, []) if fold(tidy(text)) not in spelled)
    stale = {key(gone.path) for gone in deleted(lists)}
    paths += (levels(text, "/") for text in others)
    return [path for path in paths if path and key(path) not in stale]


def keyword(path: tuple[str, ...]) -> Keyword:
    """The owner's keyword, protected if it is a program's own or a person's name."""
    above = key(levels("|".join(path), "|"))[:-1]  # a flat keyword, too, may spell out a path
    protected = not _HOUSEKEEPING.isdisjoint(above[:1]) or not _PEOPLE.isdisjoint(above)
    return Keyword(path[-1], path[:-1], Role.PROTECTED if protected else Role.OWN)
