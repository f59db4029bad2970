"""Tells a keyword that the owner has renamed throughout from many deletions and additions."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from retag.keywords import Keyword, fold, mark
from retag.sync.edits.differences import Difference
from retag.sync.ledger import ADDED_BY_ANY, TAKEN_OFF, Action, Ledger
from retag.workdir.history.verdicts import Entry, Manner, Verdict

THROUGHOUT = 0.9
"""The share of its pictures from which a keyword must have gone, and that must have the new one."""


def find_renamings(
    differences: Sequence[Difference], count_uses: Callable[[], Counter[str]]
) -> Iterator[tuple[Keyword, Keyword]]:
    """Yield each old keyword and its new name. `count_uses` counts earlier uses by `mark`."""
    left: defaultdict[str, dict[int, Difference]] = defaultdict(dict)
    spelled = {}
    for difference in differences:
        for old in difference.went:
            if not _was_taken_off(difference, old):
                left[mark(old)][difference.photo.id], spelled[mark(old)] = difference, old
    uses = None
    for name, by_photo in left.items():
        files = by_photo.values()
        came = Counter(new.as_owners() for file in files for new in file.came)
        if len({file.photo.name.rpartition(".")[0] for file in files}) < 2 or not came:
            continue
        [(new, times)] = came.most_common(1)
        have_it = sum(mark(new) in map(mark, file.now.keywords) for file in files)
        if 2 * times >= len(files) and have_it >= THROUGHOUT * len(files):
            uses = uses or count_uses()
            if len(files) >= THROUGHOUT * uses[name]:
                yield spelled[name], new


def _was_taken_off(difference: Difference, keyword: Keyword) -> bool:
    """Return whether it has left a file or a catalogue by retag's doing."""
    if difference.photo.action(keyword) not in TAKEN_OFF:
        return False
    if difference.slot:
        return difference.now.marks != difference.before.marks
    return all(map(difference.photo.record, difference.came))  # else the owner has been at work


def follow_renaming(ledger: Ledger, difference: Difference) -> list[Keyword]:
    """Let the records follow the keywords renamed here. Returns the old and new names."""
    photo, renamed = difference.photo, []
    for old in difference.went:
        if not (path := ledger.renamed.get(mark(old))):
            continue
        new = Keyword.from_path(path)
        if mark(new) not in map(mark, difference.now.keywords):
            continue
        renamed += [old, new]
        if (record := photo.record(old)) and not _was_taken_off(difference, old):
            is_added = record.action in ADDED_BY_ANY
            photo.forget(record.keyword)
            if is_added and mark(new) in map(mark, difference.came):
                photo.put(record._replace(keyword=new))
            if is_added and fold(old.text) != fold(new.text):  # another file may still have it
                photo.set_action(record, Action.RETRACTED)
    return renamed


def moved_answers(
    standing: Iterable[Entry], old_tag: str, new_tag: str
) -> Iterator[tuple[Verdict, Manner]]:
    """Yield what moves the answers on a renamed tag to its new name, unless that has its own."""
    entries = {(entry.verdict.photo, fold(entry.verdict.tag)): entry for entry in standing}
    for (photo, tag), (_, verdict, manner, _) in entries.items():
        if tag == fold(old_tag) != fold(new_tag):
            yield verdict._replace(present=None), manner
            if (photo, fold(new_tag)) not in entries:
                yield verdict._replace(tag=new_tag), manner
