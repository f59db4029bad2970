"""The measurements that say whether a picture shows a tag. None reads that picture's keywords.

Whatever rests on a tag's examples leaves the picture itself out, so a wrong tag does not vouch for
itself, and a picture of the library is measured as a new one would be.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from retag.methods.learning.network import Measurements, Network
from retag.methods.learning.pictures import Pictures
from retag.methods.learning.ridge import Probe, Ridge
from retag.methods.learning.similarity import References
from retag.methods.learning.text import WITHOUT_TEXT, TagNames, TextModel

SMOOTH_PENALTY, SHARP_PENALTY = 20.0, 1.0
PICTURES_PER_PENALTY = 2700
"""Both penalties grow in step with a library that has more pictures than this."""
COMPARED = ("text", "best_text", "smooth_probe", "sharp_probe", "nearest_example")
"""The evidence that is also measured against the library's pictures and the tag's examples."""


@dataclass(frozen=True)
class Evidence:
    """What n pictures show, before it is set against the library."""

    arrays: Measurements
    """Each is n×m or n×1."""
    neighbours: sparse.csr_array
    """n × references."""
    examples: np.ndarray
    """n×m booleans: where the picture is itself one of the examples that were learned from."""


@dataclass(frozen=True)
class VisualModel:
    """What the library's pictures and examples teach of each tag's looks."""

    text: TextModel | None
    smooth: Probe
    sharp: Probe
    references: References
    reference_tags: np.ndarray
    """References × m booleans."""
    uses: np.ndarray
    means: np.ndarray
    """Like the next two, a row for each of `COMPARED` and a column for each tag."""
    deviations: np.ndarray
    example_sums: np.ndarray
    of_tags: Measurements

    @classmethod
    def learn(
        cls, pictures: Pictures, given: np.ndarray, names: TagNames | None
    ) -> tuple["VisualModel", Evidence]:
        """Takes n×m booleans of given tags. Returns the model, and its evidence on the library."""
        text = TextModel.of(names, pictures, given) if names else None
        targets = sparse.csr_array(given, dtype=np.float32)
        (smooth, smooth_scores), (sharp, sharp_scores) = (
            ridge_of(pictures, penalty).fit(targets) for penalty in (SMOOTH_PENALTY, SHARP_PENALTY)
        )
        references = References.choose(pictures, given)
        reference_tags, uses = given[references.pictures], given.sum(0, dtype=np.float32)
        probes = {"smooth_probe": smooth_scores, "sharp_probe": sharp_scores}
        evidence = _gather(pictures, text, references, reference_tags, probes, given)
        compared = [evidence.arrays[name] for name in COMPARED]
        means = np.array([own.mean(0) for own in compared])
        deviations = np.array([own.std(0) for own in compared]) + np.float32(1e-6)
        sums = np.array([own.sum(0, where=given) for own in compared])
        fits = evidence.arrays["best_text"] - evidence.arrays["crowd"] / 2 > 1.5
        offered = fits[given.any(1)].sum(0, dtype=np.float32)
        taken = fits.sum(0, dtype=np.float32, where=given)
        overall = (taken.sum() + 1) / (offered.sum() + 4)
        standout = (sums[0] - uses * means[0]) / deviations[0]
        of_tags = {
            "has_text": np.float32(text.believed if text else 0),
            "mean_text": means[0],
            "text_deviation": deviations[0],
            "share_that_text_fits": np.log(fits.mean(0, dtype=np.float32) + 0.002),
            "share_given": np.log((uses + 0.5) / np.float32(given.any(1).sum() + 20)),
            "given_where_text_fits": (taken + overall) / (offered + 1),
            "library_given_where_text_fits": overall,
            "library_tags": np.log(np.float32(len(uses))),
            "library_share_of_rare_tags": (uses < 5).mean(dtype=np.float32),
            "library_text_standout": standout.sum() / (uses.sum() + 1),
        }
        parts = references, reference_tags, uses, means, deviations, sums, of_tags
        return cls(text, smooth, sharp, *parts), evidence

    def evidence(self, pictures: Pictures) -> Evidence:
        """Returns the evidence on pictures that were not learned from."""
        rows = pictures.rows
        probes = {"smooth_probe": self.smooth.scores(rows), "sharp_probe": self.sharp.scores(rows)}
        return _gather(pictures, self.text, self.references, self.reference_tags, probes, None)

    def log_odds(self, network: Network, evidence: Evidence, jobs: int) -> np.ndarray:
        """Returns the visual network's n×m opinion."""
        return network.of_every_cell(partial(self.measure, evidence), evidence.examples.shape, jobs)

    def measure(self, evidence: Evidence, block: slice) -> Measurements:
        """Returns the visual network's inputs for a block of the pictures."""
        seen = {name: array[block] for name, array in evidence.arrays.items()}
        own = evidence.examples[block].astype(np.float32)
        examples = self.uses - own
        has_examples, share = np.minimum(examples, 1), 1 / np.maximum(examples, 1)
        measured = seen | self.of_tags | {"examples": np.log1p(examples)}
        for row, name in enumerate(COMPARED):
            value, mean, deviation = seen[name], self.means[row], self.deviations[row]
            counts = has_examples if "text" not in name else np.float32(1)
            typical = (self.example_sums[row] - own * value) * share
            measured[f"{name}_z"] = counts * (value - mean) / deviation
            measured[f"{name}_of_examples_z"] = has_examples * (typical - mean) / deviation
            if name in ("best_text", "nearest_example"):
                measured[f"{name}_of_examples"] = has_examples * typical
        for name in ("best_text", "smooth_probe_z", "sharp_probe", "nearest_example"):
            measured[f"{name}_lead"] = lead(measured[name])
        measured["nearest_example_gap"] = seen["nearest_example"] - seen["nearest_picture"]
        del measured["smooth_probe"]
        return measured


