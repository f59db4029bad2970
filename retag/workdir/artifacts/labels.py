"""labels.h5: the vocabulary, the owner's tags of each picture, and the owner's answers."""

import hashlib
import json
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from retag.tags.vocabulary import Vocabulary
from retag.workdir.artifacts.artifact import Artifact, ArtifactTarget, column, digest
from retag.workdir.artifacts.columns import cells, sparse_matrix, store, text

if TYPE_CHECKING:
    from scipy import sparse


class Hints(NamedTuple):
    """The owner's keywords outside the vocabulary: their names, and a pictures × names matrix."""

    names: list[str]
    marks: "sparse.csr_array"


class Labels(Artifact):
    name = "labels"
    tags = column("tags", text)
    given = column("given", sparse_matrix)
    """Pictures × tags (Ŷ), with 1 where a keyword or an answer gives the tag."""
    given_cells = column("given", cells)
    verdicts = column("verdicts", sparse_matrix)
    """Pictures × tags: +1 or −1 where an answer to learn from says yes or no."""

    def vocabulary(self) -> Vocabulary:
        paths = [tuple(json.loads(path)) for path in text(self._file, "paths")]
        return Vocabulary(self.tags(), paths, json.loads(self._file.attrs["aliases"]))

    def examples(self) -> "sparse.csr_array":
        """Return pictures × tags, with 1 for the owner's own keywords, whatever the answers say."""
        return sparse_matrix(self._file, "examples" if "examples" in self._file else "given")

    def before_answers(self) -> tuple[Vocabulary, "sparse.csr_array"]:
        """Return the vocabulary and the `examples`, without the tags that answers have added."""
        whole = self.vocabulary()
        count = len(whole) - int(self._file.attrs["added"])
        aliases = {name: tag for name, tag in whole.aliases.items() if tag < count}
        vocabulary = Vocabulary(whole.names[:count], whole.paths[:count], aliases)
        return vocabulary, self.examples()[:, :count]

    def hints(self) -> Hints:
        return Hints(text(self._file, "hint_names"), sparse_matrix(self._file, "hints"))


def write_labels(
    target: ArtifactTarget,
    vocabulary: Vocabulary,
    given: "sparse.csr_array",
    verdicts: "sparse.csr_array",
    hints: Hints,
    examples: "sparse.csr_array | None" = None,
    added: int = 0,
) -> None:
    """Write labels.h5. Its fingerprint is that of the content, however it was arrived at.

    `added` is the number of tags, at the vocabulary's end, that only answers have put there.
    """
    content = hashlib.sha256()
    matrices = {"given": given, "verdicts": verdicts, "hints": hints.marks}
    if examples is not None and (examples != given).nnz:
        matrices["examples"] = examples
    for matrix in matrices.values():
        for part in (matrix.indptr, matrix.indices, matrix.data):
            content.update(part.astype(np.int64))
    made_of = [vocabulary.names, vocabulary.paths, hints.names, content.hexdigest()]
    made_of += [[*alias] for alias in vocabulary.aliases.items()] + [added] * bool(added)
    with target.create(digest(made_of)) as file:
        file.attrs.update(aliases=json.dumps(vocabulary.aliases), added=added)
        paths = [json.dumps(path) for path in vocabulary.paths]
        store(file, tags=vocabulary.names, paths=paths, hint_names=hints.names, **matrices)
