"""Which photos a source holds, and where their tags come from."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from retag.errors import RetagError, UsageError, some_of
from retag.settings import Settings
from retag.sources import mirflickr, nuswide
from retag.sources.catalogs import CatalogSource
from retag.sources.datasets import BoxDataset, open_dataset
from retag.sources.datasets.captions import Captions
from retag.sources.datasets.folders import ClassFolders
from retag.sources.features_file import read_names
from retag.sources.folder import FoundPhoto, find_photos, stamp
from retag.sources.source import TagSource
from retag.sources.unread import LABEL_SUFFIXES, describe_unread

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Listing:
    root: Path
    photos: list[FoundPhoto]
    """With --features, the photos that it names. With --boxes, the boxes on the photos."""
    tags: TagSource | None
    """None if the photos carry their own keywords."""
    unread: Counter[str]
    """The number of the other files under `root`, by suffix."""
    box_classes: Mapping[str, str] = field(default_factory=dict)
    """With --boxes, each box's class by the box's name."""

    def tag_stamps(self) -> object:
        """Changes when the files that hold the photos' tags do."""
        files = self.tags.files() if self.tags else []
        return [photo[2:] for photo in self.photos], [stamp(path) for path in files]


def list_collection(settings: Settings) -> Listing:
    """Return the collection's photos and tags. It costs a `stat` a file, and reads no photo."""
    root = Path(settings.source or "")
    if not root.is_dir():
        raise RetagError(f"the photos are no longer in {root}; give `retag run` their new folder")
    brought = Path(settings.features) if settings.features else None
    unread: Counter[str] = Counter()
    names = read_names(brought) if brought and not is_word_count_file(brought) else None
    photos = _photos(root, None if settings.boxes else names, settings, unread)
    if odd := sorted(photo.name for photo in photos if not is_text(photo.name)):
        log.warning("Skipped photos whose names are not UTF-8: %s", some_of(map(ascii, odd)))
        photos = [photo for photo in photos if is_text(photo.name)]
    if not photos:
        others = describe_unread(unread)
        raise RetagError(f"there are no photos in {brought or root}. {others}".strip())
    if settings.tags or settings.tags_from or brought:  # such files are what the options read
        for suffix in LABEL_SUFFIXES:
            del unread[suffix]
    listing = Listing(root, photos, _tags(root, [photo.name for photo in photos], settings), unread)
    return _of_boxes(listing, names) if settings.boxes else listing


def _photos(
    root: Path, names: Sequence[str] | None, settings: Settings, unread: Counter[str]
) -> list[FoundPhoto]:
    """Return all photos, or those named. The other files of a plain folder go into `unread`."""
    if mirflickr.inner_folder(root) is not None:
        return mirflickr.find_photos(root, names)
    if nuswide.is_nuswide(root):
        if names is None:
            names = list(nuswide.read_nuswide(root, settings.sample, settings.seed))
        return [FoundPhoto(name, "" if settings.features else stamp(root / name)) for name in names]
    found = {photo.name: photo for photo in find_photos(root, unread)}
    return [found.get(name) or FoundPhoto(name) for name in (found if names is None else names)]


def _tags(root: Path, photos: Sequence[str], settings: Settings) -> TagSource | None:
    """Return the source of tags that an option names, or else that of a known collection."""
    if settings.catalog:
        return CatalogSource(Path(settings.catalog), root, photos)
    if settings.tags_from:
        source = ClassFolders if settings.tags_from == "folders" else Captions
        return source(root, root, photos, settings.classes)
    if settings.tags:
        return open_dataset(Path(settings.tags), root, photos, settings.classes)
    if mirflickr.inner_folder(root) is not None:
        return mirflickr.MirFlickr(root, root, photos)
    return nuswide.NusWide(root, root, photos) if nuswide.is_nuswide(root) else None


def _of_boxes(listing: Listing, names: Sequence[str] | None) -> Listing:
    """Return the listing with its boxes, or the named ones, in place of its photos."""
    boxes = listing.tags.boxes() if isinstance(listing.tags, BoxDataset) else []
    if not boxes:
        raise UsageError("--boxes needs --tags with a COCO, YOLO or VOC data set that has boxes")
    by_name = {f"{box.photo}#{box.key}": box for box in boxes}
    if unknown := [name for name in names or () if name not in by_name]:
        raise RetagError(f"--features names {unknown[0]}, which is no box such as {min(by_name)}")
    stamps = {photo.name: photo.stamp for photo in listing.photos}
    photos = [FoundPhoto(name, stamps[by_name[name].photo]) for name in names or by_name]
    classes = {name: box.label for name, box in by_name.items()}
    return replace(listing, photos=photos, box_classes=classes)


def is_word_count_file(path: Path) -> bool:
    """Return whether `path` is the published word counts of NUS-WIDE, and not an .npz."""
    return path.match(nuswide.WORD_COUNTS)


def is_text(name: str) -> bool:
    """Return whether a name from the file system is UTF-8."""
    return name.isascii() or name.encode(errors="replace").decode() == name
