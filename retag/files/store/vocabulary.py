"""How the vocabulary lies in labels.h5."""

import json

import h5py

from retag.files.sources.vocabulary import Vocabulary
from retag.files.store.columns import get_text, put_text


def put_vocabulary(file: h5py.File, vocabulary: Vocabulary) -> None:
    put_text(file, "tags", vocabulary.names)
    put_text(file, "paths", [json.dumps(path) for path in vocabulary.paths])


def get_vocabulary(file: h5py.File) -> Vocabulary:
    paths = [tuple(json.loads(path)) for path in get_text(file, "paths")]
    return Vocabulary(get_text(file, "tags"), paths)
