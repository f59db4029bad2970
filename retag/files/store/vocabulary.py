"""How the vocabulary and the hints lie in labels.h5."""

import json
from typing import TYPE_CHECKING, NamedTuple

import h5py

from retag.files.sources.vocabulary import Vocabulary
from retag.files.store.columns import get_sparse, get_text, put_sparse, put_text

if TYPE_CHECKING:
    from scipy import sparse


class Hints(NamedTuple):
    """The owner's tags from outside the vocabulary, which are read and never changed."""

    names: list[str]
    marks: "sparse.csr_array"


def put_hints(file: h5py.File, hints: Hints) -> None:
    put_text(file, "hint_names", hints.names)
    put_sparse(file, "hints", hints.marks)


def get_hints(file: h5py.File) -> Hints:
    return Hints(get_text(file, "hint_names"), get_sparse(file, "hints"))


def put_vocabulary(file: h5py.File, vocabulary: Vocabulary) -> None:
    put_text(file, "tags", vocabulary.names)
    put_text(file, "paths", [json.dumps(path) for path in vocabulary.paths])


def get_vocabulary(file: h5py.File) -> Vocabulary:
    paths = [tuple(json.loads(path)) for path in get_text(file, "paths")]
    return Vocabulary(get_text(file, "tags"), paths)
