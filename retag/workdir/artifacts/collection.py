"""collection.h5: each photo's keywords, time and place, as they were read."""

import json
import math
from collections.abc import Hashable, Iterable, Mapping
from itertools import chain, pairwise
from typing import Any, NamedTuple

import h5py
import numpy as np

from retag.keywords import Keyword, Role
from retag.photos.metadata.facts import Facts
from retag.sources.source import Catalog
from retag.tags.classes import DatasetInfo
from retag.workdir.artifacts.artifact import Artifact, ArtifactTarget, column, digest
from retag.workdir.artifacts.columns import array, store, text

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
    names = column("photos", text)
    """Those of the n photos, in the order that every other array has."""
    times = column("times", array)
    """The n capture times in seconds by the camera's clock; NaN where unknown."""
    positions = column("positions", array)
    """The n×2 latitudes and longitudes in degrees; NaN where unknown."""

    def __len__(self) -> int:
        return len(self._file["photos"])

    def keywords(self) -> dict[str, list[Keyword]]:
        """Return each photo's keywords by its name. This is quicker than `photos`."""
        stored, offsets = self._json("keywords"), self._file["offsets"][:].tolist()
        distinct = [Keyword(leaf, tuple(parents), Role(role)) for leaf, parents, role in stored]
        uses = [distinct[index] for index in self._file["uses"][:].tolist()]
        keywords = (uses[start:stop] for start, stop in pairwise(offsets))
        return dict(zip(self.names(), keywords, strict=True))

    def photos(self) -> dict[str, ScannedPhoto]:
        """Return all that was read of each photo, by its name."""
        file, keywords = self._file, self.keywords()
        stamps = (text(file, name) for name in ("stamps", "sidecars", "sidecar_stamps"))
        more = self._facts(), text(file, "second_sidecars"), file["catalogued"][:].tolist()
        scanned = map(ScannedPhoto, keywords.values(), *stamps, *more)
        return dict(zip(keywords, scanned, strict=True))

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
        return dict(self._json("synonyms"))

    def dataset(self) -> DatasetInfo | None:
        """Return what is known of the data set, or None if the tags are ordinary keywords."""
        return next((DatasetInfo(*fields) for fields in self._json("dataset")), None)

    def _json(self, name: str) -> list[Any]:
        return list(map(json.loads, text(self._file, name)))

    def _circumstances(self) -> list[Facts]:
        """Return each distinct combination of places, gear and people."""
        return [Facts(None, None, *map(tuple, names)) for names in self._json("circumstances")]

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
    catalog: Catalog | None = None,
    dataset: DatasetInfo | None = None,
) -> None:
    """Write collection.h5.

    Its fingerprint leaves out the files' sizes and times, so touching a file reruns no later stage.
    """
    keywords, stamps, sidecars, sidecar_stamps, facts, seconds, catalogued = map(
        list, zip(*photos.values(), strict=True)
    )
    datasets = [dataset] if dataset else []
    synonyms = list(catalog.synonyms.items()) if catalog else []
    known = [(name, photo.facts) for name, photo in photos.items() if photo.facts != _UNKNOWN]
    with target.create(digest([list(photos), keywords, *known, *datasets, *synonyms])) as file:
        store(file, photos=list(photos), stamps=stamps, catalogued=np.array(catalogued))
        store(file, sidecars=sidecars, second_sidecars=seconds, sidecar_stamps=sidecar_stamps)
        file["offsets"] = np.cumsum([0, *map(len, keywords)])
        file["uses"] = _store_distinct(file, "keywords", chain.from_iterable(keywords))
        file["times"] = np.array([fact.time for fact in facts], float)
        file["positions"] = np.array([fact.position or (None, None) for fact in facts], float)
        file["circumstance_of"] = _store_distinct(file, "circumstances", (f[2:] for f in facts))
        _store_json(file, "synonyms", synonyms)
        _store_json(file, "dataset", datasets)
        if catalog:
            file.attrs["program"] = catalog.program


def _store_json(file: h5py.File, name: str, values: Iterable[object]) -> None:
    store(file, **{name: list(map(json.dumps, values))})


def _store_distinct(file: h5py.File, name: str, values: Iterable[Hashable]) -> np.ndarray:
    """Store each value once, and return the index of each of `values` among the stored ones."""
    distinct: dict[Hashable, int] = {}
    indices = [distinct.setdefault(value, len(distinct)) for value in values]
    _store_json(file, name, distinct)
    return np.array(indices, np.int32)
