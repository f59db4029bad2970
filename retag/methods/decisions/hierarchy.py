"""Chooses among the additions that stand under one parent in a keyword list.

A long list has names that a picture can hardly tell apart, such as a dozen kinds of cloud. They
are all likely together, and at most one is right. So siblings compete, and where none of them is
sure the photo gets their parent, unless that is a category.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

NO_PARENT = -1


class Hierarchy:
    """The tree of m tags, from their `paths`.

    Only the tags that are known `by_name_alone` (m booleans) compete. Of the others, the owner's
    examples show whether they go together.
    """

    def __init__(self, paths: Sequence[tuple[str, ...]], by_name_alone: np.ndarray) -> None:
        paths = [tuple(map(str.casefold, path)) for path in paths]
        tags = {path: tag for tag, path in enumerate(paths)}
        families, namesakes = defaultdict(list), defaultdict(list)
        for tag, path in enumerate(paths):
            families[path[:-1]].append(tag)
            namesakes[path[-1]].append(tag)
        self.families = [
            (tags.get(branch, NO_PARENT), np.array(families[branch]))
            for branch in sorted(families, key=len, reverse=True)
            if branch
        ]
        """Each parent with its children, the deepest first. A category is `NO_PARENT`."""
        self.ancestors = [
            [tags[path[:depth]] for depth in range(1, len(path)) if path[:depth] in tags]
            for path in paths
        ]
        self.competes = by_name_alone
        self.is_ambiguous = by_name_alone & [len(namesakes[path[-1]]) > 1 for path in paths]
        """The name stands in two places, and no example tells which is meant."""


def choose_additions(
    probabilities: np.ndarray,
    may_add: np.ndarray,
    given: np.ndarray,
    hierarchy: Hierarchy,
    confidence: float,
) -> np.ndarray:
    """Returns the confidence of each addition, and 0 where there is none.

    The three arrays are b×m, for a block of photos. `may_add` says where a tag could be added, and
    `given` where the photo has it. No tag is added whose descendant the photo has or gets.
    """
    allowed = may_add & ~hierarchy.is_ambiguous
    chances = np.where(allowed, probabilities, 0)
    for parent, children in hierarchy.families:
        siblings = children[hierarchy.competes[children]]
        if not len(siblings):
            continue
        of_siblings = chances[:, siblings]
        best = of_siblings.max(1)
        odds = of_siblings / np.maximum(1 - of_siblings, 1e-6)
        # The probability of each where at most one of them can be true.
        alone = odds / (1 + odds.sum(1, keepdims=True))
        chances[:, siblings] = np.where(given[:, children].any(1, keepdims=True), 0, alone)
        if parent != NO_PARENT:
            chances[:, parent] = np.maximum(chances[:, parent], best) * allowed[:, parent]
    added = np.where(chances > confidence, chances, 0)
    present = given | (added > 0)
    for tag in np.flatnonzero(present.any(0)):
        added[np.ix_(present[:, tag], hierarchy.ancestors[tag])] = 0
    return added
