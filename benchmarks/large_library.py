"""A library of any size, as features and keywords. Only a few photos have files.

The photos come in outings, each with a folder, a look and a few subjects of its own, and some in
bursts. A subject's look is the default backbone's reading of its name, so names count as they do in
a real library. Keywords have a long tail, some name people or trips, and the owner makes mistakes.
"""

import csv
from pathlib import Path

import numpy as np
from PIL import Image

from retag.backbones.catalog import load_backbone
from retag.system.vectors import unit_rows
from retag.tags import lexicon

BACKBONE = "google/siglip2-base-patch16-224"
OUTING, SUBJECTS_AN_OUTING, PEOPLE, TRIPS, FILES = 50, 8, 30, 40, 3
SHOWN, TAGGED, MISTAKEN, IN_BURST = 0.35, 0.6, 0.05, 0.1
"""The chance that a photo shows a subject of its outing, that the owner tags what it shows, that
a keyword is wrong, and that a photo all but repeats the one before."""


def large_library(folder: Path, photos: int, seed: int) -> list[object]:
    """Write the features and the keywords. Returns SOURCE and its options."""
    rng = np.random.default_rng(seed)
    subjects = rng.permutation([subject.name for subject in lexicon.subjects()])
    read = load_backbone(BACKBONE).read([f"a photo of {subject}." for subject in subjects])
    looks = unit_rows(read - read.mean(0))
    popularity = np.arange(3, 3 + len(subjects)) ** -1.3
    popularity /= popularity.sum()
    # As in real embeddings, photos share half of their length, and vary most along a few axes.
    axes = np.linalg.qr(rng.standard_normal((looks.shape[1],) * 2))[0].astype(np.float32)
    spread = np.arange(5, 4 + len(axes), dtype=np.float32) ** -0.5
    common, variations = axes[0], axes[1:] * (spread / np.linalg.norm(spread))[:, None]

    def noise(count: int) -> np.ndarray:
        return rng.standard_normal((count, len(variations)), np.float32) @ variations

    names, rows, features = [], [("photo", "tag")], []
    for outing, start in enumerate(range(0, photos, OUTING)):
        count = min(OUTING, photos - start)
        seen = rng.choice(len(subjects), SUBJECTS_AN_OUTING, replace=False, p=popularity)
        shows = rng.random((count, len(seen))) < SHOWN
        clarity = shows * rng.uniform(0.05, 0.3, shows.shape)
        vectors = common + clarity @ looks[seen] + 0.4 * noise(1) + 0.7 * noise(count)
        for row in np.flatnonzero(rng.random(count - 1) < IN_BURST) + 1:
            vectors[row], shows[row] = vectors[row - 1] + 0.15 * noise(1)[0], shows[row - 1]
        features.append(vectors.astype(np.float16))
        place = f"{2000 + outing // 100}/{outing:04}"
        names += [f"{place}/IMG_{number:06}.jpg" for number in range(start, start + count)]
        for row, slot in np.argwhere(shows & (rng.random(shows.shape) < TAGGED)):
            is_wrong = rng.random() < MISTAKEN
            subject = rng.choice(len(subjects), p=popularity) if is_wrong else seen[slot]
            rows.append((names[start + row], subjects[subject]))
        person, trip = rng.integers(PEOPLE), rng.integers(4 * TRIPS)
        rows += [(name, f"People|Friend {person}") for name in names[start::5]]
        rows += [(name, f"Trip {trip}") for name in names[start:] if trip < TRIPS]

    folder.mkdir(parents=True)
    np.savez(folder / "features.npz", photos=names, features=np.vstack(features), backbone=BACKBONE)
    with (folder / "tags.csv").open("w", newline="") as lines:
        csv.writer(lines).writerows(rows)
    (folder / names[0]).parent.mkdir(parents=True)
    for name in names[:FILES]:
        Image.effect_noise((1000, 750), 30).resize((4000, 3000)).convert("RGB").save(folder / name)
    return [folder, "--features", folder / "features.npz", "--tags", folder / "tags.csv"]
