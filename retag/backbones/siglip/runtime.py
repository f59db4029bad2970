"""OpenVINO: imported with no telemetry, its converted models cached, and run on the processor."""

import logging
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np

from retag.system.atomic import replacing
from retag.system.blocks import blocks, one_blas_thread
from retag.system.cache import cache_path, cached_file, unwritable

log = logging.getLogger(__name__)

_CONVERTER = "openvino.tools.ovc"


def _import_quietly() -> Any:
    """Import OpenVINO without its converter.

    The package loads its converter if it can, and the converter reports each import to Intel.
    """
    if "openvino" in sys.modules:
        return sys.modules["openvino"]
    sys.modules[_CONVERTER] = None  # type: ignore[assignment]
    try:
        return import_module("openvino")
    finally:
        del sys.modules[_CONVERTER]


openvino = _import_quietly()
op = import_module("openvino.opset13")
HAS_BFLOAT = "BF16" in openvino.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


def converted(name: str, reads: str, build: Callable[[], Any]) -> Any:
    """Return the model that `build` makes, from the user's cache if it was built before.

    `reads` tells the user which half of the model this is, such as "photos".
    """

    def write(graph: Path) -> None:
        log.info("Preparing the model to read %s on this machine, once.", reads)
        with one_blas_thread():
            model = build()
        draft = graph.with_suffix(".xml")
        try:
            openvino.save_model(model, draft, compress_to_fp16=False)
        except RuntimeError:
            raise unwritable(graph, "is the disk full?") from None
        with replacing(cache_path(f"{stem}.bin")) as weights:  # in place before the graph is
            draft.with_suffix(".bin").replace(weights)
        draft.replace(graph)

    stem = f"models/{name}-{'bf16' if HAS_BFLOAT else 'f32'}-{openvino.__version__.split('-')[0]}"
    path = cached_file(f"{stem}.xml", write)
    try:
        return openvino.Core().read_model(path)
    except RuntimeError:  # damaged
        path.unlink(missing_ok=True)
        return openvino.Core().read_model(cached_file(f"{stem}.xml", write))


class Runner:
    """One copy of a model for `jobs` threads.

    Every batch has one size and runs on one core, so that no result depends on `jobs`.
    """

    def __init__(self, model: Any, exact: bool, jobs: int) -> None:
        options = {
            # Never float16, ARM's default: a few of SigLIP's values overflow it when squared.
            "INFERENCE_PRECISION_HINT": "bf16" if HAS_BFLOAT and not exact else "f32",
            "NUM_STREAMS": jobs,
            "INFERENCE_NUM_THREADS": jobs,
            "ENABLE_CPU_PINNING": False,
            "ENABLE_HYPER_THREADING": True,
        }
        compiled = openvino.Core().compile_model(model, "CPU", options)
        self.batch = compiled.input().shape[0]
        self.idle: SimpleQueue[Any] = SimpleQueue()
        for _ in range(jobs):
            self.idle.put(compiled.create_infer_request())

    def run(self, inputs: np.ndarray) -> list[np.ndarray]:
        """Return each of the model's outputs, with a row for each input."""
        request, results = self.idle.get(), []
        try:
            for block in blocks(len(inputs), self.batch):
                filled = np.resize(inputs[block], (self.batch, *inputs.shape[1:]))
                results.append(request.infer(filled).to_tuple())
        finally:
            self.idle.put(request)
        return [np.concatenate(output)[: len(inputs)] for output in zip(*results, strict=True)]


def _warm_up() -> None:
    """Run a trivial model once.

    The bindings set up NumPy on first use, and two threads that do so at once deadlock.
    """
    pixels = op.parameter([1, 1], np.uint8)
    model = openvino.Model([op.convert(pixels, "f32")], [pixels])
    Runner(model, exact=True, jobs=1).run(np.zeros((1, 1), np.uint8))


_warm_up()
