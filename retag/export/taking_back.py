"""Undoing the last export, and retracting unconfirmed keywords."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from retag.errors import RetagError, UsageError
from retag.export.changes import list_for_exiftool
from retag.export.job import Job, Options, open_work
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


def undo_export(root: Path, options: Options, give_up: bool) -> Outcome:
    """Take back the last export. With `give_up`, files that are out of reach do not hold it up."""
    with open_work(root, options.dry_run) as work:
        journal = Journal(work.root)
        job = Job(work, replace(options, to=_folder_of_last(journal)), needs_photos=False)
        if not (export := journal.last()):
            raise RetagError("there is no export to undo")
        top, outcome = Path(export.folder or work.source), job.outcome
        if not top.is_dir() and not give_up:
            raise RetagError(f"{top}, where the last export went, {undo.AWAY}")
        drafts = undo.undoing_drafts(job.library, job.ledger, export, outcome)
        job.write(drafts, export._replace(state="undoing"))
        if give_up and outcome.refused:
            outcome.notes.append(f"Gave up on {len(outcome.refused):,} of the export's files.")
            outcome.refused = {}
        if export.folder and not options.dry_run:
            undo.prune_folders(top, outcome.changed)
        journal.set_state(export, "undoing" if outcome.refused else "undone")
        return outcome


def _folder_of_last(journal: Journal) -> Path | None:
    return Path(export.folder) if (export := journal.last()) and export.folder else None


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
    root: Path,
    tags: Sequence[str],
    below: float | None,
    options: Options,
    embed: bool,
    arguments: Path | None,
) -> Outcome:
    """Take back the unconfirmed keywords: all, or those that `tags` and `below` select.

    They leave the sidecars and the photos that this work folder has written; with `embed`, any
    photo. With `arguments`, a file for ExifTool is written instead.
    """
    if below is not None and not 0 < below <= 1:
        raise UsageError(f"--below must be above 0 and at most 1, not {below}")
    if options.to and (arguments or embed):
        raise UsageError("--to does not go with --exiftool or --embed")
    if options.to and not options.to.is_dir():
        raise RetagError(f"there is no folder {options.to}")
    if arguments:
        check_output(Work.reading(root), arguments)
    named = {tag: Keyword(path[-1], path[:-1]) for tag in tags if (path := levels(tag, SEPARATOR))}
    unmatched = set(tags)
    with open_work(root, options.dry_run) as work:
        job, sure = Job(work, options), _sure_enough(work, below)

        def is_chosen(photo: Photo, keyword: Keyword) -> bool:
            matches = [tag for tag, wanted in named.items() if among(wanted, [keyword])]
            unmatched.difference_update(matches)
            stays = among(keyword, sure.get(photo.run_name, ()))
            is_accepted = job.library.answer(photo.run_name, keyword)
            return bool(matches or not tags) and not stays and not is_accepted

        embedded = Journal(work.root).embedded()
        steps = partial(merge.retract, is_chosen)
        drafter = Drafter(job.library, job.ledger, steps, job.folder, retracts=True)
        drafter.embeds = lambda photo: embed or photo.id in embedded
        marked = [photo for photo in job.ledger.photos.values() if photo.records and photo.name]
        names = [photo.name for photo in marked if photo.name in job.library.photos]
        job.refuse_absent(
            p.name for p in marked if p.name not in job.library.photos and _has_guess(p)
        )
        if arguments:
            list_for_exiftool(job, drafter, names, arguments)
        else:
            job.write(job.drafts(drafter, names), job.export_for("retract:"))
    notes = job.outcome.notes
    if unmatched:
        notes.insert(0, f"No unconfirmed keyword is named {', '.join(sorted(unmatched))}.")
    if job.outcome.changed:
        notes.append(
            "The next export adds what is still suggested; "
            "`retag run --deny FILE` or a higher `--confidence` stops that."
        )
    return job.outcome


def _has_guess(photo: Photo) -> bool:
    return any(record.action == Action.SUGGESTED for record in photo.records)


def _sure_enough(work: Work, below: float | None) -> dict[str, list[Keyword]]:
    """Return each photo's suggestions that have at least this confidence."""
    sure: dict[str, list[Keyword]] = {}
    if below is not None:
        require_consistent(work, "decisions")
        for row in final_rows(work):
            if row.action != "remove" and round(row.confidence or 0, 3) >= below:
                sure.setdefault(row.photo, []).append(row.keyword)
    return sure
