"""Put keyword lists into an XMP document, and leave all else in it as it is."""

from typing import Any

from retag.errors import UnreadablePhoto
from retag.keywords import xmp

BLANK = f"""<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{xmp.RDF}">
  <rdf:Description rdf:about=""/>
 </rdf:RDF>
</x:xmpmeta>
""".encode()
_DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'


def with_lists(packet: bytes, lists: xmp.Lists, origin: str) -> bytes:
    rdf = xmp.parse(packet, origin)
    old = xmp.keyword_lists(rdf)
    for field, texts in lists.items():
        # An empty dc:subject stays, to say that the keywords in the photo itself no longer count.
        needed = bool(texts) or field == xmp.SUBJECT
        if old.get(field) != texts and (needed or field in old):
            _put(rdf, field, texts if needed else None)
    document = xmp.etree().tostring(rdf.getroottree(), encoding="UTF-8", xml_declaration=False)
    return (b"" if document.startswith(b"<?xpacket") else _DECLARATION) + document + b"\n"


def _put(rdf: Any, field: xmp.Field, texts: list[str] | None) -> None:
    """Replace every occurrence of the field with one list, where the first one stood."""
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
        return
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
    xmp.etree().indent(home, " ", level=sum(1 for _ in home.iterancestors()))


def _child(parent: Any, name: str) -> Any:
    return xmp.etree().SubElement(parent, f"{{{xmp.RDF}}}{name}")
