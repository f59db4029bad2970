"""Labels as a Python program holds them: a DataFrame, a dict, a sequence or a matrix."""

import json
import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from retag.errors import UsageError
from retag.sources.folder import names_a_photo
from retag.sources.tables import one_hot
from retag.sources.tables.columns import under_headings
from retag.sources.tables.headings import read_headings
from retag.sources.tables.rows import Grid, Row
from retag.sources.tables.workbooks import cell_text


class LabelRow(NamedTuple):
    photo: Hashable
    """Its name or path, or else the row's number."""
    labels: list[Any]
    split: str = ""


def label_rows(labels: Any, classes: Sequence[Any] | None) -> tuple[list[LabelRow], list[Any]]:
    """Return each row of `labels`, and the classes that are declared. Needs no import of pandas."""
    classes = [] if classes is None else [_plain(name) for name in classes]
    if isinstance(labels, str | bytes | os.PathLike) or not isinstance(labels, Iterable):
        raise UsageError(
            "`labels` must be a DataFrame, a dict, a sequence or a matrix; "
            "a file of labels is for retag.api.run(..., tags=FILE)"
        )
    if hasattr(labels, "columns"):
        rows, columns = _of_frame(labels)
        if columns:
            return rows, columns
    elif (matrix := _as_matrix(labels, len(classes))) is not None:
        return _of_matrix(matrix, classes or list(range(matrix.shape[1])))
    else:
        items = labels.items() if hasattr(labels, "items") else enumerate(labels)
        rows = [LabelRow(photo, _several(given)) for photo, given in items]
    if classes and not any(isinstance(name, Integral) for name in classes):
        for row in rows:
            row.labels[:] = (_named(label, classes) for label in row.labels)
    return rows, classes


def _plain(value: Any) -> Any:
    """Return a Python value for one of NumPy's or torch's, and None for a missing value."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, float):
        return None if np.isnan(value) else int(value) if value.is_integer() else value
    return None if type(value).__name__ in ("NAType", "NaTType") else value


def _is_collection(value: Any) -> bool:
    return isinstance(value, list | tuple | set | frozenset)


def _several(value: Any) -> list[Any]:
    value = _plain(value)
    labels = list(map(_plain, value)) if _is_collection(value) else [value]
    for label in labels:
        if _is_collection(label) or isinstance(label, Mapping):
            raise UsageError(f"a label must be a name or a number, not {label!r:.60}")
    return [label for label in labels if label is not None and str(label).strip()]


def _named(label: Any, classes: list[Any]) -> Any:
    if not isinstance(label, int):
        return label
    if not 0 <= label < len(classes):
        raise UsageError(f"`classes` has {len(classes)} names, and none for the label {label}")
    return classes[label]


def _as_matrix(labels: Any, classes: int) -> sparse.csr_array | None:
    """Lists of 0 and 1 of one length are a matrix too. One column of numbers is none."""
    if sparse.issparse(labels):
        return sparse.csr_array(labels)
    is_array = len(getattr(labels, "shape", ())) == 2
    if not is_array and not (isinstance(labels, list | tuple) and labels):
        return None
    try:
        array = np.asarray(labels)
    except ValueError:  # lists of different lengths
        return None
    if array.ndim != 2 or array.shape[1] < 2 or array.dtype.kind not in "biuf":
        return None
    is_binary = np.isin(array, (0, 1)).all() and classes in (0, array.shape[1])
    return sparse.csr_array(array.astype(np.float32)) if is_array or is_binary else None


def _of_matrix(matrix: sparse.csr_array, classes: list[Any]) -> tuple[list[LabelRow], list[Any]]:
    height, width = matrix.shape
    if not np.isin(matrix.data, (0, 1)).all():
        raise UsageError("a matrix of labels must hold only 0 and 1")
    if width != len(classes):
        raise UsageError(f"`labels` has {width} columns and `classes` {len(classes)} names")
    rows = [LabelRow(row, []) for row in range(height)]
    for row, column in zip(*matrix.nonzero(), strict=True):
        rows[row].labels.append(classes[column])
    return rows, classes


def _of_frame(frame: Any) -> tuple[list[LabelRow], list[Any]]:
    """Reads the frame as a table. Returns its rows, and its classes if it is one-hot."""
    if not len(frame):
        return [], []
    columns = {name: list(map(_plain, frame[name].to_list())) for name in frame.columns}
    photo = _photo_column(columns)
    index = list(getattr(frame, "index", range(len(frame))))
    photos = index if photo is None else columns.pop(photo)
    columns = {name: values for name, values in columns.items() if not _holds_vectors(values)}
    originals: dict[str, Any] = {}

    def text(value: Any) -> str:
        if _is_collection(value):
            return json.dumps(list(map(text, _several(value))))
        originals[cell_text(value).strip()] = value
        return cell_text(value).strip()

    cells = [[text(value) for value in values] for values in columns.values()]
    headings = list(map(text, columns))
    if len(cells) == 1 and not read_headings(headings).tag_columns:
        headings = ["label"]
    numbered = enumerate(zip(*cells, strict=True), 1)
    rows = [Row([f"{n}.jpg", *values], range(n, n + 1), []) for n, values in numbered]
    table = under_headings(Grid(rows, ",", 0), ["photo", *headings], rows, Path("the DataFrame"))
    if table is None:
        raise UsageError(
            "the DataFrame needs a column `label` or `labels`, or one of 0 and 1 for each class; "
            f"it has {', '.join(map(str, frame.columns)):.80}"
        )
    found = [
        LabelRow(photo, [originals.get(tag, tag) for tag in entry.tags], entry.split)
        for photo, entry in zip(photos, table.entries(), strict=True)
    ]
    return found, [originals.get(name, name) for name in table.one_hot.values()]


def _photo_column(columns: dict[Any, list[Any]]) -> Any:
    """Return the name of the column of paths, or else of ids; None if the index names photos."""
    texts = {name: first for name, (first, *_) in columns.items() if isinstance(first, str | Path)}
    if paths := [name for name, text in texts.items() if names_a_photo(str(text))]:
        return max(paths, key=lambda name: len(str(texts[name])))
    named = [
        name
        for name, values in columns.items()
        if isinstance(values[0], str | int | Path)
        and not all(one_hot.is_mark(str(v)) for v in values)
    ]
    column = read_headings(list(map(str, named))).photo
    return None if column is None else named[column]


def _holds_vectors(values: list[Any]) -> bool:
    """Return whether a column holds embeddings or images, which would be slow to read as text."""
    first = values[0]
    if isinstance(first, list):
        return any(isinstance(part, float | list) for part in first) and len(first) > 16
    return not (first is None or _is_collection(first) or isinstance(first, str | int | float))
