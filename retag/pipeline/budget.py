"""Checks that the scores will fit in memory and on disk, as soon as photos and tags are counted."""

import logging
from collections import defaultdict
from pathlib import Path

import numpy as np

from retag.errors import RetagError
from retag.keywords import Keyword
from retag.methods.catalog import METHODS
from retag.pipeline.knowledge.vocabulary import check_vocabulary
from retag.settings import Settings
from retag.sources.folder import twins
from retag.sources.tables.word_lists import parse_word_list, spellings_of
from retag.system.capacity import GIB, check_disk, check_memory
from retag.tags.vocabulary import build_vocabulary
from retag.workdir import plan
from retag.workdir.artifacts.collection import Collection
from retag.workdir.work import Work

log = logging.getLogger(__name__)

SOLVER_BYTES = {"cg": 36, "multiplicative": 80}
"""What a solver holds for each picture and tag."""


def check_before_extraction(work: Work, solving: bool) -> None:
    """Raise RetagError for an unreadable list or too large a solve, before any pixel is read.

    Unless the command is `solving`, too large a solve is only a warning, since a later command may
    give it other settings.
    """
    with work.open(Collection) as collection:
        photos = collection.keywords()
    pictures: defaultdict[int, list[Keyword]] = defaultdict(list)
    for picture, photo_keywords in zip(twins(list(photos)), photos.values(), strict=True):
        pictures[picture] += photo_keywords
    settings, keywords = work.settings, list(pictures.values())
    known = spellings_of(keywords)
    listed, allow, deny = (
        parse_word_list(Path(path), known).entries if path else None
        for path in (settings.vocabulary, settings.allow, settings.deny)
    )
    tags = len(build_vocabulary(keywords, plan.min_uses(settings), listed, allow, deny or ()))
    check_vocabulary(tags)
    try:
        check_capacity(work, len(pictures), tags)
    except RetagError as error:
        if solving:
            raise
        log.warning("With these settings, %s.", error)


def check_capacity(work: Work, pictures: int, tags: int) -> None:
    """Raise RetagError if the solve cannot fit, even in its smallest groups of tags."""
    settings, cells = work.settings, pictures * tags
    check_disk(work.root, 4 * cells, f"the scores of {pictures:,} photos for {tags:,} tags")
    if METHODS[settings.method].divisible:
        even_share = -(-tags // settings.partition)
        check_groups(work, pictures, min(even_share, tags_in_budget(settings, pictures, tags)))
    else:
        held = METHODS[settings.method].cell_bytes * cells
        check_memory(held, f"--method {settings.method}", f"use --method {Settings.method}")


def check_groups(work: Work, pictures: int, tags_at_once: int) -> None:
    """Raise RetagError if this many tags cannot be solved at once in this machine's memory."""
    if not work.scheduler:
        remedy = "give --memory a budget in GiB, to solve the tags in groups"
        check_memory(tags_at_once * _tag_bytes(work.settings, pictures), "the solve", remedy)


def tags_in_budget(settings: Settings, pictures: int, tags: int) -> int:
    """Return the most tags that can be solved at once within `--memory`."""
    if not settings.memory:
        return tags
    return max(int(settings.memory * GIB / _tag_bytes(settings, pictures)), 1)


def _tag_bytes(settings: Settings, pictures: int) -> int:
    """Return the memory that the solver takes for one tag, with the tag's graph if it has one."""
    edges = min(settings.neighbours, pictures) * (METHODS[settings.method].graphs == "per tag")
    edge_bytes = np.min_scalar_type(pictures - 1).itemsize + 4
    return pictures * (SOLVER_BYTES[settings.solver] + edges * edge_bytes)