def ridge_of(pictures: Pictures, penalty: float) -> Ridge:
    scale = max(len(pictures) / PICTURES_PER_PENALTY, 1)
    return Ridge(pictures.basis, penalty * scale, pictures.jobs)


def lead(values: np.ndarray) -> np.ndarray:
    """Returns how far each entry is above the best other one in its row; 0 if there is none."""
    if values.shape[1] < 2:
        return np.zeros_like(values)
    rows, best = np.arange(len(values)), values.argmax(1)
    leads = values - values[rows, best, None]
    leads[rows, best] = -np.inf
    leads[rows, best] = -leads.max(1)
    return leads


def _gather(
    pictures: Pictures,
    text: TextModel | None,
    references: References,
    reference_tags: np.ndarray,
    probes: Measurements,
    examples: np.ndarray | None,
) -> Evidence:
    """Return what the pictures show of each tag.

    `examples` is None for pictures that were not learned from.
    """
    shape = len(pictures), reference_tags.shape[1]
    nothing = np.broadcast_to(np.float32(0), shape)
    arrays = text.similarities(pictures) if text else dict.fromkeys(WITHOUT_TEXT, nothing)
    arrays["best_text"] = arrays["text"] + np.maximum(
        arrays["window_gain"] / 2, arrays["narrower_gain"].clip(0)
    )
    nearest, second, nearest_picture, neighbours = references.compare(
        pictures, examples is not None
    )
    tagged_neighbours = neighbours @ reference_tags.any(1, keepdims=True).astype(np.float32)
    arrays |= probes | {
        "nearest_example": nearest.clip(-0.2, out=nearest),
        "second_example": second.clip(-0.2, out=second),
        "nearest_picture": nearest_picture,
        "has_windows": np.full_like(nearest_picture, bool(text) and pictures.windows is not None),
        "tagged_neighbours": tagged_neighbours,
        "votes": neighbours @ reference_tags.astype(np.float32) / (tagged_neighbours + 0.05),
    }
    return Evidence(arrays, neighbours, np.zeros(shape, bool) if examples is None else examples)
