"""The keyword list that the owner gives, and the tidied list that retag writes in that form."""

from collections.abc import Iterator
from pathlib import Path

from retag.keywords import Role, branch_kind, fold
from retag.photos.metadata import meaning
from retag.sources.tables.keyword_lists import format_keyword_list
from retag.sources.tables.word_lists import load_word_list
from retag.sync.programs import read_privacy
from retag.tags.listed import ListedKeyword
from retag.tags.vocabulary import SEPARATOR, ancestors_of, leaf_of, parent_of, with_branches
from retag.tidy.inventory import Inventory, read_inventory
from retag.workdir.artifacts.collection import Collection
from retag.workdir.history.tidy_steps import TidyStep, read_steps
from retag.workdir.outputs import write_output
from retag.workdir.work import Work


def read_hierarchy(work: Work, inventory: Inventory, path: Path | None) -> list[ListedKeyword]:
    """Return the keywords of the list at `path`, or else of the run's vocabulary, if any."""
    if not (source := path or work.settings.vocabulary):
        return []
    known = {name for full in inventory.carriers for name in (full, leaf_of(full))}
    return load_word_list(Path(source), known).keywords()


def write_list(work: Work, path: Path, hierarchy: Path | None) -> int:
    """Write the given list as the owner has tidied it, with the owner's other keywords added.

    Returns the number of keywords. The list keeps its order, its categories and its synonyms.
    """
    inventory = read_inventory(work)
    listed = read_hierarchy(work, inventory, hierarchy)
    for step in read_steps(work.root):
        listed = list(_after(step, listed))
    with work.open(Collection) as collection:
        synonyms = collection.synonyms()
    known = {fold(name) for name in with_branches(entry.full_name for entry in listed)}
    for name in sorted(inventory.carriers, key=lambda full: (fold(full).split(SEPARATOR), full)):
        if fold(name) not in known and not _is_housekeeping(name):
            known.add(fold(name))
            same = list(synonyms.get(leaf_of(name), []))
            listed.append(ListedKeyword(tuple(name.split(SEPARATOR)), synonyms=same))
    hides = read_privacy(work).hides
    shown = with_branches(keyword.full_name for keyword in listed if not hides(keyword.path))
    keywords = _in_tree_order([keyword for keyword in listed if keyword.full_name in shown])
    write_output(work.root, path, format_keyword_list(keywords).encode())
    return len(keywords)


def _is_housekeeping(name: str) -> bool:
    """Return whether the keyword is in a program's own branch, as `darktable|exported` is."""
    root = name.partition(SEPARATOR)[0]
    return meaning.keyword((root, "x")).role == Role.PROTECTED and branch_kind([root]) is None


def _after(step: TidyStep, listed: list[ListedKeyword]) -> Iterator[ListedKeyword]:
    """Yield the list's keywords after a step. One that is merged hands its synonyms on."""
    renames = {fold(old): new for old, new in step.keywords.items()}
    staying = {fold(k.full_name): k for k in listed if fold(k.full_name) not in renames}
    for keyword in listed:
        name = keyword.full_name
        changed = next((b for b in (name, *ancestors_of(name)) if fold(b) in renames), None)
        if changed is None:
            yield keyword
        elif (new := renames[fold(changed)]) or changed != name:
            name = ((new or parent_of(changed)) + name[len(changed) :]).lstrip(SEPARATOR)
            if target := staying.get(fold(name)):
                target.synonyms = list(dict.fromkeys(target.synonyms + keyword.synonyms))
            else:
                keyword.path = tuple(name.split(SEPARATOR))
                staying[fold(name)] = keyword
                yield keyword


def _in_tree_order(keywords: list[ListedKeyword]) -> list[ListedKeyword]:
    """Return each keyword followed by those under it, and otherwise in the given order.

    A list may have a branch twice. What follows the second stays under the second.
    """
    outline: dict[tuple[int, ...], ListedKeyword] = {}  # numbered as sections are: 2, 2.3, 2.4
    latest: dict[str, tuple[int, ...]] = {"": ()}
    implied: set[str] = set()

    def add(keyword: ListedKeyword) -> None:
        name = fold(keyword.full_name)
        if parent_of(name) not in latest:
            add(ListedKeyword(keyword.path[:-1]))
            implied.add(parent_of(name))
        if name in implied:  # it was needed as a parent before its own turn came
            implied.remove(name)
            keyword.path = outline[latest[name]].path
        else:
            parent = latest[parent_of(name)]
            keyword.path = (*(outline[parent].path if parent else ()), keyword.path[-1])
            latest[name] = (*parent, len(outline))
        outline[latest[name]] = keyword

    for keyword in keywords:
        add(keyword)
    return [outline[number] for number in sorted(outline)]
