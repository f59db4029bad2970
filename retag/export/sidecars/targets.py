"""Which sidecars hold a picture's keywords, or are to."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from retag.pipeline.in_step.disk import DUPLICATE
from retag.sources.folder import FoundPhoto, twins
from retag.store.exports.ledger import MAIN, SECOND, Holder
from retag.types import Naming


class Target(NamedTuple):
    name: str
    photo: FoundPhoto
    holders: tuple[Holder, ...]
    """The photo, and its place in the ledger; then any twin that reads this file too."""
    as_needed: bool = False
    """Its photo reads its RAW's sidecar, and needs its own only to lose a keyword."""


def targets(
    root: Path,
    photos: Sequence[FoundPhoto],
    wanted: Container[str],
    folder: str,
    naming: Naming,
    written: Container[str],
) -> Iterator[list[Target]]:
    """The files of each picture that has a photo in `wanted`; under `folder`, if that is given.

    There, a picture keeps the short name if that is among those `written` before.
    """
    names = {photo.name for photo in photos}
    pictures: defaultdict[int, list[FoundPhoto]] = defaultdict(list)
    of_stem = defaultdict(set)
    for index, (photo, picture) in enumerate(
        zip(photos, twins([p.name for p in photos]), strict=True)
    ):
        pictures[picture].insert(len(pictures[picture]) if index == picture else 0, photo)
        of_stem[_stem(photo.name)].add(picture)

    @cache
    def duplicates(parent: str) -> dict[str, list[tuple[str, str]]]:
        found = defaultdict(list)
        for file in sorted(path.name for path in (root / parent).iterdir()):
            name = f"{parent}/{file}" if parent else file
            if (match := DUPLICATE.fullmatch(name)) and name[:-4] not in names:
                found[match[1] + match[3]].append((name, match[2]))
        return found

    for group in pictures.values():  # a RAW comes before its JPEG
        if not any(photo.name in wanted for photo in group):
            continue
        stem = _stem(group[0].name)
        is_alone = len(of_stem[stem]) == 1 and stem not in names
        was_short = folder and f"{stem}.xmp" in written and Path(folder, f"{stem}.xmp").exists()
        found = _sidecars(group, is_alone, folder, "short" if was_short else naming)
        for photo in group if not folder else ():
            for name, version in duplicates(photo.name.rpartition("/")[0]).get(photo.name, ()):
                found.append(Target(name, photo, (Holder(photo.name, version),)))
        yield [target for target in found if target.photo.name in wanted]


def _sidecars(group: list[FoundPhoto], is_alone: bool, folder: str, naming: Naming) -> list[Target]:
    """Only a RAW and its JPEG may share an `a.xmp`: `is_alone` says that no other photo would."""
    stem = _stem(group[0].name)
    full = {p.name: next((s for s in p.sidecars if _stem(s) != stem), None) for p in group}
    short = next((name for name in group[0].sidecars if _stem(name) == stem), None)
    if folder:
        full, short = dict.fromkeys(full), None
    if not is_alone:
        short = None
    elif naming == "short" and not full[group[0].name]:
        short = short or f"{stem}.xmp"

    found = []
    if short:
        first, *others = group
        holders = [Holder(first.name, folder or (SECOND if full[first.name] else MAIN))]
        holders += [Holder(photo.name, folder) for photo in others if not full[photo.name]]
        found.append(Target(short, first, tuple(holders)))
    for photo in group:
        if full[photo.name] or not short or photo is not group[0]:
            name, holder = full[photo.name] or f"{photo.name}.xmp", Holder(photo.name, folder)
            found.append(Target(name, photo, (holder,), bool(short) and not full[photo.name]))
    return found


def _stem(name: str) -> str:
    return name.rpartition(".")[0]
