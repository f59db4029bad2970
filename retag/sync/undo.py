"""Works out how to take back an export, file by file."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from retag.errors import UnreadablePhoto
from retag.keywords import Keyword, Role, among, lacking
from retag.photos.metadata import marks, xmp
from retag.sync.drafting import Draft, describe
from retag.sync.files import fields
from retag.sync.files.photo_file import restored
from retag.sync.files.targets import Original, Target
from retag.sync.journal import Export, Save, digest
from retag.sync.ledger import INSIDE, Action, Photo
from retag.sync.library import OwnerFiles
from retag.sync.merge import Step, apply
from retag.sync.writing import locate
from retag.types import Outcome

AWAY = "is not there; put its folder back and undo again, or add --give-up"
_REPLACED = (
    "it belongs to another picture than the one that was exported; put that one back and undo "
    "again, or add --give-up"
)


def undoing_drafts(library: OwnerFiles, export: Export, outcome: Outcome) -> list[Draft]:
    """Return a draft for each file of an export. One that is out of reach goes into `outcome`."""
    by_file: defaultdict[object, dict[int, Save]] = defaultdict(dict)
    for number, save in reversed(library.journal.saves(export, "written").items()):
        by_file[save.photo or save.name, save.slot][number] = save
    drafts = []
    for saves in by_file.values():
        last = next(iter(saves.values()))
        with outcome.attempt(last.name):
            if not (target := locate(library, export, last)):
                raise UnreadablePhoto(f"it {AWAY}")
            photo = library.ledger.photos.get(last.photo or 0) or Photo(0, "", "")
            drafts.append(_draft(library, photo, target, saves))
    for save in library.journal.saves(export, "planned").values():
        outcome.refused[save.name] = f"it {AWAY}"
    return drafts


def _draft(library: OwnerFiles, photo: Photo, target: Target, saves: dict[int, Save]) -> Draft:
    """Return the draft that takes the saves back.

    A file that is as retag left it gets its old content. Any other keeps what was done since.
    """

    def notes_deletion(keyword: Keyword) -> bool:
        return target.slot != INSIDE and library.is_rejected(photo, keyword)

    def is_owners_business(keyword: Keyword) -> bool:
        """Return whether the owner has since adopted the keyword, or deleted it."""
        action, is_rejected = photo.action(keyword), library.is_rejected(photo, keyword)
        return action == Action.OWNED or (action in (Action.DELETED, None) and is_rejected)

    content = old = target.read()
    usual_branch, guesses = library.ledger.branch, photo.keywords(Action.SUGGESTED)
    held, told = fields.keywords_of(target.lists(old), usual_branch), ""
    taken: list[Step] = []
    originals: list[Original] = []
    _require_same_picture(library, photo, target, old, next(iter(saves.values())))
    for save in saves.values():
        lists = target.meaning(target.lists(content))
        branch = marks.branch_of(lists) if xmp.WRITTEN in lists else usual_branch
        before = fields.keywords_of(lists, branch)
        steps = save.reverse if save.reverse is not None else _guessed(target, save, before)
        steps = [step for step in steps if not is_owners_business(step.keyword)]
        taken, after = taken + steps, apply(before, steps)
        if digest(content) == save.new_digest:
            content, told = save.old, "deleted" if save.old is None else "restored"
            originals += [save.original] if save.original else []
        elif lists and digest(content) != save.old_digest and after != before:
            # A file that has lost its marks gets them back for retag's guesses.
            after = [k.as_guess() if k.role == Role.OWN and among(k, guesses) else k for k in after]
            new_lists = fields.rewritten(lists, after, branch, notes_deletion)
            gone = [step.keyword for step in steps if step.removes]
            content, told = target.render(content, new_lists, gone), describe(held, after)
    draft = Draft(photo, target, old, content, held, taken, told, undoes=list(saves))
    if content != old:
        target.require_writable()
    draft.originals = originals if len(originals) == len(saves) else []
    if (lists := target.lists(content)) or target.slot == INSIDE:
        draft.state = fields.file_state(lists, target.meaning(lists), usual_branch)
    return draft


def _require_same_picture(
    library: OwnerFiles, photo: Photo, target: Target, content: bytes | None, last: Save
) -> None:
    """Raise UnreadablePhoto if another picture has taken the place of the one that was exported.

    A sidecar that is as retag left it may get its old bytes, whatever lies beside it.
    """
    is_photo = target.slot == INSIDE
    if not content or not (is_photo or digest(content) != last.new_digest) or target.folder:
        return
    picture = last.original.picture if last.original else library.picture_digest(photo)
    is_other = library.shows_other_picture(target.photo.name, picture)
    if is_photo and is_other:  # the digest of some formats, such as GIF, covers the keywords too
        is_untouched = last.original and restored(target.path, [last.original])
        is_other = not is_untouched if last.original else digest(content) != last.new_digest
    elif ":" in picture:  # only its stamp is known, so the marks must tell
        is_other = picture != target.photo.stamp and xmp.WRITTEN not in target.lists(content)
    if is_other:
        raise UnreadablePhoto(_REPLACED)


def _guessed(target: Target, save: Save, held: Sequence[Keyword]) -> list[Step]:
    """Return the steps back for a save of release 0.1, which kept only the old content.

    That tells which guesses are new only beside the file, which may be away at an upgrade.
    """
    new = lacking(held, fields.keywords_of(target.lists(save.old)))
    return [Step(k, Action.RETRACTED, removes=True) for k in new if k.is_guess]


def prune_folders(top: Path, names: Iterable[str]) -> None:
    """Remove the folders under `top` that are empty now that these files are gone."""
    for name in names:
        with suppress(OSError):  # the first folder that is not empty ends it
            for folder in Path(name).parents[:-1]:
                (top / folder).rmdir()
