"""The tags to learn: from the keywords, the user's lists, the starter subjects and the answers."""

import logging
from collections.abc import Sequence
from pathlib import Path

from retag.errors import UsageError, some_of
from retag.keywords import lexicon
from retag.keywords.keyword import Keyword, fold
from retag.keywords.vocabulary import SEPARATOR, Vocabulary, build_vocabulary
from retag.pipeline.budget import check_vocabulary
from retag.pipeline.names import reads_text
from retag.pipeline.work import Work
from retag.settings import flag
from retag.sources.tables.word_lists import read_word_list, spellings_of
from retag.store.verdicts import read_verdicts

log = logging.getLogger(__name__)

LISTS = ("vocabulary", "allow", "deny")


def choose_vocabulary(work: Work, keywords: Sequence[list[Keyword]]) -> Vocabulary:
    settings, known = work.settings, spellings_of(keywords)
    listed, allow, deny = lists = [
        read_word_list(Path(path), known) if (path := getattr(settings, name)) else None
        for name in LISTS
    ]
    owned = set(map(fold, known))
    also = _starter(work) + _answered(work, left_out=owned if listed else set())
    vocabulary = build_vocabulary(keywords, settings.min_uses, listed, allow, deny or (), also)
    check_vocabulary(len(vocabulary))
    _name_unmatched(work, lists, owned, also)
    if not vocabulary:
        log.warning("The vocabulary is empty, so every tag is kept: %s.", _why(work, keywords))
    return vocabulary


def _starter(work: Work) -> list[str]:
    if not work.settings.starter:
        return []
    if not reads_text(work):
        raise UsageError("--starter needs a backbone that reads text; add --backbone siglip2")
    return [subject.heading + SEPARATOR + subject.name for subject in lexicon.subjects()]


def _answered(work: Work, left_out: set[str]) -> list[str]:
    """The tags that a review has given to a photo. The papers' vocabulary is fixed."""
    verdicts = [] if work.settings.preset == "paper" else read_verdicts(work.origin.root)
    return sorted(
        {tag for tag in {v.tag for v in verdicts if v.present} if fold(tag) not in left_out}
    )


def _name_unmatched(
    work: Work, lists: list[list[str] | None], owned: set[str], also: list[str]
) -> None:
    """A slip in a list would otherwise pass in silence."""
    wanted = owned | {
        fold(name) for word in also + (lists[0] or []) for name in (word, _leaf(word))
    }
    for name, words in zip(LISTS, lists, strict=True):
        if name == "vocabulary":
            unmatched = [
                word for word in words or () if owned.isdisjoint(map(fold, (word, _leaf(word))))
            ]
            what = "so only the name is known" if reads_text(work) else "so nothing can teach it"
        else:
            unmatched, what = (
                [word for word in words or () if fold(word) not in wanted],
                "so it is idle",
            )
        if unmatched:
            shown = some_of(map(repr, unmatched), 10)
            log.warning("%s: no photo has the tag %s, %s.", flag(name), shown, what)


def _leaf(word: str) -> str:
    return word.rpartition(SEPARATOR)[2]


def _why(work: Work, keywords: Sequence[list[Keyword]]) -> str:
    settings = work.settings
    if settings.vocabulary:
        return f"{settings.vocabulary} lists no tag that may be learned"
    if not any(keywords):
        return "no photo has a tag" + ("" if settings.tags else " (a table is given with --tags)")
    listed = " that the lists let through" if settings.allow or settings.deny else ""
    return f"no tag{listed} is on {settings.min_uses} photos; try a lower --min-uses"
