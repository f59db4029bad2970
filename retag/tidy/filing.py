"""Finds a place in a hierarchy for each flat keyword.

The owner's own hierarchy comes first, then a keyword list. Only where there is neither are keywords
filed under a few plain branches. A keyword that fits nowhere with confidence stays where it is.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from scipy import sparse

from retag.keywords import branch_kind, clean_text, fold
from retag.system.blocks import blocks
from retag.tags import lexicon
from retag.tags.language import ENGLISH, detect_language
from retag.tags.listed import ListedKeyword, ListIndex
from retag.tags.vocabulary import SEPARATOR
from retag.tags.word_forms import same_word
from retag.tidy.evidence import Evidence
from retag.tidy.flattened import recover_parents
from retag.tidy.inventory import ancestors_of, leaf_of, parent_of

FEWEST_FILED = 3
"""An owner has a hierarchy once so many keywords stand in one, apart from people's names."""
NEIGHBOURS, RUNNER_UP = 4, 0.08
"""So many of the names most like a keyword vote on its branch, if they are this near the first."""
KINDRED, RELATED = 0.6, 0.5
"""At the first likeness most of their votes decide. Down to the second, all must agree."""
KIND_BRANCHES = {"place": "Places", "event": "Events", "equipment": "Equipment", "date": "Dates"}


class Filed(NamedTuple):
    path: str
    """The keyword's new full name."""
    reason: str


def file_keywords(
    evidence: Evidence, leaders: dict[int, int], listed: list[ListedKeyword]
) -> dict[int, Filed]:
    """Return where the flat keywords go.

    `leaders` has the keyword into which each duplicate is merged.
    """
    names = evidence.names
    branches = {branch for name in names for branch in ancestors_of(name)}
    flat = {
        keyword
        for keyword, name in enumerate(names)
        if not parent_of(name) and name not in branches and keyword not in leaders
    }
    filed_by_owner = [k for k, name in enumerate(names) if parent_of(name) and k not in leaders]
    subjects = [keyword for keyword in filed_by_owner if not evidence.protected[keyword]]
    has_hierarchy = len(subjects) >= FEWEST_FILED
    people = {keyword for keyword in flat if evidence.protected[keyword]}
    parents = recover_parents(evidence, _merged(evidence, leaders), flat - people)

    filed = _file_people(evidence, people, filed_by_owner)
    rest = flat - people
    # A list that was asked for also takes what the owner's own hierarchy has no place for.
    if has_hierarchy:
        filed |= _by_owner(evidence, rest - parents.keys(), subjects)
    if listed:
        filed |= _by_list(evidence, rest - filed.keys(), listed, parents)
    elif not has_hierarchy:
        filed |= _by_plain_branches(evidence, rest - parents.keys(), set(parents.values()))
    filed = _with_owners_roots(
        evidence, filed, leaders, {clean_text(own.path[0]) for own in listed}
    )
    filed = {key: own for key, own in filed.items() if own.reason or key not in parents}

    def path_of(keyword: int) -> str:
        if keyword in filed or keyword not in parents:
            return filed[keyword].path if keyword in filed else names[keyword]
        return path_of(parents[keyword]) + SEPARATOR + names[keyword]

    recovered = {
        child: Filed(path_of(child), f"its photos also have {evidence.texts[parent]}")
        for child, parent in parents.items()
    }
    # A keyword cannot take the name of a duplicate that is merged into it.
    merged = {(leader, fold(names[keyword])) for keyword, leader in leaders.items()}
    return {
        keyword: own
        for keyword, own in (recovered | filed).items()
        if keyword in flat
        and own.path != names[keyword]
        and (fold(own.path) == fold(names[keyword]) or (keyword, fold(own.path)) not in merged)
    }


def _merged(evidence: Evidence, leaders: dict[int, int]) -> sparse.csc_array:
    """Return the pictures × keywords matrix as it will be after the merges."""
    count = len(evidence.names)
    cells = np.arange(count), [leaders.get(own, own) for own in range(count)]
    joining = sparse.csr_array((np.ones(count, np.float32), cells), shape=(count, count))
    return sparse.csc_array((evidence.library.given @ joining) > 0, dtype=np.float32)


def _under(branch: str, evidence: Evidence, keyword: int, reason: str) -> Filed:
    return Filed(branch + SEPARATOR + evidence.texts[keyword], reason)


def _sure_kind(evidence: Evidence, keyword: int) -> str | None:
    return None if evidence.kinds.grounds[keyword] == "guess" else evidence.kinds.kinds[keyword]


