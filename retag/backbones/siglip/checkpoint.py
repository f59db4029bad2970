"""A SigLIP model as transformers saves it: its shape, preprocessing, tokenizer and weights."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from retag.backbones.model_files import CONFIG, PREPROCESSING, TOKENIZER, WEIGHTS, ModelFiles

# A configuration leaves out what equals these defaults of transformers.
_TOWER = {
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "layer_norm_eps": 1e-6,
    "hidden_act": "gelu_pytorch_tanh",
    "max_position_embeddings": 64,
    "image_size": 224,
    "vision_use_head": True,
}
_PREPROCESSING = {
    "resample": 3,
    "rescale_factor": 1 / 255,
    "image_mean": 0.5,
    "image_std": 0.5,
    "do_resize": True,
    "do_rescale": True,
    "do_normalize": True,
    "do_center_crop": False,
    "size": {"height": 224, "width": 224},
    "image_processor_type": "SiglipImageProcessor",
}


class Preprocessing(NamedTuple):
    side: int
    resample: int
    """Pillow's number for the filter."""
    scale: np.ndarray
    shift: np.ndarray
    """The model is given `byte * scale + shift`, for red, green and blue."""


class Shape(NamedTuple):
    layers: int
    heads: int
    epsilon: float


def is_supported(files: ModelFiles) -> bool:
    """Return whether this is a SigLIP of the usual build. Any other is left to transformers."""
    if files.settings(CONFIG).get("model_type") != "siglip":
        return False
    if not all((files.folder / name).exists() for name in (WEIGHTS, PREPROCESSING, TOKENIZER)):
        return False
    checkpoint = Checkpoint(files)
    vision, text, steps = checkpoint.tower("vision"), checkpoint.tower("text"), checkpoint.steps
    with checkpoint.opened() as weights:
        kinds = {weights.get_slice(name).get_dtype() for name in weights.keys()}  # noqa: SIM118
    return (
        kinds <= {"F32", "F16"}
        and vision["hidden_act"] == text["hidden_act"] == _TOWER["hidden_act"]
        and vision["vision_use_head"]
        and steps["image_processor_type"].startswith("SiglipImageProcessor")
        and steps["size"] == {"height": vision["image_size"], "width": vision["image_size"]}
        and steps["do_resize"]
        and not steps["do_center_crop"]
    )


class Checkpoint:
    def __init__(self, files: ModelFiles) -> None:
        self.files = files
        self.steps = _over(_PREPROCESSING, files.settings(PREPROCESSING))

    def tower(self, kind: str) -> dict[str, Any]:
        return _over(_TOWER, self.files.settings(CONFIG).get(f"{kind}_config") or {})

    def shape(self, kind: str) -> Shape:
        tower = self.tower(kind)
        return Shape(
            tower["num_hidden_layers"], tower["num_attention_heads"], tower["layer_norm_eps"]
        )

    @property
    def preprocessing(self) -> Preprocessing:
        steps, ones = self.steps, np.ones(3)
        scale = steps["rescale_factor"] if steps["do_rescale"] else 1
        mean, spread = (
            (steps["image_mean"], steps["image_std"]) if steps["do_normalize"] else (0, 1)
        )
        side = steps["size"]["height"]
        return Preprocessing(side, steps["resample"], ones * scale / spread, -ones * mean / spread)

    def tokenizer(self) -> Any:
        """Return the tokenizer, set to pad every text.

        SigLIP reads its last position, and was trained on text padded to full length.
        """
        from tokenizers import Tokenizer

        try:
            tokenizer = Tokenizer.from_file(str(self.files.folder / TOKENIZER))
        except Exception as error:  # it raises no narrower kind
            raise self.files.refusal(f"its {TOKENIZER} is damaged ({error})") from None
        pad = self.files.settings("tokenizer_config.json").get("pad_token") or "</s>"
        pad = pad["content"] if isinstance(pad, dict) else pad
        length = self.tower("text")["max_position_embeddings"]
        tokenizer.enable_truncation(length)
        tokenizer.enable_padding(length=length, pad_id=tokenizer.token_to_id(pad) or 0)
        return tokenizer

    def weight(self, name: str) -> np.ndarray:
        with self.opened() as weights:
            return weights.get_tensor(name).astype(np.float32, copy=False)

    def word_vectors(self, ids: np.ndarray) -> np.ndarray:
        """Return the vector of each token id.

        The table of words is half of the model, so only the rows in use are read.
        """
        used, places = np.unique(ids, return_inverse=True)
        with self.opened() as weights:
            table = weights.get_slice("text_model.embeddings.token_embedding.weight")
            rows = np.concatenate([table[row : row + 1] for row in used.tolist()])
        return rows.astype(np.float32)[places.reshape(ids.shape)]

    @contextmanager
    def opened(self) -> Iterator[Any]:
        """Open the weights for one use, since what was read of a mapped file counts as memory in
        use.
        """
        from safetensors import SafetensorError, safe_open

        try:
            with safe_open(self.files.folder / WEIGHTS, "np") as weights:
                yield weights
        except SafetensorError as error:
            raise self.files.refusal(f"its weights are damaged ({error})") from None


def _over(defaults: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    return defaults | {name: value for name, value in given.items() if value is not None}
