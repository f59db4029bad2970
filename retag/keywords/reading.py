"""A photo's keywords: which of its files, and which of their fields, count."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from retag.errors import UnreadablePhoto
from retag.keywords import xmp
from retag.keywords.embedded import read_embedded
from retag.keywords.keyword import Keyword, fold, levels, tidy
from retag.keywords.meaning import interpret, spellings
from retag.keywords.vendors import vendor_paths
from retag.photos.suffixes import RAW_SUFFIXES


def read_keywords(photo: Path, *sidecars: Path | None) -> list[Keyword]:
    return interpret(read_lists(photo, *sidecars))


def read_lists(photo: Path, *sidecars: Path | None) -> xmp.Lists:
    """Those of the first sidecar that speaks of keywords, or else those inside the photo."""
    for sidecar in filter(None, sidecars):
        packet = xmp.read_sidecar(sidecar)
        if packet and (lists := document_lists(xmp.parse(packet, sidecar.name))):
            return _joined([lists, embedded_lists(photo)]) if is_lent(photo, sidecar) else lists
    return embedded_lists(photo)


def is_lent(photo: Path, sidecar: Path) -> bool:
    """Whether this `a.xmp` is that of a RAW beside the photo. Then it hides no keyword in it."""
    if sidecar.stem != photo.stem or photo.suffix.lower() in RAW_SUFFIXES:
        return False
    spellings = (case for suffix in RAW_SUFFIXES for case in (suffix, suffix.upper()))
    return any(photo.with_suffix(suffix).exists() for suffix in spellings)


def document_lists(rdf: Any) -> xmp.Lists:
    """One document's keywords. A vendor's fields count where the standard ones are missing."""
    lists = xmp.keyword_lists(rdf)
    return _placed(lists, [rdf]) if lists else _as_standard(vendor_paths(rdf))


def embedded_lists(photo: Path) -> xmp.Lists:
    """XMP's standard fields, else IPTC, else Windows' and other vendors' own fields."""
    embedded = read_embedded(photo)
    documents = [rdf for rdf in map(xmp.salvage, embedded.packets) if rdf is not None]
    lists = _joined(map(xmp.keyword_lists, documents))
    if not any(lists.values()):
        lists = {xmp.SUBJECT: embedded.iptc}
    if any(lists.values()):
        return _placed(lists, documents)
    paths = [path for rdf in documents for path in vendor_paths(rdf)]
    paths += ((word,) for word in embedded.windows)
    if not paths:
        _require_whole(embedded.packets)
    return _as_standard(paths) or lists


def _require_whole(packets: list[bytes]) -> None:
    """XMP that names a keyword field and gave no keyword must not be a damaged one."""
    for packet in packets:
        if any(f":{field.name}".encode() in packet for field in xmp.FIELDS):
            xmp.parse(xmp.without_junk(packet), "the XMP in it")


def _placed(lists: xmp.Lists, documents: list[Any]) -> xmp.Lists:
    """Flat keywords take their places from a vendor's hierarchy, if there is no other."""
    if lists.keys() - {xmp.SUBJECT}:
        return lists
    flat = {fold(tidy(text)) for text in lists[xmp.SUBJECT]}
    with suppress(UnreadablePhoto):
        paths = [
            path
            for rdf in documents
            for path in vendor_paths(rdf)
            if not flat.isdisjoint(map(fold, spellings(path)))
        ]
        return _as_standard(paths) | lists
    return lists


def _as_standard(paths: list[tuple[str, ...]]) -> xmp.Lists:
    lists = {
        xmp.SUBJECT: [path[-1] for path in paths],
        xmp.LIGHTROOM: [text for text in map("|".join, paths) if len(levels(text, "|")) > 1],
    }
    return _joined([{field: texts for field, texts in lists.items() if texts}])


def _joined(several: Iterable[xmp.Lists]) -> xmp.Lists:
    joined: xmp.Lists = {}
    for lists in several:
        for field, texts in lists.items():
            joined[field] = list(dict.fromkeys(joined.get(field, []) + texts))
    return joined
