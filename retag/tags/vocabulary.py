"""From keywords as they were typed to the tags that are learned."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from retag.keywords import Keyword, Role, fold, levels
from retag.settings import USUAL_USES

if TYPE_CHECKING:
    from scipy import sparse

TagPath = tuple[str, ...]
SEPARATOR = "|"
MOST_HINTS = 1500
SHORT_LIST = 500
"""By default a tag needs `USUAL_USES`; or fewer, as long as the vocabulary stays this short."""

_fold = lru_cache(maxsize=2**20)(fold)


@lru_cache(maxsize=2**16)
def full_name(keyword: Keyword) -> str:
    """Return the keyword's whole path, as in `Animals|dog`, with no space around the bars."""
    return SEPARATOR.join(levels(SEPARATOR.join(keyword.path), SEPARATOR)) or keyword.text


def leaf_of(name: str) -> str:
    """Return the last level of a keyword's full name."""
    return name.rpartition(SEPARATOR)[2] or name


def parent_of(name: str) -> str:
    """Return the full name of a keyword's parent; empty at the top level."""
    return name.rpartition(SEPARATOR)[0]


def ancestors_of(name: str) -> list[str]:
    """Return the full names of the branches above a keyword, the nearest first."""
    ancestors = []
    while name := parent_of(name):
        ancestors.append(name)
    return ancestors


def with_branches(names: Iterable[str]) -> set[str]:
    """Return the full names, and those of all branches above them."""
    return {branch for name in names for branch in (name, *ancestors_of(name))}


class Vocabulary:
    """The m tags, in column order. A tag is known by its leaf unless two parents share that."""

    def __init__(
        self, names: Sequence[str], paths: Sequence[TagPath], aliases: Mapping[str, int] = {}
    ) -> None:
        self.names = list(names)
        """The leaf, or `parent|leaf` where the leaf alone would not say which tag is meant."""
        self.paths = list(paths)
        """The spelling and the place in the hierarchy that the owner uses most."""
        self.aliases = dict(aliases)
        """The column for each folded keyword that a keyword list has under another name."""
        self._columns = self.aliases | {_fold(name): column for column, name in enumerate(names)}
        self._shared = {_fold(p[-1]) for n, p in zip(names, paths, strict=True) if n != p[-1]}

    def __len__(self) -> int:
        return len(self.names)

    def levels(self) -> list[TagPath]:
        """Return the paths, also those that a flat keyword spells out."""
        return [levels(SEPARATOR.join(path), SEPARATOR) or path for path in self.paths]

    def find(self, name: str) -> int | None:
        return self._columns.get(_fold(name))

    def column(self, keyword: Keyword) -> int | None:
        shared = _fold(keyword.text) in self._shared
        return self.find(SEPARATOR.join(keyword.path) if shared else keyword.text)

    def marks(self, pictures: Sequence[Sequence[Keyword]], *roles: Role) -> "sparse.csr_array":
        """Return pictures × tags: 1 where a picture has the tag in one of `roles`, or in any."""
        from scipy import sparse

        column = cache(lambda word: self.column(word) if word.role in (roles or Role) else None)
        cells = {(row, column(word)) for row, words in enumerate(pictures) for word in words}
        found = np.array([cell for cell in cells if cell[1] is not None], np.int32).reshape(-1, 2)
        shape = len(pictures), len(self)
        return sparse.csr_array((np.ones(len(found), np.float32), tuple(found.T)), shape)


def build_vocabulary(
    pictures: Sequence[Sequence[Keyword]],
    min_uses: int | None,
    listed: Sequence[str] | None = None,
    allow: Sequence[str] | None = None,
    deny: Sequence[str] = (),
    also: Sequence[str] = (),
    aliases: Mapping[str, str] = {},
) -> Vocabulary:
    """Return the `listed` tags, or else those on `min_uses` pictures by their uses; then `also`
    these.

    `aliases` has the listed tag that each of some other keywords counts for, by its folded text.
    """
    keywords = Counter(keyword for picture in pictures for keyword in picture)
    keys = tag_keys(keywords)
    uses = Counter(
        key for picture in pictures for key in {keys[k] for k in picture if k.role == Role.OWN}
    )
    spellings: defaultdict[str, Counter[TagPath]] = defaultdict(Counter)
    for keyword, times in keywords.items():
        spellings[keys[keyword]][keyword.path] += times
    paths = {key: _usual_path(spelled) for key, spelled in spellings.items()}

    named: dict[str, list[str]] = {}
    if listed is None:
        min_uses = min_uses or _least_uses(uses)
        chosen = sorted((k for k in uses if uses[k] >= min_uses), key=lambda k: (-uses[k], k))
    else:
        named = _listed_keys(listed, paths)
        chosen = [key for found in named.values() for key in found]
        _file_as_listed(named, paths)
    more = _listed_keys([word for word in also if fold(word) not in aliases], paths)
    chosen = list(dict.fromkeys(chosen + [key for found in more.values() for key in found]))
    barred = {keys[keyword] for keyword in keywords if keyword.role == Role.PROTECTED}
    allowed, denied = _matcher(allow or ()), _matcher(deny)
    chosen = [
        key
        for key in chosen
        if key not in barred
        and "\0" not in key  # HDF5 cannot store it
        and not denied(paths[key])
        and (allow is None or allowed(paths[key]))
    ]
    names = [
        paths[key][-1] if _fold(paths[key][-1]) == key else SEPARATOR.join(paths[key])
        for key in chosen
    ]
    columns = {key: column for column, key in enumerate(chosen)}
    standing_for = {
        alias: columns[found[0]]
        for alias, word in sorted(aliases.items())
        if alias not in columns and (found := named.get(word)) and found[0] in columns
    }
    return Vocabulary(names, [paths[key] for key in chosen], standing_for)


