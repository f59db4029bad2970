"""Keywords that are added to files and removed from them, with no run behind that."""

from functools import partial
from typing import NamedTuple

from retag.export import changes, taking_back
from retag.export.job import Job, Options
from retag.keywords import Role, among
from retag.photos.metadata.reading import read_keywords
from retag.settings import Settings
from retag.sources.folder import find_photos
from retag.sync.drafting import Drafter
from retag.sync.ledger import Action
from retag.sync.merge import Desired, Step, merge
from retag.workdir.folder import save_settings
from retag.workdir.work import Work


class Edit(NamedTuple):
    add: tuple = ()
    remove: tuple = ()

    def desired(self):
        def answer(keyword):
            if among(keyword, self.remove):
                return False
            return among(keyword, (k for k in self.add if k.role == Role.OWN)) or None

        actions = {Role.OWN: Action.ACCEPTED, Role.MACHINE: Action.SUGGESTED}
        return Desired(answer, [Step(k, actions[k.role]) for k in self.add], list(self.add))


def _start(root, edits, **options):
    """The folder above the photos serves as the work folder."""
    work = Work(root.parent, Settings(source=str(root)))
    save_settings(work.root, work.settings)
    job = Job(work, Options(**options))

    def steps(photo, slot, held):
        return merge(edits[photo.name].desired(), photo, slot, held)

    return job, Drafter(job.library, job.ledger, steps, job.folder)


def export(root, edits, dry_run=False, folder=None, naming="full", embed=False):
    job, drafter = _start(root, edits, dry_run=dry_run, to=folder)
    drafter.has_short_name, drafter.embeds = (lambda _: naming == "short"), (lambda _: embed)
    job.write(job.drafts(drafter, edits), job.export_for(f"export:{edits}"))
    return job.outcome


embed = partial(export, embed=True)


def undo(root):
    return taking_back.undo_export(root.parent, Options(), give_up=False)


def list_for_exiftool(root, edits, path):
    return changes.list_for_exiftool(*_start(root, edits), list(edits), path)


def keywords(root):
    return {
        found.name: set(read_keywords(*(root / name for name in (found.name, *found.sidecars))))
        for found in find_photos(root)
    }
