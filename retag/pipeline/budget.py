"""What the solve will take of memory and disk, known as soon as photos and tags are counted."""

import numpy as np

from retag.methods.catalog import METHODS
from retag.pipeline.work import Work
from retag.settings import Settings
from retag.system.capacity import GIB, check_disk, check_memory

SOLVER_BYTES = {"cg": 36, "multiplicative": 80}
"""What a solver holds for each picture and tag."""


def check_room(work: Work, pictures: int, tags: int) -> None:
    """Refuse a solve that cannot fit, even in its smallest groups of tags."""
    settings, cells = work.settings, pictures * tags
    check_disk(work.root, 4 * cells, f"the scores of {pictures:,} photos for {tags:,} tags")
    if METHODS[settings.method].divisible:
        even_share = -(-tags // settings.partition)
        check_groups(work, pictures, min(even_share, tags_in_budget(settings, pictures, tags)))
    else:
        held = METHODS[settings.method].cell_bytes * cells
        check_memory(held, f"--method {settings.method}", f"use --method {Settings.method}")


def check_groups(work: Work, pictures: int, tags_at_once: int) -> None:
    if not work.scheduler:
        cure = "give --memory a budget in GiB, to solve the tags in groups"
        check_memory(tags_at_once * _tag_bytes(work.settings, pictures), "the solve", cure)


def tags_in_budget(settings: Settings, pictures: int, tags: int) -> int:
    """The most tags that may be solved at once."""
    if not settings.memory:
        return tags
    return max(int(settings.memory * GIB / _tag_bytes(settings, pictures)), 1)


def graph_bytes(settings: Settings, pictures: int) -> int:
    edge = np.min_scalar_type(pictures - 1).itemsize + 4
    return pictures * min(settings.neighbours, pictures) * edge


def _tag_bytes(settings: Settings, pictures: int) -> int:
    own_graph = METHODS[settings.method].graphs == "per tag"
    return pictures * SOLVER_BYTES[settings.solver] + own_graph * graph_bytes(settings, pictures)
