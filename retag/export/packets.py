"""Put keyword lists into an XMP document, and leave all else in it as it is."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from retag.errors import UnreadablePhoto
from retag.export.edits import Edit
from retag.export.vendors import remove_keywords
from retag.keywords import xmp
from retag.keywords.embedded import read_captions, read_embedded
from retag.keywords.keyword import Keyword, among
from retag.keywords.marks import SEPARATORS
from retag.keywords.meaning import interpret
from retag.keywords.reading import document_lists
from retag.pipeline.in_step.disk import DARKTABLE

BLANK = f"""<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{xmp.RDF}">
  <rdf:Description rdf:about=""/>
 </rdf:RDF>
</x:xmpmeta>
""".encode()
_DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'
_PROGRAMS = {"darktable": DARKTABLE, "Lightroom": b"ns.adobe.com/camera-raw-settings"}
_OF_THE_FILE = tuple(
    f"{{http://{start}"
    for start in (
        *("darktable.sf.net/", "ns.google.com/photos/1.0/", "ns.adobe.com/xmp/note/"),
        *("ns.adobe.com/hdr-gain-map/", "ns.adobe.com/xap/1.0/}Thumbnails"),
    )
)
"""What describes a photo's own bytes, or edits that are already in its pixels, is not copied."""
_CAPTIONS = {
    "Rating": xmp.Field("xmp", "http://ns.adobe.com/xap/1.0/", "Rating", ""),
    "title": xmp.SUBJECT._replace(name="title", container="Alt"),
    "description": xmp.SUBJECT._replace(name="description", container="Alt"),
    "rights": xmp.SUBJECT._replace(name="rights", container="Alt"),
    "creator": xmp.SUBJECT._replace(name="creator", container="Seq"),
}


def lists_of(packet: bytes | None) -> xmp.Lists:
    return document_lists(xmp.parse(packet, "it")) if packet else {}


def programs_in(packet: bytes) -> set[str]:
    """Those that have left their own fields in it."""
    return {program for program, namespace in _PROGRAMS.items() if namespace in packet}


def removed_by(edit: Edit, lists: xmp.Lists) -> list[Keyword]:
    """The keywords that no field may hold, given the standard ones after the edit."""
    kept = interpret(lists) if edit.remove else []
    return [keyword for keyword in edit.remove if not among(keyword, kept)]


def edited(packet: bytes, lists: xmp.Lists | None, gone: Sequence[Keyword] = ()) -> bytes:
    """With these lists, if any, and with the `gone` keywords in no vendor's field."""
    rdf = xmp.parse(packet, "it")
    old, untouched = xmp.keyword_lists(rdf), xmp.etree().tostring(rdf)
    homes = set()
    # An empty dc:subject stays, to say that the keywords in the photo itself no longer count. So
    # does another field while it shows a deletion: a missing one is taken to show none.
    staying = {xmp.SUBJECT, xmp.WRITTEN}
    if lists and lists.get(xmp.WRITTEN):
        staying |= old.keys() & SEPARATORS.keys()
    for field, texts in (lists or {}).items():
        needed = bool(texts) or field in staying
        if old.get(field) != texts and (needed or field in old):
            homes.add(_put(rdf, field, texts if needed else None))
    for home in homes - {None}:
        xmp.etree().indent(home, " ", level=sum(1 for _ in home.iterancestors()))
    if gone:
        remove_keywords(rdf, gone)
    return packet if xmp.etree().tostring(rdf) == untouched else _document(rdf)


def from_photo(photo: Path) -> bytes:
    """A document with the photo's own XMP, and its rating and captions from EXIF and IPTC.

    Programs that find a sidecar stop looking for these in the photo.
    """
    rdf = xmp.parse(BLANK, "it")
    if not photo.exists():
        return BLANK
    sources = (xmp.salvage(packet) for packet in read_embedded(photo).packets)
    for source in (source for source in sources if source is not None):
        for description in map(deepcopy, xmp.descriptions(source)):
            for name in [name for name in description.attrib if name.startswith(_OF_THE_FILE)]:
                del description.attrib[name]
            for child in [c for c in description if str(c.tag).startswith(_OF_THE_FILE)]:
                description.remove(child)
            description.set(f"{{{xmp.RDF}}}about", "")
            rdf.append(description)
    if len(rdf) > 1:
        del rdf[0]
    xmp.etree().cleanup_namespaces(rdf)
    for name, texts in read_captions(photo).items():
        if not xmp.keyword_lists(rdf, (_CAPTIONS[name],)):
            _put_caption(rdf, _CAPTIONS[name], texts)
    # What was salvaged from a damaged packet may be no XML.
    try:
        return _document(xmp.parse(_document(rdf), "it"))
    except UnreadablePhoto:
        return BLANK


def _put_caption(rdf: Any, field: xmp.Field, texts: list[str]) -> None:
    texts = ["".join(c for c in text if c.isprintable() or c in "\n\t") for text in texts]
    if not field.container:
        xmp.etree().SubElement(
            rdf[0], field.tag, nsmap={field.prefix: field.namespace}
        ).text = texts[0]
        return
    _put(rdf, field, texts if field.container == "Seq" else texts[:1])
    if field.container == "Alt":
        item = xmp.items_of(rdf[0].find(field.tag))[0]
        item.set("{http://www.w3.org/XML/1998/namespace}lang", "x-default")


def _document(rdf: Any) -> bytes:
    document = xmp.etree().tostring(rdf.getroottree(), encoding="UTF-8", xml_declaration=False)
    return (b"" if document.startswith(b"<?xpacket") else _DECLARATION) + document + b"\n"


def _put(rdf: Any, field: xmp.Field, texts: list[str] | None) -> Any:
    """Replace every occurrence of the field with one list, where the first one stood.

    Returns the description that holds it.
    """
    home, place = None, 0
    items: dict[str, Any] = {}
    for description in xmp.descriptions(rdf):
        description.attrib.pop(field.tag, None)
        for element in description.findall(field.tag):
            if home is None:
                home, place = description, description.index(element)
            items |= {xmp.text_of(item): item for item in xmp.items_of(element)}
            description.remove(element)
    if texts is None:
        return None
    if home is None:
        home = (xmp.descriptions(rdf) or [_child(rdf, "Description")])[0]
        place = len(home)
    element = xmp.etree().SubElement(home, field.tag, nsmap={field.prefix: field.namespace})
    home.insert(place, element)
    container = _child(element, field.container)
    for text in texts:
        if text in items:  # an entry may carry a language or other qualifiers
            container.append(items.pop(text))
            continue
        try:
            _child(container, "li").text = text
        except ValueError:
            raise UnreadablePhoto(f"XML cannot hold the keyword {text!r}") from None
    return home


def _child(parent: Any, name: str) -> Any:
    return xmp.etree().SubElement(parent, f"{{{xmp.RDF}}}{name}")
