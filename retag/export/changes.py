"""Hands a run's tags to other programs: in sidecars or photos, through ExifTool, or as a table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from retag.errors import counted, some_of
from retag.export import Options
from retag.export.desired import check_changes, desired_keywords, leave_private
from retag.export.job import Job, open_work
from retag.export.outputs import check_output
from retag.export.reporting import count_unreviewed, keyword_changes
from retag.export.tag_tables import as_csv, as_jsonl
from retag.keywords import Keyword, Role, among
from retag.pipeline import relearning
from retag.pipeline.runner import require_consistent
from retag.sync.drafting import Drafter
from retag.sync.ledger import FULL, Action, Photo
from retag.sync.library import OwnerFiles
from retag.sync.merge import Desired, Step, apply, merge
from retag.sync.programs import read_privacy
from retag.tags.vocabulary import SEPARATOR
from retag.types import KeywordChange, Outcome, Pending
from retag.workdir.artifacts.artifact import digest
from retag.workdir.outputs import write_output
from retag.workdir.work import Work

TABLES = {"csv": as_csv, "jsonl": as_jsonl}


def export_files(root: Path, changes: str, options: Options) -> Outcome:
    """Write sidecars, the photos themselves, or the arguments with which ExifTool does that."""
    if options.exiftool:
        check_output(Work.reading(root), options.exiftool)
    with _prepared(root, changes, options) as (job, desired):
        job.use_branch(options.branch)
        asked = [job.library.work.fingerprint("decisions"), changes, job.ledger.branch]
        request = f"export:{digest([*asked, options.embed])}"
        job.carry_out(drafter_for(job, desired), _concerned(job, desired), request)
        if options.exiftool:
            return job.outcome
        if names := [p.name for p in job.ledger.photos.values() if p.keywords(Action.FOREIGN)]:
            job.outcome.notes.append(
                f"Another work folder has put unconfirmed keywords on {some_of(names, 3)}. Exports "
                "from this one leave them there unless you reject them; --retract takes them out."
            )
        job.outcome.unsure = _count_unsure(job, desired) if changes == "sure" else 0
        return job.outcome


def export_tables(root: Path, changes: str, paths: dict[str, Path], options: Options) -> None:
    """Write the final tags, one row a photo. `paths` has files by the keys of `TABLES`."""
    for path in paths.values():
        check_output(Work.reading(root), path)
    with _prepared(root, changes, options, needs_photos=False) as (job, desired):
        tags = {}
        for name in filter(job.is_chosen, desired):
            keywords = apply(*_foreseen(job.library, job.known.get(name), name, desired[name]))
            public = (k for k in keywords if not job.programs.privacy.hides(k.path))
            tags[name] = [_as_tag(keyword, job.library) for keyword in public]
    for kind, path in paths.items():
        write_output(root, path, TABLES[kind](tags))


def pending(root: Path, changes: str) -> Pending:
    """Count what an export would change."""
    photos = list(pending_photos(root, changes))
    kinds = Counter(change.kind for made, _ in photos for change in made)
    came, went = kinds["accepted"] + kinds["unreviewed"], kinds["removal"] + kinds["retraction"]
    unreviewed = sum(count for _, count in photos)
    return Pending(len(photos), came, went, unreviewed, kinds["rename"] + kinds["move"])


def pending_photos(root: Path, changes: str) -> Iterator[tuple[list[KeywordChange], int]]:
    """Yield what an export would change on each photo, and how much of that no one has reviewed.

    This goes by the ledger alone: it takes no lock, and looks at no photo.
    """
    check_changes(changes)
    library = OwnerFiles(Work.reading(root))
    known = {photo.run_name: photo for photo in library.ledger.photos.values()}
    wanted = desired_keywords(library, changes)
    if library.tidied:
        leave_private(wanted.values(), read_privacy(library.work))
    for name, desired in wanted.items():
        photo = known.get(name) or Photo(0, name, name)
        held, steps = _foreseen(library, photo, name, desired)
        if steps:
            made = keyword_changes(photo, held, steps, library.tidied.replacements(name))
            yield list(made), count_unreviewed(held, steps)


@contextmanager
def _prepared(
    root: Path, changes: str, options: Options, needs_photos: bool = True
) -> Iterator[tuple[Job, dict[str, Desired]]]:
    """Yield the job and what is wanted, once the run has caught up with the owner's answers."""
    check_changes(changes)
    with open_work(root, options.dry_run) as work:
        require_consistent(work, "decisions")
        job = Job(work, options, needs_photos)
        if relearning.catch_up(work):
            job.library.read_decisions()  # the vocabulary may have changed
        desired = desired_keywords(job.library, changes)
        if kept := leave_private(desired.values(), job.programs.privacy):
            job.outcome.notes.append(
                f"Left out {counted(kept, 'change')} that your tidying makes to private keywords. "
                "Make them in your program, where the new names stay private."
            )
        yield job, desired


