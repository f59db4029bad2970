"""Simulated owners: libraries drawn from labelled collections, and tagged as people tag."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.special import expit

from retag.methods.learning.pictures import centred
from retag.methods.learning.text import TagNames
from retag.research.fitting.labelled import Collection
from retag.research.fitting.library import Library
from retag.research.fitting.tastes import (
    LARGEST,
    SMALLEST,
    Random,
    draw_favourites,
    draw_theme,
    measure_typicality,
    standardised,
    uneven_chances,
    with_unused_tags,
)
from retag.system.vectors import unit_rows


def simulate_owner(collection: Collection, other: Collection, random: Random) -> Library:
    """Returns a library from `collection`, now and then mixed with photos of the `other`."""
    library = _draw_photos(collection, random)
    if random.random() < 0.25:
        library = _with_fine_distinctions(library, random)
    can_mix = (
        other.family != collection.family and library.names and other.truth and other.truth.names
    )
    if can_mix and random.random() < 0.15:
        library = _mixed(library, _draw_photos(other, random))
    is_listed = library.names is not None and random.random() < 0.2
    if is_listed and random.random() < 0.7:
        library = _with_absent_tags(library, random)
    given, hints = _tag_as_an_owner(library, random)
    library = replace(library, given=given, hints=hints)
    if is_listed and random.random() < 0.4:
        return replace(library, given=np.zeros_like(given), hints=None)
    every_name = library.names
    if is_listed:
        library = with_unused_tags(library, True, random)
    else:
        library = library.of_tags(np.flatnonzero(given.any(0)))
        library = _with_empty_names(library, collection, random)
    if library.given.any() and random.random() < 0.35:
        library = _with_filing_keywords(library, every_name, collection, random)
    # A birder's keywords may be mostly places, and yet name each photo's one species.
    if library.truth.sum(1).mean() < 1.1 and random.random() < 0.15:
        library = _with_places(library, collection, random)
    return library


def _draw_photos(collection: Collection, random: Random) -> Library:
    """Return a random library of the collection's photos.

    Libraries differ in size, in which subjects they have, and in how unequal those are.
    """
    assert collection.truth is not None
    library = Library.of(collection, collection.truth)
    tags = library.truth.shape[1]
    share = 1 if random.random() < 0.55 else random.uniform(0.15, 1)
    library = library.of_tags(np.sort(random.permutation(tags)[: max(round(share * tags), 2)]))
    fondness = random.lognormal(0, random.choice([0, 0, 1, 2]), library.truth.shape[1])
    weights = library.truth @ fondness / np.maximum(library.truth.sum(1), 1)
    if random.random() < 0.4:  # the owner has no keyword for what some photos show
        weights[weights == 0] = np.median(fondness)
    most = min(int(np.count_nonzero(weights)), LARGEST)
    size = min(
        most, round(np.exp(random.uniform(np.log(SMALLEST), np.log(2 * max(most, SMALLEST)))))
    )
    size = min(size, int(random.integers(6, SMALLEST))) if random.random() < 0.06 else size
    liking = np.log(weights + 1e-30) + draw_theme(library, random) * random.choice([0, 0, 0, 1, 3])
    return library.of_pictures(draw_favourites(liking, size, random))


def _with_absent_tags(library: Library, random: Random) -> Library:
    """Takes away every photo of some tags, since a list also names what a library lacks."""
    absent = random.random(library.truth.shape[1]) < random.uniform(0.1, 0.6)
    kept = np.flatnonzero(~library.truth[:, absent].any(1))
    return library.of_pictures(kept) if library.truth[kept].sum() >= SMALLEST / 2 else library


def _with_fine_distinctions(library: Library, random: Random) -> Library:
    """Splits some tags into several with like names, which the pictures hardly tell apart.

    So an owner may keep `boat`, `ship` and `yacht` apart, or have a keyword for only one of them.
    """
    photos, tags = library.truth.shape
    rows = centred(library.features, seed=0)[1]
    is_split = np.less(random.random(tags), random.uniform(0.1, 0.9))
    sources = np.arange(tags).repeat(np.where(is_split, random.integers(2, 5, tags), 1))
    directions = unit_rows(rows[random.integers(photos, size=len(sources))])
    fits = standardised(rows @ directions.T, library.truth[:, sources]) * random.uniform(0, 1.5)
    fits += random.gumbel(size=fits.shape) + random.normal(0, 1, len(sources))
    best = np.maximum.reduceat(fits, np.searchsorted(sources, np.arange(tags)), axis=1)
    split = library.of_tags(sources)
    split = replace(split, truth=split.truth & (fits == best[:, sources]))
    if split.names:
        lengths = np.linalg.norm(split.names.tags, axis=1, keepdims=True)
        shifts = random.uniform(0, 0.25) * lengths * directions * is_split[sources, None]
        split = replace(split, names=replace(split.names, tags=split.names.tags + shifts))
    is_kept = ~is_split[sources] | (random.random(len(sources)) < random.choice([0.6, 1, 1, 1]))
    is_kept[split.truth.sum(0).argmax()] = True
    return split.of_tags(np.flatnonzero(is_kept & split.truth.any(0)))


def _mixed(one: Library, other: Library) -> Library:
    """Return two libraries as one.

    Nothing is known of one collection's tags on the other's photos.
    """
    assert one.names and other.names
    truth, known = (
        sparse.block_diag([getattr(one, name), getattr(other, name)]).toarray()
        for name in ("truth", "known")
    )
    windows = None
    if one.windows is not None and other.windows is not None:
        windows = np.vstack([one.windows, other.windows])
    features, names = np.vstack([one.features, other.features]), one.names.followed_by(other.names)
    return Library(one.families | other.families, features, windows, names, truth, known, truth)


def _tag_as_an_owner(
    library: Library, random: Random
) -> tuple[np.ndarray, sparse.csr_array | None]:
    """Returns the n×m tags that an owner gives, and perhaps keywords that are not scored."""
    truth, typicality = library.truth, measure_typicality(library)
    habit = random.choice(["careful", "thorough", "casual", "uneven"], p=[0.2, 0.38, 0.3, 0.12])
    chances = np.full(truth.shape, 1 if habit == "careful" else random.uniform(0.85, 1))
    if habit == "casual":
        log_odds = random.uniform(-2.2, 1) + random.normal(
            0, random.choice([0, 0.8]), truth.shape[1]
        )
        if random.random() < 0.4:  # this owner tags what is prominent
            log_odds = log_odds + random.uniform(0.5, 1.5) * standardised(typicality, truth)
        chances = expit(log_odds)
    if habit == "uneven":
        chances = uneven_chances(truth, typicality, random)
    given = truth & (random.random(truth.shape) < chances)
    has_backlog = random.random() < (0.15 if habit == "careful" else 0.55)
    reached: np.ndarray = random.random(len(truth)) >= has_backlog * random.uniform(0.1, 0.8)
    given &= reached[:, None]
    if habit != "careful" and random.random() < 0.85:
        _make_slips(given, library, reached, typicality, random)
    given[np.unravel_index(truth.argmax(), truth.shape)] |= not given.any()
    if random.random() < 0.8:
        return given, None
    hints = (random.random((len(truth), 20)) < random.uniform(0, 0.15)) & reached[:, None]
    return given, sparse.csr_array(hints, dtype=np.float32)


def _make_slips(
    given: np.ndarray, library: Library, reached: np.ndarray, typicality: np.ndarray, random: Random
) -> None:
    """Adds wrong tags in place: look-alikes and random ones, beside or in place of right ones."""
    false = library.known & ~library.truth
    photos = np.flatnonzero((given.any(1) if random.random() < 0.5 else reached) & false.any(1))
    alike_share, swap_share = random.uniform(0.2, 0.8), random.choice([0, 0, 0.5, 1])
    popularity = (given.sum(0) + 0.5) ** random.choice([0, 1])
    count = round(random.uniform(0.01, 0.15) * given.sum()) if len(photos) else 0
    for photo in random.choice(photos, count):
        tags = np.flatnonzero(false[photo])
        if random.random() < alike_share:
            wrong = tags[
                np.argsort(-typicality[photo, tags])[min(random.geometric(0.5), len(tags)) - 1]
            ]
        else:
            wrong = random.choice(tags, p=popularity[tags] / popularity[tags].sum())
        if given[photo].any() and random.random() < swap_share:
            given[photo, random.choice(np.flatnonzero(given[photo]))] = False
        given[photo, wrong] = True


def _with_empty_names(library: Library, collection: Collection, random: Random) -> Library:
    """Return the library with some or all tags under a name that says nothing of their photos."""
    if library.names is None or collection.empty_names is None:
        return library
    count = library.given.shape[1]
    renamed = random.random(count) < random.choice([0, 0.25, 1], p=[0.68, 0.16, 0.16])
    words = collection.empty_names if random.random() < 0.7 else library.names.subjects
    both = library.names.followed_by(library.names.unrelated(random.choice(words, count)))
    return replace(library, names=both.only(np.arange(count) + count * renamed))


def _with_filing_keywords(
    library: Library, subjects: TagNames | None, collection: Collection, random: Random
) -> Library:
    """Adds keywords that no picture shows, which are true just where the owner put them.

    Each is on any photos, or on a few of one subject. Its name may be that of a real subject.
    """
    count = random.integers(1, 2 + min(library.given.shape[1] // 2, 12))
    marks, reached = np.zeros((len(library.given), count), bool), library.given.any(1)
    for column in marks.T:
        one_subject = library.given[:, random.choice(library.given.nonzero()[1])]
        among = np.flatnonzero(one_subject if random.random() < 0.3 else reached)
        size = np.exp(random.uniform(0, np.log(max(len(among) / 3, 1))))
        column[random.choice(among, round(size), replace=False)] = True
    names = library.names
    if names and subjects and collection.empty_names is not None:
        words = subjects.followed_by(
            subjects.unrelated(random.choice(collection.empty_names, len(subjects.tags)))
        )
        names = names.followed_by(words.only(random.choice(len(words.tags), count)))
    return _with_more_tags(library, marks, names)


def _with_places(library: Library, collection: Collection, random: Random) -> Library:
    """Gives each tagged photo one of a few keywords that name no subject."""
    count = random.integers(2, 20)
    places = random.choice(count, len(library.given), p=random.dirichlet(np.ones(count)))
    marks = (places[:, None] == np.arange(count)) & library.given.any(1, keepdims=True)
    names = library.names
    if names and collection.empty_names is not None:
        names = names.followed_by(names.unrelated(random.choice(collection.empty_names, count)))
    return _with_more_tags(library, marks, names)


def _with_more_tags(library: Library, marks: np.ndarray, names: TagNames | None) -> Library:
    """Appends tags that are true just where they are given. `names` are those of all tags."""
    truth, given = (np.hstack([own, marks]) for own in (library.truth, library.given))
    known = np.hstack([library.known, np.ones_like(marks)])
    return replace(library, names=names, truth=truth, known=known, given=given)
