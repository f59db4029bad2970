"""The keyword lists of an XMP document, as they stand in it."""

from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from retag.errors import UnreadablePhoto, require
from retag.system import limits

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_TOP = f"{{{RDF}}}RDF"


class Field(NamedTuple):
    """An XMP property that holds a list of text."""

    prefix: str
    namespace: str
    name: str
    container: str = "Bag"

    @property
    def tag(self) -> str:
        return f"{{{self.namespace}}}{self.name}"


SUBJECT = Field("dc", "http://purl.org/dc/elements/1.1/", "subject")
LIGHTROOM = Field("lr", "http://ns.adobe.com/lightroom/1.0/", "hierarchicalSubject")
DIGIKAM = Field("digiKam", "http://www.digikam.org/ns/1.0/", "TagsList", "Seq")
UNCONFIRMED = Field("retag", "urn:retag:xmp:1.0/", "Unconfirmed")
"""The keywords that retag answers for and no person does, with `|` between levels."""
WRITTEN = UNCONFIRMED._replace(name="Written")
"""All the keywords as retag left them, by which it knows those that were deleted since."""
DELETED = UNCONFIRMED._replace(name="Deleted")
"""Those that the owner deleted, and that retag has since taken out of the other fields."""
PARENTS = UNCONFIRMED._replace(name="Parents")
"""Flat repeats of a parent whose leaf retag has removed."""
BRANCH = UNCONFIRMED._replace(name="Branch")
"""The one keyword under which the unconfirmed ones stand, if they do."""
WRITER = UNCONFIRMED._replace(name="Writer")
"""A digest that stands for the work folder which wrote these marks."""
EMBEDDED = UNCONFIRMED._replace(name="Embedded")
"""In a sidecar that retag made: digests of the keywords that were inside the photo then."""
MARKS = (UNCONFIRMED, WRITTEN, DELETED, PARENTS, BRANCH, WRITER, EMBEDDED)
FIELDS = (SUBJECT, LIGHTROOM, DIGIKAM, *MARKS)

Lists = dict[Field, list[str]]
"""The fields that a document has. An empty list says "none"; a missing field says nothing."""


@cache
def etree() -> Any:
    return require("lxml.etree", "photos", "Reading and writing XMP")


def read_sidecar(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            if path.stat().st_size > limits.SIDECAR_BYTES:
                raise UnreadablePhoto(f"{path.name} is over {limits.SIDECAR_BYTES // 2**20} MiB")
            return file.read()
    except OSError as error:
        raise UnreadablePhoto(f"{path.name}: {error.strerror}") from None


def trimmed(packet: bytes) -> bytes:
    """Return the packet without its padding. UTF-16 is left alone, since its NULs are text."""
    return packet if b"\0" in packet[:4] else packet.strip(b"\0 \t\r\n")


def parse(packet: bytes, origin: str = "it") -> Any:
    """Return the document's `rdf:RDF` element. `origin` names the document in errors."""
    parser = etree().XMLParser(resolve_entities=False, huge_tree=True)
    try:
        root = etree().fromstring(trimmed(packet), parser)
    except etree().XMLSyntaxError as error:
        raise UnreadablePhoto(f"{origin} is not well-formed XML (line {error.lineno})") from None
    rdf = next(root.iter(_TOP), None)
    if rdf is None or root.getroottree().docinfo.doctype:
        raise UnreadablePhoto(f"{origin} is not XMP")
    return rdf


def without_junk(packet: bytes) -> bytes:
    """Return the packet without the bytes that some cameras leave around the XML."""
    return packet[packet.find(b"<") : packet.rfind(b">") + 1]


def salvage(packets: list[bytes]) -> list[Any]:
    """Return what can be recovered of `rdf:RDF` from each of some packets that may be damaged."""
    parser = etree().XMLParser(resolve_entities=False, recover=True, huge_tree=True)
    starts = (packet[packet.find(b"<") :] for packet in packets if b"<" in packet)
    roots = (etree().fromstring(start, parser) for start in starts)
    return [rdf for root in roots if root is not None for rdf in islice(root.iter(_TOP), 1)]


def descriptions(rdf: Any) -> list[Any]:
    """Return the nodes that describe the photo itself, and not a document placed in it."""
    return list(rdf.iterchildren("*"))


def keyword_lists(rdf: Any, fields: tuple[Field, ...] = FIELDS) -> Lists:
    """Return the entries of each of `fields` that the document has."""
    lists: Lists = {}
    by_tag = _by_tag(fields)
    for description in descriptions(rdf):
        # Asked for by name, since other names in a damaged packet may be no text.
        for tag, field in by_tag.items():
            if (value := description.get(tag)) is not None:
                lists.setdefault(field, []).append(value)
        for element in description.iterchildren(*by_tag):
            texts = map(text_of, items_of(element) or [element])
            lists.setdefault(by_tag[element.tag], []).extend(filter(None, texts))
    return lists


@cache
def _by_tag(fields: tuple[Field, ...]) -> dict[str, Field]:
    return {field.tag: field for field in fields}


def items_of(element: Any) -> list[Any]:
    return [item for container in element for item in container.iterchildren(f"{{{RDF}}}li")]


def text_of(item: Any) -> str:
    """Return an entry's text, which stands in `rdf:value` if the entry has qualifiers."""
    if not len(item):
        return (item.text or "").strip()
    value = next(item.iter(f"{{{RDF}}}value"), item)
    return "".join(value.itertext()).strip()