def _least_uses(uses: Counter[str]) -> int:
    commonest = uses.most_common(SHORT_LIST + 1)
    return min(commonest[-1][1] + 1, USUAL_USES) if len(commonest) > SHORT_LIST else 1


def build_hints(pictures: Sequence[Sequence[Keyword]], vocabulary: Vocabulary) -> list[str]:
    """Return the owner's commonest other tags, folded. They are clues to the vocabulary's."""
    unlisted = {
        keyword: _fold(keyword.text)
        for keyword in {keyword for picture in pictures for keyword in picture}
        if keyword.role == Role.OWN and vocabulary.column(keyword) is None
    }
    uses = Counter(
        key for words in pictures for key in {unlisted[k] for k in words if k in unlisted}
    )
    usable = (key for key in uses if "\0" not in key)
    return sorted(usable, key=lambda key: (-uses[key], key))[:MOST_HINTS]


def tag_keys(keywords: Iterable[Keyword]) -> dict[Keyword, str]:
    """Return each keyword's tag, folded: its leaf, or its path if two parents share the leaf."""
    places = defaultdict(set)
    for keyword in keywords:
        if keyword.parents:
            places[_fold(keyword.text)].add(_fold(SEPARATOR.join(keyword.parents)))
    return {
        k: _fold(SEPARATOR.join(k.path) if len(places[_fold(k.text)]) > 1 else k.text)
        for k in keywords
    }


def _usual_path(spelled: Counter[TagPath]) -> TagPath:
    leaves: Counter[str] = Counter()
    places: Counter[TagPath] = Counter()
    for path, times in spelled.items():
        leaves[path[-1]] += times
        places[path[:-1]] += times
    place = min(places, key=lambda parents: (-places[parents], -len(parents), parents))
    return (*place, min(leaves, key=lambda leaf: (-leaves[leaf], leaf)))


def _names_of(path: TagPath) -> set[str]:
    return {_fold(path[-1]), _fold(SEPARATOR.join(path))}


def _matcher(words: Iterable[str]) -> Callable[[TagPath], bool]:
    """Tells whether one of the words names a tag. `Animals|dog` names a flat `dog` too."""
    names = set(map(fold, words))
    flat = names | set(map(leaf_of, names))
    return lambda path: not (names if len(path) > 1 else flat).isdisjoint(_names_of(path))


def _file_as_listed(named: Mapping[str, list[str]], paths: dict[str, TagPath]) -> None:
    """Give each of the owner's flat keywords the parents that the list has for it."""
    for word, keys in named.items():
        for key in keys:
            if len(paths[key]) == 1 and SEPARATOR not in paths[key][0]:
                paths[key] = (*levels(word, SEPARATOR)[:-1], *paths[key])


def _listed_keys(listed: Sequence[str], paths: dict[str, TagPath]) -> dict[str, list[str]]:
    """Return the tags that each word of a list names. A word that no photo carries joins `paths`.

    `Animals|dog` names the owner's `dog`, wherever that stands, or else puts a new one there.
    """
    named = defaultdict(list)
    for key, path in sorted(paths.items()):
        for alias in _names_of(path) | {key}:
            named[alias].append(key)
    wanted = {fold(word): levels(word, SEPARATOR) or (word,) for word in reversed(listed)}
    places = Counter(fold(path[-1]) for path in wanted.values() if len(path) > 1)
    for whole, path in wanted.items():
        key = whole if places[fold(path[-1])] > 1 else fold(path[-1])
        if not named[whole] and not named[key]:
            named[key], paths[key] = [key], path
        named[whole] = named[whole] or named[key]
    return {word: named[fold(word)] for word in listed}
