"""Undoing the last export, and retracting unconfirmed keywords."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from retag.errors import RetagError, UsageError
from retag.export import Options
from retag.export.job import Job, open_work
from retag.export.outputs import check_output
from retag.keywords import Keyword, among, levels
from retag.pipeline.runner import require_consistent
from retag.pipeline.table import final_rows
from retag.sync import merge, undo
from retag.sync.drafting import Drafter
from retag.sync.journal import Journal
from retag.sync.ledger import Action, Photo
from retag.tags.vocabulary import SEPARATOR
from retag.types import LastExport, Outcome
from retag.workdir.work import Work


def undo_export(root: Path, options: Options, give_up: bool = False) -> Outcome:
    """Take back the last export. With `give_up`, files that are out of reach do not hold it up."""
    with open_work(root, options.dry_run) as work:
        journal = Journal(work.root)
        folder = last.folder if (last := journal.last()) else None
        job = Job(work, options._replace(to=folder), needs_photos=False)
        if not (export := journal.last()):
            raise RetagError("there is no export to undo")
        top, outcome = Path(export.folder or work.source), job.outcome
        if not top.is_dir() and not give_up:
            raise RetagError(f"{top}, where the last export went, {undo.AWAY}")
        drafts = undo.undoing_drafts(job.library, export, outcome)
        job.write(drafts, export._replace(state="undoing"))
        if give_up and outcome.refused:
            outcome.notes.append(f"Gave up on {len(outcome.refused):,} of the export's files.")
            outcome.refused = {}
        if export.folder and not options.dry_run:
            undo.prune_folders(top, outcome.changed)
        journal.set_state(export, "undoing" if outcome.refused else "undone")
        return outcome


def last_export(root: Path) -> LastExport | None:
    """Return what an undoing would take back. After a cut, it asks the files."""
    with open_work(root, dry_run=True) as work:
        journal = Journal(work.root)
        if journal.with_planned_saves():
            Job(work, Options(dry_run=True), needs_photos=False)
        if not (export := journal.last()):
            return None
        files = dict.fromkeys(save.name for save in journal.saves(export, "written").values())
        kind = "retract" if export.request.startswith("retract") else "export"
        return LastExport(kind, list(files), export.state == "done")


def retract(
    root: Path, options: Options, tags: Sequence[str] = (), below: float | None = None
) -> Outcome:
    """Take back the unconfirmed keywords: all, or those that `tags` and `below` select.

    They leave the sidecars and the photos that this work folder has written; with the option
    `embed`, any photo.
    """
    if below is not None and not 0 < below <= 1:
        raise UsageError(f"--below must be above 0 and at most 1, not {below}")
    if options.to and (options.exiftool or options.embed):
        raise UsageError("--to does not go with --exiftool or --embed")
    if options.to and not Path(options.to).is_dir():
        raise RetagError(f"there is no folder {Path(options.to)}")
    if options.exiftool:
        check_output(Work.reading(root), options.exiftool)
    named = {tag: Keyword.from_path(path) for tag in tags if (path := levels(tag, SEPARATOR))}
    unmatched = set(tags)
    with open_work(root, options.dry_run) as work:
        job, sure = Job(work, options), _sure_enough(work, below)

        def is_chosen(photo: Photo, keyword: Keyword) -> bool:
            matches = [tag for tag, wanted in named.items() if among(wanted, [keyword])]
            unmatched.difference_update(matches)
            stays = among(keyword, sure.get(photo.run_name, ()))
            is_accepted = job.library.answer(photo, keyword)
            return bool(matches or not tags) and not stays and not is_accepted

        embedded, steps = job.library.journal.embedded(), partial(merge.retract, is_chosen)
        drafter = Drafter(job.library, steps, job.folder, retracts=True)
        drafter.embeds = lambda photo: options.embed or photo.id in embedded
        marked = {p.name: p for p in job.ledger.photos.values() if p.records and p.name}
        absent = (photo for name, photo in marked.items() if name not in job.library.photos)
        job.refuse_absent(photo.name for photo in absent if photo.keywords(Action.SUGGESTED))
        job.carry_out(drafter, marked.keys() & job.library.photos, "retract:")
    notes = job.outcome.notes
    if unmatched:
        notes.insert(0, f"No unconfirmed keyword is named {', '.join(sorted(unmatched))}.")
    if job.outcome.changed:
        notes.append(
            "The next export adds what is still suggested; "
            "`retag run --deny FILE` or a higher `--confidence` stops that."
        )
    return job.outcome


def _sure_enough(work: Work, below: float | None) -> dict[str, list[Keyword]]:
    """Return each photo's suggestions that have at least this confidence."""
    sure: dict[str, list[Keyword]] = {}
    if below is not None:
        require_consistent(work, "decisions")
        for row in final_rows(work):
            if row.action != "remove" and round(row.confidence or 0, 3) >= below:
                sure.setdefault(row.photo, []).append(row.keyword)
    return sure
