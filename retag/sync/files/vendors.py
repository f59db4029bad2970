"""Takes keywords out of the fields in which other vendors keep copies of them."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from retag.keywords import Keyword, among, clean_text, fold, levels
from retag.photos.metadata import vendors, xmp

_MWG = "{http://www.metadataworkinggroup.com/schemas/keywords/}"
_ICS = "{http://ns.idimager.com/ics/1.0/}"
LISTS = vendors.SEPARATORS | {xmp.LIGHTROOM._replace(name="weightedFlatSubject"): "|"}
TEXTS = (
    xmp.Field("pdf", "http://ns.adobe.com/pdf/1.3/", "Keywords"),
    xmp.Field("xmp", "http://ns.adobe.com/xap/1.0/", "Keywords"),
)
"""Each is one text, with commas or semicolons between the keywords."""
_TREES = {
    "XMP-mwg-kw:KeywordInfo": (_MWG + "Hierarchy", _MWG + "Keyword", _MWG + "Children"),
    "XMP-ics:TagStructure": (_ICS + "TagStructure", _ICS + "LabelName", _ICS + "SubLabels"),
}
"""Trees of structures, by ExifTool's names: the root, a node's name and its children."""


def names_one(entry: str, separator: str, gone: Sequence[Keyword]) -> bool:
    """Return whether an entry spells one of the keywords, as a name or as a path."""
    paths = filter(None, [(clean_text(entry),), levels(entry, separator)])
    return any(among(Keyword(path[-1], path[:-1]), gone) for path in paths)


def _text_without(text: str, gone: Sequence[Keyword]) -> str:
    """Return a text that has commas or semicolons between its keywords, without those that are
    `gone`.
    """
    between = re.search(r"; *", text) or re.search(r", *", text)
    entries = text.split(between[0].strip()) if between else [text]
    kept = [entry.strip() for entry in entries if not names_one(entry, "/", gone)]
    return text if len(kept) == len(entries) else (between[0] if between else "").join(kept)


def _categories_without(text: str, gone: Sequence[Keyword]) -> str:
    """Return ACDSee's tree without the keywords that are `gone`.

    A category that others stand under stays, and is no longer assigned.
    """
    tree = vendors.category_tree(text)
    assigned = [node for node in tree.iter("Category") if node.get("Assigned") == "1"]
    named = [node for node in assigned if among(_category(node), gone)]
    for node in named:
        node.set("Assigned", "0")
        while node is not tree and not len(node) and node.get("Assigned") != "1":
            node, leaf = node.getparent(), node
            node.remove(leaf)
    return xmp.etree().tostring(tree, encoding="unicode") if named else text


def _category(node: Any) -> Keyword:
    parents = [clean_text(above.text or "") for above in node.iterancestors("Category")]
    return Keyword(clean_text(node.text or ""), tuple(reversed(parents)))


def without(field: xmp.Field, text: str, gone: Sequence[Keyword]) -> str:
    """Return one text of a field without the keywords that are `gone`.

    An entry of a list is returned whole, or as nothing.
    """
    if field in LISTS:
        return "" if names_one(text, LISTS[field], gone) else text
    return _text_without(text, gone) if field in TEXTS else _categories_without(text, gone)


def remove_keywords(rdf: Any, gone: Sequence[Keyword]) -> None:
    for description in xmp.descriptions(rdf):
        for field in (*LISTS, *TEXTS, vendors.CATEGORIES):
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


def prune_trees(rdf: Any, gone: Sequence[Keyword]) -> list[str]:
    """Returns ExifTool's names for the trees that held one of the keywords."""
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
