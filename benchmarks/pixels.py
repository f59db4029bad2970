"""Where `extract` spends its time, for each kind of photo, beside the processor's peak."""

import os
import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from benchmarks.large_photos import write_heics, write_jpegs, write_raws
from benchmarks.timing import processor_seconds, retag
from retag.backbones.catalog import load_backbone
from retag.backbones.model_files import SIGLIP2

KINDS = {
    "JPEG": (write_jpegs, 1),
    "HEIC with a thumbnail": (partial(write_heics, thumbnails=(416,)), 1),
    "HEIC with none": (write_heics, 1 / 4),
    "RAW": (write_raws, 1),
}
TOKENS, WIDTH, LAYERS = 196, 768, 12
OPERATIONS = 2 * LAYERS * TOKENS * WIDTH * (12 * WIDTH + 2 * TOKENS)
STEPS, SUMS = 10**8, 16
MULTIPLY = ";".join(f"vpdpbusd %zmm30, %zmm31, %zmm{register}" for register in range(SUMS))
PEAK = f"""
int main(void) {{
    for (long step = 0; step < {STEPS}; step++)
        __asm__ volatile ("{MULTIPLY}");
}}"""


def peak(scratch: Path) -> float | None:
    """Operations a second of one core that only multiplies bytes. Needs AVX-512 VNNI and `cc`."""
    try:
        command = ["cc", "-O2", "-xc", "-", "-o", scratch / "peak"]
        subprocess.run(command, input=PEAK.encode(), check=True, capture_output=True)
        before = os.times().children_user
        subprocess.run(scratch / "peak", check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return STEPS * SUMS * 128 / (os.times().children_user - before)


@click.command(help=__doc__)
@click.option("--photos", default=256, show_default=True)
def main(photos: int) -> None:
    pictures = list(np.random.default_rng(0).integers(0, 256, (16, 224, 224, 3), np.uint8))
    backbone, exact = load_backbone(SIGLIP2), load_backbone(SIGLIP2, "full")
    model, floats = (
        processor_seconds(partial(tower.describe, pictures, False)) / 16
        for tower in (backbone, exact)
    )
    sentence = processor_seconds(partial(backbone.read, ["a photo of a heron."] * 64)) / 64
    print(f"the model: {model * 1e3:.0f} ms a photo on one core, {floats * 1e3:.0f} in 32 bits")
    print(f"a sentence: {sentence * 1e3:.0f} ms")
    with TemporaryDirectory() as scratch:
        if most := peak(Path(scratch)):
            reached = OPERATIONS / model
            print(f"{reached / 1e9:.0f} G operations a second, of {most / 1e9:.0f} at the peak")
    for kind, (write, share) in KINDS.items():
        with TemporaryDirectory() as source, TemporaryDirectory() as work:
            write(Path(source), count := round(photos * share))
            cost = retag("extract", source, "--work", work)
            assert f"looked at {count:,} photos" in cost.messages, cost.messages
            decoding = processor_seconds(partial(backbone.decoder(), min(Path(source).iterdir())))
        in_model = count * model / (cost.seconds * (os.cpu_count() or 1))
        print(
            f"{kind:22} {count / cost.seconds:5.1f} photos a second, {in_model:4.0%} in the model, "
            f"{decoding * 1e3:4.0f} ms to decode, {cost.gib:.2f} GiB",
            flush=True,
        )


if __name__ == "__main__":
    main()
