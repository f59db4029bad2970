"""One command's work on the owner's files: what it looks at first, and what it says afterwards."""

from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from retag.errors import RetagError, UsageError
from retag.export import exiftool, wishes
from retag.export.edits import Editor
from retag.export.sidecars.writer import SidecarWriter
from retag.keywords.keyword import Role, fold, tidy
from retag.keywords.meaning import keyword
from retag.pipeline.in_step import following
from retag.pipeline.work import Work
from retag.sources.catalogs import PROGRAMS
from retag.sources.folder import FoundPhoto, find_photos
from retag.store.artifact import digest
from retag.store.collection import Collection, Scanned
from retag.store.exports.journal import Journal
from retag.store.exports.ledger import EMBEDDED, Holder, save_ledger
from retag.store.verdicts import read_verdicts
from retag.system.progress import progress
from retag.types import Lost, Naming, Outcome

NEXT_STEPS = {program.name: program.save_step for program in PROGRAMS}


def read_collection(work: Work) -> dict[str, Scanned]:
    with work.open(Collection) as collection:
        return collection.photos()


class Job:
    """Making one brings the ledger in step with the files. The caller holds the folder's lock."""

    def __init__(
        self,
        work: Work,
        dry_run: bool,
        folder: Path | None = None,
        needs_photos: bool = True,
        lost: Lost | None = None,
    ) -> None:
        self.work, self.journal, self._dry_run = work, Journal(work.root), dry_run
        source, self._lost = work.source, lost
        if needs_photos and not source.is_dir():
            raise RetagError(f"the photos are no longer in {source}; give `retag run` their folder")
        is_elsewhere = folder is not None and folder.resolve() != source.resolve()
        self._folder = str(folder.resolve()) if folder and is_elsewhere else ""
        self.photos = find_photos(source) if source.is_dir() else []
        self.collection = following.last_scan(work)
        rejects = lost == "reject" and not dry_run
        self.ledger = following.before_export(
            work, self.collection, self.photos, self._folder, rejects
        )
        self._away: list[str] = []

    def use_branch(self, branch: str | None) -> None:
        """The work folder remembers it."""
        if branch is None or (branch := tidy(branch)) == self.ledger.branch:
            return
        if branch and fold(branch) not in map(fold, self.ledger.branches):
            _check_branch(branch, self.collection)
            self.ledger.branches.append(branch)
        self.ledger.branch = branch
        if not self._dry_run:
            save_ledger(self.work.root, self.ledger)

    def believed(self, photo: str, wish: wishes.Wish) -> wishes.Belief:
        return wishes.believed(wish, self.collection[photo].keywords, self.ledger.at(photo))

    def marked(self) -> list[str]:
        """The photos on which retag may have left a keyword, or from which it took one."""
        places = self.ledger.entries.items()
        noted = {p for p, at in places if any(not e.is_answer for es in at.values() for e in es)}
        roles = ((p, k.role) for p, read in self.collection.items() for k in read.keywords)
        copied = {name[:-4] for name in self.journal.left(self._folder)} if self._folder else set()
        marked = noted | copied | {photo for photo, role in roles if role == Role.MACHINE}
        here = {photo.name for photo in self.photos}
        ours = {p for p, at in places if any(e.is_ours for e in at.get(self._folder, ()))}
        self._away = sorted(ours - here)
        return sorted(marked & here)

    def concerned(self, wished: Mapping[str, wishes.Wish]) -> list[str]:
        """The photos whose files may have to change."""
        wanted = {photo for photo, wish in wished.items() if wish.add or wish.remove or wish.owned}
        wanted |= wished.keys() & self.marked()
        away = wished.keys() - {photo.name for photo in self.photos}
        if self._folder and self.work.settings.features:  # then the photos need not exist
            unseen = {name for name in away if not self.collection[name].stamp and _is_inside(name)}
            self.photos += [FoundPhoto(name, "", None, "") for name in sorted(unseen)]
            wanted |= unseen & self.ledger.entries.keys()
            away -= unseen
        is_given = wishes.is_given(self.work)
        beliefs = ((photo, self.believed(photo, wished[photo])) for photo in sorted(away))
        self._away = [
            p for p, (now, then, _) in beliefs if now != then or (is_given and wished[p].owned)
        ]
        return [photo for photo in wished if photo in wanted and photo not in away]

    def write_sidecars(
        self, editor: Editor, photos: Sequence[str], naming: Naming, changes: str | None
    ) -> Outcome:
        """`changes` is None for a retraction, which takes the files as they are."""
        writer = SidecarWriter(
            self.work.source, self.journal, self.ledger, editor, self._folder, naming
        )
        writer.retracts, request = changes is None, "retract:"
        if changes is not None:
            said = [(v.photo, v.tag, v.present) for v in read_verdicts(self.work.root)]
            asked = [self.work.fingerprint("decisions"), said, changes, self.ledger.branch]
            request = f"export:{digest(asked)}"
            writer.as_read = {} if wishes.is_data_set(self.work) else self.collection
        outcome = self._with_away(Outcome())
        with progress("sidecars", len(photos), "photo") as bar:
            writer.write(self.photos, set(photos), request, self._dry_run, bar.update, outcome)
        return self.with_notes(outcome, writer.programs)

    def write_arguments(
        self, editor: Editor, photos: Sequence[str], path: Path, retracts: bool = False
    ) -> Outcome:
        with progress("arguments", len(photos), "photo") as bar:
            commands, outcome = exiftool.list_commands(
                self.work.source, photos, self.ledger, editor, retracts, bar.update
            )
        if not self._dry_run:
            if commands:
                listed = [photo for photo in self.photos if photo.name in commands]
                self.ledger.photos |= {p.name: following.as_known(self.work, p) for p in listed}
                holders = (Holder(photo, EMBEDDED) for photo in commands)
                save_ledger(self.work.root, self.ledger, holders, commands)
            exiftool.write_arguments(path, commands.values())
        return self.with_notes(self._with_away(outcome))

    def _with_away(self, outcome: Outcome) -> Outcome:
        why = "the photo is not there; put it back, or have `retag run` look for it"
        outcome.refused |= dict.fromkeys(self._away, why)
        return outcome

    def with_notes(self, outcome: Outcome, programs: set[str] | None = None) -> Outcome:
        """`programs` are those that had been at the files. A catalogue says it better."""
        if outcome.changed and not self._dry_run and not self._folder:
            named = {self._program()} - {None} or programs or NEXT_STEPS.keys()
            outcome.notes += [
                f"Have {program} read the files only once its own work is in them. {step} "
                "Then run and export again."
                for program, step in NEXT_STEPS.items()
                if program in named
            ]
        if not self._lost and (missing := following.missing_keywords(self.ledger, self.collection)):
            outcome.notes.append(missing)
        return outcome

    def _program(self) -> str | None:
        if not self.collection:
            return None
        with self.work.open(Collection) as collection:
            return collection.program()


def _is_inside(name: str) -> bool:
    """A name from a file of features may lead anywhere."""
    path = PurePosixPath(name.replace("\\", "/"))
    return not path.is_absolute() and ".." not in path.parts and not Path(name).drive


def _check_branch(branch: str, collection: Mapping[str, Scanned]) -> None:
    if set(branch) & set("|/,") or not branch.isprintable():
        raise UsageError("--branch must be one plain name, with no | or / or comma in it")
    names = {name for read in collection.values() for k in read.keywords for name in k.path}
    if fold(branch) in map(fold, names) or keyword((branch, "leaf")).role != Role.OWN:
        raise UsageError(
            f"--branch needs a name of its own, and {branch} is one for other keywords"
        )
