"""Finds a place in a hierarchy for the flat keywords of which that is surely known.

A keyword goes where a keyword list has it. Otherwise a place goes under a larger one, and a keyword
of a plain category, such as an animal or a camera, goes under the branch for that category.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from retag.keywords import branch_kind, branch_name, fold
from retag.tags import lexicon
from retag.tags.language import ENGLISH
from retag.tags.library import Library
from retag.tags.listed import ListedKeyword, ListIndex
from retag.tags.places.gazetteer import load_gazetteer
from retag.tags.vocabulary import SEPARATOR, ancestors_of, leaf_of, parent_of
from retag.tags.word_forms import same_word
from retag.tidy.facts import KeywordFacts

KINDS = {"place": "a place", "equipment": "equipment", "date": "a date", "person": "a face"}
HEADINGS = ("Animals", "Plants", "Food and drink", "Buildings", "Vehicles")
SCENERY = ("forest", "garden")
"""The common subjects under these headings are kinds of them, except for the scenery."""
AS_LISTED = "as in the keyword list"
SURE_KIND, EVERYDAY = 0.9, 4.3
"""A kind needs this probability. A word that is commoner than that on the Zipf scale has many
senses, as `raw` and `Dutch` do, and counts only if the gazetteer has it."""
SAME_SUBJECT, SHOWN = 0.8, 0.7
"""A name needs this likeness to a common subject, and its photos must rank this high under it."""
FEWEST_FILED = 3
"""An owner who has filed so many keywords of a category has a place for it."""


class Filed(NamedTuple):
    path: str
    """The keyword's new full name."""
    reason: str


def file_keywords(
    facts: KeywordFacts, merges: Mapping[int, int], listed: list[ListedKeyword]
) -> dict[int, Filed]:
    """Return where the flat keywords go. `merges` has the keyword that each duplicate joins."""
    names, library = facts.names, facts.library
    branches = {branch for name in names for branch in ancestors_of(name)}
    flat = {
        keyword
        for keyword, name in enumerate(names)
        if not parent_of(name) and name not in branches and keyword not in merges
    }
    # A keyword cannot take the name of a duplicate that is merged into it.
    taken = {(leader, fold(names[keyword])) for keyword, leader in merges.items()}
    filed = {
        keyword: new
        for keyword, new in _as_listed(facts, flat - facts.protected, listed)
        if (keyword, fold(new.path)) not in taken
    }
    if library.classes:
        return filed
    categories = dict(_categories(facts))
    members = defaultdict(list)
    for keyword, category in categories.items():
        members[category].append(keyword)
    homes = {name: _home(facts, name, found, merges, listed) for name, found in members.items()}
    places = {k for k in members["place"] if merges.get(k) not in flat and library.namesakes[k]}

    def place_of(keyword: int) -> Filed:
        keyword = merges.get(keyword, keyword)
        name, category = names[keyword], categories.get(keyword, "")
        if keyword in filed or keyword not in flat or name in homes.values():
            return filed.get(keyword, Filed(name, ""))
        if keyword in places and (above := _larger_place(library, keyword, places)) is not None:
            return Filed(place_of(above).path + SEPARATOR + name, f"it lies in {names[above]}")
        if home := homes.get(category):
            reason = f"it names {KINDS[category]}" if category in KINDS else "by name and photos"
            return Filed(home + SEPARATOR + name, reason)
        return Filed(name, "")

    return {keyword: new for keyword in flat if (new := place_of(keyword)).path != names[keyword]}


def _as_listed(
    facts: KeywordFacts, keywords: set[int], listed: list[ListedKeyword]
) -> Iterator[tuple[int, Filed]]:
    """Yield the keywords that the list has in just one place. The town of Bath is no bath."""
    index = ListIndex(listed, facts.library.language)
    for keyword in keywords if listed else ():
        matches = index.find(facts.names[keyword])
        if facts.kinds.kinds[keyword] == "place":
            matches = [path for path in matches if branch_kind(path.split(SEPARATOR)) == "place"]
        if len(matches) == 1:
            yield keyword, Filed(matches[0], AS_LISTED)


