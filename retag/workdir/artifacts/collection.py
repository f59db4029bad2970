"""collection.h5: each photo's keywords, time and place, as they were read."""

import json
import math
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import h5py
import numpy as np

from retag.keywords import Keyword, Role
from retag.photos.metadata.facts import Facts
from retag.tags.classes import DatasetInfo
from retag.workdir.artifacts.artifact import Artifact, ArtifactTarget, create, digest
from retag.workdir.artifacts.columns import get_text, put_text

_UNKNOWN = Facts()


class ScannedPhoto(NamedTuple):
    """A photo's keywords and metadata, and the state of the files that they were read from."""

    keywords: list[Keyword]
    stamp: str
    """Size and time of the photo when it was read."""
    sidecar: str
    """The sidecar's name, or "" if it had none."""
    sidecar_stamp: str
    facts: Facts = _UNKNOWN
    second_sidecar: str = ""
    catalogued: bool = False
    """Whether its keywords and facts are a catalogue's, and not those in its files."""


class Collection(Artifact):
    name = "collection"

    def __len__(self) -> int:
        return len(self._file["photos"])

    def keywords(self) -> dict[str, list[Keyword]]:
        """Return each photo's keywords by its name. This is quicker than `photos`."""
        file = self._file
        stored = map(json.loads, get_text(file, "keywords"))
        distinct = [Keyword(text, tuple(parents), Role(role)) for text, parents, role in stored]
        uses = [distinct[index] for index in file["uses"][:].tolist()]
        keywords = (uses[start:stop] for start, stop in pairwise(file["offsets"][:].tolist()))
        return dict(zip(self.names(), keywords, strict=True))

    def photos(self) -> dict[str, ScannedPhoto]:
        """Return all that was read of each photo, by its name."""
        file, keywords = self._file, self.keywords()
        stamps = (get_text(file, name) for name in ("stamps", "sidecars", "sidecar_stamps"))
        more = self._facts(), get_text(file, "second_sidecars"), file["catalogued"][:].tolist()
        return dict(
            zip(keywords, map(ScannedPhoto, keywords.values(), *stamps, *more), strict=True)
        )

    def names(self) -> list[str]:
        """Return the names of the n photos, in the order that every other array has."""
        return get_text(self._file, "photos")

    def times(self) -> np.ndarray:
        """Return the n capture times in seconds by the camera's clock; NaN where unknown."""
        return self._file["times"][:]

    def positions(self) -> np.ndarray:
        """Return the n×2 latitudes and longitudes in degrees; NaN where unknown."""
        return self._file["positions"][:]

    def places(self) -> set[str]:
        """Return the names that stand in any photo's location fields."""
        return {name for facts in self._circumstances() for name in facts.places}

    def gear(self) -> set[str]:
        """Return the makes and models of the photos' cameras and lenses."""
        return {name for facts in self._circumstances() for name in facts.gear}

    def people(self) -> set[str]:
        """Return the names on faces, and those that a photo or the catalogue marks as people."""
        return {name for facts in self._circumstances() for name in facts.people}

    def program(self) -> str | None:
        """Return the name of the program whose catalogue was read, if any."""
        return self._file.attrs.get("program")

    def synonyms(self) -> dict[str, list[str]]:
        """Return the catalogue's synonyms of each keyword, by the keyword's text."""
        return dict(map(json.loads, get_text(self._file, "synonyms")))

    def dataset(self) -> DatasetInfo | None:
        """Return what is known of the data set, or None if the tags are ordinary keywords."""
        return next(
            (DatasetInfo(*json.loads(text)) for text in get_text(self._file, "dataset")), None
        )

    def _circumstances(self) -> list[Facts]:
        """Return each distinct combination of places, gear and people."""
        stored = map(json.loads, get_text(self._file, "circumstances"))
        return [Facts(None, None, *map(tuple, names)) for names in stored]

    def _facts(self) -> list[Facts]:
        times = (None if math.isnan(time) else time for time in self.times().tolist())
        positions = (None if math.isnan(n) else (n, e) for n, e in self.positions().tolist())
        named = map(self._circumstances().__getitem__, self._file["circumstance_of"][:].tolist())
        return [
            Facts(t, p, *names[2:]) for t, p, names in zip(times, positions, named, strict=True)
        ]


def write_collection(
    target: ArtifactTarget,
    photos: Mapping[str, ScannedPhoto],
    program: str | None = None,
    synonyms: Mapping[str, list[str]] | None = None,
    dataset: DatasetInfo | None = None,
) -> None:
    """Write collection.h5.

    Its fingerprint leaves out the files' sizes and times, so touching a file reruns no later stage.
    """
    entries = photos.values()
    distinct: dict[Keyword, int] = {}
    uses = [distinct.setdefault(word, len(distinct)) for e in entries for word in e.keywords]
    content: list[object] = [list(photos), [entry.keywords for entry in entries]]
    content += [(name, entry.facts) for name, entry in photos.items() if entry.facts != _UNKNOWN]
    content += [dataset] if dataset else []
    with create(target, digest(content + list((synonyms or {}).items()))) as file:
        put_text(file, "photos", list(photos))
        put_text(file, "stamps", [entry.stamp for entry in entries])
        put_text(file, "sidecars", [entry.sidecar for entry in entries])
        put_text(file, "second_sidecars", [entry.second_sidecar for entry in entries])
        put_text(file, "sidecar_stamps", [entry.sidecar_stamp for entry in entries])
        put_text(file, "keywords", [json.dumps(word) for word in distinct])
        file["uses"] = np.array(uses, np.int32)
        file["offsets"] = np.cumsum([0] + [len(entry.keywords) for entry in entries])
        _put_facts(file, [entry.facts for entry in entries])
        file["catalogued"] = np.array([entry.catalogued for entry in entries], bool)
        put_text(file, "synonyms", list(map(json.dumps, (synonyms or {}).items())))
        put_text(file, "dataset", [json.dumps(dataset)] if dataset else [])
        if program:
            file.attrs["program"] = program


def _put_facts(file: h5py.File, facts: list[Facts]) -> None:
    distinct: dict[object, int] = {}
    rows = [distinct.setdefault(known[2:], len(distinct)) for known in facts]
    file["times"] = np.array([known.time for known in facts], float)
    file["positions"] = np.array([known.position or (None, None) for known in facts], float)
    file["circumstance_of"] = np.array(rows, np.int32)
    put_text(file, "circumstances", list(map(json.dumps, distinct)))