def _file_people(evidence: Evidence, people: set[int], filed: list[int]) -> dict[int, Filed]:
    """File the flat names on faces under the owner's branch for people, or a new one."""
    roots = (evidence.names[own].partition(SEPARATOR)[0] for own in filed)
    own_branches = Counter(root for root in roots if branch_kind([root]) == "person")
    branch = max(own_branches, key=own_branches.__getitem__, default=_plain(evidence, "People"))
    on_faces = (own for own in people if evidence.kinds.grounds[own] == "fields")
    return {own: _under(branch, evidence, own, "the name of a face") for own in on_faces}


def _by_owner(evidence: Evidence, keywords: set[int], filed: list[int]) -> dict[int, Filed]:
    """File keywords beside the owner's filed ones that mean something alike, or are of the same
    kind.
    """
    homes = {}
    for kind in KIND_BRANCHES:
        parents = [
            parent_of(evidence.names[own]) for own in filed if _sure_kind(evidence, own) == kind
        ]
        roots = Counter(parent.partition(SEPARATOR)[0] for parent in parents)
        if roots and (root := max(roots, key=roots.__getitem__)):
            in_root = [own for own in parents if own.partition(SEPARATOR)[0] == root]
            homes[kind] = _kind_branch(_common_branch(in_root), kind)
    found = _by_kind(evidence, keywords, homes)
    if evidence.meanings is not None:
        alike = [own for own in filed if evidence.kinds.kinds[own] == "subject"]
        examples = [evidence.names[own] for own in alike]
        found |= _beside(evidence, keywords, examples, evidence.meanings[alike])
    return found


def _kind_branch(branch: str, kind: str) -> str:
    """Return the branch under which keywords of this kind belong.

    `Places|France` may hold all places so far, and a new one still belongs under `Places`.
    """
    named = (own for own in (branch, *ancestors_of(branch)) if branch_kind([leaf_of(own)]) == kind)
    return next(named, "" if kind == "place" else branch)


def _by_list(
    evidence: Evidence, keywords: set[int], listed: list[ListedKeyword], parents: dict[int, int]
) -> dict[int, Filed]:
    """File keywords at the list's keyword of the same name, or else beside those that mean
    something alike.
    """
    index = ListIndex(listed, evidence.library.language)
    names = list(dict.fromkeys(own.full_name for own in listed if not own.is_category))
    vectors = evidence.read(names, detect_language(map(leaf_of, names)))
    found = {}
    for keyword in sorted(keywords):
        matches = index.find(evidence.texts[keyword])
        if evidence.kinds.grounds[keyword] in ("position", "fields"):  # the town Bath is no bath
            kind = evidence.kinds.kinds[keyword]
            matches = [own for own in matches if branch_kind(own.split(SEPARATOR)[:-1]) == kind]
        if len(matches) > 1 and vectors is not None:
            matches = [_best_shown(evidence, keyword, matches, names, vectors)]
        if len(matches) == 1:
            found[keyword] = Filed(matches[0], "as in the keyword list")
    homes: dict[str, str] = {}
    for own in sorted(listed, key=lambda own: len(own.path)):
        if (named := branch_kind([clean_text(own.path[-1])])) in KIND_BRANCHES and len(
            own.path
        ) == 1:
            homes.setdefault(str(named), own.full_name)
    rest = keywords - found.keys() - parents.keys()
    found |= _by_kind(evidence, rest, homes)
    if vectors is not None:
        is_subject = [branch_kind(own.split(SEPARATOR)[:-1]) in (None, "subject") for own in names]
        examples = [name for name, wanted in zip(names, is_subject, strict=True) if wanted]
        found |= _beside(evidence, rest, examples, evidence.as_meanings(vectors[is_subject]))
    return found


def _best_shown(
    evidence: Evidence, keyword: int, matches: list[str], names: list[str], vectors: np.ndarray
) -> str:
    """Return the one of a name's places in a list whose neighbours its photos show best."""

    def shown(match: str) -> float:
        parent = parent_of(match)
        family = [parent in (own, parent_of(own)) for own in names]
        return evidence.rank(keyword, vectors[family].mean(0))

    return max(matches, key=shown)


def _by_plain_branches(
    evidence: Evidence, keywords: set[int], recovered: set[int]
) -> dict[int, Filed]:
    """File keywords under plain branches, by kind and by meaning.

    One of the `recovered` parents may be the branch for a kind.
    """
    homes = {kind: _plain(evidence, name) for kind, name in KIND_BRANCHES.items()}
    for name in sorted(evidence.names[own] for own in recovered & keywords):
        if (kind := branch_kind([name])) in homes:
            homes[str(kind)] = name
    found = _by_kind(evidence, keywords, homes)
    if (meanings := evidence.subject_meanings) is not None:
        examples = [
            _plain(evidence, own.heading) + SEPARATOR + own.name for own in lexicon.subjects()
        ]
        found |= _beside(evidence, keywords, examples, meanings)
    return found


