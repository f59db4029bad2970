"""SigLIP and SigLIP 2 on the processor, in 8 bits and without torch."""

from collections.abc import Sequence
from functools import cached_property, partial
from threading import Lock
from typing import TYPE_CHECKING, Any

import numpy as np

from retag.backbones import Decoder, Description, description
from retag.backbones.deep import Deep, has_gpu
from retag.backbones.model_files import PINNED, TOKENIZER, ModelFiles
from retag.backbones.siglip.checkpoint import Checkpoint, is_supported
from retag.system.blocks import map_blocks
from retag.system.vectors import unit_rows
from retag.system.windows import encode_windows

if TYPE_CHECKING:
    from retag.backbones.siglip.runtime import Runner

RECIPE = 1
"""Raised when a change here alters the vectors, which makes every work folder read its photos."""
PICTURES_AT_ONCE = 4
SENTENCES_AT_ONCE = 8


def runs_without_torch(files: ModelFiles) -> bool:
    with files.refusing():
        return files.name in PINNED or is_supported(files)


class Siglip:
    def __init__(self, files: ModelFiles, precision: str, jobs: int) -> None:
        self.files, self.precision, self.jobs = files, precision, jobs
        self.exact = precision == "full"
        self.fingerprint = files.fingerprint("siglip", RECIPE, precision)
        self._runners: dict[str, Runner] = {}
        self._loading = Lock()

    @property
    def reads_text(self) -> bool:
        return self.files.name in PINNED or (self.files.folder / TOKENIZER).exists()

    def decoder(self) -> Decoder:
        from retag.photos.pixels import read_square

        with self.files.refusing():
            preprocessing = self._checkpoint.preprocessing
        return partial(read_square, side=preprocessing.side, resample=preprocessing.resample)

    def describe(self, pictures: Sequence[np.ndarray], patches: bool) -> list[Description]:
        if not pictures:
            return []
        with self._loading:
            on_gpu = self._on_gpu
        if on_gpu:
            return on_gpu.describe(pictures, patches)
        pooled, *tokens = self._runner("patches" if patches else "pictures").run(np.stack(pictures))
        pooled = unit_rows(pooled.reshape(-1, pooled.shape[2])).reshape(pooled.shape)
        windows = encode_windows(pooled[:, 1:], pooled[:, 0])
        return [
            description(whole, tokens[0][row] if patches else None, self.reads_text, windows[row])
            for row, whole in enumerate(pooled[:, 0])
        ]

    def read(self, texts: Sequence[str]) -> np.ndarray:
        checkpoint, runner = self._checkpoint, self._runner("text")
        ids = np.array([tokens.ids for tokens in self._tokenizer.encode_batch(list(texts))])

        def read(block: slice) -> np.ndarray:
            return runner.run(checkpoint.word_vectors(ids[block]))[0]

        read_blocks = map_blocks(read, len(ids), SENTENCES_AT_ONCE, self.jobs)
        return unit_rows(np.concatenate(list(read_blocks)))

    @cached_property
    def _on_gpu(self) -> Deep | None:
        """The same model in torch. Its vectors agree with these, so a work folder may mix them."""
        return Deep(self.files, self.precision, self.jobs) if has_gpu() else None

    @cached_property
    def _checkpoint(self) -> Checkpoint:
        return Checkpoint(self.files)

    @cached_property
    def _tokenizer(self) -> Any:
        return self._checkpoint.tokenizer()

    def _runner(self, tower: str) -> "Runner":
        from retag.backbones.siglip import runtime, towers

        if tower == "text":
            build, batch, suffix = towers.text_tower, SENTENCES_AT_ONCE, ""
        else:
            build = partial(towers.image_tower, patches=tower == "patches")
            batch, suffix = PICTURES_AT_ONCE, "-windows"
        reads = "words" if tower == "text" else "photos"
        with self._loading, self.files.refusing():
            if tower not in self._runners:
                self._runners.clear()  # a run is done with the photos when it comes to the names
                name = f"{self.fingerprint}-{tower}-{batch}{suffix}"
                model = runtime.converted(
                    name, reads, lambda: build(self._checkpoint, self.exact, batch)
                )
                self._runners[tower] = runtime.Runner(model, self.exact, self.jobs)
            return self._runners[tower]
