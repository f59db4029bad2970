"""What a tag's branch, its spelling and the photos' own fields tell of its kind. Needs no model."""

import re
from collections.abc import Mapping
from functools import cache

from retag.keywords import lexicon
from retag.keywords.keyword import fold

_PATTERNS = {
    "date": re.compile(r"(19|20)\d\d([-./]\d\d?){0,2}|(\d\d?[-./]){1,2}(19|20)\d\d"),
    "event": re.compile(r"[^\W\d][\w ]+ (19|20)\d\d|(19|20)\d\d[-\d]* [^\W\d].*"),
    "equipment": re.compile(r".*\d ?mm\b.*|[fƒ]/\d.*|iso ?\d+"),
}


def evident_kind(path: tuple[str, ...], fields: Mapping[str, str]) -> tuple[str, str] | None:
    """The kind and the ground for it. `fields` has the kind of each folded name in a field."""
    *parents, leaf = map(fold, path)
    for parent in reversed(parents):
        if kind := _branches().get(parent):
            return kind, "branch"
    if leaf in fields:
        return fields[leaf], "fields"
    patterned = (kind for kind, pattern in _PATTERNS.items() if pattern.fullmatch(leaf))
    kind = _examples().get(leaf) or next(patterned, None)
    return (kind, "name") if kind and kind not in ("subject", "quality") else None


@cache
def _branches() -> dict[str, str]:
    return {fold(name): kind for name, kind in lexicon.branches().items()}


@cache
def _examples() -> dict[str, str]:
    return {fold(name): kind for name, kind in lexicon.kinds().items()}
