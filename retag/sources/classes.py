"""Whether given tags are a data set's classes, and the names that keep its classes apart."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TypeVar

from retag.errors import some_of
from retag.keywords import Keyword, Role, clean_text, fold
from retag.sources.source import Tagging, check_lengths
from retag.tags.classes import DatasetInfo
from retag.tags.word_forms import squeezed

log = logging.getLogger(__name__)

K = TypeVar("K")

MIN_LABELLED = 0.9
MIN_CLASS_SIZE = 3
"""Tags count as classes if that share of the photos has exactly one, and a tag is on average on
this many photos."""


def class_name(text: str) -> str:
    """Return a name as it would be read from a table."""
    return clean_text(text.replace("\N{NO-BREAK SPACE}", " "))


def class_names(declared: Mapping[K, str], path: Path) -> dict[K, str]:
    """Return a name for each class, by its id. Two of one name become "crane (134)" and so on."""
    names = {key: class_name(name) or f"class {key}" for key, name in declared.items()}
    check_lengths(names.values(), f"{path}: a class name")
    times = Counter(map(fold, names.values()))
    return {k: f"{name} ({k})" if times[fold(name)] > 1 else name for k, name in names.items()}


def class_tagging(
    photos: Iterable[str],
    labels: Mapping[str, Iterable[str]],
    declared: Iterable[str],
    splits: Mapping[str, Sequence[str]],
) -> Tagging:
    """Return a data set's tagging of `photos`. Those that `labels` lacks are no part of it."""
    keyword = cache(Keyword)
    keywords = {photo: list(map(keyword, sorted(set(labels.get(photo, ()))))) for photo in photos}
    unlisted = [photo for photo in keywords if photo not in labels]
    return settle_classes(keywords, describe(keywords, declared, splits, unlisted), True)


def describe(
    keywords: Mapping[str, Sequence[Keyword]],
    declared: Iterable[str],
    splits: Mapping[str, Sequence[str]],
    unlisted: Sequence[str],
) -> DatasetInfo:
    """Return the data set whose labels are these keywords, and which may declare more classes."""
    used = sorted(keyword.text for keyword in _by_owner(set().union(*keywords.values())))
    classes = {fold(name): name for name in (*declared, *used)}
    has_several = len(set(map(fold, used))) > 1
    one_each = has_several and all(len(_by_owner(carried)) <= 1 for carried in keywords.values())
    return DatasetInfo(sorted(classes.values()), one_each, dict(splits), unlisted)


def settle_classes(
    keywords: Mapping[str, list[Keyword]], dataset: DatasetInfo, are_classes: bool | None
) -> Tagging:
    """Return the keywords as those of `dataset`, or as a photographer's.

    With None they are classes if nearly every photo has exactly one of a few tags.
    """
    if are_classes is None:
        uses = Counter(fold(keyword.text) for keyword in _by_owner(chain(*keywords.values())))
        listed = len(keywords) - len(dataset.unlisted)
        needed = max(MIN_LABELLED * listed, MIN_CLASS_SIZE * len(uses))
        are_classes = dataset.one_each and uses.total() >= needed
    if not are_classes:
        return Tagging(keywords)
    plain = {  # `person/rider` is a class, and no person's name
        photo: [k._replace(role=Role.OWN) if k.role == Role.PROTECTED else k for k in carried]
        for photo, carried in keywords.items()
    }
    _warn_of_spellings(dataset)
    return Tagging(plain, dataset=dataset)


def _warn_of_spellings(dataset: DatasetInfo) -> None:
    """Classes are never joined, so a slip such as `cat.` for `cat` would make a new one."""
    spellings = defaultdict(list)
    for name in dataset.classes:
        spellings[squeezed(name)].append(repr(name))
    if alike := [" and ".join(names) for names in spellings.values() if len(names) > 1]:
        log.warning(
            "These count as different classes, though only their spelling differs: %s. "
            "`retag tidy` can merge them.",
            some_of(alike),
        )


def _by_owner(keywords: Iterable[Keyword]) -> list[Keyword]:
    return [keyword for keyword in keywords if keyword.role != Role.MACHINE]
