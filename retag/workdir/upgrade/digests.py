"""Release 0.1 knew a photo by the digest of its whole file, and not by that of its image data."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from retag.photos.identity import PREFIX
from retag.system.digests import file_digest


def is_image_digest(digest: str) -> bool:
    return digest.startswith(PREFIX)


def old_digests(
    root: Path, digests: Mapping[str, str], unchanged: Mapping[str, str], known: Collection[str]
) -> dict[str, str]:
    """Return, by a photo's present digest, the old one under which it is `known`.

    `digests` are the present ones by name, and `unchanged` the stored ones of untouched files.
    """
    if all(map(is_image_digest, known)):
        return {}
    found = {}
    for name, digest in digests.items():
        if digest not in known:
            with suppress(OSError):  # a box has no file of its own
                if (old := unchanged.get(name) or file_digest(root / name)) in known:
                    found[digest] = old
    return found
