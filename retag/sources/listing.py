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
from retag.sources.source import Layout, TagSource
from retag.sources.unread import LABEL_SUFFIXES, describe_unread

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Listing:
    root: Path
    photos: list[FoundPhoto]
    """With --features, the photos that it names. The stamp of one that has no file is empty."""
    tags: TagSource | None
    """None if the photos carry their own keywords."""
    unread: Counter[str] = field(default_factory=Counter)
    """The number of the other files under `root`, by suffix."""
    whole_photos: Sequence[FoundPhoto] = ()
    """The photos themselves. With --boxes, `photos` are the boxes on them."""
    box_classes: Mapping[str, str] = field(default_factory=dict)
    """With --boxes, each box's class by the box's name."""

    def tag_stamps(self) -> object:
        """Changes when the files that hold the photos' tags do."""
        files = self.tags.files() if self.tags else []
        return [photo[2:] for photo in self.photos], [stamp(path) for path in files]


@dataclass(frozen=True)
class Tree:
    """Photos in any tree of folders."""

    root: Path
    unread: Counter[str]
    """Listing the photos counts the other files into this."""
    tags = None

    def photos(self, names: Sequence[str] | None) -> list[FoundPhoto]:
        found = find_photos(self.root, self.unread)
        if names is None:
            return found
        on_disk = {photo.name: photo for photo in found}
        return [on_disk.get(name) or FoundPhoto(name, "", None, "") for name in names]


def list_collection(settings: Settings) -> Listing:
    """Return the collection's photos and tags.

    It costs a `stat` for each file, and reads no photo.
    """
    root = Path(settings.source or "")
    if not root.is_dir():
        raise RetagError(f"the photos are no longer in {root}; give `retag run` their new folder")
    brought = Path(settings.features) if settings.features else None
    unread: Counter[str] = Counter()
    layout = _layout(root, settings, unread)
    names = read_names(brought) if brought and not is_word_count_file(brought) else None
    photos = layout.photos(None if settings.boxes else names)
    if odd := {photo.name for photo in photos if not is_text(photo.name)}:
        log.warning(
            "Skipped photos whose names are not UTF-8: %s", some_of(map(ascii, sorted(odd)))
        )
        photos = [photo for photo in photos if photo.name not in odd]
    if not photos:
        raise RetagError(
            f"there are no photos in {brought or root}. {describe_unread(unread)}".strip()
        )
    if settings.tags or settings.tags_from or brought:  # such files are what the options read
        unread = Counter(
            {suffix: n for suffix, n in unread.items() if suffix not in LABEL_SUFFIXES}
        )
    listing = Listing(root, photos, _given_tags(root, settings) or layout.tags, unread, photos)
    return _of_boxes(listing, names) if settings.boxes else listing


def _of_boxes(listing: Listing, names: Sequence[str] | None) -> Listing:
    """Return the listing with its boxes, or the named ones, in place of its photos."""
    boxes = listing.tags.boxes(listing.photos) if isinstance(listing.tags, BoxDataset) else []
    if not boxes:
        raise UsageError("--boxes needs --tags with a COCO, YOLO or VOC data set that has boxes")
    by_name = {f"{box.photo}#{box.key}": box for box in boxes}
    if unknown := [name for name in names or () if name not in by_name]:
        raise RetagError(f"--features names {unknown[0]}, which is no box such as {min(by_name)}")
    stamps = {photo.name: photo.stamp for photo in listing.photos}
    photos = [FoundPhoto(name, stamps[by_name[name].photo], None, "") for name in names or by_name]
    classes = {name: box.label for name, box in by_name.items()}
    return replace(listing, photos=photos, box_classes=classes)


def _layout(root: Path, settings: Settings, unread: Counter[str]) -> Layout:
    if (inner := mirflickr.inner_folder(root)) is not None:
        return mirflickr.MirFlickr(root, inner)
    if nuswide.is_nuswide(root):
        return nuswide.NusWide(root, settings.sample, settings.seed, not settings.features)
    return Tree(root, unread)


def _given_tags(root: Path, settings: Settings) -> TagSource | None:
    if settings.catalog:
        return CatalogSource(Path(settings.catalog), root)
    if settings.tags_from == "folders":
        return ClassFolders(root)
    if settings.tags_from == "captions":
        return Captions(root, settings.classes)
    return open_dataset(Path(settings.tags), root, settings.classes) if settings.tags else None


def is_word_count_file(path: Path) -> bool:
    """Return whether `path` is the published word counts of NUS-WIDE, and not an .npz."""
    return path.match(nuswide.WORD_COUNTS)


def is_text(name: str) -> bool:
    """Return whether a name from the file system is UTF-8."""
    return name.isascii() or name.encode(errors="replace").decode() == name
