"""Hand a run's tags to other programs: as sidecars, as ExifTool's arguments, or as a table."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from retag.errors import UsageError
from retag.export import exiftool, sidecars
from retag.export.edits import Edit
from retag.export.journal import Journal
from retag.export.tag_tables import write_csv, write_jsonl
from retag.keywords.keyword import Keyword, Role, fold
from retag.keywords.vocabulary import SEPARATOR
from retag.photos.suffixes import PHOTO_SUFFIXES
from retag.pipeline.pictures import picture_rows, verdict_cells
from retag.pipeline.runner import require_consistent
from retag.pipeline.table import Row, final_rows
from retag.pipeline.work import Work
from retag.settings import PATHS
from retag.sources.folder import FoundPhoto
from retag.store.collection import Collection, Scanned
from retag.store.folder import SETTINGS_FILE, TABLE_FILE, locked
from retag.store.labels import Labels
from retag.system.progress import progress
from retag.types import Naming, Outcome

UNREVIEWED = {"reviewed": (), "additions": ("add",), "all": ("add", "remove")}
"""For each choice of changes, those that are made without a verdict."""
TABLES = {"csv": write_csv, "jsonl": write_jsonl}


def export_sidecars(
    root: Path, changes: str, folder: Path | None, naming: Naming, dry_run: bool
) -> Outcome:
    with _finished(root) as work:
        source, collection = _source(work), _collection(work)
        elsewhere = folder.resolve() if folder and folder.resolve() != source.resolve() else None
        writer = sidecars.SidecarWriter(source, Journal(root), elsewhere, naming)
        edits = _edits(work, collection, changes)
        with progress("sidecars", len(edits), "photo") as bar:
            return writer.write(_as_read(collection), edits, dry_run, bar.update)


def undo_export(root: Path, dry_run: bool) -> Outcome:
    source = _source(Work.reading(root))
    with locked(root):
        return sidecars.undo_sidecars(source, Journal(root), dry_run)


def export_arguments(root: Path, changes: str, path: Path, dry_run: bool) -> Outcome:
    with _finished(root) as work:
        check_output(work, path)
        edits = _edits(work, _collection(work), changes)
        with progress("arguments", len(edits), "photo") as bar:
            return exiftool.write_arguments(path, _source(work), edits, dry_run, bar.update)


def export_tables(root: Path, changes: str, paths: dict[str, Path]) -> None:
    """`paths` has a file for some of the keys of `TABLES`."""
    with _finished(root) as work:
        for path in paths.values():
            check_output(work, path)
        tags = _tags_by_photo(work, changes)
    for kind, path in paths.items():
        TABLES[kind](path, tags)


def check_output(work: Work, path: Path) -> None:
    """Refuse to write over a photo, a sidecar, an input or a file of the work folder."""
    inputs = (Path(given) for name in PATHS if (given := getattr(work.settings, name)))
    precious = {p.resolve() for p in (*inputs, work.root / TABLE_FILE, work.root / SETTINGS_FILE)}
    kinds = PHOTO_SUFFIXES | {".xmp", ".h5", ".sqlite"}
    if path.resolve() in precious or path.suffix.lower() in kinds:
        raise UsageError(f"retag does not write to {path}, lest a photo or its data be lost")
    if not path.parent.is_dir():
        raise UsageError(f"there is no folder {path.parent}")


@contextmanager
def _finished(root: Path) -> Iterator[Work]:
    work = Work.reading(root)
    with locked(root):
        require_consistent(work, "decisions")
        yield work


def _tags_by_photo(work: Work, changes: str) -> dict[str, list[Keyword]]:
    """Each tag is its leaf, or its path where that is needed to tell it apart or to protect it."""
    with work.open(Labels) as labels:
        names = labels.vocabulary().names
    tags: dict[str, list[Keyword]] = {photo: [] for photo in picture_rows(work)}
    for row in _chosen(work, changes):
        if row.action != "remove":
            leaf, _, role = row.keyword
            shared = row.column is not None and fold(names[row.column]) != fold(leaf)
            text = SEPARATOR.join(row.keyword.path) if shared or role == Role.PROTECTED else leaf
            tags[row.photo].append(Keyword(text, role=role))
    return tags


def _chosen(work: Work, changes: str) -> Iterator[Row]:
    """The final rows, less the suggestions that were not chosen. Roles say who stands for a tag."""
    if changes not in UNREVIEWED:
        raise UsageError(f"changes must be one of {', '.join(UNREVIEWED)}, not {changes}")
    for row in final_rows(work):
        if row.reviewed:
            yield _with_role(row, Role.OWN) if row.keyword.role == Role.MACHINE else row
        elif row.action in ("keep", *UNREVIEWED[changes]):
            yield _with_role(row, Role.MACHINE) if row.action == "add" else row
        elif row.action == "remove":
            yield row._replace(action="keep")


def _with_role(row: Row, role: Role) -> Row:
    return row._replace(keyword=row.keyword._replace(role=role))


def _edits(work: Work, collection: dict[str, Scanned], changes: str) -> dict[str, Edit]:
    add: defaultdict[str, list[Keyword]] = defaultdict(list)
    remove = _rejected(work, collection)
    # Tags that came from a table are not with the photos yet.
    elsewhere = work.settings.tags or not all(map(_is_xmp, collection.values()))
    for row in _chosen(work, changes):
        if row.action == "remove":
            remove[row.photo].append(row.keyword)
        elif row.action == "add" or row.reviewed or elsewhere:
            add[row.photo].append(row.keyword)
    return {
        photo: Edit(tuple(add[photo]), tuple(remove[photo]))
        for photo in collection
        if add[photo] or remove[photo]
    }


def _rejected(work: Work, collection: dict[str, Scanned]) -> defaultdict[str, list[Keyword]]:
    """Additions that a review rejected. An export since the run may have written them."""
    with work.open(Labels) as labels:
        vocabulary = labels.vocabulary()
    denied = defaultdict(list)
    for (picture, column), present in verdict_cells(work, vocabulary).items():
        if not present:
            *parents, leaf = vocabulary.paths[column]
            denied[picture].append(Keyword(leaf, tuple(parents)))
    rejected = defaultdict(list)
    for photo, picture in picture_rows(work).items():
        if picture in denied:
            had = {fold(keyword.text) for keyword in collection[photo].keywords}
            rejected[photo] = [k for k in denied[picture] if fold(k.text) not in had]
    return rejected


def _as_read(collection: dict[str, Scanned]) -> list[FoundPhoto]:
    return [
        FoundPhoto(name, read.stamp, read.sidecar or None, read.sidecar_stamp)
        if _is_xmp(read)
        else FoundPhoto(name, read.stamp, None, "")
        for name, read in collection.items()
    ]


def _is_xmp(read: Scanned) -> bool:
    """MIRFlickr's sidecars are lists of words."""
    return not read.sidecar or read.sidecar.lower().endswith(".xmp")


def _collection(work: Work) -> dict[str, Scanned]:
    with work.open(Collection) as collection:
        return collection.photos()


def _source(work: Work) -> Path:
    return work.source
