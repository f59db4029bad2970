"""One command's work on the owner's files: what it looks at first, writes, and says afterwards."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from retag.errors import RetagError, UnreadablePhoto, UsageError, some_of
from retag.export.reporting import count_unreviewed, described, keyword_changes
from retag.keywords import Role, clean_text, fold
from retag.photos.metadata import xmp
from retag.photos.metadata.meaning import keyword
from retag.sources.folder import FoundPhoto, find_photos
from retag.sync import journal
from retag.sync.drafting import Draft, Drafter
from retag.sync.edits.differences import look_at_files
from retag.sync.edits.refresh import Refresh, missing_note
from retag.sync.files.targets import PhotoFile, Target
from retag.sync.journal import Export, Journal
from retag.sync.ledger import Action, Photo
from retag.sync.programs import Programs
from retag.sync.syncing import open_library
from retag.sync.writing import write_drafts
from retag.system.progress import progress
from retag.types import KeywordChange, Lost, Outcome, PreviewOutdated
from retag.workdir.artifacts.artifact import digest
from retag.workdir.folder import locked
from retag.workdir.history.database import copy_history
from retag.workdir.work import Work

_READ_AGAIN = "has changed since it was read; `retag run` reads it again"


@dataclass(frozen=True)
class Options:
    """What all commands that change files have in common."""

    dry_run: bool = False
    token: str | None = None
    """That of the preview which the command must match."""
    to: Path | None = None
    only: Sequence[Path] = ()
    lost: Lost | None = None
    ignore: Sequence[str] = ()
    """The names of programs whose catalogues need no protection."""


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
        source, to = work.source, options.to
        if needs_photos and not source.is_dir():
            raise RetagError(f"the photos are no longer in {source}; give `retag run` their folder")
        self.work, self.options, self.outcome = work, options, Outcome()
        self.folder = str(to.resolve()) if to and to.resolve() != source.resolve() else ""
        self._only = tuple(_prefix(source, folder) for folder in options.only) or ("",)
        photos = find_photos(source) if source.is_dir() else []
        refresh = Refresh(open_library(work, photos), work.root)
        self.ledger = refresh.before_export(self.folder, options.lost)
        self.library = open_library(work, photos) if refresh.has_answers else refresh.library
        if self.folder and work.settings.features:  # then the photos need not exist
            unseen = (name for name, read in self.library.last_scan.items() if not read.stamp)
            self.library.add_photos(FoundPhoto(n, "", None, "") for n in unseen if _is_inside(n))
        self.programs = Programs(self.library, self.ledger, work.settings.catalog, options.ignore)
        self._by_run_name = {p.run_name: p for p in self.ledger.photos.values() if p.name}

    def is_chosen(self, name: str) -> bool:
        """Return whether a photo is within the folders of `--only`."""
        return name.startswith(self._only)

    def known(self, run_name: str) -> Photo | None:
        """Return the ledger's photo that had this name in the last run, if it has one."""
        return self._by_run_name.get(run_name)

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

    def drafts(
        self,
        drafter: Drafter,
        names: Iterable[str],
        targets: Callable[[Photo], list[Target]] | None = None,
    ) -> list[Draft]:
        """Return the changes to the files of the photos that have these names now."""
        chosen, drafts = {name for name in names if self.is_chosen(name)}, []
        pictures = self.library.pictures
        with progress("comparing", len(chosen), "photo") as bar:
            for first in sorted({pictures[name][0].name for name in chosen}):
                of_picture: list[Draft] = []
                for found in (twin for twin in pictures[first] if twin.name in chosen):
                    photo = self.ledger.track(found.name)
                    if found.stamp and not photo.stamp:
                        photo.stamp, photo.inode = found.stamp, self.library.inode(found.name)
                        list(look_at_files(self.library, self.ledger, photo, (), ()))
                    for target in (targets or drafter.targets)(photo):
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
        picture = library.picture_digest(photo.run_name)
        if is_touched and library.shows_other_picture(photo.name, picture):
            raise UnreadablePhoto(f"its photo {_READ_AGAIN}")

    def write(self, drafts: Sequence[Draft], export: Export) -> None:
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
            is_undoing = export.state == "undoing"
            export = write_drafts(self.library, self.ledger, export, drafts, self.outcome)
            if export.id and not is_undoing:
                Journal(self.work.root).set_state(
                    export, "failed" if self.outcome.refused else "done"
                )
        written = [d for d in drafts if d.told and d.target.name not in self.outcome.refused]
        self.report(written)
        if not self.folder and not self.options.dry_run:
            self.outcome.notes += self.programs.steps(written)
        self.outcome.notes[:] = dict.fromkeys(self.outcome.notes)

    def export_for(self, request: str) -> Export:
        """Return the export that a request completes, or else a new one."""
        unfinished = Journal(self.work.root).unfinished(self.folder, request)
        return Export(unfinished.id if unfinished else 0, self.folder, request, "running")

    def report(self, drafts: Sequence[Draft]) -> None:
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

    def refuse_absent(self, names: Iterable[str]) -> None:
        why = "the photo is not there; put it back, or have `retag run` look for it"
        self.outcome.refused |= dict.fromkeys(filter(self.is_chosen, names), why)

    def note_other_work_folders(self) -> None:
        photos = self.ledger.photos.values()
        if names := [p.name for p in photos if any(r.action == Action.FOREIGN for r in p.records)]:
            self.outcome.notes.append(
                f"Another work folder has put unconfirmed keywords on {some_of(names, 3)}. Exports "
                "from this one leave them there unless you reject them; --retract takes them out."
            )


def _prefix(source: Path, folder: Path) -> str:
    """Return how the names of the photos in a folder begin.

    It is given from the source, or from here.
    """
    for path in (source / folder, folder.absolute()):
        for top, inner in ((source, path), (source.resolve(), path.resolve())):
            if path.is_dir() and inner.is_relative_to(top) and ".." not in inner.parts:
                return "".join(f"{part}/" for part in inner.relative_to(top).parts)
    raise UsageError(f"--only needs a folder within {source}, and {folder} is none")


def _is_inside(name: str) -> bool:
    """Return whether a photo's name stays within its collection.

    A name from a file of features may lead anywhere.
    """
    path = PurePosixPath(name.replace("\\", "/"))
    return not path.is_absolute() and ".." not in path.parts and not Path(name).drive
