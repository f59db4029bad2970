"""The XMP fields in which Windows, ACDSee and the MediaPro line keep keywords of their own."""

import re
from collections.abc import Iterator
from typing import Any

from retag.errors import UnreadablePhoto
from retag.keywords import clean_text, levels
from retag.photos.metadata import xmp
from retag.photos.metadata.meaning import slashed

_MICROSOFT = "http://ns.microsoft.com/photo/1.0/"
_ACDSEE = "http://ns.acdsee.com/iptc/1.0/"
_BARE_AMPERSAND = re.compile(r"&(?!(amp|lt|gt|quot|apos|#\w+);)")

SEPARATORS = {
    **{
        xmp.Field("MicrosoftPhoto", namespace, name): "/"
        for namespace in (_MICROSOFT, _MICROSOFT.removesuffix("/"))  # Windows writes both
        for name in ("LastKeywordXMP", "LastKeywordIPTC")
    },
    xmp.Field("mediapro", "http://ns.iview-multimedia.com/mediapro/1.0/", "CatalogSets"): "|",
    xmp.Field(
        "expressionmedia", "http://ns.microsoft.com/expressionmedia/1.0/", "CatalogSets"
    ): "|",
    xmp.Field("acdsee", _ACDSEE, "keywords"): "|",
}
"""The fields that are lists, and what stands between the levels of an entry."""
CATEGORIES = xmp.Field("acdsee", _ACDSEE, "categories")
"""One text, which is a tree of `Category` elements in XML."""


def vendor_paths(rdf: Any) -> list[tuple[str, ...]]:
    """Return the path of each keyword in the vendors' fields of an XMP document."""
    lists = xmp.keyword_lists(rdf, (*SEPARATORS, CATEGORIES))
    paths = [path for text in lists.pop(CATEGORIES, []) if text for path in _categories(text)]
    paths += (
        slashed(text) if SEPARATORS[field] == "/" else levels(text, "|")
        for field in lists
        for text in lists[field]
    )
    return list(dict.fromkeys(filter(None, paths)))


def category_tree(text: str) -> Any:
    """Parse ACDSee's categories. An `&` in a name is accepted with or without its escape."""
    parser = xmp.etree().XMLParser(resolve_entities=False)
    try:
        return xmp.etree().fromstring(_BARE_AMPERSAND.sub("&amp;", text).encode(), parser)
    except xmp.etree().XMLSyntaxError:
        raise UnreadablePhoto("its ACDSee categories are not well-formed XML") from None


def _categories(text: str) -> Iterator[tuple[str, ...]]:
    """Yield the path of each ACDSee category that is assigned to the photo."""
    for node in category_tree(text).iter("Category"):
        if node.get("Assigned") == "1":
            names = (
                clean_text(level.text or "") for level in (node, *node.iterancestors("Category"))
            )
            yield tuple(filter(None, names))[::-1]
