"""Labels and embeddings from Python, laid out as the files of a run, and the way back."""

import json
import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from retag.errors import RetagError, UsageError, some_of
from retag.findings import Confusion, Suspect, Suspects
from retag.sources.classes import class_names
from retag.sources.datasets.output import NewFolder
from retag.sources.python_labels import LabelRow, label_rows
from retag.sources.splits import splits_by_folder


@dataclass(frozen=True)
class Staged:
    source: Path
    settings: dict[str, Any]
    photos: dict[str, Any]
    """The caller's name for each of the run's photos."""
    labels: dict[str, Any]
    """The caller's label for each of the run's tags."""

    def in_callers_terms(self, found: Suspects) -> Suspects:
        photo, label = self.photos.__getitem__, self.labels.get
        suspects = (
            Suspect(
                *(photo(own.photo), own.kind, label(own.given), label(own.suggested)),
                own.probability,
                {label(name): probability for name, probability in own.rivals.items()},
            )
            for own in found
        )
        duplicates = [
            group._replace(
                photos=list(map(photo, group.photos)),
                labels=[list(map(label, own)) for own in group.labels],
            )
            for group in found.duplicates
        ]
        confused = [Confusion(label(one), label(other), n) for one, other, n in found.confused]
        unchecked = list(map(label, found.unchecked))
        return Suspects(
            suspects, found.photos, found.expected_errors, confused, duplicates, unchecked
        )


def stage_labels(
    scratch: Path,
    labels: Any,
    photos: Any,
    embeddings: Any,
    classes: Sequence[Any] | None,
    backbone: Any,
) -> Staged:
    """Write into `scratch` what a run needs. The arguments are those of `api.check_labels`."""
    rows, declared = label_rows(labels, classes)
    is_folder = photos is None or isinstance(photos, str | os.PathLike)
    rows = rows if is_folder else _renamed(rows, list(photos))
    used = dict.fromkeys(label for row in rows for label in row.labels)
    if not used:
        raise UsageError("`labels` holds no label")
    distinct = dict(enumerate(dict.fromkeys([*declared, *used])))
    names = class_names({n: str(label) for n, label in distinct.items()}, Path("`labels`"))
    tags = {label: names[number] for number, label in distinct.items()}
    keys = list(dict.fromkeys(row.photo for row in rows))
    files = {key: f"{number:08}-{_file_name(key)}" for number, key in enumerate(keys)}

    source = scratch / "photos"
    source.mkdir()
    settings: dict[str, Any] = {"tags": scratch / "labels.jsonl"}
    if embeddings is None:
        _link_photos(source, Path(photos or "") if is_folder else Path(), files)
        settings["backbone"] = backbone
    else:
        settings["features"] = scratch / "features.npz"
        model: dict[str, Any] = {"backbone": _model_name(backbone)} if backbone else {}
        vectors = _vectors(embeddings, rows, keys)
        np.savez(settings["features"], photos=list(files.values()), features=vectors, **model)
    splits = splits_by_folder(_as_path(key) for key in keys)
    with settings["tags"].open("w", encoding="utf-8") as table:
        for photo, own, split in rows:
            fields = {"photo": files[photo], "labels": [tags[label] for label in own]}
            print(json.dumps(fields | {"split": split or splits.get(_as_path(photo))}), file=table)
    photo_of = {name: key for key, name in files.items()}
    return Staged(source, settings, photo_of, {tag: label for label, tag in tags.items()})


def _renamed(rows: list[LabelRow], photos: list[Any]) -> list[LabelRow]:
    if len(photos) != len(rows):
        raise UsageError(f"there are {len(photos):,} `photos` and {len(rows):,} rows of `labels`")
    return [row._replace(photo=photo) for row, photo in zip(rows, photos, strict=True)]


def _as_path(key: Hashable) -> str:
    return str(key).replace("\\", "/")


def _file_name(key: Hashable) -> str:
    """Return the end of the photo's own name, so that a message about it can be understood."""
    name = _as_path(key).rpartition("/")[2][-40:]
    return "".join(c if c.isalnum() or c in "._-" else "_" for c in name)


def _model_name(backbone: Any) -> str:
    """Return the name under which the model is recorded.

    A folder is named from the root, since the file of features lies elsewhere.
    """
    return str(Path(backbone).resolve() if Path(backbone).is_dir() else backbone)


def _link_photos(source: Path, folder: Path, files: dict[Hashable, str]) -> None:
    paths = {}
    for key, name in files.items():
        if not isinstance(key, str | os.PathLike):
            raise UsageError("give the paths of the `photos`, or their `embeddings`")
        paths[name] = folder / Path(key).expanduser()
    if absent := [str(path) for path in paths.values() if not path.is_file()]:
        raise RetagError(f"{len(absent):,} of the photos are not there: {some_of(absent, 3)}")
    for name, path in paths.items():
        try:
            (source / name).symlink_to(path.resolve())
        except OSError:  # Windows lets few users make symbolic links
            NewFolder(source).link(name, path)


def _vectors(embeddings: Any, rows: list[LabelRow], keys: list[Hashable]) -> np.ndarray:
    """Return a row for each of `keys`.

    A table with a row for each label may have a vector in each.
    """
    if isinstance(embeddings, Mapping):
        if absent := [str(key) for key in keys if key not in embeddings]:
            raise UsageError(f"`embeddings` has none for {some_of(absent, 3)}")
        embeddings = [embeddings[key] for key in keys]
    try:
        is_column = getattr(embeddings, "ndim", 2) == 1
        vectors = np.asarray(list(embeddings) if is_column else embeddings, np.float32)
    except (TypeError, ValueError, RuntimeError) as error:
        raise UsageError(f"`embeddings` must be a matrix of numbers ({error})") from None
    if vectors.ndim != 2 or not vectors.size or len(vectors) not in (len(keys), len(rows)):
        raise UsageError(
            f"`embeddings` needs a row for each of the {len(keys):,} photos, "
            f"and has the shape {vectors.shape}"
        )
    if len(vectors) != len(keys):
        row_of = {row.photo: number for number, row in enumerate(rows)}
        vectors = vectors[[row_of[key] for key in keys]]
    if not (is_finite := np.isfinite(vectors).all(1)).all():
        raise UsageError(f"the embedding of {keys[is_finite.argmin()]} holds NaN or infinity")
    return vectors
