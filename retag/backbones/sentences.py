"""Sentences that a model has read, kept so that it need not be loaded for them again."""

from collections.abc import Iterator, Sequence

import numpy as np

from retag.backbones import Backbone
from retag.system.blocks import blocks
from retag.system.lookups import cached_lookup
from retag.system.progress import progress

READ_AT_ONCE = 128


def read_cached(backbone: Backbone, texts: Sequence[str]) -> np.ndarray:
    """Return a float32 unit vector for each sentence."""

    def read(missing: list[str]) -> Iterator[bytes]:
        with progress("reading names", len(missing), "name") as bar:
            for block in blocks(len(missing), READ_AT_ONCE):
                yield from (row.tobytes() for row in backbone.read(missing[block]).astype("<f4"))
                bar.update(block.stop - block.start)

    # These models learned from lower case. A name from a damaged file may not be valid Unicode.
    texts = [text.lower().replace("\0", " ").encode(errors="replace").decode() for text in texts]
    vectors = cached_lookup(f"sentences-{backbone.fingerprint}", texts, read)
    rows = np.frombuffer(bytearray().join(vectors[text] for text in texts), "<f4")
    return rows.reshape(len(texts), -1 if texts else 0)
