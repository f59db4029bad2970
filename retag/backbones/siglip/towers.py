"""SigLIP's two towers as OpenVINO graphs, built straight from the publisher's weights.

A few channels of a transformer's tokens are far larger than the rest, and would take up all 8
bits. So the tokens are kept in a randomly rotated basis, in which every channel is spread alike.
The rotation is multiplied into the weights on both sides, and so costs nothing when the model runs.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from retag.backbones.siglip.checkpoint import Checkpoint
from retag.backbones.siglip.layers import (
    Linear,
    Node,
    constant,
    in_floats,
    of_any,
    of_gelu,
    of_normal,
)
from retag.backbones.siglip.runtime import op, openvino
from retag.system.windows import window_masks

Apply = Callable[[Node, Linear], Node]


def image_tower(checkpoint: Checkpoint, exact: bool, batch: int, patches: bool) -> Any:
    """Takes batch × side × side × 3 bytes. Gives the embeddings of the whole picture and then of
    each window (batch × (1 + windows) × width), and also the tokens if `patches`."""
    tower, (side, _, scale, shift) = _Tower(checkpoint, "vision", exact), checkpoint.preprocessing
    kernel, bias = tower.linear("embeddings.patch_embedding")
    patch = kernel.shape[-1]
    across = side // patch
    pixels = op.parameter([batch, side, side, 3], np.uint8)
    x = op.slice(pixels, [0, 0], [across * patch] * 2, [1, 1], [1, 2])
    x = op.transpose(op.reshape(x, [batch, across, patch, across, -1], False), [0, 1, 3, 2, 4])
    x = op.convert(op.reshape(x, [batch, across**2, -1], False), "f32")
    x = x * constant(np.tile(scale, patch**2)) + constant(np.tile(shift, patch**2))
    embed = Linear(kernel.transpose(0, 2, 3, 1).reshape(len(kernel), -1), bias + tower.positions)
    x = tower.normalised(tower.encode(in_floats(x, tower.writing(embed))))
    tokens = tower.reading("post_layernorm")
    outputs = [tower.pool(x, tokens, np.vstack([np.ones(across**2, bool), window_masks(across)]))]
    return openvino.Model(outputs + [in_floats(x, tokens)] * patches, [pixels])


def text_tower(checkpoint: Checkpoint, exact: bool, batch: int) -> Any:
    """Return the model that leads from the vectors of batch × length words to one vector for each
    sentence.
    """
    tower = _Tower(checkpoint, "text", exact)
    words = op.parameter([batch, *tower.positions.shape], np.float32)
    embed = Linear(np.eye(tower.width, dtype=np.float32), tower.positions)
    x = tower.encode(in_floats(words, tower.writing(embed)), only_last=True)
    head = tower.linear("head").after(tower.reading("final_layer_norm"))
    return openvino.Model(
        [op.reshape(in_floats(tower.normalised(x), head), [0, -1], True)], [words]
    )


def rotation(width: int) -> np.ndarray:
    """Takes away a token's mean and turns the rest at random, so that its mean is still zero.

    Layer normalisation then gives the same result before the rotation as after it.
    """
    random = np.random.RandomState(0)  # the one generator whose numbers NumPy will never change
    draws = (random.standard_normal((width, width - 1)) for _ in range(2))
    old, new = (np.linalg.qr(draw - draw.mean(0))[0] for draw in draws)
    return (new @ old.T).astype(np.float32)


class _Tower:
    def __init__(self, checkpoint: Checkpoint, kind: str, exact: bool) -> None:
        self.checkpoint, self.prefix, self.exact = checkpoint, f"{kind}_model.", exact
        self.layers, self.heads, self.epsilon = checkpoint.shape(kind)
        self.positions = self.weight("embeddings.position_embedding.weight")
        self.width = self.positions.shape[1]
        self.rotation = rotation(self.width)

    def weight(self, name: str) -> np.ndarray:
        return self.checkpoint.weight(self.prefix + name)

    def linear(self, name: str) -> Linear:
        return Linear(self.weight(f"{name}.weight"), self.weight(f"{name}.bias"))

    def reading(self, norm: str) -> Linear:
        """Return the layer that leads from normalised, rotated tokens to the output of the model's
        layer `norm`.
        """
        gain, bias = self.linear(norm)
        return Linear(gain[:, None] * self.rotation.T, bias)

    def writing(self, layer: Linear) -> Linear:
        return Linear(self.rotation, np.zeros(self.width, np.float32)).after(layer)

    def normalised(self, x: Node) -> Node:
        return op.mvn(x, op.constant([-1]), True, self.epsilon, "inside_sqrt")

    def encode(self, x: Node, only_last: bool = False) -> Node:
        for number in range(self.layers):
            # Rounding in the first block does four times the harm of all the others together.
            floats = self.exact or number == 0
            kinds = (in_floats,) * 3 if floats else (of_normal, of_any, of_gelu)
            last = only_last and number == self.layers - 1
            x = self._block(x, f"encoder.layers.{number}", last, *kinds)
        return x

    def _block(
        self, x: Node, name: str, only_last: bool, read: Apply, mix: Apply, contract: Apply
    ) -> Node:
        seen = self.normalised(x)
        asking = _last_token(seen) if only_last else seen
        norm = self.reading(f"{name}.layer_norm1")
        query, key, value = (
            self._by_head(read(tokens, self.linear(f"{name}.self_attn.{part}_proj").after(norm)))
            for part, tokens in (("q", asking), ("k", seen), ("v", seen))
        )
        likeness = op.matmul(query, key, False, True) * constant((self.width / self.heads) ** -0.5)
        mixed = op.matmul(op.softmax(likeness, -1), value, False, False)
        mixed = op.reshape(op.transpose(mixed, [0, 2, 1, 3]), [0, 0, self.width], True)
        x = _last_token(x) if only_last else x
        x = x + mix(mixed, self.writing(self.linear(f"{name}.self_attn.out_proj")))
        expand = self.linear(f"{name}.mlp.fc1").after(self.reading(f"{name}.layer_norm2"))
        hidden = op.gelu(read(self.normalised(x), expand), "tanh")
        return x + contract(hidden, self.writing(self.linear(f"{name}.mlp.fc2")))

    def _by_head(self, x: Node) -> Node:
        return op.transpose(op.reshape(x, [0, 0, self.heads, -1], True), [0, 2, 1, 3])

    def pool(self, x: Node, tokens: Linear, masks: np.ndarray) -> Node:
        """Return the attention head, once for each row of `masks`, which marks the tokens that it
        sees.

        Its one query is fixed, so no token needs its own key or value: each head weighs the tokens
        directly, and takes the value of their weighted mean.
        """
        parts = (
            np.split(self.weight(f"head.attention.in_proj_{n}"), 3) for n in ("weight", "bias")
        )
        query, key, value = map(Linear, *parts)
        key, value = key.after(tokens), value.after(tokens)
        by_head = self.heads, -1, self.width
        probe = (query.weight @ self.weight("head.probe").ravel() + query.bias).reshape(by_head[:2])
        weigh = np.einsum("hd,hdw->hw", probe, key.weight.reshape(by_head)) / probe.shape[1] ** 0.5
        logits = op.transpose(op.matmul(x, constant(weigh), False, True), [0, 2, 1])
        shares = op.softmax(op.unsqueeze(logits, 2) + constant(np.where(masks, 0, -1e4)), -1)
        means = op.matmul(op.reshape(shares, [0, -1, masks.shape[1]], True), x, False, False)
        means = op.reshape(means, [0, self.heads, len(masks), self.width], True)
        values = op.matmul(means, constant(value.weight.reshape(by_head)), False, True)
        values = op.reshape(op.transpose(values, [0, 2, 1, 3]), [0, 0, self.width], True)
        values = values + constant(value.bias)
        x = in_floats(values, self.linear("head.attention.out_proj"))
        gain, bias = self.linear("head.layernorm")
        expand = self.linear("head.mlp.fc1").after(Linear(np.diag(gain), bias))
        hidden = op.gelu(in_floats(self.normalised(x), expand), "tanh")
        return x + in_floats(hidden, self.linear("head.mlp.fc2"))


def _last_token(x: Node) -> Node:
    return op.gather(x, [-1], 1)
