"""Finds the photos on which a program would lose the owner's work by rereading their files.

A program that rereads a photo's files replaces what its catalogue has. So the catalogue is compared
with the files as an export would leave them. Each program's module judges that comparison.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from posixpath import dirname, join, split

from retag.errors import UnreadablePhoto
from retag.keywords import Keyword, among, fold, key
from retag.photos.metadata.facts import read_facts
from retag.photos.metadata.meaning import interpret
from retag.photos.suffixes import RAW_SUFFIXES
from retag.sources.catalogs import read_catalog
from retag.sources.catalogs.contents import Comparison
from retag.sources.catalogs.matching import match_paths
from retag.sources.folder import FoundPhoto, stamp
from retag.sync.drafting import Draft
from retag.sync.files import documents
from retag.sync.files.sidecar import from_photo
from retag.sync.files.targets import Target
from retag.sync.ledger import FULL, INSIDE, OWNERS, SHORT, STANDING
from retag.sync.library import OwnerFiles

_Entry = tuple[int, FoundPhoto, str]
"""The number of a photo, film or duplicate in a catalogue, its file, and the slot in which the
program looks first for its metadata."""


class MatchedCatalog:
    """A program's catalogue, matched with the library."""

    def __init__(self, path: Path, library: OwnerFiles) -> None:
        self.path, self._library = path, library
        self.program, self.contents = read_catalog(path)
        names = match_paths(self.contents.paths, list(library.photos), library.source)
        self.images = {name: image for image, name in names.items()}
        """The program's number for each photo that it holds."""

    def losing(self, folder: str, removes: bool, drafts: Sequence[Draft] = ()) -> set[str]:
        """Return the files of a folder that would lose work, once these drafts are written.

        `removes` says that the program must also drop the keywords that the files lack.
        """
        by_photo = defaultdict(list)
        for draft in drafts:
            by_photo[draft.photo.name].append(draft)
        losing = set()
        for image, file, slot in self._entries[folder]:
            comparison = self._compare(image, file, slot, by_photo[file.name])
            if self.program.would_lose(comparison, removes):
                losing.add(file.name)
        return losing

    def unread(self) -> Iterator[str]:
        """Yield the photos whose files have keywords of retag's that the program does not."""
        for name, photo in self._library.ledger.by_name.items():
            if name in self.images and photo.main_file:
                held = self.contents.keywords(self.images[name])
                written = (k for k in photo.keywords(*STANDING) if among(k, photo.main_keywords))
                if not all(among(Keyword(keyword.text), held) for keyword in written):
                    yield name

    @cached_property
    def _entries(self) -> defaultdict[str, list[_Entry]]:
        """By folder, all that the program rereads. That includes files which retag never opens."""
        library, images, program = self._library, self.contents.paths, self.program
        files = {image: library.photos[name] for name, image in self.images.items()}
        folders = {dirname(images[image]): dirname(f.name) for image, f in files.items()}
        for image in images.keys() - files.keys() if program.reads_folders else ():
            listed, name = split(images[image])
            if listed in folders:
                name = join(folders[listed], name)
                if file_stamp := stamp(library.source / name):
                    files[image] = FoundPhoto(name, file_stamp)
        entries: defaultdict[str, list[_Entry]] = defaultdict(list)
        for image, file in files.items():
            slot = SHORT if is_proprietary_raw(file.name) else INSIDE
            slots = {image: slot if program.reads_sidecars_of_raw_only else FULL}
            slots |= self.contents.duplicates[image]
            entries[dirname(file.name)] += ((version, file, slots[version]) for version in slots)
        return entries

    def _compare(self, image: int, file: FoundPhoto, slot: str, drafts: list[Draft]) -> Comparison:
        """Return how the catalogue's image compares with its files.

        A file that cannot be read is taken to hold nothing.
        """
        target, inside = self._library.target(file, slot), self._library.target(file, INSIDE)

        def content(of: Target) -> bytes | None:
            planned = [draft.new for draft in drafts if draft.target.name == of.name]
            return planned[0] if planned else of.read()

        sidecar, properties, keywords = None, {}, []
        with suppress(UnreadablePhoto, OSError):
            sidecar = None if slot == INSIDE else content(target)
            properties = documents.properties(sidecar or from_photo(inside.path))
            lists = target.lists(sidecar)
            if not lists and not (sidecar and self.program.namespace):
                lists = inside.lists(content(inside))
            keywords = interpret(lists)
        # The program is meant to lose what retag has changed, where the files lack it.
        keywords += (keyword for draft in drafts for keyword in draft.removes)
        if photo := self._library.ledger.by_name.get(file.name):
            keywords += (record.keyword for record in photo.records if record.action not in OWNERS)
        return Comparison(
            self.contents.properties.get(image, {}),
            properties,
            self.contents.facts(image),
            read_facts(inside.path, [target.path] if slot != INSIDE else []),
            has_sidecar=bool(sidecar),
            lacks_keywords=not self._has_all(keywords, self.contents.keywords(image)),
        )

    def _has_all(self, in_files: list[Keyword], catalogued: list[Keyword]) -> bool:
        """Return whether the files have all of the catalogue's keywords.

        A keyword keeps its place in the hierarchy only if the files have its whole path.
        """
        branches = set(map(fold, self._library.ledger.branches))
        paths = [key(keyword.path) for keyword in in_files]
        known = {path[:end] for path in paths for end in range(len(path) + 1)} | {()}
        known |= {(name,) for path in paths for name in path}
        wanted = (key(keyword.path) for keyword in catalogued)
        return all((path[1:] if path[0] in branches else path) in known for path in wanted)


def is_proprietary_raw(name: str) -> bool:
    return name[name.rfind(".") :].lower() in RAW_SUFFIXES - {".dng"}
