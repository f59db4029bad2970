"""The tags that answers add to the vocabulary, found in the same way for a run and for the page."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse

from retag.keywords import Keyword, fold
from retag.methods.teaching.added import AddedTags
from retag.sources.tables.word_lists import read_word_list, spellings_of
from retag.tags import lexicon
from retag.tags.kinds import find_kinds
from retag.tags.library import Library
from retag.tags.vocabulary import Vocabulary, build_vocabulary, leaf_of
from retag.workdir.history.verdicts import Verdict
from retag.workdir.work import Work


def names_beyond(scored: Vocabulary, verdicts: Collection[Verdict]) -> dict[str, bool]:
    """Return the answered names that `scored` lacks, and whether any answer confirms each."""
    confirmed = {verdict.tag for verdict in verdicts if verdict.present}
    names = sorted({verdict.tag for verdict in verdicts})
    return {name: name in confirmed for name in names if scored.find(name) is None}


def extend_vocabulary(
    work: Work, scored: Vocabulary, keywords: Sequence[list[Keyword]], answered: dict[str, bool]
) -> Vocabulary:
    """Return `scored`, followed by the tags that are confirmed among the `answered` names.

    `Animals|cat` names the tag `cat` where there is one. The papers' vocabulary is fixed.
    """
    settings = work.settings
    if settings.preset == "paper" or not answered:
        return scored
    leaves = {name: fold(leaf_of(name).strip()) for name in answered}
    wanted = set(leaves.values())
    concerned = [
        named for words in keywords if (named := [k for k in words if fold(k.text) in wanted])
    ]
    unlisted = set(map(fold, spellings_of(concerned))) if settings.vocabulary else ()
    new = [
        name
        for name, is_confirmed in answered.items()
        if is_confirmed and scored.find(leaves[name]) is None and fold(name) not in unlisted
    ]
    allow, deny = (
        read_word_list(Path(path), spellings_of(keywords)) if path else None
        for path in (settings.allow, settings.deny)
    )
    found = build_vocabulary(concerned, len(keywords) + 1, None, allow, deny or (), new)
    added = [tag for tag, name in enumerate(found.names) if scored.find(name) is None]
    names = scored.names + [found.names[tag] for tag in added]
    paths = scored.paths + [found.paths[tag] for tag in added]
    both = Vocabulary(names, paths, scored.aliases)
    by_leaf = {fold(name): both.find(leaves[name]) for name in answered if both.find(name) is None}
    aliases = {name: column for name, column in by_leaf.items() if column is not None}
    return Vocabulary(names, paths, scored.aliases | aliases)


def read_added_tags(
    library: Library, vocabulary: Vocabulary, given: sparse.csr_array, scored: int
) -> AddedTags | None:
    """Read the names of the tags after the first `scored`; None if there are none.

    `library` is that of any of the collection's tags, and `given` has the owner's n×m keywords.
    """
    if scored == len(vocabulary):
        return None
    added = Vocabulary(vocabulary.names[scored:], vocabulary.paths[scored:])
    library = replace(library, vocabulary=added, given=given[:, scored:].tocsc(), addresses={})
    kinds = find_kinds(library)
    if not library.read:
        unread = np.zeros((len(added), 0), np.float32)
        return AddedTags(kinds.kinds, kinds.grounds, unread, unread[:0], np.zeros(0, bool))
    names, subjects = (vectors.pictured for vectors in library.vectors)
    return AddedTags(kinds.kinds, kinds.grounds, names, subjects, np.array(lexicon.are_people()))
