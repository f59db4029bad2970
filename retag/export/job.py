"""One command's work on the owner's files: what it looks at first, writes, and says afterwards."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from retag.errors import RetagError, UnreadablePhoto, UsageError, some_of
from retag.export import Options
from retag.export.reporting import count_unreviewed, described, keyword_changes
from retag.keywords import Role, clean_text, fold
from retag.photos.metadata import xmp
from retag.photos.metadata.meaning import keyword
from retag.sources.folder import find_photos
from retag.sync import exiftool, journal
from retag.sync.drafting import Draft, Drafter
from retag.sync.edits.differences import look_at_files
from retag.sync.edits.refresh import Refresh, missing_note
from retag.sync.files.fields import file_state
from retag.sync.files.photo_file import PhotoFile
from retag.sync.ledger import INSIDE, Photo
from retag.sync.library import OwnerFiles
from retag.sync.programs import Programs
from retag.sync.writing import write_drafts
from retag.system.progress import progress
from retag.types import KeywordChange, Outcome, PreviewOutdated
from retag.workdir.artifacts.artifact import digest
from retag.workdir.folder import locked
from retag.workdir.history.database import copy_history
from retag.workdir.work import Work

_READ_AGAIN = "has changed since it was read; `retag run` reads it again"


class _Rehearsal(Work):
    """A scratch folder with a copy of the database. It reads the artifacts of its parent."""

    @property
    def origin(self) -> Work:
        return self


@contextmanager
def open_work(root: Path, dry_run: bool) -> Iterator[Work]:
    """Yield the work folder under its lock; or for a dry run, a stand-in that is thrown away."""
    work = Work.reading(root)
    if not dry_run:
        with locked(root):
            yield work
        return
    with TemporaryDirectory(prefix="retag-") as scratch:
        copy_history(work.root, Path(scratch))
        yield _Rehearsal(Path(scratch), work.settings, parent=work)


class Job:
    """Making one takes in what the owner has done to the files since the last command."""

    def __init__(self, work: Work, options: Options, needs_photos: bool = True) -> None:
        if options.lost not in (None, "write", "reject"):
            raise UsageError(f"lost must be write or reject, not {options.lost}")
        if work.settings.boxes:
            raise UsageError("the classes of boxes are no keywords; write them with --dataset")
        source, only, ignore = work.source, options.only, options.ignore
        if needs_photos and not source.is_dir():
            raise RetagError(f"the photos are no longer in {source}; give `retag run` their folder")
        self.options, self.outcome = options, Outcome()
        to = Path(options.to or source).resolve()
        self.folder = "" if to == source.resolve() else str(to)
        folders = only if isinstance(only, Sequence) and not isinstance(only, str) else [only]
        self._only = tuple(_prefix(source, Path(folder)) for folder in folders) or ("",)
        self.library = library = OwnerFiles(work, find_photos(source) if source.is_dir() else [])
        Refresh(library, library.last_scan, self.folder).before_export(options.lost)
        if self.folder and work.settings.features:  # then the photos need not exist
            unseen = (name for name, read in library.last_scan.items() if not read.stamp)
            library.add_absent(filter(_is_inside, unseen))
        self.ledger = library.ledger
        self.programs = Programs(library, [ignore] if isinstance(ignore, str) else ignore)
        self.known = {photo.run_name: photo for photo in self.ledger.photos.values() if photo.name}
        """The ledger's photos, by their names in the last run."""

    def is_chosen(self, name: str) -> bool:
        """Return whether a photo is within the folders of `--only`."""
        return name.startswith(self._only)

    def use_branch(self, branch: str | None) -> None:
        """Have the work folder remember the branch. None leaves it as it is."""
        if branch is None or (branch := clean_text(branch)) == self.ledger.branch:
            return
        if branch and fold(branch) not in map(fold, self.ledger.branches):
            if set(branch) & set("|/,") or not branch.isprintable():
                raise UsageError("--branch must be one plain name, with no | or / or comma in it")
            scanned = self.library.last_scan.values()
            names = {fold(name) for read in scanned for k in read.keywords for name in k.path}
            if fold(branch) in names or keyword((branch, "leaf")).role != Role.OWN:
                raise UsageError(
                    f"--branch needs a name of its own, and {branch} is one for other keywords"
                )
            self.ledger.branches.append(branch)
        self.ledger.branch = branch
        self.ledger.save([])

    def carry_out(self, drafter: Drafter, names: Iterable[str], request: str) -> None:
        """Change the files of the photos that have these names now, or list that for ExifTool."""
        passed_over = []

        def inside(photo: Photo) -> list[str]:
            if exiftool.can_write(self.library.source / photo.name):
                return [INSIDE]
            passed_over.append(photo.name)
            return []

        drafts = self._drafts(drafter, names, inside if self.options.exiftool else drafter.slots)
        if not (drafter.retracts or self.folder):
            drafts = self.programs.screen(drafts, self.outcome)
        if self.options.exiftool:
            self._list_for_exiftool(drafts, self.options.exiftool)
        else:
            self.write(drafts, self.library.journal.export_for(self.folder, request))
        if some := some_of(passed_over, 3):
            note = f"Only a sidecar can change the keywords of {some}; see --xmp."
            self.outcome.notes.insert(0, note)

    def _drafts(
        self, drafter: Drafter, names: Iterable[str], slots: Callable[[Photo], list[str]]
    ) -> list[Draft]:
        library, chosen, drafts = self.library, set(filter(self.is_chosen, names)), []
        with progress("comparing", len(chosen), "photo") as bar:
            for first in sorted({library.pictures[name][0].name for name in chosen}):
                of_picture: list[Draft] = []
                for found in (twin for twin in library.pictures[first] if twin.name in chosen):
                    photo = self.ledger.track(found.name)
                    if found.stamp and not photo.stamp:
                        photo.stamp, photo.inode = found.stamp, library.inode(found.name)
                        list(look_at_files(library, photo))
                    for target in (library.target(found, slot) for slot in slots(photo)):
                        with self.outcome.attempt(target.name):
                            if draft := drafter.draft(photo, target, of_picture):
                                self._require_as_read(draft, drafter.retracts)
                                of_picture.append(draft)
                    bar.update()
                drafts += of_picture
        return self._once_each(drafts)

    def _once_each(self, drafts: list[Draft]) -> list[Draft]:
        """Return the drafts without those that a link would make to a file that has one already."""
        links = [draft for draft in drafts if draft.target.real_path != draft.target.path]
        others = (d for d in drafts if links and d.target.real_path == d.target.path)
        first, repeated = {draft.target.path.resolve(): draft for draft in others}, set()
        for link in links:
            if (made := first.setdefault(link.target.real_path, link)) is not link:
                repeated.add(link.target.name)
                if made.new != link.new:
                    self.outcome.notes.append(
                        f"{link.target.name} is the same file as {made.target.name}. "
                        "Export again for the changes that it has besides."
                    )
        return [draft for draft in drafts if draft.target.name not in repeated]

    def _require_as_read(self, draft: Draft, retracts: bool) -> None:
        """Raise UnreadablePhoto if the photo has changed since the run.

        The run's suggestions do not hold for other keywords or another picture. A retraction needs
        the run only where the file has lost its marks.
        """
        photo, library = draft.photo, self.library
        is_marked = retracts and xmp.WRITTEN in draft.target.lists(draft.old)
        if is_marked or not (scanned := library.scanned(photo)):
            return
        if photo.is_unread and not retracts:
            raise UnreadablePhoto(f"it {_READ_AGAIN}")
        is_touched = scanned.stamp and scanned.stamp != photo.stamp
        if is_touched and library.shows_other_picture(photo.name, library.picture_digest(photo)):
            raise UnreadablePhoto(f"its photo {_READ_AGAIN}")

    def write(self, drafts: Sequence[Draft], export: journal.Export) -> None:
        """Write the drafts as part of `export`, unless this is a dry run, and report them."""
        contents = ((d.target.name, journal.digest(d.old), journal.digest(d.new)) for d in drafts)
        self.outcome.token = digest([export.folder, list(contents)])
        if self.options.token not in (None, self.outcome.token):
            raise PreviewOutdated("the files or the answers have changed since the preview")
        if self.options.dry_run:
            for draft in drafts:
                if isinstance(draft.target, PhotoFile) and draft.new and not draft.undoes:
                    with self.outcome.attempt(draft.target.name):
                        draft.target.splices(draft.new)
        else:
            export = write_drafts(self.library, export, drafts, self.outcome)
            if export.id and export.state != "undoing":
                self.library.journal.set_state(export, "failed" if self.outcome.refused else "done")
        self._report([d for d in drafts if d.told and d.target.name not in self.outcome.refused])

    def _list_for_exiftool(self, drafts: list[Draft], path: Path) -> None:
        """Write the arguments for these drafts. The files will show whether they were applied."""
        commands = {}
        for draft in drafts:
            with self.outcome.attempt(draft.photo.name):
                commands[draft.photo.name] = exiftool.command(draft)
        drafts = [draft for draft in drafts if draft.photo.name in commands]
        if not self.options.dry_run:
            self.ledger.round += 1
            for draft in drafts:
                draft.record(self.ledger.round)
                lists = draft.target.lists(draft.old)
                draft.photo.files.setdefault(INSIDE, file_state(lists, lists, self.ledger.branch))
            self.ledger.save(draft.photo for draft in drafts)
            exiftool.write_commands(self.ledger.root, path, commands.values())
        self._report(drafts)

    def _report(self, drafts: Sequence[Draft]) -> None:
        """Put the drafts into the outcome, with each keyword once for a photo."""
        outcome, tidied = self.outcome, self.library.tidied
        listed: dict[KeywordChange, None] = {}
        unreviewed: dict[Photo, int] = {}
        for draft in drafts:
            photo, held, steps = draft.photo, draft.held, draft.steps
            changes = list(keyword_changes(photo, held, steps, tidied.replacements(photo.run_name)))
            renames = draft.told != "restored" and any(change.was for change in changes)
            outcome.changed[draft.target.name] = described(changes) if renames else draft.told
            listed |= dict.fromkeys(changes)
            unreviewed[photo] = max(unreviewed.get(photo, 0), count_unreviewed(held, steps))
        outcome.keywords, outcome.unreviewed = list(listed), sum(unreviewed.values())
        outcome.retracted = outcome.counts["retraction"]
        if not self.options.lost and (note := missing_note(self.ledger, self.library.photos)):
            outcome.notes.append(note)
        if not self.folder and not self.options.dry_run:
            outcome.notes += self.programs.steps(drafts)
        outcome.notes[:] = dict.fromkeys(outcome.notes)

    def refuse_absent(self, names: Iterable[str]) -> None:
        why = "the photo is not there; put it back, or have `retag run` look for it"
        self.outcome.refused |= dict.fromkeys(filter(self.is_chosen, names), why)


def _prefix(source: Path, folder: Path) -> str:
    """Return how the photos' names begin in a folder that is given from the source or from here."""
    for path in (source / folder, folder.absolute()):
        for top, inner in ((source, path), (source.resolve(), path.resolve())):
            if path.is_dir() and inner.is_relative_to(top) and ".." not in inner.parts:
                return "".join(f"{part}/" for part in inner.relative_to(top).parts)
    raise UsageError(f"--only needs a folder within {source}, and {folder} is none")


def _is_inside(name: str) -> bool:
    """Return whether a name from a file of features, which may lead anywhere, stays within."""
    path = PurePosixPath(name.replace("\\", "/"))
    return not path.is_absolute() and ".." not in path.parts and not Path(name).drive
