"""When and where a work folder's pictures were taken, and the places that join its vocabulary."""

from collections.abc import Sequence

import numpy as np

from retag.keywords import Keyword
from retag.tags.kinds.position import borne_out
from retag.tags.language import detect_language
from retag.tags.library import Library
from retag.tags.occasions import Occasions, find_occasions
from retag.tags.places.gazetteer import FAMOUS
from retag.tags.places.positions import Surroundings
from retag.tags.vocabulary import SEPARATOR, build_vocabulary
from retag.workdir.artifacts.collection import Collection
from retag.workdir.pictures import picture_rows
from retag.workdir.work import Work


def read_occasions(work: Work) -> Occasions:
    rows = picture_rows(work)
    with work.open(Collection) as collection:
        photos, times, positions = collection.names(), collection.times(), collection.positions()
    first = np.zeros(max(rows.values()) + 1, int)
    for number in np.argsort(np.isfinite(times), kind="stable").tolist():  # a dated one if any
        if photos[number] in rows:
            first[rows[photos[number]]] = number
    return find_occasions(times[first], positions[first])


def extra_places(work: Work, keywords: Sequence[list[Keyword]]) -> list[str]:
    """Return the tags that are learned however few their uses, given each picture's `keywords`.

    They are the owner's places, which times and positions can suggest or contradict, and the
    addresses that `--geocode` asks for.
    """
    settings, occasions = work.settings, read_occasions(work)
    if settings.preset == "paper" or not occasions.are_known:
        return []
    names = [SEPARATOR.join(address) for address in read_addresses(work, occasions)]
    if settings.vocabulary:
        return names
    every = build_vocabulary(keywords, min_uses=1)
    given = every.marks(keywords).tocsc()
    language = detect_language(path[-1] for path in every.paths)
    library = Library(every, given, occasions, language=language)
    found = zip(every.names, library.fame, borne_out(library), strict=True)
    return [name for name, fame, place in found if place or fame > FAMOUS] + names


def read_addresses(work: Work, occasions: Occasions) -> dict[tuple[str, ...], list[int]]:
    """Return the pictures at each country, region and town, if the user has asked for those."""
    return Surroundings(occasions.points).addresses() if work.settings.geocode else {}
