"""A model in torch, prepared for by its own image processor."""

import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np
from PIL import Image

from retag.backbones import NO_WINDOWS, Description, description
from retag.backbones.model_files import PREPROCESSING, ModelFiles
from retag.errors import require
from retag.system.vectors import unit_rows
from retag.system.windows import encode_windows, window_masks

torch = require("torch", "deep", "This backbone")
transformers = require("transformers", "deep", "This backbone")

FEWEST_PATCHES = 9  # along a side: with fewer, enlarging a photo is worth its cost


class TorchModel:
    def __init__(self, files: ModelFiles, exact: bool, reads_text: bool) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        torch.set_num_threads(1)  # batches run side by side, and so round alike for any --jobs
        self.files, self.reads_text = files, reads_text
        self.device, fastest = best_device()
        self.dtype = torch.float32 if exact else fastest
        self.turn = nullcontext() if self.device == "cpu" else Lock()
        self.steps = files.settings(PREPROCESSING)
        size = self.steps.get("crop_size") or self.steps.get("size") or 224
        self.side = min(filter(None, size.values())) if isinstance(size, dict) else size
        self.longest_side = 2 * self.side
        with self.files.refusing():
            self.model = self._load().to(self.device).eval()
            config = self.model.config
            self.patch = getattr(getattr(config, "vision_config", config), "patch_size", 0)
            self.takes_any_size = config.model_type.startswith("dinov2")
            self._check_repeatable()

    def describe(self, pictures: Sequence[np.ndarray], patches: bool) -> list[Description]:
        """Return an embedding for each RGB picture, and its patch tokens if `patches`."""
        inputs = [self._prepare(picture) for picture in pictures]
        by_shape = defaultdict(list)
        for index, prepared in enumerate(inputs):
            by_shape[prepared["pixel_values"].shape].append(index)
        described = {}
        for indices in by_shape.values():
            embeddings, tokens = self._forward([inputs[index] for index in indices])
            windows = self._windows(embeddings, tokens)
            for row, index in enumerate(indices):
                local, reads_text = tokens[row] if patches else None, self.reads_text
                described[index] = description(embeddings[row], local, reads_text, windows[row])
        return [described[index] for index in range(len(pictures))]

    def read(self, texts: Sequence[str]) -> np.ndarray:
        with self.files.refusing(), torch.inference_mode():
            # SigLIP reads its last position, and was trained on text padded to full length.
            tokens = self._tokenizer(
                list(texts),
                padding="max_length",
                truncation=True,
                max_length=self.model.config.text_config.max_position_embeddings,
                return_tensors="pt",
            )
            output = self.model.get_text_features(tokens["input_ids"].to(self.device))
        return unit_rows(_array(output.pooler_output))

    def _load(self) -> Any:
        config = transformers.AutoConfig.from_pretrained(self.files.folder, trust_remote_code=False)
        if config.model_type == "vit_mae":
            config.mask_ratio = 0.0
        model, report = transformers.AutoModel.from_pretrained(
            self.files.folder,
            config=config,
            dtype=self.dtype,
            trust_remote_code=False,
            output_loading_info=True,
        )
        # A classifier is saved without the pooler, which is not used here.
        if missing := [name for name in report["missing_keys"] if "pooler" not in name]:
            raise self.files.refusal(f"its weights lack {min(missing)}")
        return model

    @cached_property
    def _processor(self) -> Any:
        from transformers.models.auto.image_processing_auto import AutoImageProcessor

        return AutoImageProcessor.from_pretrained(
            self.files.folder, backend="pil", trust_remote_code=False
        )

    @cached_property
    def _tokenizer(self) -> Any:
        return transformers.AutoTokenizer.from_pretrained(
            self.files.folder, trust_remote_code=False
        )

    def _prepare(self, picture: np.ndarray) -> dict[str, Any]:
        image = Image.fromarray(picture)
        if not self.takes_any_size:
            return dict(self._processor(images=[image], return_tensors="pt"))
        # DINOv2 takes any size, so it is shown the whole photo, enlarged no more than it must be.
        fitting = max(math.isqrt(image.width * image.height) // self.patch, FEWEST_PATCHES)
        side = min(fitting * self.patch, self.side)
        square = image.resize((side, side), self.steps.get("resample", Image.Resampling.BICUBIC))
        mean, spread = (np.float32(self.steps.get(n, 0.5)) for n in ("image_mean", "image_std"))
        scaled = (np.array([square], np.float32) - mean * 255) / (spread * 255)
        return {"pixel_values": torch.from_numpy(scaled).permute(0, 3, 1, 2)}

    def _forward(self, inputs: list[dict[str, Any]]) -> tuple[np.ndarray, np.ndarray]:
        batch = {name: torch.cat([prepared[name] for prepared in inputs]) for name in inputs[0]}
        pixels = batch["pixel_values"] = batch["pixel_values"].to(self.dtype)
        count = (pixels.shape[-1] // self.patch) ** 2 if self.patch and pixels.ndim == 4 else None
        if self.model.config.model_type == "vit_mae":  # it shuffles its patches by this noise
            batch["noise"] = torch.arange(float(count or 0)).expand(len(pixels), -1)
        look = self.model.get_image_features if self.reads_text else self.model
        with self.turn, torch.inference_mode():
            output = look(**{name: value.to(self.device) for name, value in batch.items()})
            states = _array(output.last_hidden_state)
        if states.ndim == 4:  # a convolutional network's map: channels, rows, columns
            states = states.reshape(*states.shape[:2], -1).transpose(0, 2, 1)
        tokens = states[:, -count:] if count else states
        if self.reads_text:
            return unit_rows(_array(output.pooler_output)), tokens
        has_class_token = tokens.shape[1] < states.shape[1]
        mean = tokens.mean(1)
        return np.hstack([states[:, 0], mean]) if has_class_token else mean, tokens

    def _windows(self, embeddings: np.ndarray, tokens: np.ndarray) -> Sequence[np.ndarray]:
        """Returns each picture's stored windows. Only SigLIP's head can pool a part of it."""
        if self.model.config.model_type != "siglip":
            return [NO_WINDOWS] * len(tokens)
        head, masks = self.model.vision_model.head, window_masks(math.isqrt(tokens.shape[1]))
        with self.turn, torch.inference_mode():
            states = torch.from_numpy(tokens).to(self.device, self.dtype)
            pooled = [unit_rows(_array(head(states[:, mask]))) for mask in masks]
        return list(encode_windows(np.stack(pooled, 1), embeddings))

    def _check_repeatable(self) -> None:
        """Try the model once, so that an unfit one is refused before any photo is read."""
        picture = np.random.default_rng(0).integers(256, size=(48, 64, 3), dtype=np.uint8)
        first, second = (self.describe([picture], False)[0].embedding for _ in range(2))
        if not np.isfinite(first).all():
            raise self.files.refusal("its features are not finite")
        if not np.allclose(first, second, atol=0.01 * float(np.abs(first).max())):
            raise self.files.refusal("it gives other features each time that it runs")


def best_device() -> tuple[str, Any]:
    if torch.cuda.is_available():
        return "cuda", torch.float16
    if torch.backends.mps.is_available():
        return "mps", torch.float32
    # Where the processor has no instructions for them, 16-bit floats are far slower.
    native = torch.cpu.get_capabilities().get("avx512_bf16")
    return "cpu", torch.bfloat16 if native else torch.float32


def _array(tensor: Any) -> np.ndarray:
    return tensor.float().cpu().numpy()
