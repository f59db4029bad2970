"""Edits applied to files with no run behind them."""

from retag.export.exiftool import list_commands, write_arguments
from retag.export.sidecars.undo import undo_sidecars
from retag.export.sidecars.writer import SidecarWriter
from retag.keywords.reading import read_keywords
from retag.sources.folder import find_photos
from retag.store.collection import Scanned
from retag.store.exports.journal import Journal
from retag.store.exports.ledger import Ledger, read_ledger
from retag.types import Outcome


def ignore(count):
    pass


def editor(edits):
    return lambda holder, *_: edits[holder.photo]


def export(root, edits, photos=None, dry_run=False, folder="", naming="full"):
    """`photos` are as a run saw them."""
    work, outcome = root.parent, Outcome()
    writer = SidecarWriter(
        root, Journal(work), read_ledger(work), editor(edits), str(folder), naming
    )
    writer.as_read = {
        p.name: Scanned([], p.stamp, p.sidecar, p.sidecar_stamp) for p in photos or ()
    }
    writer.write(find_photos(root), edits, f"export:{edits}", dry_run, ignore, outcome)
    return outcome


def undo(root):
    work = root.parent
    return undo_sidecars(root, find_photos(root), Journal(work), read_ledger(work), dry_run=False)


def list_for_exiftool(root, edits, path):
    commands, outcome = list_commands(root, edits, Ledger(), editor(edits), False, ignore)
    write_arguments(path, commands.values())
    return outcome


def keywords(root):
    return {
        found.name: set(read_keywords(*(root / name for name in (found.name, *found.sidecars))))
        for found in find_photos(root)
    }
