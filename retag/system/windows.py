"""Windows: square parts of a picture, each with an embedding of its own.

A window is stored as its difference from the whole picture's embedding, in four bits a number.
The sixteen levels lie closer together near zero, since a few numbers are far larger than the rest.
"""

import numpy as np

GRIDS = ((3, 1 / 2), (5, 2 / 7))
"""For each grid, the windows along one side, and a window's share of that side."""

_ROOTS = (np.arange(16, dtype=np.float32) - 7.5) / 8
_LEVELS = _ROOTS * np.abs(_ROOTS)
_LEVELS_OF_BYTE = np.column_stack([_LEVELS.repeat(16), np.tile(_LEVELS, 16)]).view(np.uint64)[:, 0]
_LARGEST, _SCALES = 2.0, 255
"""The first byte of a window is its largest difference, in so many steps up to the largest."""


def window_boxes(across: int) -> np.ndarray:
    """Returns each window's left, top, right and bottom, on a square of `across` patches."""
    boxes = []
    for count, share in GRIDS:
        side = max(round(across * share), 1)
        starts = np.linspace(0, across - side, count).round().astype(int)
        boxes += [(left, top, left + side, top + side) for top in starts for left in starts]
    return np.array(boxes)


def window_masks(across: int) -> np.ndarray:
    """Returns booleans (windows × across²): the patches that each window covers, row by row."""
    left, top, right, bottom = window_boxes(across).T[:, :, None]
    row, column = np.divmod(np.arange(across**2), across)
    return (left <= column) & (column < right) & (top <= row) & (row < bottom)


def encode_windows(windows: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Takes unit embeddings (pictures × windows × d, and pictures × d). Returns their bytes."""
    differences = windows - whole[:, None]
    steps = np.ceil(np.abs(differences).max(2, keepdims=True) * _SCALES / _LARGEST).clip(1, _SCALES)
    shares = differences / (steps * _LARGEST / _SCALES)
    levels = np.floor(8 * np.sign(shares) * np.sqrt(np.abs(shares)) + 8).clip(0, 15)
    return np.dstack([steps, 16 * levels[..., ::2] + levels[..., 1::2]]).astype(np.uint8)


def decode_windows(stored: np.ndarray) -> np.ndarray:
    """Returns each window's difference from its whole picture (pictures × windows × d)."""
    differences = _LEVELS_OF_BYTE.take(stored[..., 1:]).view(np.float32)
    differences *= stored[..., :1] * np.float32(_LARGEST / _SCALES)
    return differences
