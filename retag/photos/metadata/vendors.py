"""The XMP fields in which Windows, ACDSee and others keep copies of the keywords.

They are read where a photo has no standard field, and a keyword that is removed must leave them.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from retag.errors import UnreadablePhoto
from retag.keywords import Keyword, among, clean_text, fold, levels
from retag.photos.metadata import xmp
from retag.photos.metadata.meaning import slashed

_MICROSOFT = "http://ns.microsoft.com/photo/1.0/"
_ACDSEE = "http://ns.acdsee.com/iptc/1.0/"
_MEDIAPRO = "http://ns.iview-multimedia.com/mediapro/1.0/"
_EXPRESSION_MEDIA = "http://ns.microsoft.com/expressionmedia/1.0/"
_MWG = "{http://www.metadataworkinggroup.com/schemas/keywords/}"
_ICS = "{http://ns.idimager.com/ics/1.0/}"
_BARE_AMPERSAND = re.compile(r"&(?!(amp|lt|gt|quot|apos|#\w+);)")

_READ_LISTS = {
    xmp.Field("MicrosoftPhoto", namespace, name): "/"
    for namespace in (_MICROSOFT, _MICROSOFT.removesuffix("/"))  # Windows writes both
    for name in ("LastKeywordXMP", "LastKeywordIPTC")
} | {
    xmp.Field("mediapro", _MEDIAPRO, "CatalogSets"): "|",
    xmp.Field("expressionmedia", _EXPRESSION_MEDIA, "CatalogSets"): "|",
    xmp.Field("acdsee", _ACDSEE, "keywords"): "|",
}
LISTS = _READ_LISTS | {xmp.LIGHTROOM._replace(name="weightedFlatSubject"): "|"}
"""The fields that are lists, and what stands between the levels of an entry."""
_TEXTS = (
    xmp.Field("pdf", "http://ns.adobe.com/pdf/1.3/", "Keywords"),
    xmp.Field("xmp", "http://ns.adobe.com/xap/1.0/", "Keywords"),
)
"""Each is one text, with commas or semicolons between the keywords."""
_CATEGORIES = xmp.Field("acdsee", _ACDSEE, "categories")
"""One text, which is a tree of `Category` elements in XML."""
FIELDS = (*LISTS, *_TEXTS, _CATEGORIES)
_TREES = {
    "XMP-mwg-kw:KeywordInfo": (_MWG + "Hierarchy", _MWG + "Keyword", _MWG + "Children"),
    "XMP-ics:TagStructure": (_ICS + "TagStructure", _ICS + "LabelName", _ICS + "SubLabels"),
}
"""Trees of structures, by ExifTool's names: the root, a node's name and its children."""


def vendor_paths(rdf: Any) -> list[tuple[str, ...]]:
    """Return the path of each keyword in the vendors' fields of an XMP document."""
    lists = xmp.keyword_lists(rdf, (*_READ_LISTS, _CATEGORIES))
    trees = map(_category_tree, filter(None, lists.pop(_CATEGORIES, [])))
    paths = [path for tree in trees for _, path in _assigned_categories(tree)]
    for field, texts in lists.items():
        paths += (slashed(text) if LISTS[field] == "/" else levels(text, "|") for text in texts)
    return list(dict.fromkeys(filter(None, paths)))


def remove_keywords(rdf: Any, gone: Sequence[Keyword]) -> None:
    """Take keywords out of all the vendors' fields of an XMP document."""
    for description in xmp.descriptions(rdf):
        for field in FIELDS:
            if text := description.get(field.tag):
                description.set(field.tag, without(field, text, gone))
            for element in description.iterchildren(field.tag):
                _remove_from(element, field, gone)
    prune_trees(rdf, gone)


def _remove_from(element: Any, field: xmp.Field, gone: Sequence[Keyword]) -> None:
    for item in xmp.items_of(element) or [element]:
        if (text := xmp.text_of(item)) and (new := without(field, text, gone)) != text:
            if new or item is element:
                item.text = new
            else:
                item.getparent().remove(item)


