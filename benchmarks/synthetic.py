"""Collections of any size that have features and tags, and no photo files.

Each photo shows three subjects, the commonest far commoner than the rest. Its features are a noisy
mix of its subjects' own, and its owner tagged half of what it shows.
"""

import csv
from pathlib import Path

import numpy as np

SUBJECTS_A_PHOTO = 3
WORDS = 500
WORDS_A_PHOTO = 290
"""With this many, about 40% of a sub-vocabulary's counts are not zero."""


def collection(folder: Path, photos: int, tags: int, width: int | None = None) -> list[object]:
    """Write embeddings of `width`, or else word counts. Returns SOURCE and its options."""
    rng = np.random.default_rng(0)
    popularity = 1 / np.arange(10, 10 + tags)
    subjects = rng.choice(tags, (photos, SUBJECTS_A_PHOTO), p=popularity / popularity.sum())
    if width:
        looks = rng.standard_normal((tags, width), np.float32)
    else:
        looks = rng.dirichlet(np.full(WORDS, 0.7), tags).astype(np.float32)
    features = np.empty((photos, looks.shape[1]), np.float16 if width else np.uint8)
    for start in range(0, photos, 10_000):
        mix = looks[subjects[start : start + 10_000]].mean(1)
        if width:
            features[start : start + 10_000] = mix + 3 * rng.standard_normal(mix.shape, np.float32)
        else:
            sizes = rng.gamma(8, WORDS_A_PHOTO / 8, (len(mix), 1))
            features[start : start + 10_000] = rng.poisson(mix * sizes)

    folder.mkdir(parents=True)
    names = [f"{photo:07}.jpg" for photo in range(photos)]
    np.savez(folder / "features.npz", photos=names, features=features)
    (folder / "vocabulary.txt").write_text("".join(f"tag{tag}\n" for tag in range(tags)))
    with (folder / "tags.csv").open("w", newline="") as lines:
        tagged = np.argwhere(rng.random(subjects.shape) < 0.5)
        rows = [(names[photo], f"tag{subjects[photo, slot]}") for photo, slot in tagged]
        csv.writer(lines).writerows([("photo", "tag"), *rows])
    inputs = {"--features": "features.npz", "--tags": "tags.csv", "--vocabulary": "vocabulary.txt"}
    return [folder, *(part for flag, name in inputs.items() for part in (flag, folder / name))]
