"""What each tag names: a subject, a place, a person and so on.

One fitted log-linear classifier weighs a tag's name, its branch, the photos' fields and positions,
and the owner's use of it. Only what `_certainties` lists is exempt from it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from retag.keywords import branch_kind, fold, key
from retag.tags.fitted import Measurements, weigh
from retag.tags.kinds.names import CLASSES, measure_spelling, read_kinds, votes
from retag.tags.kinds.position import borne_out
from retag.tags.kinds.usage import measure_usage
from retag.tags.library import Library
from retag.tags.markers import judges_people
from retag.tags.places.gazetteer import FAMOUS, Place
from retag.types import KINDS

SUBJECT, PLACE, PERSON, LANDMARK = map(CLASSES.index, ("subject", "place", "person", "landmark"))
SURE = 0.7
"""Below this probability a kind is called a guess."""
CAUTION = 0.3
"""This probability is enough for a person or a judgement of people, since to miss one does harm."""
UNLIKELY = 0.02
"""Is added to a name's probabilities, so that no name rules a kind out."""


class Kinds(NamedTuple):
    """An entry for each tag. `Meanings` describes the first three."""

    kinds: np.ndarray
    grounds: np.ndarray
    particular: np.ndarray
    probabilities: np.ndarray
    """m×k: those of each of the `KINDS`."""
    places: list[Place | None]
    """The gazetteer's place that the tag's photos bear out, if there is one."""
    parts: list[tuple[str, ...]]
    """The keywords of which the tag is a list, if it is one."""


class Measured(NamedTuple):
    """What was measured of m tags."""

    model: str
    """Names the weights, which differ with whether a text model read the names."""
    by_ground: dict[str, Measurements]
    """Each measurement is m×1, or m×c if it has a value for each of the `CLASSES`."""
    judging: np.ndarray
    places: list[Place | None]


def find_kinds(library: Library) -> Kinds:
    """Return each tag's kind, how sure that is, and what speaks most for it."""
    if library.classes:  # all are certainties
        count = len(library.uses)
        return classify(library, Measured("kinds", {}, np.zeros(count, bool), [None] * count))
    return classify(library, measure(library))


def classify(library: Library, found: Measured) -> Kinds:
    parts = _list_parts(library)
    weighed = {"guess": np.zeros((len(parts), len(CLASSES)))}
    weighed |= {ground: weigh(values, found.model) for ground, values in found.by_ground.items()}
    by_ground = np.array(list(weighed.values()))
    log_odds, tags = by_ground.sum(0), np.arange(len(parts))
    second, first = np.argsort(log_odds, 1)[:, -2:].T
    leads = by_ground[:, tags, first] - by_ground[:, tags, second]
    grounds = np.array(list(weighed), object)[leads.argmax(0)]

    chances = softmax(log_odds, axis=1)
    particular = chances[:, LANDMARK] + chances[:, PLACE] > chances[:, SUBJECT]
    chances[:, SUBJECT] += chances[:, LANDMARK]
    chances = chances[:, : len(KINDS)]
    grounds[chances.max(1) < SURE] = "guess"
    for tag, kind, ground in _certainties(library, found.judging, parts):
        chances[tag], grounds[tag], particular[tag] = np.equal(KINDS, kind), ground, False
    kinds = np.array(KINDS)[chances.argmax(1)]
    if usage := found.by_ground.get("use"):
        kinds[(chances[:, PERSON] > CAUTION) & (usage["people"][:, 0] > 0)] = "person"
    particular &= np.isin(kinds, ("subject", "place"))
    return Kinds(kinds, grounds.astype(str), particular, chances, found.places, parts)


