"""Labels and embeddings from Python, laid out as the files of a run, and the way back."""

import json
import logging
import os
import re
import shutil
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from retag.errors import RetagError, UsageError, some_of
from retag.findings import Confusion, Suspect, Suspects
from retag.sources.classes import class_names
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

    @contextmanager
    def rewording(self) -> Iterator[None]:
        """Put the caller's names in place of the staged ones, in messages and in errors."""
        log, handler = logging.getLogger("retag"), logging.Handler()

        def reword(record: logging.LogRecord) -> None:
            record.msg, record.args = self._reworded(record.getMessage()), ()
            if is_alone and logging.lastResort and record.levelno >= logging.WARNING:
                logging.lastResort.handle(record)

        is_alone, handler.emit = not log.hasHandlers(), reword  # type: ignore[method-assign]
        log.handlers.insert(0, handler)
        try:
            yield
        except RetagError as error:
            error.args = tuple(map(self._reworded, error.args))
            raise
        finally:
            log.removeHandler(handler)

    def _reworded(self, text: str) -> str:
        text = text.replace(str(self.source), "`photos`")
        text = text.replace(f"{self.source.parent}{os.sep}", "")
        text = re.sub(r"(labels|embeddings|pred_probs)\.(jsonl|npz)", r"`\1`", text)
        return re.sub(r"\d{8}-[\w.-]*\w", lambda m: str(self.photos.get(m[0], m[0])), text)

    def in_callers_terms(self, found: Suspects) -> Suspects:
        photo, label = self.photos.__getitem__, self.labels.get
        suspects = (
            Suspect(
                *(photo(name), kind, label(given), label(suggested), probability),
                {label(rival): chance for rival, chance in rivals.items()},
            )
            for name, kind, given, suggested, probability, rivals in found
        )
        duplicates = [
            group._replace(
                photos=list(map(photo, group.photos)),
                labels=[list(map(label, tags)) for tags in group.labels],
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
    pred_probs: Any,
    splits: Any,
) -> Staged:
    """Write into `scratch` what a run needs. The arguments are those of `api.check_labels`."""
    rows, declared = label_rows(labels, classes)
    is_folder = photos is None or isinstance(photos, str | os.PathLike)
    rows = rows if is_folder else _with(rows, "photo", photos)
    rows = rows if splits is None else _with(rows, "split", splits)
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

    def save(setting: str, name: str, **arrays: Any) -> None:
        settings[setting] = scratch / f"{name}.npz"
        np.savez(settings[setting], photos=list(files.values()), **arrays)

    if pred_probs is not None:
        predicted = _vectors("pred_probs", pred_probs, rows, keys)
        columns = declared or _column_order(used, predicted.shape[1])
        if used.keys() <= set(getattr(pred_probs, "columns", ())):
            columns = pred_probs.columns
        headings = [tags.get(column, str(column)) for column in columns]
        save("pred_probs", "pred_probs", classes=headings, pred_probs=predicted)
    if embeddings is not None:
        if backbone and Path(backbone).is_dir():  # the file would lead to it from its own folder
            backbone = Path(backbone).resolve()
        vectors = _vectors("embeddings", embeddings, rows, keys)
        save("features", "embeddings", features=vectors, backbone=str(backbone or ""))
    elif photos is None and pred_probs is not None:
        settings["features"] = settings["pred_probs"]
    else:
        _link_photos(source, Path(photos or "") if is_folder else Path(), files)
        settings["backbone"] = backbone
    by_folder = splits_by_folder(_as_path(key) for key in keys)
    with settings["tags"].open("w", encoding="utf-8") as table:
        for photo, given, split in rows:
            fields = {"photo": files[photo], "labels": [tags[label] for label in given]}
            split = by_folder.get(_as_path(photo), "") if split in ("", None) else str(split)
            print(json.dumps(fields | {"split": split or None}), file=table)
    photo_of = {name: key for key, name in files.items()}
    return Staged(source, settings, photo_of, {tag: label for label, tag in tags.items()})


def _with(rows: list[LabelRow], field: str, values: Any) -> list[LabelRow]:
    """Return the rows with a field from `values`: one for each row, or a dict by photo."""
    is_dict = isinstance(values, Mapping)
    values = [values.get(row.photo, "") for row in rows] if is_dict else list(values)
    if len(values) != len(rows):
        raise UsageError(f"there are {len(values):,} `{field}s` and {len(rows):,} rows of `labels`")
    return [row._replace(**{field: value}) for row, value in zip(rows, values, strict=True)]


def _column_order(labels: Collection[Any], columns: int) -> list[Any]:
    """Return a model's classes as cleanlab numbers them, or else as scikit-learn sorts them."""
    if set(labels) <= set(range(columns)):
        return list(range(columns))
    return sorted(labels, key=lambda label: (isinstance(label, str), label))


def _as_path(key: Hashable) -> str:
    return str(key).replace("\\", "/")


def _file_name(key: Hashable) -> str:
    """Return the end of the photo's own name, so that a message about it can be understood."""
    return re.sub(r"[^\w.-]", "_", _as_path(key).rpartition("/")[2][-40:])


def _link_photos(source: Path, folder: Path, files: dict[Any, str]) -> None:
    if not all(isinstance(key, str | os.PathLike) for key in files):
        raise UsageError("give the paths of the `photos`, or their `embeddings`")
    paths = {name: folder / Path(key).expanduser() for key, name in files.items()}
    if absent := [str(path) for path in paths.values() if not path.is_file()]:
        raise RetagError(f"{len(absent):,} of the photos are not there: {some_of(absent, 3)}")
    for name, path in paths.items():
        try:
            (source / name).symlink_to(path.resolve())
        except OSError:  # Windows lets few users make symbolic links
            shutil.copyfile(path, source / name)


def _vectors(argument: str, values: Any, rows: list[LabelRow], keys: list[Hashable]) -> np.ndarray:
    """Return a row for each of `keys`. A table with a row for each label may have one in each."""
    if isinstance(values, Mapping):
        if absent := [str(key) for key in keys if key not in values]:
            raise UsageError(f"`{argument}` has none for {some_of(absent, 3)}")
        values = [values[key] for key in keys]
    try:
        is_column = getattr(values, "ndim", 2) == 1
        vectors = np.asarray(list(values) if is_column else values, np.float32)
    except (TypeError, ValueError, RuntimeError) as error:
        raise UsageError(f"`{argument}` must be a matrix of numbers ({error})") from None
    if vectors.ndim != 2 or not vectors.size or len(vectors) not in (len(keys), len(rows)):
        raise UsageError(
            f"`{argument}` needs a row for each of the {len(keys):,} photos, "
            f"and has the shape {vectors.shape}"
        )
    if len(vectors) != len(keys):
        row_of = {row.photo: number for number, row in enumerate(rows)}
        vectors = vectors[[row_of[key] for key in keys]]
    if not (is_finite := np.isfinite(vectors).all(1)).all():
        photo = keys[is_finite.argmin()]
        raise UsageError(f"the row of {photo} in `{argument}` holds NaN or infinity")
    return vectors
