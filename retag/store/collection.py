"""collection.h5: each photo's keywords, time and place, as they were read."""

import json
import math
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import h5py
import numpy as np

from retag.keywords.facts import Facts
from retag.keywords.keyword import Keyword, Role
from retag.store.artifact import Artifact, Target, create
from retag.store.columns import get_text, put_text


class Scanned(NamedTuple):
    keywords: list[Keyword]
    stamp: str
    """Size and time of the photo when it was read."""
    sidecar: str
    """The sidecar's name, or "" if it had none."""
    sidecar_stamp: str
    facts: Facts = Facts()


class Collection(Artifact):
    name = "collection"

    def __len__(self) -> int:
        return len(self._file["photos"])

    def photos(self) -> dict[str, Scanned]:
        file = self._file
        stored = map(json.loads, get_text(file, "keywords"))
        distinct = [Keyword(text, tuple(parents), Role(role)) for text, parents, role in stored]
        uses = [distinct[index] for index in file["uses"][:].tolist()]
        keywords = (uses[start:stop] for start, stop in pairwise(file["offsets"][:].tolist()))
        stamps = (get_text(file, name) for name in ("stamps", "sidecars", "sidecar_stamps"))
        return dict(zip(self.names(), map(Scanned, keywords, *stamps, self._facts()), strict=True))

    def names(self) -> list[str]:
        """The n photos, in the order of all that follows."""
        return get_text(self._file, "photos")

    def times(self) -> np.ndarray:
        """n capture times, as `Facts.time` has them; NaN where unknown."""
        return self._file["times"][:] if "times" in self._file else np.full(len(self), np.nan)

    def positions(self) -> np.ndarray:
        """n×2 degrees north and east; NaN where unknown."""
        stored = "positions" in self._file
        return self._file["positions"][:] if stored else np.full((len(self), 2), np.nan)

    def places(self) -> set[str]:
        """The names that stand in some photo's location fields."""
        return {name for places, _ in self._circumstances() for name in places}

    def gear(self) -> set[str]:
        """The makes and models of the photos' cameras and lenses."""
        return {name for _, gear in self._circumstances() for name in gear}

    def _circumstances(self) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
        """Each pairing of places and gear, once."""
        stored = get_text(self._file, "circumstances") if "times" in self._file else []
        return [(tuple(places), tuple(gear)) for places, gear in map(json.loads, stored)]

    def _facts(self) -> list[Facts]:
        if "times" not in self._file:
            return [Facts()] * len(self)
        times = (None if math.isnan(time) else time for time in self.times().tolist())
        positions = (None if math.isnan(n) else (n, e) for n, e in self.positions().tolist())
        named = map(self._circumstances().__getitem__, self._file["circumstance_of"][:].tolist())
        return [Facts(t, p, *names) for t, p, names in zip(times, positions, named, strict=True)]


def write_collection(target: Target, photos: Mapping[str, Scanned], fingerprint: str) -> None:
    entries = photos.values()
    distinct: dict[Keyword, int] = {}
    uses = [distinct.setdefault(word, len(distinct)) for e in entries for word in e.keywords]
    with create(target, fingerprint) as file:
        put_text(file, "photos", list(photos))
        put_text(file, "stamps", [entry.stamp for entry in entries])
        put_text(file, "sidecars", [entry.sidecar for entry in entries])
        put_text(file, "sidecar_stamps", [entry.sidecar_stamp for entry in entries])
        put_text(file, "keywords", [json.dumps(word) for word in distinct])
        file["uses"] = np.array(uses, np.int32)
        file["offsets"] = np.cumsum([0] + [len(entry.keywords) for entry in entries])
        _put_facts(file, [entry.facts for entry in entries])


def _put_facts(file: h5py.File, facts: list[Facts]) -> None:
    distinct: dict[object, int] = {}
    rows = [distinct.setdefault((own.places, own.gear), len(distinct)) for own in facts]
    file["times"] = np.array([own.time for own in facts], float)
    file["positions"] = np.array([own.position or (None, None) for own in facts], float)
    file["circumstance_of"] = np.array(rows, np.int32)
    put_text(file, "circumstances", list(map(json.dumps, distinct)))
