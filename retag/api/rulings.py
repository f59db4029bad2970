"""Listing the tags, and saving the owner's rulings on them."""

from pathlib import Path

from retag.api.folders import reading
from retag.errors import UsageError
from retag.keywords import fold
from retag.types import StrPath

__all__ = ["find_tags", "list_tags", "rule"]


def list_tags(work: StrPath) -> list[str]:
    """Return the vocabulary of the last run: the tags that have scores."""
    from retag.workdir.artifacts.labels import Labels

    with reading(work).open(Labels) as labels:
        return labels.tags()


def find_tags(work: StrPath, *names: str) -> list[str]:
    """Return each name as the vocabulary spells it. Raises RetagError for an unknown one."""
    from retag.pipeline.queries.rank import column_of

    tags = list_tags(work)
    return [tags[column_of(tags, name)] for name in names]


def rule(
    work: StrPath,
    *tags: str,
    kind: str | None = None,
    never: bool = False,
    same: bool = False,
    apart: bool = False,
    forget: bool = False,
) -> None:
    """Save rulings on the tags, which apply from the next run on.

    `kind` says what they name, `never` bars suggesting them, `same` makes them synonyms, and
    `apart` makes them synonyms of no other. `forget` first deletes their earlier rulings.
    """
    from retag.workdir.history.rulings import Ruling, list_rulings, set_rulings

    if len(tags) < 1 + same:
        raise UsageError("name two or more tags that mean the same" if same else "name a tag")
    if same and apart:
        raise UsageError("tags cannot both mean the same and be apart")
    names = list(map(fold, find_tags(work, *tags)))
    rules = [("kind", kind)] * bool(kind) + [("never", "")] * never + [("apart", "")] * apart
    rulings = [Ruling(name, rule, value or "") for name in names for rule, value in rules]
    rulings += [Ruling(names[0], "same", other) for other in names[1:] * same]
    earlier = list_rulings(Path(work)) if forget else []
    set_rulings(Path(work), rulings, [ruling for ruling in earlier if ruling.tags & set(names)])
