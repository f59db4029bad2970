"""The keywords that must not leave the owner's catalogue, under every name that they have had."""

from collections.abc import Iterable
from pathlib import Path

from retag.keywords import fold, key, levels
from retag.sources.catalogs.contents import Contents
from retag.workdir.history.tidy_steps import read_steps


class Privacy:
    """A private keyword is known by its leaf. All under a private branch is private too."""

    def __init__(self, catalogs: Iterable[Contents], work_root: Path) -> None:
        self._leaves: set[str] = set()
        self._branches: set[tuple[str, ...]] = set()
        public = set()
        for catalog in catalogs:
            self._leaves |= {fold(keyword.text) for keyword in catalog.private}
            self._branches |= set(map(key, catalog.private_branches))
            public |= catalog.leaves()
        for step in read_steps(work_root) if self._leaves else ():
            changes = [(old, new) for old, new in step.keywords.items() if new]
            changes += ((old, part) for old, parts in step.splits.items() for part in parts)
            paths = [(levels(old, "|"), key(levels(new, "|"))) for old, new in changes]
            hidden = [(key(old), new) for old, new in paths if self.hides(old)]
            # What a private keyword is merged into stays public where the owner gave it.
            self._leaves |= {new[-1] for _, new in hidden if new[-1] not in public}
            self._branches |= {
                new for old, new in hidden if old in self._branches and new[-1] in self._leaves
            }
            public |= {new[-1] for _, new in paths} - self._leaves

    def hides(self, path: Iterable[str]) -> bool:
        """Return whether the keyword with this path is private."""
        if not self._leaves or not (names := key(path)):
            return False
        above = (names[:end] for end in range(1, len(names)))
        return names[-1] in self._leaves or not self._branches.isdisjoint(above)

    def is_named_in(self, text: str) -> bool:
        return any(leaf in fold(text) for leaf in self._leaves)
