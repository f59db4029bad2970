"""The tags to learn: from the keywords, the user's lists and the starter subjects."""

import logging
from collections.abc import Sequence
from pathlib import Path

from retag.errors import RetagError, UsageError, some_of
from retag.keywords import Keyword, Role, fold
from retag.pipeline.knowledge.embeddings import reads_text
from retag.pipeline.knowledge.places import extra_places
from retag.settings import flag
from retag.sources.tables.word_lists import WordList, load_word_list, spellings_of
from retag.system.limits import TAGS_IN_A_VOCABULARY
from retag.tags import lexicon
from retag.tags.language import detect_language
from retag.tags.listed import ListedKeyword, ListIndex
from retag.tags.vocabulary import SEPARATOR, Vocabulary, build_vocabulary
from retag.workdir import plan
from retag.workdir.work import Work

log = logging.getLogger(__name__)

LISTS = ("vocabulary", "allow", "deny")
FIT_ANY_PHOTO = ("close-up", "screenshot")
"""Common subjects that `--starter` leaves out, since the model reads them into most photos."""


def choose_vocabulary(work: Work, keywords: Sequence[list[Keyword]]) -> Vocabulary:
    settings, known = work.settings, spellings_of(keywords)
    lists = [
        load_word_list(Path(path), known) if (path := getattr(settings, name)) else None
        for name in LISTS
    ]
    listed, allow, deny = (found.entries if found else None for found in lists)
    owned = set(map(fold, known))
    also = _starter(work) + extra_places(work, keywords)
    min_uses = plan.min_uses(settings)
    if listed is None and settings.min_uses is None and (dataset := work.dataset()):
        min_uses, also = 1, [*dataset.classes, *also]  # every class of a data set is scored
    aliases = _aliases(keywords, lists[0].tree) if lists[0] and lists[0].tree else {}
    vocabulary = build_vocabulary(keywords, min_uses, listed, allow, deny or (), also, aliases)
    check_vocabulary(len(vocabulary))
    _name_unmatched(work, lists, owned, also)
    if not vocabulary:
        log.warning("The vocabulary is empty, so every tag is kept: %s.", _why(work, keywords))
    return vocabulary


def check_vocabulary(tags: int) -> None:
    """Raises RetagError if a vocabulary of this many tags is over the limit."""
    if tags > TAGS_IN_A_VOCABULARY:
        raise RetagError(
            f"the vocabulary has {tags:,} tags, and the limit is {TAGS_IN_A_VOCABULARY:,}; "
            "raise --min-uses, or give a shorter --vocabulary"
        )


def _aliases(keywords: Sequence[list[Keyword]], tree: list[ListedKeyword]) -> dict[str, str]:
    """Return the listed keyword for each of the owner's that is a synonym or another form of just
    one.
    """
    texts = {word.text for words in keywords for word in words if word.role == Role.OWN}
    index = ListIndex(tree, detect_language(texts))
    return {fold(text): found[0] for text in sorted(texts) if len(found := index.find(text)) == 1}


def _starter(work: Work) -> list[str]:
    if not work.settings.starter:
        return []
    if not reads_text(work):
        raise UsageError("--starter needs a backbone that reads text; add --backbone siglip2")
    offered = (subject for subject in lexicon.subjects() if subject.name not in FIT_ANY_PHOTO)
    return [subject.heading + SEPARATOR + subject.name for subject in offered]


def _name_unmatched(
    work: Work, lists: list[WordList | None], owned: set[str], also: list[str]
) -> None:
    """Warn of the words in the user's lists that match no tag.

    A slip in a list would otherwise pass in silence.
    """
    listed = lists[0].entries if lists[0] else []
    wanted = owned | {fold(name) for word in also + listed for name in (word, _leaf(word))}
    for name, given in zip(LISTS, lists, strict=True):
        words = given.entries if given else []
        if given and given.tree and (name != "vocabulary" or reads_text(work)):
            continue  # most of a photo program's list is on no photo, and that is no slip
        if name == "vocabulary":
            unmatched = [word for word in words if owned.isdisjoint(map(fold, (word, _leaf(word))))]
            what = "so only the name is known" if reads_text(work) else "so nothing can teach it"
        else:
            unmatched, what = (
                [word for word in words if fold(word) not in wanted],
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
        is_given = settings.tags or settings.tags_from
        return "no photo has a tag" + ("" if is_given else " (a table is given with --tags)")
    listed = " that the lists let through" if settings.allow or settings.deny else ""
    return f"no tag{listed} is on {plan.min_uses(settings) or 1} photos; try a lower --min-uses"
