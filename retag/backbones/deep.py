"""Features from a pretrained vision model, through torch and transformers."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from retag.backbones import Description
from retag.errors import RetagError, require

torch = require("torch", "deep", "A pretrained backbone")
transformers = require("transformers", "deep", "A pretrained backbone")

FEWEST_PATCHES = 9  # along a side: with fewer, enlarging a photo is worth its cost
PROMPT = "a photo of {}."


class Backbone:
    """A model from the Hugging Face hub or a folder, on the best device at hand."""

    def __init__(self, name: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        torch.set_num_threads(1)  # batches run side by side, and so round alike for any --jobs
        self.name = name
        self.device, self.dtype = _best_device()
        try:
            recipe, _ = transformers.ImageProcessingMixin.get_image_processor_dict(name)
            model = transformers.AutoModel.from_pretrained(
                name, dtype=self.dtype, trust_remote_code=False
            )
        except (OSError, ValueError, ImportError) as error:
            raise _unavailable(name, error) from None
        self.model = model.to(self.device).eval()
        self.reads_text = hasattr(model, "get_text_features")
        self.mean = np.float32(recipe.get("image_mean", 0.5)) * 255
        self.spread = np.float32(recipe.get("image_std", 0.5)) * 255
        size = recipe.get("crop_size") or recipe.get("size") or 224
        self.side = min(size.values()) if isinstance(size, dict) else size
        self.takes_any_size = model.config.model_type.startswith("dinov2")
        self.patch = getattr(getattr(model.config, "vision_config", model.config), "patch_size", 0)

    def describe(self, pictures: Sequence[np.ndarray], patches: bool) -> list[Description]:
        """An embedding for each RGB picture, and its patch tokens if `patches`."""
        by_side = defaultdict(list)
        for index, picture in enumerate(pictures):
            by_side[self.side_for(*picture.shape[:2])].append(index)
        described = {}
        for side, indices in by_side.items():
            embeddings, tokens = self._forward([pictures[index] for index in indices], side)
            for index, embedding, own in zip(indices, embeddings, tokens, strict=True):
                local = _unit(own) if patches else own[:0, :0]
                arrays = embedding, local, _grid(len(local))
                whole, local, points = (array.astype(np.float16) for array in arrays)
                described[index] = Description(whole, local, points, self.reads_text)
        return [described[index] for index in range(len(pictures))]

    def side_for(self, height: int, width: int) -> int:
        """The square that a photo is squeezed into: no larger than it needs to be."""
        if not self.takes_any_size:
            return self.side
        fitting = max(math.isqrt(height * width) // self.patch, FEWEST_PATCHES)
        return min(fitting * self.patch, self.side)

    def embed_names(self, names: Sequence[str]) -> np.ndarray:
        """A unit vector for each tag's name, in the space of the photos' embeddings."""
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(self.name)
        except (OSError, ValueError, ImportError) as error:
            raise _unavailable(self.name, error) from None
        prompts = [PROMPT.format(name.replace("_", " ").lower()) for name in names]
        vectors = []
        for start in range(0, len(prompts), 64):
            # SigLIP reads its last position, and was trained on text padded to full length.
            tokens = tokenizer(
                prompts[start : start + 64],
                padding="max_length",
                truncation=True,
                max_length=self.model.config.text_config.max_position_embeddings,
                return_tensors="pt",
            )
            with torch.inference_mode():
                output = self.model.get_text_features(tokens["input_ids"].to(self.device))
            vectors.append(_array(output.pooler_output))
        return _unit(np.concatenate(vectors))

    def _forward(self, pictures: list[np.ndarray], side: int) -> tuple[np.ndarray, np.ndarray]:
        squares = [
            Image.fromarray(picture).resize((side, side), Image.Resampling.BICUBIC)
            for picture in pictures
        ]
        scaled = (np.array(squares, np.float32) - self.mean) / self.spread
        pixels = torch.from_numpy(scaled).permute(0, 3, 1, 2).to(self.device, self.dtype)
        look = self.model.get_image_features if self.reads_text else self.model
        with torch.inference_mode():
            output = look(pixel_values=pixels)
        states = _array(output.last_hidden_state)
        if states.ndim == 4:  # a convolutional network's map: channels, rows, columns
            states = states.reshape(*states.shape[:2], -1).transpose(0, 2, 1)
        count = min((side // self.patch) ** 2, states.shape[1]) if self.patch else states.shape[1]
        tokens = states[:, -count:]
        if self.reads_text:
            return _unit(_array(output.pooler_output)), tokens
        has_class_token = count < states.shape[1]
        mean = tokens.mean(1)
        return np.hstack([states[:, 0], mean]) if has_class_token else mean, tokens


load_backbone = cache(Backbone)


def _best_device() -> tuple[str, Any]:
    if torch.cuda.is_available():
        return "cuda", torch.float16
    if torch.backends.mps.is_available():
        return "mps", torch.float32
    # Where the processor has no instructions for them, 16-bit floats are far slower.
    native = torch.cpu.get_capabilities().get("avx512_bf16")
    return "cpu", torch.bfloat16 if native else torch.float32


def _unavailable(name: str, error: Exception) -> RetagError:
    cause = str(error).strip().split("\n")[0].split(". ")[0].rstrip(".")
    return RetagError(
        f"cannot load the model {name} ({cause}). Its first use needs the network; "
        "or give --backbone a folder that holds it, or use --backbone sift"
    )


def _array(tensor: Any) -> np.ndarray:
    return tensor.float().cpu().numpy()


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)


def _grid(count: int) -> np.ndarray:
    """The centres of `count` patches of a square, row by row."""
    across = max(math.isqrt(count), 1)
    rows, columns = np.divmod(np.arange(count), across)
    return (np.column_stack([columns, rows]) + 0.5) / across
