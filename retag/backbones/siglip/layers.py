"""Linear layers in 8 bits, as nodes of an OpenVINO graph. None needs photos to calibrate it.

Weights are rounded with a scale for each output. Inputs are rounded on a fixed grid, which the
runtime turns into a product of integers; the three kinds differ in how an input is brought to it.
"""

from typing import Any, NamedTuple

import numpy as np

from retag.backbones.siglip.runtime import HAS_BFLOAT, op

Node = Any

SPREADS = 4
"""How far the grid of a normalised input reaches. A normal value passes it once in 16,000."""
GELU_FLOOR = 0.17
STEPS_BELOW_ZERO = 32


class Linear(NamedTuple):
    weight: np.ndarray
    """Outputs × inputs."""
    bias: np.ndarray

    def after(self, first: "Linear") -> "Linear":
        """Return the one layer that does `first`, then this."""
        return Linear(self.weight @ first.weight, first.bias @ self.weight.T + self.bias)


def constant(value: Any) -> Node:
    return op.constant(np.array(value, np.float32, order="C"))


def in_floats(x: Node, layer: Linear) -> Node:
    return op.matmul(x, constant(layer.weight), False, True) + constant(layer.bias)


def of_normal(x: Node, layer: Linear) -> Node:
    """Apply the layer to inputs that are spread like a standard normal distribution."""
    return _product(x, layer, SPREADS, 128) + constant(layer.bias)


def of_any(x: Node, layer: Linear) -> Node:
    """Apply the layer to inputs of any range. Each token is scaled by its largest value."""
    largest = op.maximum(op.reduce_max(op.absolute(x), [-1], True), constant(1e-6))
    return _scaled(x, layer, largest, 128)


def of_gelu(x: Node, layer: Linear) -> Node:
    """Apply the layer to GELU's output, which is never far below zero, so that most of the 8-bit
    steps go to the positive side.
    """
    least = GELU_FLOOR * (255 - STEPS_BELOW_ZERO) / STEPS_BELOW_ZERO
    largest = op.maximum(op.reduce_max(x, [-1], True), constant(least))
    return _scaled(x, layer, largest, STEPS_BELOW_ZERO)


def _scaled(x: Node, layer: Linear, largest: Node, below_zero: int) -> Node:
    product = _product(x * (constant(1) / largest), layer, 1, below_zero)
    return product * largest + constant(layer.bias)


def _product(x: Node, layer: Linear, top: float, below_zero: int) -> Node:
    """Return the 8-bit product of `x` and the layer's weights.

    Zero must be on the grid: it is the commonest input, and its errors would add up.
    """
    ends = constant(-top * below_zero / (255 - below_zero)), constant(top)
    scales = np.abs(layer.weight).max(1, keepdims=True).clip(1e-12) / 127
    steps = np.round(layer.weight / scales).astype(np.int8, order="C")
    if HAS_BFLOAT:
        weight = op.convert(op.constant(steps), "f32") * constant(scales)
        return op.matmul(op.fake_quantize(x, *ends, *ends, 256), weight, False, True)
    # The same as a 1×1 convolution, which on older processors has far the better kernel.
    weight = op.convert(op.constant(steps[..., None, None]), "f32") * constant(
        scales[..., None, None]
    )
    row = op.fake_quantize(op.transpose(op.unsqueeze(x, 1), [0, 3, 1, 2]), *ends, *ends, 256)
    product = op.convolution(row, weight, [1, 1], [0, 0], [0, 0], [1, 1])
    return op.squeeze(op.transpose(product, [0, 2, 3, 1]), 1)
