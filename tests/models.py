"""Image-text backbones that need no download: a tiny untrained SigLIP, and one that is scripted."""

import json
import string
import zlib

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, processors

from retag.backbones.model_files import fingerprint_of


class Scripted:
    """Reads a sentence as the sum of the given vectors of its words. Others point at random."""

    reads_text = True

    def __init__(self, meanings):
        self.meanings = {word.lower(): np.float32(vector) for word, vector in meanings.items()}
        self.fingerprint = fingerprint_of({w: v.tolist() for w, v in self.meanings.items()})
        self.width = len(next(iter(self.meanings.values())))

    def read(self, texts):
        rows = np.array([self._meaning(text) for text in texts], np.float32)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    def _meaning(self, text):
        words = [word.strip(string.punctuation) for word in text.split()]
        known = [self.meanings[word] for word in words if word in self.meanings]
        at_random = np.random.default_rng(zlib.crc32(text.encode())).normal(size=self.width)
        return np.sum(known, axis=0) if known else at_random


def tiny_siglip(folder, seed=0, width=64, layers=3):
    """A SigLIP's folder as transformers saves it, made without torch. Its tokens are letters."""
    rng, weights = np.random.default_rng(seed), {}

    def draw(name, *shape, spread=0.1, mean=0):
        weights[name] = rng.normal(mean, spread, shape).astype(np.float32)

    def linear(name, outputs, *inputs):
        draw(f"{name}.weight", outputs, *inputs, spread=np.prod(inputs) ** -0.5)
        draw(f"{name}.bias", outputs)

    def norm(name):
        draw(f"{name}.weight", width, mean=1)
        draw(f"{name}.bias", width)

    def mlp(name):
        linear(f"{name}.mlp.fc1", 2 * width, width)
        linear(f"{name}.mlp.fc2", width, 2 * width)

    for tower in ("vision_model", "text_model"):
        draw(f"{tower}.embeddings.position_embedding.weight", 32 if "text" in tower else 16, width)
        for block in (f"{tower}.encoder.layers.{number}" for number in range(layers)):
            norm(f"{block}.layer_norm1"), norm(f"{block}.layer_norm2"), mlp(block)
            for part in ("q", "k", "v", "out"):
                linear(f"{block}.self_attn.{part}_proj", width, width)
    letters = ["<pad>", "<eos>", "<unk>", *string.ascii_lowercase, " "]
    draw("text_model.embeddings.token_embedding.weight", len(letters), width, spread=1)
    norm("text_model.final_layer_norm"), linear("text_model.head", width, width)
    linear("vision_model.embeddings.patch_embedding", width, 3, 8, 8)
    norm("vision_model.post_layernorm"), norm("vision_model.head.layernorm")
    mlp("vision_model.head"), linear("vision_model.head.attention.out_proj", width, width)
    draw("vision_model.head.probe", 1, 1, width, spread=1)
    draw("vision_model.head.attention.in_proj_weight", 3 * width, width)
    draw("vision_model.head.attention.in_proj_bias", 3 * width)
    draw("logit_scale", 1), draw("logit_bias", 1)

    folder.mkdir(parents=True, exist_ok=True)
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    tokenizer = Tokenizer(
        models.BPE({c: at for at, c in enumerate(letters)}, [], unk_token="<unk>")
    )
    tokenizer.post_processor = processors.TemplateProcessing("$A <eos>", None, [("<eos>", 1)])
    tokenizer.save(str(folder / "tokenizer.json"))
    shape = {"hidden_size": width, "intermediate_size": 2 * width}
    shape |= {"num_hidden_layers": layers, "num_attention_heads": 4}
    files = {
        "config": {
            "model_type": "siglip",
            "vision_config": shape | {"image_size": 32, "patch_size": 8},
            "text_config": shape | {"vocab_size": len(letters), "max_position_embeddings": 32},
        },
        "preprocessor_config": {
            "image_processor_type": "SiglipImageProcessor",
            "size": {"height": 32, "width": 32},
            "resample": 2,
            "image_mean": [0.4, 0.5, 0.6],
            "image_std": [0.3, 0.5, 0.4],
        },
        "tokenizer_config": {"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": "<pad>"},
    }
    for name, content in files.items():
        (folder / f"{name}.json").write_text(json.dumps(content))
    return folder