def _by_kind(evidence: Evidence, keywords: set[int], homes: dict[str, str]) -> dict[int, Filed]:
    """File keywords under the branch that `homes` has for their kind."""
    reasons = {"place": "a place", "event": "an event", "date": "a date"}
    return {
        keyword: _under(homes[kind], evidence, keyword, f"it names {reasons.get(kind, kind)}")
        for keyword in keywords
        if (kind := _sure_kind(evidence, keyword)) and homes.get(kind)
    }


def _beside(
    evidence: Evidence, keywords: set[int], examples: list[str], meanings: np.ndarray
) -> dict[int, Filed]:
    """File each subject in the branch of the `examples` most like it."""
    own_meanings = evidence.meanings
    assert own_meanings is not None
    subjects = sorted(own for own in keywords if evidence.kinds.kinds[own] == "subject")

    def found() -> Iterator[tuple[int, Filed]]:
        for block in blocks(len(subjects) if examples else 0, 1024):
            likeness = own_meanings[subjects[block]] @ meanings.T
            for keyword, own in zip(subjects[block], likeness, strict=True):
                nearest = np.argsort(-own, kind="stable")[:NEIGHBOURS]
                best = own[nearest[0]]
                voters = [examples[at] for at in nearest if own[at] > best - RUNNER_UP]
                if best <= KINDRED:
                    voters = [examples[at] for at in nearest]
                parents = [parent_of(name) or name for name in voters]
                branch = _usual_branch(parents) if best > KINDRED else _common_branch(parents)
                is_close = branch in (parents[0], parent_of(parents[0]))
                if best > RELATED and branch and is_close:
                    alike = leaf_of(voters[0])
                    is_itself = fold(alike) == fold(evidence.texts[keyword])
                    reason = "by its meaning" if is_itself else f"akin to {alike}"
                    yield keyword, _under(branch, evidence, keyword, reason)

    return dict(found())


def _usual_branch(branches: list[str]) -> str:
    """Return the deepest branch that holds the first of these, and most of them; empty if none
    does.
    """
    held = Counter(own for branch in branches for own in (branch, *ancestors_of(branch)))
    chain = (branches[0], *ancestors_of(branches[0]))
    return next((own for own in chain if held[own] > len(branches) / 2), "")


def _common_branch(branches: list[str]) -> str:
    """Return the deepest branch that is, or stands above, each of these; empty if there is none."""
    chains = [{branch, *ancestors_of(branch)} for branch in branches]
    return max(set.intersection(*chains), key=len, default="")


def _with_owners_roots(
    evidence: Evidence, filed: dict[int, Filed], leaders: dict[int, int], listed: set[str]
) -> dict[int, Filed]:
    """Return the filing, with top-level branches spelled as the owner spells them.

    A flat keyword that names a new top-level branch becomes that branch, and stays flat.

    The branch takes the owner's spelling, unless it is one of the `listed` names.
    """
    roots = {own.path.partition(SEPARATOR)[0] for own in filed.values() if parent_of(own.path)}
    flat = [keyword for keyword, name in enumerate(evidence.names) if not parent_of(name)]
    language, spelled, staying = evidence.library.language, {}, {}
    for root in sorted(roots):
        is_free = root not in listed and root not in evidence.numbers
        alike = (own for own in flat if fold(evidence.names[own][:1]) == fold(root[:1]))
        for keyword in alike:
            name, leader = evidence.names[keyword], leaders.get(keyword, keyword)
            is_named = fold(name) == fold(root)
            if root in listed and fold(evidence.names[leader]) == fold(root):
                staying[leader] = Filed(root, "as in the keyword list")
            elif is_named or (is_free and same_word(name, root, language)):
                spelled[root] = evidence.names[leader]
                staying[leader] = Filed(evidence.names[leader], "")

    def respelled(path: str) -> str:
        root, separator, rest = path.partition(SEPARATOR)
        return spelled.get(root, root) + separator + rest

    return {key: own._replace(path=respelled(own.path)) for key, own in filed.items()} | staying


def _plain(evidence: Evidence, english: str) -> str:
    """Return the name of a plain branch in the library's language, if retag has it."""
    names = _plain_branches()
    own = names.get(evidence.library.language, names[ENGLISH])
    return dict(zip(names[ENGLISH], own, strict=True)).get(english, english)


@cache
def _plain_branches() -> dict[str, list[str]]:
    lines = files(__package__).joinpath("branches.txt").read_text(encoding="utf-8").splitlines()
    named = (line.partition(": ") for line in lines if not line.startswith("#"))
    return {language: names.split(", ") for language, _, names in named}
