"""Features that the user brings, in place of pixels."""

import os
import zipfile
import zlib
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np

from retag.errors import RetagError
from retag.system.capacity import check_memory
from retag.system.limits import WORDS_IN_A_PHOTO


class _NoSuchArray(RetagError):
    pass


def read_names(path: Path) -> list[str]:
    """Return the photos' names in an .npz, with forward slashes."""
    stored = _read_array(path, "photos")
    if stored.ndim != 1 or (stored.size and stored.dtype.kind not in "US"):
        raise RetagError(f"{path}: `photos` must be a list of names, not {_describe(stored)}")
    if stored.dtype.kind == "S":
        stored = np.char.decode(stored, "utf-8", "surrogateescape")
    names = [name.replace("\\", "/").removeprefix("./") for name in stored.tolist()]
    if any(not name or "\0" in name for name in names):
        raise RetagError(f"{path}: `photos` holds a name that is empty or has a NUL in it")
    if len(set(names)) < len(names):
        [(name, times)] = Counter(names).most_common(1)
        raise RetagError(f"{path}: a name is repeated in `photos`: {name}, {times} times")
    return names


def read_features(path: Path, names: list[str]) -> np.ndarray:
    """Return a row for each of the file's `names`: integer word counts, or embeddings."""
    with suppress(_NoSuchArray):
        return checked_features(_read_array(path, "features"), names, path)
    with suppress(_NoSuchArray):  # predictions alone
        return read_predictions(path)[2]
    raise RetagError(f"{path} has no array named `features`")


def read_predictions(path: Path) -> tuple[list[str], list[str], np.ndarray]:
    """Return the photos, the classes, and a model's probability of each class for each photo."""
    photos, classes = read_names(path), _read_array(path, "classes").astype(str).ravel().tolist()
    stored = _read_array(path, "pred_probs")
    if stored.shape != (len(photos), len(classes)) or stored.dtype.kind not in "biuf":
        raise RetagError(
            f"{path}: `pred_probs` needs a row for each of the {len(photos):,} photos and a "
            f"column for each of the {len(classes):,} classes, and is {_describe(stored)}"
        )
    if not (is_valid := ((stored >= 0) & (stored <= 1 + 1e-3)).all(1)).all():
        raise RetagError(f"{path}: `pred_probs` of {photos[is_valid.argmin()]} is not from 0 to 1")
    return photos, classes, stored.astype(np.float32)


def holds_embeddings(path: Path) -> bool:
    """Reads only the array's header. What is wrong with a file is left to `read_features`."""
    with (
        suppress(OSError, KeyError, ValueError, EOFError, zipfile.BadZipFile, zlib.error),
        zipfile.ZipFile(path) as archive,
        archive.open("features.npy") as stream,
    ):
        if np.lib.format.read_magic(stream) == (1, 0):
            return np.lib.format.read_array_header_1_0(stream)[2].kind == "f"
    return False


def read_backbone(path: Path) -> str | None:
    """Return the model that the file names: on the hub, or a folder, counted from the file's."""
    try:
        stored = _read_array(path, "backbone")
    except _NoSuchArray:
        return None
    if stored.size != 1 or stored.dtype.kind not in "US":
        raise RetagError(f"{path}: `backbone` must be one model's name, not {_describe(stored)}")
    name = stored.item()
    name = (name.decode(errors="replace") if isinstance(name, bytes) else name).strip()
    if not name.isprintable():
        raise RetagError(f"{path}: `backbone` must be one model's name, not {name!r}")
    folder = path.parent / name
    return str(folder.resolve()) if name and os.path.isdir(folder) else name or None  # noqa: PTH112


def checked_features(features: np.ndarray, names: list[str], path: Path) -> np.ndarray:
    """Return the features in the smallest type that holds them, if they can be used."""
    shaped = features.ndim == 2 and len(features) == len(names) and features.shape[1] > 0
    if not shaped or features.dtype.kind not in "iuf":
        raise RetagError(
            f"{path}: `features` must hold a row of numbers for each of the {len(names):,} "
            f"photos, not {_describe(features)}"
        )

    def refuse(rows: np.ndarray, fault: str) -> None:
        if rows.any():
            raise RetagError(f"{path}: the features of {names[rows.argmax()]} hold {fault}")

    if features.dtype.kind == "f":
        if features.dtype != np.float16:
            with np.errstate(over="ignore"):
                features = features.astype(np.float32, copy=False)
        refuse(~np.isfinite(features).all(1), "NaN or an infinite value")
        return features
    refuse(features.min(1) < 0, "a negative word count; save embeddings as floats")
    refuse(features.sum(1, dtype=float) > WORDS_IN_A_PHOTO, f"over {WORDS_IN_A_PHOTO:,} words")
    return features.astype(np.min_scalar_type(features.max()))


def _read_array(path: Path, name: str) -> np.ndarray:
    try:
        with zipfile.ZipFile(path) as archive:
            entry = archive.getinfo(f"{name}.npy")
            check_memory(1.5 * entry.file_size, f"{path}: `{name}`", "use fewer photos")
            with archive.open(entry) as stream:
                return np.lib.format.read_array(stream, allow_pickle=False)
    except KeyError:
        raise _NoSuchArray(f"{path} has no array named `{name}`") from None
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise RetagError(f"{path} is not a whole .npz file ({error})") from None
    except ValueError as error:
        raise RetagError(f"{path}: `{name}` must be a plain NumPy array ({error})") from None


def _describe(array: np.ndarray) -> str:
    return f"{array.dtype} of shape {array.shape}"
