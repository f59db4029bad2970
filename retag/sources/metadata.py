"""The keywords and facts in the photos' own files.

Every worker process of a scan imports this module, so it must import little.
"""

from collections.abc import Iterable
from pathlib import Path

from retag.errors import UnreadablePhoto
from retag.keywords import Keyword
from retag.photos.metadata.facts import Facts, read_facts
from retag.photos.metadata.meaning import with_people
from retag.photos.metadata.reading import read_keywords
from retag.photos.metadata.takeout import with_takeout_people
from retag.sources.folder import FoundPhoto


def read_metadata(
    root: Path, with_keywords: bool, photos: Iterable[FoundPhoto]
) -> list[tuple[list[Keyword], Facts] | str]:
    """Return each photo's keywords and facts, or why they cannot be read."""
    results: list[tuple[list[Keyword], Facts] | str] = []
    for photo in photos:
        path, sidecars = root / photo.name, [root / name for name in photo.sidecars]
        has_takeout = len(photo.sidecar_stamp.split()) > len(sidecars)
        try:
            keywords = read_keywords(path, *sidecars) if with_keywords else []
            if with_keywords and has_takeout:
                keywords = with_takeout_people(keywords, path)
            facts = read_facts(path, sidecars, has_takeout)
            results.append((with_people(keywords, facts.people), facts))
        except UnreadablePhoto as error:
            results.append(str(error))
    return results