def without(field: xmp.Field, text: str, gone: Sequence[Keyword]) -> str:
    """Return a field's text without the keywords that are `gone`. A list's entry goes whole."""
    if field in LISTS:
        return "" if names_one(text, gone, LISTS[field]) else text
    if field == _CATEGORIES:
        return _categories_without(text, gone)
    between = re.search(r"; *", text) or re.search(r", *", text)
    entries = text.split(between[0].strip()) if between else [text]
    kept = [entry.strip() for entry in entries if not names_one(entry, gone)]
    return text if len(kept) == len(entries) else (between[0] if between else "").join(kept)


def names_one(entry: str, gone: Sequence[Keyword], separator: str = "/") -> bool:
    """Return whether an entry spells one of the keywords, as a name or as a path."""
    paths = filter(None, [(clean_text(entry),), levels(entry, separator)])
    return any(among(Keyword.from_path(path), gone) for path in paths)


def _category_tree(text: str) -> Any:
    """Parse ACDSee's categories. An `&` in a name is accepted with or without its escape."""
    parser = xmp.etree().XMLParser(resolve_entities=False)
    try:
        return xmp.etree().fromstring(_BARE_AMPERSAND.sub("&amp;", text).encode(), parser)
    except xmp.etree().XMLSyntaxError:
        raise UnreadablePhoto("its ACDSee categories are not well-formed XML") from None


def _assigned_categories(tree: Any) -> Iterator[tuple[Any, tuple[str, ...]]]:
    """Yield the node and the path of each ACDSee category that is assigned to the photo."""
    for node in tree.iter("Category"):
        names = (clean_text(level.text or "") for level in (node, *node.iterancestors("Category")))
        if node.get("Assigned") == "1" and (path := tuple(filter(None, names))):
            yield node, path[::-1]


def _categories_without(text: str, gone: Sequence[Keyword]) -> str:
    """Return ACDSee's tree without the keywords. One that others stand under stays, unassigned."""
    tree = _category_tree(text)
    assigned = _assigned_categories(tree)
    named = [node for node, path in assigned if among(Keyword.from_path(path), gone)]
    for node in named:
        node.set("Assigned", "0")
        while node is not tree and not len(node) and node.get("Assigned") != "1":
            node, leaf = node.getparent(), node
            node.remove(leaf)
    return xmp.etree().tostring(tree, encoding="unicode") if named else text


def prune_trees(rdf: Any, gone: Sequence[Keyword]) -> list[str]:
    """Take keywords out of the trees, and return ExifTool's names for those that held one."""
    pruned = []
    for known_as, (root, name, children) in _TREES.items():
        for tree in rdf.findall(f".//{root}"):
            size = len(list(tree.iter()))
            _prune(tree, name, children, (), gone)
            pruned += [known_as] * (len(list(tree.iter())) < size)
    return pruned


def _prune(
    tree: Any, name: str, children: str, parents: tuple[str, ...], gone: Sequence[Keyword]
) -> None:
    """Remove the leaves that are named, and the branches that only led to them."""
    for item in xmp.items_of(tree):
        text = next(_values(item, name), "")
        below = next(item.iter(children), None)
        had_children = below is not None and bool(xmp.items_of(below))
        if had_children:
            _prune(below, name, children, (*parents, text), gone)
            is_applied = any(fold(value) == "true" for value in _values(item, _MWG + "Applied"))
            goes = not xmp.items_of(below) and not is_applied
        else:
            goes = among(Keyword(text, parents), gone)
        if goes:
            item.getparent().remove(item)


def _values(item: Any, tag: str) -> Iterator[str]:
    """Yield the values of one field of a structure.

    A structure's field is an attribute or an element, of the item or of a description in it.
    """
    for node in (item, *item.iterchildren(f"{{{xmp.RDF}}}Description")):
        yield from filter(None, [node.get(tag), *map(xmp.text_of, node.iterchildren(tag))])
