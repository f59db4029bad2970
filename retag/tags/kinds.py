"""What each tag names: a subject, a place, a person and so on.

The first of these that knows a tag decides: the owner's ruling, a judgement of people, a data set's
classes, the tag's branch, the photos' own fields, the lexicon, where its photos were taken, and
what its name means to the model and the gazetteer.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from retag.keywords import branch_kind, fold, key
from retag.tags.classifier import JUDGEMENT, QUALITY, THING, classify_names
from retag.tags.language import ENGLISH
from retag.tags.library import Library
from retag.tags.markers import is_branch_name, judges_people, listed_kind
from retag.tags.places.gazetteer import Place, load_gazetteer
from retag.tags.places.naming import borne_out
from retag.tags.spelling import Spelling
from retag.types import KINDS

SURE = 0.7
"""Below this probability, a name's kind is a guess that its examples can overturn."""
JUDGING = 0.3
"""A name is taken for a judgement of people at this probability, since to miss one does harm."""
HARDLY_A_WORD = 1.5
"""On the Zipf scale."""
SIBLINGS, ALIKE = 3, 0.75
"""A branch has a kind if it holds so many tags, and such a share of them are of that kind."""
FEWEST_CLASSES, NEARLY_ALL = 20, 0.95


class Kinds(NamedTuple):
    """An entry for each tag, as `Meanings` describes them."""

    kinds: np.ndarray
    grounds: np.ndarray
    places: list[Place | None]
    """The gazetteer's place that the tag's photos bear out, if there is one."""
    sureness: np.ndarray
    particular: np.ndarray
    parts: list[tuple[str, ...]]


def find_kinds(library: Library) -> Kinds:
    """Return each tag's kind, and how that is known.

    It costs the model about one sentence a name.
    """
    vocabulary, spellings, gazetteer = library.vocabulary, library.spellings, load_gazetteer()
    chances, was_read = classify_names(library)
    depictable = chances[:, [THING, QUALITY]].sum(1)
    by_kind = np.column_stack([depictable, chances[:, 1 : len(KINDS)]])
    kinds = np.array(KINDS, object)[by_kind.argmax(1)]
    sure = (by_kind.max(1) > SURE) & (was_read or kinds != "subject")
    grounds = np.where(sure, "name", "guess").astype(object)
    if was_read:
        coined = np.array([_is_coined(own) for own in spellings], bool) & (library.uses > 0)
        kinds[coined & ~sure & (kinds == "subject")] = "other"

    listed = [_listed_kind(own) for own in spellings]
    for tag, (path, kind) in enumerate(zip(vocabulary.levels(), listed, strict=True)):
        if found := _evident_kind(path, kind, library):
            kinds[tag], grounds[tag] = found
        elif kind and kinds[tag] != "subject":
            kinds[tag], grounds[tag] = "subject", "guess"
        if kind == "quality" and not was_read and grounds[tag] == "guess":
            grounds[tag] = "quality"
    _follow_siblings(kinds, grounds, library)
    places = borne_out(
        gazetteer, library.namesakes, library.given, library.points, kinds == "place"
    )
    located = np.array([own is not None for own in places], bool)
    located &= np.isin(grounds, ("name", "guess")) & np.array(
        [own in (None, "place") for own in listed], bool
    )
    kinds[located], grounds[located] = "place", "position"
    vague = (depictable < 0.5) | (kinds == "other")
    filing = _are_parents(library, kinds) & vague & np.isin(grounds, ("name", "guess"))
    kinds[filing], grounds[filing] = "group", "filing"

    unlisted = np.array([own is None for own in listed], bool)
    strays = _are_among_classes(library, kinds) & unlisted & np.isin(grounds, ("name", "guess"))
    kinds[strays], grounds[strays] = "subject", "guess"

    if library.classes:
        kinds[:], grounds[:] = "subject", "class"
    judging = (chances[:, JUDGEMENT] > JUDGING) & unlisted
    judging &= np.isin(grounds, ("name", "guess", "class"))
    judging |= np.array([_is_listed_judgement(own) for own in spellings], bool)
    kinds[judging], grounds[judging] = "person", "judgement"
    for name, kind in library.rulings.kinds.items():
        if (ruled := vocabulary.find(name)) is not None:
            kinds[ruled], grounds[ruled] = kind, "owner"
    return Kinds(
        kinds.astype(str),
        grounds.astype(str),
        places,
        by_kind.max(1),
        np.zeros(len(kinds), bool),
        [()] * len(kinds),
    )


