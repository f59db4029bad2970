"""Which photo under SOURCE a catalogue means, if it was made on another machine or drive.

Cameras reuse file names, so no photo is matched by its name alone. Folders that share names of
files suggest a *move*, such as `D:/Photos` to SOURCE, and the moves that explain the most count.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby
from os.path import commonprefix
from pathlib import Path
from typing import NamedTuple

from retag.keywords import fold, key

Parts = tuple[str, ...]
PROBES = 4
"""A folder is compared with those that hold one of its rarest file names: so many of them."""
COMMON = 20
"""A file name in more folders than this says nothing, unless a folder's name agrees too."""


@dataclass(eq=False)
class _Folder:
    path: str
    parts: Parts
    files: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The names as they are spelled, by their folded form."""


class _Pair(NamedTuple):
    """A folder of the catalogue, and one that may be the same after a move."""

    listed: _Folder
    present: _Folder
    shared: int
    """How many names of files they have in common."""
    depth: int
    """How many of their last folders have the same names."""
    moved_from: Parts
    moved_to: Parts


def match_paths(paths: Mapping[int, str], names: Sequence[str], root: Path) -> dict[int, str]:
    """Return which of `names` each of a catalogue's images is, where that can be told."""
    top = root.resolve().as_posix().rstrip("/")
    images = {path: image for image, path in paths.items()}
    present = _folders(f"{top}/{name}" for name in names)
    return {
        images[f"{pair.listed.path}/{old}"]: f"{pair.present.path}/{new}"[len(top) + 1 :]
        for pair in _chosen(_moves(_folders(images), present, _parts(top)))
        for old, new in _same_files(pair)
    }


def _parts(folder: str) -> Parts:
    return key(filter(None, folder.split("/")))


def _folders(paths: Iterable[str]) -> list[_Folder]:
    folders: dict[str, _Folder] = {}
    for path in paths:
        folder, slash, name = path.rpartition("/")
        if slash:
            if folder not in folders:
                folders[folder] = _Folder(folder, _parts(folder))
            folders[folder].files[fold(name)].append(name)
    return list(folders.values())


def _moves(listed: list[_Folder], present: list[_Folder], top: Parts) -> list[list[_Pair]]:
    """Return, for each likely move, the pairs of folders that it explains."""
    holders, namesakes = defaultdict(list), defaultdict(list)
    for folder in present:
        for name in folder.files:
            holders[name].append(folder)
        for depth in range(1, len(folder.parts) + 1):
            namesakes[folder.parts[-depth:]].append(folder)

    moves = defaultdict(list)
    for old in listed:
        probes = sorted((holders[name] for name in old.files if name in holders), key=len)[:PROBES]
        tails = [namesakes.get(old.parts[start:], []) for start in range(len(old.parts))]
        likely = (group for group in (*tails, *probes) if len(group) <= COMMON)
        for new in dict.fromkeys(folder for group in likely for folder in group):
            if shared := len(old.files.keys() & new.files.keys()):
                depth = len(commonprefix([old.parts[::-1], new.parts[::-1]]))  # noqa: RUF071
                kept = min(depth, len(new.parts) - len(top))
                move = old.parts[: len(old.parts) - kept], new.parts[: len(new.parts) - kept]
                moves[move].append(_Pair(old, new, shared, depth, *move))
    return list(moves.values())


def _chosen(moves: list[list[_Pair]]) -> Iterator[_Pair]:
    """Yield the pairs of folders that are taken for the same.

    Each folder is in one pair at most. Where two moves claim it alike, neither gets it.
    """

    def merit(move: list[_Pair]) -> tuple[bool, bool, int, int]:
        depth, shared = max(pair.depth for pair in move), sum(pair.shared for pair in move)
        return move[0].moved_from == move[0].moved_to, depth > 0, shared, depth

    made: set[Parts] = set()
    taken: set[_Folder] = set()
    for (_, is_named, *_), equals in groupby(sorted(moves, key=merit, reverse=True), merit):
        claims = [
            pair
            for pair in chain(*equals)
            # Within a tree that is found, a folder that is missing has no stand-in.
            if made.isdisjoint(pair.moved_from[:end] for end in range(len(pair.moved_from)))
            if taken.isdisjoint(pair[:2]) and (is_named or (not made and _is_mostly_shared(pair)))
        ]
        for pair in _undisputed(claims):
            made.add(pair.moved_from)
            yield pair
        taken.update(folder for pair in claims for folder in pair[:2])


def _is_mostly_shared(pair: _Pair) -> bool:
    return 2 * pair.shared >= min(len(pair.listed.files), len(pair.present.files))


def _undisputed(claims: list[_Pair]) -> Iterator[_Pair]:
    """Yield the claims that no other contests.

    Of folders whose names differ only in letter case, each goes with its exact namesake.
    """

    def is_exact(pair: _Pair) -> bool:
        old, new = (folder.path.split("/")[-pair.depth :] for folder in pair[:2])
        return old == new

    by_folder = defaultdict(list)
    for pair in claims:
        by_folder[pair.listed].append(pair)
        by_folder[pair.present].append(pair)
    for pair in claims:
        others = [other for folder in pair[:2] for other in by_folder[folder] if other is not pair]
        if not others or (is_exact(pair) and not any(map(is_exact, others))):
            yield pair


def _same_files(pair: _Pair) -> Iterator[tuple[str, str]]:
    for folded, spellings in pair.listed.files.items():
        there = pair.present.files.get(folded, [])
        if len(spellings) == len(there) == 1:
            yield spellings[0], there[0]
        else:
            yield from ((name, name) for name in spellings if name in there)
