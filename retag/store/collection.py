"""collection.h5: each photo's keywords, as they were read."""

import json
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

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
        return dict(zip(get_text(file, "photos"), map(Scanned, keywords, *stamps), strict=True))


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
