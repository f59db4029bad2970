"""Hands a run's tags to other programs: in sidecars or photos, through ExifTool, or as a table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from retag.errors import counted, some_of
from retag.export.desired import check_changes, desired_keywords, leave_private
from retag.export.job import Job, Options, open_work
from retag.export.outputs import check_output
from retag.export.reporting import count_unreviewed, keyword_changes
from retag.export.tag_tables import as_csv, as_jsonl
from retag.keywords import Keyword, Role, among
from retag.pipeline import relearning
from retag.pipeline.runner import require_consistent
from retag.sync import exiftool
from retag.sync.drafting import Drafter
from retag.sync.files.fields import file_state
from retag.sync.files.targets import Target, target_at
from retag.sync.ledger import INSIDE, MAIN_SLOTS, Action, Ledger, Photo
from retag.sync.library import OwnerFiles
from retag.sync.merge import Desired, Step, apply, merge
from retag.sync.syncing import open_library, read_privacy
from retag.sync.writing import note
from retag.tags.vocabulary import SEPARATOR
from retag.types import Naming, Outcome, Pending
from retag.workdir.artifacts.artifact import digest
from retag.workdir.outputs import write_output
from retag.workdir.work import Work

TABLES = {"csv": as_csv, "jsonl": as_jsonl}


def export_files(
    root: Path, changes: str, options: Options, branch: str | None, naming: Naming, embed: bool
) -> Outcome:
    """Write sidecars, or with `embed` the photos. A `branch` of None is the last one."""
    with _prepared(root, changes, options) as (job, desired):
        job.use_branch(branch)
        drafter = _drafter(job, desired)
        drafter.embeds = lambda photo: embed
        drafter.has_short_name = lambda p: naming == "short" or job.programs.wants_short_name(p)
        drafts = job.drafts(drafter, _concerned(job, desired))
        drafts = drafts if job.folder else job.programs.screen(drafts, job.outcome)
        asked = [job.work.fingerprint("decisions"), changes, job.ledger.branch, embed]
        job.write(drafts, job.export_for(f"export:{digest(asked)}"))
        job.note_other_work_folders()
        job.outcome.unsure = _count_unsure(job, desired) if changes == "sure" else 0
        return job.outcome


def export_arguments(
    root: Path, changes: str, path: Path, options: Options, branch: str | None
) -> Outcome:
    """Write the arguments with which ExifTool embeds the changes."""
    check_output(Work.reading(root), path)
    with _prepared(root, changes, options) as (job, desired):
        job.use_branch(branch)
        return list_for_exiftool(job, _drafter(job, desired), _concerned(job, desired), path)


def list_for_exiftool(job: Job, drafter: Drafter, names: Sequence[str], path: Path) -> Outcome:
    """Write the arguments for these photos. The files will show whether they were applied."""
    source, passed_over, commands = job.work.source, [], {}

    def inside(photo: Photo) -> list[Target]:
        if exiftool.can_write(source / photo.name):
            return [target_at(source, job.library.photos[photo.name], INSIDE)]
        passed_over.append(photo.name)
        return []

    drafts = job.drafts(drafter, names, inside)
    for draft in drafts if drafter.retracts else job.programs.screen(drafts, job.outcome):
        with job.outcome.attempt(draft.photo.name):
            commands[draft.photo.name] = exiftool.command(draft)
    drafts = [draft for draft in drafts if draft.photo.name in commands]
    job.report(drafts)
    if not job.options.dry_run:
        job.ledger.round += 1
        for draft in drafts:
            note(job.ledger, draft)
            lists = draft.target.lists(draft.old)
            draft.photo.files.setdefault(INSIDE, file_state(lists, lists, job.ledger.branch))
        job.ledger.save(draft.photo for draft in drafts)
        for file, content in exiftool.files(path, commands.values()).items():
            write_output(job.work.root, file, content)
        job.outcome.notes += job.programs.steps(drafts)
    if passed_over:
        some = some_of(passed_over, 3)
        job.outcome.notes.insert(0, f"Only a sidecar can change the keywords of {some}; see --xmp.")
    return job.outcome


def export_tables(root: Path, changes: str, paths: dict[str, Path], options: Options) -> None:
    """Write the final tags, one row a photo. `paths` has files by the keys of `TABLES`."""
    for path in paths.values():
        check_output(Work.reading(root), path)
    with _prepared(root, changes, options, needs_photos=False) as (job, desired):
        tags = {}
        for name in filter(job.is_chosen, desired):
            keywords = apply(*_believed(job.library, job.known(name), name, desired[name]))
            public = (k for k in keywords if not job.programs.privacy.hides(k.path))
            tags[name] = [_as_tag(keyword, job.library) for keyword in public]
    for kind, path in paths.items():
        write_output(root, path, TABLES[kind](tags))


def pending(root: Path, changes: str) -> Pending:
    """Count what an export would change, by the ledger alone: no lock, and no look at a photo."""
    check_changes(changes)
    work = Work.reading(root)
    library = open_library(work, [])
    known = {photo.run_name: photo for photo in Ledger.read(root).photos.values()}
    wanted, kinds, photos, unreviewed = (
        desired_keywords(work, library, changes),
        Counter[str](),
        0,
        0,
    )
    if library.tidied:
        leave_private(wanted.values(), read_privacy(work))
    for name, desired in wanted.items():
        photo = known.get(name) or Photo(0, name, name)
        held, steps = _believed(library, photo, name, desired)
        if steps:
            made = keyword_changes(photo, held, steps, library.tidied.replacements(name))
            kinds.update(change.kind for change in made)
            photos, unreviewed = photos + 1, unreviewed + count_unreviewed(held, steps)
    came, went = kinds["accepted"] + kinds["unreviewed"], kinds["removal"] + kinds["retraction"]
    return Pending(photos, came, went, unreviewed, kinds["rename"] + kinds["move"])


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
            job.library.answer = open_library(work, []).answer  # the vocabulary may have changed
        desired = desired_keywords(work, job.library, changes)
        if kept := leave_private(desired.values(), job.programs.privacy):
            job.outcome.notes.append(
                f"Left out {counted(kept, 'change')} that your tidying makes to private keywords. "
                "Make them in your program, where the new names stay private."
            )
        yield job, desired


def _drafter(job: Job, desired: dict[str, Desired]) -> Drafter:
    def steps(photo: Photo, slot: str, held: Sequence[Keyword]) -> list[Step]:
        wanted = desired[photo.run_name]
        if not (made := merge(wanted, photo, slot, held)):
            return []
        current = job.programs.still_catalogued(photo.name, wanted.copy_with_changes)
        if current != wanted.copy_with_changes:
            made = merge(replace(wanted, copy_with_changes=current), photo, slot, held)
        return [
            step
            for step in made
            if step.removes
            or not job.programs.privacy.hides(step.keyword.path)
            or among(step.keyword, held)
            or photo.action(step.keyword) in (Action.REMOVED, Action.REPLACED)  # the file had it
        ]

    return Drafter(job.library, job.ledger, steps, job.folder)


def _count_unsure(job: Job, desired: dict[str, Desired]) -> int:
    """Count the suggestions that this export leaves out, and no earlier one has written."""
    count = 0
    for name in filter(job.is_chosen, desired):
        photo, wanted = job.known(name), desired[name]
        written = [step.keyword for step in wanted.add]
        written += photo.main_file.keywords if photo and photo.main_file else ()
        count += sum(not among(keyword, written) for keyword in wanted.suggested)
    return count


def _concerned(job: Job, desired: dict[str, Desired]) -> list[str]:
    """Return the present names of the photos whose files may change.

    Refuses those that are away.
    """
    names: list[str] = []
    absent: list[str] = []
    for run_name, wanted in desired.items():
        photo = job.known(run_name)
        name = photo.name if photo else run_name
        is_given = job.library.is_given and wanted.copy
        is_here = name in job.library.photos and job.ledger.by_name.get(name) is photo
        if (photo and is_here) or is_given or _believed(job.library, photo, run_name, wanted)[1]:
            (names if is_here else absent).append(name)
    job.refuse_absent(absent)
    return names


def _believed(
    library: OwnerFiles, photo: Photo | None, run_name: str, desired: Desired
) -> tuple[list[Keyword], list[Step]]:
    """Return a photo's keywords as far as they are known with no look at a file, and an export's
    steps.
    """
    scanned, photo = library.last_scan[run_name], photo or Photo(0, run_name, run_name)
    slot = next((slot for slot in MAIN_SLOTS if slot in photo.files), MAIN_SLOTS[0])
    held = list(scanned.keywords)
    if photo.main_file and not (scanned.catalogued or library.is_given):
        protected = [keyword for keyword in held if keyword.role == Role.PROTECTED]
        kept = [keyword for keyword in protected if keyword.path not in desired.replace]
        held = apply(photo.main_file.keywords, (Step(keyword, None) for keyword in kept))
    elif photo.main_file:
        in_file = photo.main_file.keywords
        held = [k for k in held if not photo.record(k)] + [k for k in in_file if photo.record(k)]
    return held, merge(replace(desired, copy_with_changes=[]), photo, slot, held)


def _as_tag(keyword: Keyword, library: OwnerFiles) -> Keyword:
    """Return the keyword as its leaf, or as its path where that is needed to tell it apart or to
    protect it.
    """
    needs_path = SEPARATOR in library.tag_name(keyword) or keyword.role == Role.PROTECTED
    return Keyword(SEPARATOR.join(keyword.path) if needs_path else keyword.text, role=keyword.role)
