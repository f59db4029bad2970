"""Which photos a simulated owner takes, and which of their subjects that owner tags."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from retag.methods.learning.pictures import centred
from retag.research.fitting.library import Library
from retag.system.vectors import unit_rows

Random = np.random.Generator
SMALLEST, LARGEST = 80, 1100
"""The range of a simulated library's photos."""


def draw_theme(library: Library, random: Random) -> np.ndarray:
    """Returns, in standard deviations, how near each picture is to one of a few chosen tags."""
    tags = random.choice(library.truth.nonzero()[1], random.integers(1, 4))
    nearness = measure_typicality(library.of_tags(tags)).max(1)
    return (nearness - nearness.mean()) / (nearness.std() + 1e-9)


def draw_favourites(liking: np.ndarray, count: int, random: Random) -> np.ndarray:
    """Returns so many pictures, in order, each drawn by the exponential of its `liking`."""
    return np.sort(np.argsort(-liking - random.gumbel(size=len(liking)))[:count])


def uneven_chances(truth: np.ndarray, typicality: np.ndarray, random: Random) -> np.ndarray:
    """Returns n×m chances that a true tag is given, by one who keeps up only some tags."""
    keenness = random.normal(random.uniform(-1.5, 0.5), 1.4, truth.shape[1])
    return expit(keenness + random.uniform(0.5, 2) * standardised(typicality, truth))


def with_unused_tags(library: Library, subjects: np.ndarray | bool, random: Random) -> Library:
    """Returns the library as if some `subjects` came from a list, and were never used."""
    unused = subjects & (random.random(library.given.shape[1]) < random.uniform(0.1, 0.7))
    return replace(library, given=library.given & ~unused)


def measure_typicality(library: Library) -> np.ndarray:
    """Returns n×m: each picture's cosine with the mean of those that truly show the tag."""
    rows = centred(library.features, seed=0)[1]
    return rows @ unit_rows(library.truth.T @ rows).T


def standardised(values: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Returns each column in standard deviations of its entries `among`, from their mean."""
    counts = np.maximum(among.sum(0), 1)
    offsets = values - values.sum(0, where=among) / counts
    return offsets / np.sqrt((offsets**2).sum(0, where=among) / counts + 1e-9)
