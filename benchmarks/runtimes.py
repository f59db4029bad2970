"""The default model on one core, beside ONNX Runtime's two ways to 8 bits with no calibration."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from transformers import AutoModel

from benchmarks.large_photos import SAMPLE
from benchmarks.timing import processor_seconds
from retag.backbones.catalog import load_backbone
from retag.backbones.model_files import SIGLIP2, ModelFiles
from retag.backbones.siglip import PICTURES_AT_ONCE
from retag.system.vectors import unit_rows

PHOTOS = 32
INTEGER_PRODUCTS = 4
"""The `accuracy_level` at which ONNX Runtime also rounds a layer's inputs to 8 bits."""


def onnx_models(folder: Path, batch: np.ndarray) -> Iterator[tuple[str, Path]]:
    tower = AutoModel.from_pretrained(ModelFiles(SIGLIP2).fetch()).vision_model
    floats, dynamic, blocks = (folder / f"{name}.onnx" for name in ("floats", "dynamic", "blocks"))
    torch.onnx.export(tower, (torch.from_numpy(batch),), floats, input_names=["x"], dynamo=False)
    yield "32 bits", floats
    quantize_dynamic(floats, dynamic, ["MatMul"], per_channel=True)
    yield "dynamic 8 bits", dynamic
    quantizer = MatMulNBitsQuantizer(
        str(floats), bits=8, block_size=128, is_symmetric=True, accuracy_level=INTEGER_PRODUCTS
    )
    quantizer.process()
    quantizer.model.save_model_to_file(str(blocks))
    yield "8 bits in blocks", blocks


def in_onnx(session: onnxruntime.InferenceSession, batches: np.ndarray) -> np.ndarray:
    return np.concatenate([session.run(None, {"x": batch})[1] for batch in batches])


@click.command(help=__doc__)
@click.argument("source", type=click.Path(exists=True, path_type=Path), default=SAMPLE)
def main(source: Path) -> None:
    def show(what: str, seconds: float, vectors: np.ndarray) -> None:
        cosines = (unit_rows(vectors.astype(np.float32)) * exact).sum(1)
        print(
            f"{what:32} {seconds / len(pictures) * 1e3:4.0f} ms a photo, {seconds / ours:.2f} "
            f"times as long; cosine {cosines.mean():.4f}, least {cosines.min():.4f}",
            flush=True,
        )

    backbone = load_backbone(SIGLIP2)
    pictures = [backbone.decoder()(path) for path in sorted(source.rglob("*.jpg"))[:PHOTOS]]
    exact, rounded = (
        np.array([described[0] for described in model.describe(pictures, False)], np.float32)
        for model in (load_backbone(SIGLIP2, "full"), backbone)
    )
    exact, ours = unit_rows(exact), processor_seconds(partial(backbone.describe, pictures, False))
    show("retag, on OpenVINO", ours, rounded)

    pixels = np.stack(pictures).transpose(0, 3, 1, 2).astype(np.float32) / 127.5 - 1
    batches = pixels.reshape(-1, PICTURES_AT_ONCE, *pixels.shape[1:])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    with TemporaryDirectory() as scratch:
        for name, path in onnx_models(Path(scratch), batches[0]):
            describe = partial(in_onnx, onnxruntime.InferenceSession(path, options), batches)
            show(f"ONNX Runtime, {name}", processor_seconds(describe), describe())


if __name__ == "__main__":
    main()