def _is_coined(spelling: Spelling) -> bool:
    """Return whether the name is one word that no language has, such as a club's name."""
    is_one_word = spelling.language == ENGLISH and len(spelling.text.split()) == 1
    return is_one_word and max(spelling.frequencies.values(), default=0) < HARDLY_A_WORD


def _listed_kind(spelling: Spelling) -> str | None:
    """Return the lexicon's kind for a name, if it holds in the name's language.

    The lexicon is mostly English, and `art` or `most` mean other things in other languages.
    """
    kind = listed_kind(spelling.text)
    return None if kind == "other" and spelling.language != ENGLISH else kind


def _is_listed_judgement(spelling: Spelling) -> bool:
    """Return whether the lexicon lists the name as a judgement of people.

    A name that is no word of its own language may be one of any other.
    """
    is_word = spelling.frequencies.get(spelling.language, 0) >= 3
    return judges_people(spelling.text, spelling.language if is_word else None)


def _evident_kind(
    path: tuple[str, ...], listed: str | None, library: Library
) -> tuple[str, str] | None:
    """Return the kind and its ground, if the branch, the fields or the lexicon tell it."""
    kind = branch_kind(path[:-1])
    is_kind_of_place = (kind, listed) == ("place", "subject")  # `Places|Beach` is on no map
    if kind not in (None, "subject") and not is_kind_of_place:
        return str(kind), "branch"
    if kind := library.named_in_fields.get(fold(path[-1])):
        return kind, "fields"
    if listed == "group" or (len(path) == 1 and is_branch_name(path[0])):
        return "group", "filing"
    if listed in ("subject", "quality"):
        return None
    return (listed, "name") if listed else None


def _follow_siblings(kinds: np.ndarray, grounds: np.ndarray, library: Library) -> None:
    """Gives a branch's usual kind to all tags in it, so that a branch is known in any language."""
    branches = defaultdict(list)
    for tag, path in enumerate(library.vocabulary.levels()):
        if len(path) > 1 and branch_kind(path[:-1]) != "subject":
            branches[key(path[:-1])].append(tag)
    for tags in branches.values():
        found = kinds[tags].tolist()
        usual = max(KINDS, key=found.count)
        enough = found.count(usual) >= max(SIBLINGS, ALIKE * len(found))
        if enough and usual not in ("subject", "other"):
            kinds[tags], grounds[tags] = usual, "branch"


def _are_parents(library: Library, kinds: np.ndarray) -> np.ndarray:
    """Return which tags are used as an export leaves a parent: always, and only, with one of its
    children.

    Places are left out, since a country is used in just that way with its towns.
    """
    given, uses = library.given, library.uses
    parents = np.zeros(len(kinds), bool)
    possible = np.flatnonzero((uses >= 4 * SIBLINGS) & np.isin(kinds, ("subject", "other")))
    together = (given.T @ given[:, possible]).tocsc()
    for column, tag in enumerate(possible.tolist()):
        span = slice(together.indptr[column], together.indptr[column + 1])
        others, shared = together.indices[span], together.data[span]
        within = (shared == uses[others]) & (shared >= 3) & (uses[others] < 0.9 * uses[tag])
        if len(children := others[within]) >= SIBLINGS:
            parents[tag] = len(np.unique(given[:, children].indices)) >= 0.95 * uses[tag]
    return parents


def _are_among_classes(library: Library, kinds: np.ndarray) -> np.ndarray:
    """Return which names of people or of nothing stand in a list of subjects that has one to a
    photo.

    Among fifty dishes, one to a photo, `Madeleine` is a cake.
    """
    tags_per_picture = np.bincount(library.given.indices)
    is_list = (
        len(kinds) >= FEWEST_CLASSES
        and np.mean(kinds == "subject") >= NEARLY_ALL
        and np.sum(tags_per_picture > 1) < 0.2 * np.count_nonzero(tags_per_picture)
    )
    usual = np.zeros(len(kinds), bool)
    for tag in np.flatnonzero(np.isin(kinds, ("person", "other")) & is_list).tolist():
        alone = tags_per_picture[library.pictures_of(tag)] == 1
        usual[tag] = 2 * alone.sum() > len(alone)
    return usual