def _categories(facts: KeywordFacts) -> Iterator[tuple[int, str]]:
    """Yield each keyword whose category is sure, with that category."""
    kinds, library, subjects = facts.kinds, facts.library, lexicon.subjects()
    for keyword, kind in enumerate(kinds.kinds.tolist()):
        if keyword in facts.protected or kind == "person":
            if library.named_in_fields.get(fold(leaf_of(facts.names[keyword]))) == "person":
                yield keyword, "person"
        elif kind in KINDS and kinds.probabilities[keyword].max() > SURE_KIND:
            name = library.spellings[keyword]
            is_everyday = len(name.words) == 1 and name.frequency > EVERYDAY
            if not is_everyday or (kind == "place" and library.namesakes[keyword]):
                yield keyword, kind
        elif kind == "subject" and (likeness := library.likeness):
            alike = likeness.to_subjects[keyword]
            nearest, heading, _ = subjects[alike.argmax()]
            if alike.max() > SAME_SUBJECT and heading in HEADINGS and nearest not in SCENERY:
                [rank] = likeness.ranks(likeness.names[keyword], *library.examples_of([keyword]))
                if rank > SHOWN:
                    yield keyword, heading


def _home(
    facts: KeywordFacts,
    category: str,
    members: list[int],
    merges: Mapping[int, int],
    listed: list[ListedKeyword],
) -> str:
    """Return the branch for a category: a listed one or a keyword that is named so, or a new one.

    It is empty where the owner files the category under branches of other names, such as `Pets`.
    """
    library = facts.library
    usual = {code: branch_name(category, code) for code in (library.language, ENGLISH)}
    branches = Counter(branch for name in facts.names for branch in ancestors_of(name))
    # An export that flattens `locations|Paris` leaves `locations` on the photos of all places.
    covered = len(np.unique(library.given[:, members].indices))
    flattened = (facts.names[k] for k in np.flatnonzero(2 * library.uses > covered))
    parents = {*branches, *flattened, *(keyword.full_name for keyword in listed)}

    def is_named(name: str) -> bool:
        if name in parents and branch_kind([leaf_of(name)]) == category:
            return True
        return any(same_word(leaf_of(name), word, code) for code, word in usual.items())

    by_uses = (merges.get(k, k) for k in np.argsort(-library.uses, kind="stable").tolist())
    found = [name for name, _ in branches.most_common()]
    found += [*(keyword.full_name for keyword in listed), *(facts.names[k] for k in by_uses)]
    if home := min(filter(is_named, found), key=lambda name: name.count(SEPARATOR), default=""):
        leaders = {fold(facts.names[keyword]): leader for keyword, leader in merges.items()}
        return facts.names[leaders[fold(home)]] if fold(home) in leaders else home
    # The library's paths lack the parents that retag proposed.
    filed = sum(len(library.vocabulary.paths[keyword]) > 1 for keyword in members)
    return "" if filed >= FEWEST_FILED else usual[library.language]


def _larger_place(library: Library, keyword: int, places: set[int]) -> int | None:
    """Return the narrowest of `places` that holds a place, and that most of its photos have too."""
    uses, namesakes, contains = library.uses, library.namesakes, load_gazetteer().contains
    usual = places & set(np.flatnonzero(2 * library.shared_with(keyword) > uses[keyword]).tolist())
    level = {place: namesakes[place][0].level for place in (keyword, *usual)}
    for above in sorted(usual, key=lambda place: (-level[place], place)):
        is_larger = (uses[above], -level[above]) > (uses[keyword], -level[keyword])
        if is_larger and any(contains(namesakes[above][0], place) for place in namesakes[keyword]):
            return above
    return None
