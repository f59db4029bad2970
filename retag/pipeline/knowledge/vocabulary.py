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
from retag.tags.vocabulary import SEPARATOR, Vocabulary, build_vocabulary, leaf_of
from retag.workdir import plan
from retag.workdir.work import Work

log = logging.getLogger(__name__)

LISTS = ("vocabulary", "allow", "deny")
FIT_ANY_PHOTO = ("close-up", "screenshot")
"""Common subjects that `--starter` leaves out, since the model reads them into most photos."""


def choose_vocabulary(work: Work, keywords: Sequence[list[Keyword]]) -> Vocabulary:
    settings, known = work.settings, spellings_of(keywords)
    files = {name: Path(path) for name in LISTS if (path := getattr(settings, name))}
    lists = {name: load_word_list(path, known) for name, path in files.items()}
    listed, allow, deny = (lists[name].entries if name in lists else None for name in LISTS)
    also = _starter(work) + extra_places(work, keywords)
    min_uses = plan.min_uses(settings)
    if listed is None and settings.min_uses is None and (dataset := work.dataset()):
        min_uses, also = 1, [*dataset.classes, *also]  # every class of a data set is scored
    aliases = _aliases(keywords, lists["vocabulary"].tree) if "vocabulary" in lists else {}
    vocabulary = build_vocabulary(keywords, min_uses, listed, allow, deny or (), also, aliases)
    check_vocabulary(len(vocabulary))
    _name_unmatched(work, lists, set(map(fold, known)), also + (listed or []))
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


def _aliases(keywords: Sequence[list[Keyword]], tree: list[ListedKeyword] | None) -> dict[str, str]:
    """Return the one listed keyword, if any, of which each of the owner's is a synonym or form."""
    if not tree:
        return {}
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


def _name_unmatched(work: Work, lists: dict[str, WordList], used: set[str], new: list[str]) -> None:
    """Warn of listed words that match no `used` or `new` tag, or a slip would pass in silence."""
    known = used | {fold(name) for word in new for name in (word, leaf_of(word))}
    for name, listed in lists.items():
        if listed.tree and (name != "vocabulary" or reads_text(work)):
            continue  # most of a photo program's list is on no photo, and that is no slip
        if name == "vocabulary":
            unmatched = [w for w in listed.entries if used.isdisjoint(map(fold, (w, leaf_of(w))))]
            what = "only the name is known" if reads_text(work) else "nothing can teach it"
        else:
            unmatched = [word for word in listed.entries if fold(word) not in known]
            what = "it is idle"
        if unmatched:
            shown = some_of(map(repr, unmatched), 10)
            log.warning("%s: no photo has the tag %s, so %s.", flag(name), shown, what)


def _why(work: Work, keywords: Sequence[list[Keyword]]) -> str:
    settings = work.settings
    if settings.vocabulary:
        return f"{settings.vocabulary} lists no tag that may be learned"
    if not any(keywords):
        is_given = settings.tags or settings.tags_from
        return "no photo has a tag" + ("" if is_given else " (a table is given with --tags)")
    listed = " that the lists let through" if settings.allow or settings.deny else ""
    return f"no tag{listed} is on {plan.min_uses(settings) or 1} photos; try a lower --min-uses"