def drafter_for(job: Job, desired: dict[str, Desired]) -> Drafter:
    """Return the drafter that brings the files to what is desired, but for private keywords."""
    options, programs = job.options, job.programs

    def steps(photo: Photo, slot: str, held: Sequence[Keyword]) -> list[Step]:
        wanted = desired[photo.run_name]
        if not (made := merge(wanted, photo, slot, held)):
            return []
        current = programs.still_catalogued(photo.name, wanted.copy_with_changes)
        if current != wanted.copy_with_changes:
            made = merge(replace(wanted, copy_with_changes=current), photo, slot, held)
        return [
            step
            for step in made
            if step.removes
            or not programs.privacy.hides(step.keyword.path)
            or among(step.keyword, held)
            or photo.action(step.keyword) in (Action.REMOVED, Action.REPLACED)  # the file had it
        ]

    is_short = (lambda _: True) if options.naming == "short" else programs.wants_short_name
    return Drafter(job.library, steps, job.folder, lambda _: options.embed, is_short)


def _count_unsure(job: Job, desired: dict[str, Desired]) -> int:
    """Count the suggestions that this export leaves out, and no earlier one has written."""
    count = 0
    for name in filter(job.is_chosen, desired):
        photo, wanted = job.known.get(name), desired[name]
        written = [step.keyword for step in wanted.add]
        written += photo.main_keywords if photo else ()
        count += sum(not among(keyword, written) for keyword in wanted.suggested)
    return count


def _concerned(job: Job, desired: dict[str, Desired]) -> list[str]:
    """Return the present names of the photos whose files may change, and refuse the absent."""
    names: list[str] = []
    absent: list[str] = []
    for run_name, wanted in desired.items():
        photo = job.known.get(run_name)
        name = photo.name if photo else run_name
        is_given = job.library.is_given and wanted.copy
        is_here = name in job.library.photos and job.ledger.by_name.get(name) is photo
        if (photo and is_here) or is_given or _foreseen(job.library, photo, run_name, wanted)[1]:
            (names if is_here else absent).append(name)
    job.refuse_absent(absent)
    return names


def _foreseen(
    library: OwnerFiles, photo: Photo | None, run_name: str, desired: Desired
) -> tuple[list[Keyword], list[Step]]:
    """Return a photo's keywords and an export's steps, as far as known with no look at a file."""
    scanned, photo = library.last_scan[run_name], photo or Photo(0, run_name, run_name)
    held = list(scanned.keywords)
    if photo.main_file and not (scanned.catalogued or library.is_given):
        protected = [keyword for keyword in held if keyword.role == Role.PROTECTED]
        kept = [keyword for keyword in protected if keyword.path not in desired.replace]
        held = apply(photo.main_file.keywords, (Step(keyword, None) for keyword in kept))
    elif photo.main_file:
        in_file = photo.main_file.keywords
        held = [k for k in held if not photo.record(k)] + [k for k in in_file if photo.record(k)]
    return held, merge(replace(desired, copy_with_changes=[]), photo, photo.main_slot or FULL, held)


def _as_tag(keyword: Keyword, library: OwnerFiles) -> Keyword:
    """Return the keyword as its leaf, or as its path if that tells it apart or protects it."""
    needs_path = SEPARATOR in library.tag_name(keyword) or keyword.role == Role.PROTECTED
    return Keyword(SEPARATOR.join(keyword.path) if needs_path else keyword.text, role=keyword.role)
