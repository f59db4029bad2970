"""Hand a run's tags to other programs: as sidecars, as ExifTool's arguments, or as a table."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from retag.errors import RetagError, UsageError
from retag.export import wishes
from retag.export.desired import check_changes
from retag.export.edits import Edit, difference
from retag.export.job import Job, read_collection
from retag.export.sidecars import undo
from retag.export.tag_tables import write_csv, write_jsonl
from retag.keywords.keyword import Keyword, Role, among, levels
from retag.keywords.vocabulary import SEPARATOR, Vocabulary
from retag.photos.suffixes import PHOTO_SUFFIXES
from retag.pipeline import answers
from retag.pipeline.in_step.said import NOTHING, last_vocabulary, said_by_photo
from retag.pipeline.runner import require_consistent
from retag.pipeline.table import final_rows
from retag.pipeline.work import Work
from retag.settings import PATHS
from retag.store.exports.journal import Journal
from retag.store.exports.ledger import Deed, Entry, Holder, read_ledger
from retag.store.folder import SETTINGS_FILE, TABLE_FILE, locked
from retag.types import Lost, Naming, Outcome, Pending

TABLES = {"csv": write_csv, "jsonl": write_jsonl}


def export_sidecars(
    root: Path,
    changes: str,
    folder: Path | None,
    naming: Naming,
    dry_run: bool,
    *,
    branch: str | None = None,
    lost: Lost | None = None,
) -> Outcome:
    """A `branch` of None is the last one, and "" is none."""
    with _finished(root, changes, lost, dry_run, folder) as (job, wished):
        job.use_branch(branch)
        return job.write_sidecars(wishes.editor(wished), job.concerned(wished), naming, changes)


def export_arguments(
    root: Path,
    changes: str,
    path: Path,
    dry_run: bool,
    *,
    branch: str | None = None,
    lost: Lost | None = None,
) -> Outcome:
    check_output(Work.reading(root), path)
    with _finished(root, changes, lost, dry_run) as (job, wished):
        job.use_branch(branch)
        return job.write_arguments(wishes.editor(wished), job.concerned(wished), path)


def export_tables(
    root: Path, changes: str, paths: dict[str, Path], *, lost: Lost | None = None
) -> None:
    """`paths` has a file for some of the keys of `TABLES`."""
    for path in paths.values():
        check_output(Work.reading(root), path)
    with _finished(root, changes, lost, dry_run=False, needs_photos=False) as (job, wished):
        vocabulary = last_vocabulary(job.work)
        tags = {
            photo: [_as_tag(keyword, vocabulary) for keyword in job.believed(photo, wish).then]
            for photo, wish in wished.items()
        }
    for kind, path in paths.items():
        TABLES[kind](path, tags)


def preview(root: Path, changes: str = "sure") -> Pending:
    """By the last run and the journal alone. Takes no lock, and reads no photo or sidecar."""
    check_changes(changes)
    work = Work.reading(root)
    collection, ledger = read_collection(work), read_ledger(root)
    counts = [0, 0, 0, 0]
    for photo, wish in wishes.wishes(work, collection, ledger, changes, rewrite=False).items():
        now, then, edit = wishes.believed(wish, collection[photo].keywords, ledger.at(photo))
        if now != then:
            change = difference(now, then)
            more = 1, len(change.came), len(change.went), change.unreviewed(edit)
            counts = [count + extra for count, extra in zip(counts, more, strict=True)]
    return Pending(*counts)


def undo_export(root: Path, dry_run: bool, *, give_up: bool = False) -> Outcome:
    work = Work.reading(root)
    with locked(root):
        if not (export := Journal(root).last_export()):
            raise RetagError("there is no export to undo")
        needs_photos = not export.folder and not give_up
        job = Job(work, dry_run, Path(export.folder) if export.folder else None, needs_photos)
        outcome = undo.undo_sidecars(
            work.source, job.photos, job.journal, job.ledger, dry_run, give_up
        )
        return job.with_notes(outcome)


def retract(
    root: Path,
    tags: Sequence[str],
    below: float | None,
    folder: Path | None,
    arguments: Path | None,
    dry_run: bool,
) -> Outcome:
    """Take back the unconfirmed keywords: all, or those that `tags` and `below` select."""
    work = Work.reading(root)
    if below is not None and not 0 < below <= 1:
        raise UsageError(f"--below must be above 0 and at most 1, not {below}")
    if folder and arguments:
        raise UsageError("--to does not go with --exiftool")
    if arguments:
        check_output(work, arguments)
    with locked(root):
        if folder and not folder.is_dir():
            raise RetagError(f"there is no folder {folder}")
        job = Job(work, dry_run, folder)
        named = {
            tag: Keyword(path[-1], path[:-1]) for tag in tags if (path := levels(tag, SEPARATOR))
        }
        sure, said = _sure_enough(work, below), said_by_photo(work)
        unmatched = set(tags)

        def editor(holder: Holder, entries: Sequence[Entry], marked: list[Keyword]) -> Edit:
            ours = [e.keyword for e in entries if e.is_ours and e.deed == Deed.SUGGESTED]
            theirs = [entry.keyword for entry in entries if entry.deed == Deed.OWNED]
            unmatched.difference_update([t for t, k in named.items() if among(k, ours + marked)])
            chosen = tuple(
                keyword._replace(role=Role.MACHINE)
                for keyword in ours + marked
                if (not tags or among(keyword, named.values()))
                and not among(keyword, [*theirs, *sure.get(holder.photo, ())])
                and not said.get(holder.photo, NOTHING).of(keyword)
            )
            # A file that has lost its marks gets them back for those that stay.
            roles = tuple(keyword._replace(role=Role.MACHINE) for keyword in ours)
            return Edit(remove=chosen, roles=roles) if chosen else Edit()

        photos = job.marked()
        if arguments:
            outcome = job.write_arguments(editor, photos, arguments, retracts=True)
        else:
            outcome = job.write_sidecars(editor, photos, "full", None)
    if unmatched:
        outcome.notes.insert(0, f"No unconfirmed keyword is named {', '.join(sorted(unmatched))}.")
    if outcome.changed:
        outcome.notes.append(
            "The next export adds what is still suggested; "
            "`retag run --deny FILE` or a higher `--confidence` stops that."
        )
    return outcome


def check_output(work: Work, path: Path) -> None:
    """Refuse to write over a photo, a sidecar, an input or a file of the work folder."""
    inputs = (Path(given) for name in PATHS if (given := getattr(work.settings, name)))
    precious = {p.resolve() for p in (*inputs, work.root / TABLE_FILE, work.root / SETTINGS_FILE)}
    kinds = PHOTO_SUFFIXES | {".xmp", ".h5", ".sqlite", ".db", ".lrcat"}
    if path.resolve() in precious or path.suffix.lower() in kinds:
        raise UsageError(f"retag does not write to {path}, lest a photo or its data be lost")
    if not path.parent.is_dir():
        raise UsageError(f"there is no folder {path.parent}")


@contextmanager
def _finished(
    root: Path,
    changes: str,
    lost: Lost | None,
    dry_run: bool,
    folder: Path | None = None,
    needs_photos: bool = True,
) -> Iterator[tuple[Job, dict[str, wishes.Wish]]]:
    """The folder under its lock, in step with the files and the answers."""
    check_changes(changes)
    if lost not in (None, "write", "reject"):
        raise UsageError(f"lost must be write or reject, not {lost}")
    work = Work.reading(root)
    with locked(root):
        require_consistent(work, "decisions")
        job = Job(work, dry_run, folder, needs_photos, lost)
        answers.catch_up(work)
        yield job, wishes.wishes(work, job.collection, job.ledger, changes, lost == "write")


def _as_tag(keyword: Keyword, vocabulary: Vocabulary) -> Keyword:
    """Its leaf, or its path where that is needed to tell it apart or to protect it."""
    column = vocabulary.column(keyword)
    is_shared = column is not None and SEPARATOR in vocabulary.names[column]
    needs_path = is_shared or keyword.role == Role.PROTECTED
    return Keyword(SEPARATOR.join(keyword.path) if needs_path else keyword.text, role=keyword.role)


def _sure_enough(work: Work, below: float | None) -> dict[str, list[Keyword]]:
    """Each photo's suggestions that have at least this confidence."""
    sure: dict[str, list[Keyword]] = {}
    if below is not None:
        require_consistent(work, "decisions")
        for row in final_rows(work):
            if row.action != "remove" and round(row.confidence or 0, 3) >= below:
                sure.setdefault(row.photo, []).append(row.keyword)
    return sure
