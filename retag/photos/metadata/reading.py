"""A photo's keywords: which of its files, and which of their fields, count."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from retag.errors import UnreadablePhoto
from retag.keywords import Keyword, Role, among, clean_text, fold, levels, mark
from retag.photos.metadata import marks, xmp
from retag.photos.metadata.embedded import Embedded, read_embedded
from retag.photos.metadata.meaning import interpret, spellings
from retag.photos.metadata.vendors import vendor_paths
from retag.photos.suffixes import RAW_SUFFIXES


def read_keywords(photo: Path, *sidecars: Path | None) -> list[Keyword]:
    """Return the photo's keywords, from its sidecars or else from inside it."""
    return interpret(read_lists(photo, *sidecars))


def read_lists(photo: Path, *sidecars: Path | None) -> xmp.Lists:
    """Return the keyword fields of the first sidecar that has any, or else the photo's own."""
    for sidecar in filter(None, sidecars):
        packet = xmp.read_sidecar(sidecar)
        if packet and (lists := document_lists(xmp.parse(packet, sidecar.name))):
            if belongs_to_raw(photo, sidecar):
                return _joined([lists, embedded_lists(photo)])
            return with_later_edits(lists, photo)
    return embedded_lists(photo)


def embedded_mark(inside: xmp.Lists) -> str:
    """Return the text by which a sidecar records the keywords in its photo, as hashes."""
    return " ".join(["v1", *sorted(_by_digest(inside))])


def with_later_edits(sidecar: xmp.Lists, photo: Path) -> xmp.Lists:
    """Return a sidecar's fields with the edits inside its photo since retag made the sidecar."""
    inside: xmp.Lists = {}
    with suppress(UnreadablePhoto):
        inside = embedded_lists(photo) if xmp.EMBEDDED in sidecar and photo.exists() else {}
    if not any(inside.values()):  # a photo that was stripped of its metadata deletes nothing
        return sidecar
    then, now = set(" ".join(sidecar[xmp.EMBEDDED]).split()), _by_digest(inside)
    plain = marks.unbranched(sidecar)
    ours = marks.listed(inside, xmp.WRITTEN)
    noted = marks.listed(plain, xmp.WRITTEN) + marks.listed(plain, xmp.DELETED)
    new = (keyword for code, keyword in now.items() if code not in then)
    came = [keyword for keyword in new if not (among(keyword, ours) and among(keyword, noted))]
    went = [k for code, k in _by_digest(sidecar).items() if code in then and code not in now]
    if xmp.WRITTEN in inside:  # what retag itself took out of the photo is no edit
        went = [keyword for keyword in went if among(keyword, marks.deleted(inside))]
    if not came and not went:
        return sidecar
    added = {f: [marks.entry(k.path, sign) for k in came] for f, sign in marks.SEPARATORS.items()}
    lists = _joined([marks.without(sidecar, went), {xmp.SUBJECT: [k.text for k in came]}, added])
    guesses = marks.listed(sidecar, xmp.UNCONFIRMED)
    return lists | {xmp.UNCONFIRMED: ["|".join(k.path) for k in guesses if not among(k, came)]}


def _by_digest(lists: xmp.Lists) -> dict[str, Keyword]:
    """Return the keywords that a person gave or confirmed, by a short hash of each."""
    confirmed = (k for k in interpret(lists) if k.role in (Role.OWN, Role.PROTECTED))
    return {hashlib.sha256(mark(k).encode()).hexdigest()[:8]: k for k in confirmed}


def belongs_to_raw(photo: Path, sidecar: Path) -> bool:
    """Return whether this `a.xmp` belongs to a RAW beside the photo, and so hides no keyword."""
    if sidecar.stem != photo.stem or photo.suffix.lower() in RAW_SUFFIXES:
        return False
    spellings = (case for suffix in RAW_SUFFIXES for case in (suffix, suffix.upper()))
    return any(photo.with_suffix(suffix).exists() for suffix in spellings)


def document_lists(rdf: Any) -> xmp.Lists:
    """Return an XMP document's keyword fields, or a vendor's if it has no standard ones."""
    lists = xmp.keyword_lists(rdf)
    return _placed(lists, [rdf]) if lists else _as_standard(vendor_paths(rdf))


def embedded_lists(photo: Path) -> xmp.Lists:
    """Return the keywords inside a photo: XMP's, else IPTC's, else those in vendors' fields."""
    return lists_in(read_embedded(photo))


def lists_in(embedded: Embedded) -> xmp.Lists:
    """Return the keyword fields that count, of all those that a photo has."""
    documents = xmp.salvage(embedded.packets)
    lists = _joined(map(xmp.keyword_lists, documents))
    if not any(lists.values()):
        lists = {xmp.SUBJECT: embedded.iptc}
    if any(lists.values()):
        return _placed(lists, documents)
    paths = [path for rdf in documents for path in vendor_paths(rdf)]
    paths += ((word,) for word in embedded.windows)
    if not paths:
        for packet in embedded.packets:  # damaged XMP that names a keyword field is reported
            if any(f":{field.name}".encode() in packet for field in xmp.FIELDS):
                xmp.parse(xmp.without_junk(packet), "the XMP in it")
    return _as_standard(paths) or lists


def _placed(lists: xmp.Lists, documents: list[Any]) -> xmp.Lists:
    """Return the fields with a vendor's hierarchy for the flat keywords, if there is no other."""
    if lists.keys() - {xmp.SUBJECT}:
        return lists
    flat = {fold(clean_text(text)) for text in lists[xmp.SUBJECT]}
    with suppress(UnreadablePhoto):
        paths = (path for rdf in documents for path in vendor_paths(rdf))
        placed = [path for path in paths if not flat.isdisjoint(map(fold, spellings(path)))]
        return _as_standard(placed) | lists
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
