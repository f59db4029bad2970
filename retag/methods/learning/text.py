"""How well each tag's name fits a picture, by an image-text model."""

import numpy as np
from scipy.special import softmax

from retag.methods.learning.pictures import Pictures, evenly
from retag.methods.learning.totals import Totals
from retag.methods.meanings import CROWD, Names
from retag.system.blocks import stack_blocks
from retag.system.vectors import unit_rows

PICTURES_AT_ONCE = 64
RELATEDNESS = 10
"""How sharply the common subjects that are nearest to a name outweigh the others."""
TRAITS = ("has_name", "name_specificity", "name_among_subjects")
OF_TAGS = ("name", "window_gain", "window_lead", "narrower_gain", "similar_gain", "related_gain")
OF_PICTURES = ("best_subject", "background_similarity")


def as_columns(vectors: np.ndarray, names: Names, pictures: Pictures, totals: Totals) -> np.ndarray:
    """Returns k text embeddings as d×k columns in the pictures' space.

    They are scaled so that the common subjects' similarities to the library have deviation 1.
    """

    def deviation() -> np.ndarray:
        sample = pictures.embeddings(evenly(np.arange(len(pictures)), 512))
        return (sample @ pictures.space.directions(names.subjects).T).std() + 1e-9

    return pictures.space.directions(vectors).T / totals("text_deviation", deviation)


def name_fits(names: Names, pictures: Pictures, totals: Totals) -> dict[str, np.ndarray]:
    """Returns n×m arrays under the names `OF_TAGS`, and n×1 arrays under those `OF_PICTURES`.

    A gain is how much better than the name on the whole picture something fits: the name on its
    best windows, the best subject that is a kind of the tag, the best that could be taken for it,
    and the subjects of like meaning on their best windows.
    """
    both = as_columns(np.vstack([names.tags, names.subjects]), names, pictures, totals)
    count = len(names.tags)
    related = softmax(RELATEDNESS * _to_subjects(names), axis=1).T

    def compare(block: slice) -> tuple[np.ndarray, ...]:
        whole = pictures.embeddings(block) @ both
        fits, common = whole[:, :count], whole[:, count:]
        best, background = np.sort(common)[:, [-1, -CROWD]].T[:, :, None]
        window_gain, window_lead, in_windows = np.zeros_like(fits), fits - best, common
        if pictures.windows is not None:
            differences = pictures.window_differences(block)
            windows = (differences.reshape(-1, len(both)) @ both).reshape(
                len(whole), -1, len(both.T)
            )
            windows += whole[:, None]
            of_tags, of_subjects = windows[..., :count], windows[..., count:]
            window_gain = np.log(np.exp(of_tags.clip(-30, 30)).mean(1)) - fits
            window_lead = (of_tags - of_subjects.max(2, keepdims=True)).max(1)
            in_windows = of_subjects.max(1)
        narrower, similar = (
            np.maximum(_best(common.T.copy(), among) - fits, np.float32(-2))
            for among in (names.narrower, names.similar)
        )
        related_gain = in_windows @ related - fits
        return fits, window_gain, window_lead, narrower, similar, related_gain, best, background

    size = PICTURES_AT_ONCE * (1 if pictures.windows is not None else 8)
    found = stack_blocks(compare, len(pictures), size, pictures.jobs)
    return dict(zip(OF_TAGS + OF_PICTURES, found, strict=True))


def name_traits(names: Names) -> np.ndarray:
    """Returns 3×m, in the order of `TRAITS`. A broad word lies near the mean of all subjects."""
    lengths = np.linalg.norm(names.tags, axis=1) / np.linalg.norm(names.subjects, axis=1).mean()
    return np.array([lengths > 0, lengths, np.sort(_to_subjects(names))[:, -20:].mean(1)])


def name_relations(names: Names) -> np.ndarray:
    """Returns 2×m×m: how like each name is to each other, and how surely it names a kind of it."""
    tags, to_subjects = unit_rows(names.tags), _to_subjects(names)
    is_kind = names.narrower.T[to_subjects.argmax(1)] * to_subjects.max(1, keepdims=True)
    return np.array([tags @ tags.T, is_kind]).clip(0) ** 4 * ~np.eye(len(tags), dtype=bool)


def _to_subjects(names: Names) -> np.ndarray:
    return unit_rows(names.tags) @ unit_rows(names.subjects).T


def _best(subjects: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Takes s×n similarities and m×s booleans. Returns the n×m best among each tag's, or −∞."""
    best = np.full((len(among), subjects.shape[1]), -np.inf, np.float32)
    for tag in np.flatnonzero(among.any(1)):
        best[tag] = subjects[among[tag]].max(0)
    return best.T
