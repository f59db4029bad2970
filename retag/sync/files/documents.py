"""Put keyword lists into an XMP document, and leave all else in it as it is."""

from collections.abc import Sequence
from typing import Any

from retag.errors import UnreadablePhoto
from retag.keywords import Keyword, clean_text
from retag.photos.metadata import xmp
from retag.photos.metadata.marks import SEPARATORS
from retag.photos.metadata.vendors import remove_keywords

BLANK = f"""<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{xmp.RDF}">
  <rdf:Description rdf:about=""/>
 </rdf:RDF>
</x:xmpmeta>
""".encode()
_OWN_NAMESPACES = ("{http://ns.adobe.com/xap/1.0/}", f"{{{xmp.SUBJECT.namespace}}}")
_DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'


def edited(packet: bytes, lists: xmp.Lists, gone: Sequence[Keyword] = ()) -> bytes:
    """Return a packet with these lists, and with the `gone` keywords in no vendor's field."""
    rdf = xmp.parse(packet)
    old, untouched = xmp.keyword_lists(rdf), xmp.etree().tostring(rdf)
    homes = set()
    # An empty dc:subject stays, to say that the keywords in the photo itself no longer count. So
    # does another field while it shows a deletion: a missing one is taken to show none.
    staying = {xmp.SUBJECT, xmp.WRITTEN}
    if lists.get(xmp.WRITTEN):
        staying |= old.keys() & SEPARATORS.keys()
    for field, texts in lists.items():
        needed = bool(texts) or field in staying
        if old.get(field) != texts and (needed or field in old):
            homes.add(put_field(rdf, field, texts if needed else None))
    for home in homes - {None}:
        xmp.etree().indent(home, " ", level=sum(1 for _ in home.iterancestors()))
    if gone:
        remove_keywords(rdf, gone)
    return packet if xmp.etree().tostring(rdf) == untouched else serialised(rdf)


def without_keywords(packet: bytes, gone: Sequence[Keyword]) -> bytes:
    """Return a packet with none of the standard fields, and with `gone` in no vendor's field."""
    rdf = xmp.parse(packet)
    untouched = xmp.etree().tostring(rdf)
    for field in xmp.FIELDS:
        put_field(rdf, field, None)
    remove_keywords(rdf, gone)
    is_same = xmp.etree().tostring(rdf) == untouched
    return packet if is_same else serialised(rdf).removeprefix(_DECLARATION)


def properties(packet: bytes) -> dict[str, str]:
    """Return a document's properties by their names, without namespaces.

    Of alternatives the first counts, a list has its entries sorted and one a line, and a structure
    is only "yes".
    """
    found: dict[str, str] = {}
    for description in xmp.descriptions(xmp.parse(packet)):
        found |= description.attrib
        for element in description.iterchildren("{*}*"):
            texts = [xmp.text_of(item) for item in xmp.items_of(element)]
            is_choice = element.find(f"{{{xmp.RDF}}}Alt") is not None
            plain = "yes" if len(element) else element.text or ""
            found[element.tag] = "\n".join(texts[:1] if is_choice else sorted(texts)) or plain
    # Where two namespaces share a name, XMP's own counts: Microsoft's Rating is a percentage.
    tags = sorted(found, key=lambda tag: tag.startswith(_OWN_NAMESPACES))
    return {tag.rpartition("}")[2]: clean_text(found[tag]) for tag in tags}


def serialised(rdf: Any) -> bytes:
    document = xmp.etree().tostring(rdf.getroottree(), encoding="UTF-8", xml_declaration=False)
    return (b"" if document.startswith(b"<?xpacket") else _DECLARATION) + document + b"\n"


def put_field(rdf: Any, field: xmp.Field, texts: list[str] | None) -> Any:
    """Replace every occurrence of the field with one list, where the first one stood.

    Returns the description that holds it.
    """
    home, place, descriptions = None, 0, xmp.descriptions(rdf)
    items: dict[str, Any] = {}
    for description in descriptions:
        description.attrib.pop(field.tag, None)
        for element in list(description.iterchildren(field.tag)):
            if home is None:
                home, place = description, description.index(element)
            items |= {xmp.text_of(item): item for item in xmp.items_of(element)}
            description.remove(element)
    if texts is None:
        return None
    if home is None:
        home = (descriptions or [_child(rdf, "Description")])[0]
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
