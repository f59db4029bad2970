"""Keywords that are added to files and removed from them, with no run behind that."""

from functools import partial
from typing import NamedTuple

from retag.export import Options, changes, taking_back
from retag.export.job import Job
from retag.keywords import Role, among
from retag.photos.metadata.reading import read_keywords
from retag.settings import Settings
from retag.sources.folder import find_photos
from retag.sync.ledger import Action
from retag.sync.merge import Desired, Step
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


def export(root, edits, folder=None, **options):
    """The folder above the photos serves as the work folder."""
    work = Work(root.parent, Settings(source=str(root)))
    save_settings(work.root, work.settings)
    job = Job(work, Options(to=folder, **options))
    desired = {name: edit.desired() for name, edit in edits.items()}
    job.carry_out(changes.drafter_for(job, desired), edits, f"export:{edits}")
    return job.outcome


embed = partial(export, embed=True)


def undo(root):
    return taking_back.undo_export(root.parent, Options())


def list_for_exiftool(root, edits, path):
    return export(root, edits, exiftool=path)


def keywords(root):
    return {
        found.name: set(read_keywords(*(root / name for name in (found.name, *found.sidecars))))
        for found in find_photos(root)
    }
