"""Any pretrained vision model that transformers can load, on the best device at hand."""

import platform
import shutil
from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from retag.backbones import LONGEST_SIDE, Decoder, Description
from retag.backbones.model_files import CONFIG, ModelFiles

if TYPE_CHECKING:
    from retag.backbones.torch_model import TorchModel

RECIPE = 1
"""Raised when a change here alters the vectors, which makes every work folder read its photos."""


def has_gpu() -> bool:
    """Return whether torch is installed and has a GPU.

    It is slow to import, so is asked only if it may.
    """
    is_apple = (platform.system(), platform.machine()) == ("Darwin", "arm64")
    may_have = is_apple or shutil.which("nvidia-smi") or shutil.which("rocminfo")
    if not (may_have and find_spec("torch") and find_spec("transformers")):
        return False
    from retag.backbones.torch_model import best_device

    return best_device()[0] != "cpu"


class Deep:
    def __init__(self, files: ModelFiles, precision: str, jobs: int) -> None:
        self.files, self.exact = files, precision == "full"
        self.fingerprint = files.fingerprint("transformers", RECIPE, precision)
        self.reads_text = {"text_config", "vision_config"} <= files.settings(CONFIG).keys()
        self._model: TorchModel | None = None
        self._loading = Lock()

    def decoder(self) -> Decoder:
        from retag.photos.pixels import read_array

        return partial(read_array, longest=max(LONGEST_SIDE, self._loaded().longest_side))

    def describe(self, pictures: Sequence[np.ndarray], patches: bool) -> list[Description]:
        return self._loaded().describe(pictures, patches)

    def read(self, texts: Sequence[str]) -> np.ndarray:
        return self._loaded().read(texts)

    def _loaded(self) -> "TorchModel":
        from retag.backbones.torch_model import TorchModel

        with self._loading:
            self._model = self._model or TorchModel(self.files, self.exact, self.reads_text)
            return self._model
