"""The windows of a picture, and how they are stored."""

import numpy as np

from retag.system.vectors import unit_rows
from retag.system.windows import decode_windows, encode_windows, window_masks


def test_windows_cover_the_picture_and_survive_in_under_16_kb():
    masks, rng = window_masks(14), np.random.default_rng(0)
    assert masks.sum(1).tolist() == [49] * 9 + [16] * 25
    assert masks[9:].any(0).all()
    whole = unit_rows(rng.normal(size=(1, 768)))
    windows = unit_rows(whole + unit_rows(rng.standard_t(4, size=(34, 768))))[None]
    stored = encode_windows(windows, whole)
    assert stored.nbytes + whole.astype(np.float16).nbytes < 16_000
    assert np.linalg.norm(whole + decode_windows(stored) - windows, axis=2).max() < 0.2