def measure(library: Library) -> Measured:
    """Return all that the classifier weighs. It costs the text model a few sentences a name."""
    spelling, usage = measure_spelling(library), measure_usage(library)
    listed = spelling["listed"]
    if library.read:  # the model's reading and the lexicon count equally
        chances, judging = read_kinds(library, library.read)
        opinions = chances = (chances + listed) / (1 + listed.sum(1, keepdims=True))
    else:
        chances, judging = np.zeros(listed.shape), np.zeros(len(listed))
        opinions = listed + votes(["place"]) * (spelling["fame"] > FAMOUS)
    spelling["name"] = np.log(chances / UNLIKELY + 1)
    places = borne_out(library, chances[:, PLACE] > SURE)
    paths = library.vocabulary.levels()
    branches = votes(branch_kind(path[:-1]) for path in paths)
    by_ground = {
        "spelling": spelling,
        "branch": {
            "branch": branches,
            "siblings": _of_the_others(opinions, [key(path[:-1]) or None for path in paths]),
        },
        "fields": {"field": votes(library.named_in_fields.get(fold(path[-1])) for path in paths)},
        "position": {"borne out": np.array([bool(place) for place in places], float)[:, None]},
        "use": usage | {"like labels": _like_labels(library, opinions, branches, spelling)},
    }
    judges = (judging > CAUTION) & (usage["no people"][:, 0] == 0) & ~listed.any(1)
    return Measured("kinds" if library.read else "kinds without text", by_ground, judges, places)


def _certainties(
    library: Library, judging: np.ndarray, parts: list[tuple[str, ...]]
) -> Iterator[tuple[int, str, str]]:
    """Yield the tags whose kind is beyond doubt, with the kind and its ground. The last counts."""
    for tag, path in enumerate(library.vocabulary.levels()):
        name = library.spellings[tag]
        # A rare name may be of any language.
        if judges_people(name.text, name.language if name.frequency >= 3 else None):
            yield tag, "person", "judgement"
        elif library.classes:
            yield tag, "subject", "class"
        elif library.named_in_fields.get(fold(path[-1])) == "person":
            yield tag, "person", "fields"
        elif tag in library.addresses and not library.uses[tag]:
            yield tag, "place", "position"
        elif judging[tag]:
            yield tag, "person", "judgement"
        elif parts[tag]:
            yield tag, "group", "list"
    for ruled, kind in library.rulings.kinds.items():
        if (column := library.vocabulary.find(ruled)) is not None:
            yield column, kind, "owner"


def _of_the_others(opinions: np.ndarray, branches: list[tuple[str, ...] | None]) -> np.ndarray:
    """Return, for each tag, the mean of the m×c `opinions` of the other tags in its branch."""
    members, found = defaultdict(list), np.zeros(opinions.shape)
    for tag, branch in enumerate(branches):
        members[branch].append(tag)
    for tags in (tags for branch, tags in members.items() if branch):
        found[tags] = (opinions[tags].sum(0) - opinions[tags]) / len(tags)
    return found


def _like_labels(
    library: Library, opinions: np.ndarray, branches: np.ndarray, spelling: Measurements
) -> np.ndarray:
    """Return how like a data set the library is: large, undated, and free of places and filing."""
    noted = opinions[:, np.isin(CLASSES, ("place", "equipment", "date"))].sum(1) > SURE
    told = branches + spelling["listed"] + spelling["telling word"]
    noted |= told[:, np.isin(CLASSES, ("group", "award"))].any(1)
    uses, total = library.uses, library.uses.sum()
    likeness = np.exp(-10 * uses[noted].sum() / max(total, 1)) * total / (total + 20)
    return np.full((len(uses), 1), likeness * (not library.occasions.are_known))


def _list_parts(library: Library) -> list[tuple[str, ...]]:
    """Return the parts of each name that lists at least two keywords which also occur elsewhere."""
    split = [
        tuple(filter(None, map(str.strip, re.split(r"[,;，；、]", path[-1]))))
        for path in library.vocabulary.paths
    ]
    uses = Counter(part for parts in split for part in set(map(fold, parts)))
    return [parts if sum(uses[fold(part)] > 1 for part in parts) > 1 else () for parts in split]
