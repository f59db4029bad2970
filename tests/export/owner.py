"""An owner's photo programs, as far as they edit XMP. They share no code with retag."""

from lxml import etree

from tests.drawn import packet

RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
TAGS = {
    "flat": "{http://purl.org/dc/elements/1.1/}subject",
    "lightroom": "{http://ns.adobe.com/lightroom/1.0/}hierarchicalSubject",
    "digikam": "{http://www.digikam.org/ns/1.0/}TagsList",
    "written": "{urn:retag:xmp:1.0/}Written",
    "deleted": "{urn:retag:xmp:1.0/}Deleted",
    "writer": "{urn:retag:xmp:1.0/}Writer",
    "unconfirmed": "{urn:retag:xmp:1.0/}Unconfirmed",
}
LABEL = "{http://ns.adobe.com/xap/1.0/}Label"
PROGRAMS = {
    "digiKam": ("digikam", "flat", "lightroom"),
    "Lightroom": ("flat", "lightroom"),
    "darktable": ("flat", "lightroom"),
    "Immich": ("digikam",),
}
"""The fields that each one writes."""


_XMP = b"http://ns.adobe.com/xap/1.0/\0"


def _around_xmp(jpeg):
    """What comes before a JPEG's XMP segment, the packet in it, and what comes after."""
    if _XMP not in jpeg:
        return jpeg[:2], packet(), jpeg[2:]
    start = jpeg.index(_XMP)
    end = start - 2 + int.from_bytes(jpeg[start - 2 : start])
    return jpeg[: start - 4], jpeg[start + len(_XMP) : end], jpeg[end:]


def read(file):
    """The XMP of a sidecar or a JPEG."""
    return file.read_bytes() if file.suffix == ".xmp" else _around_xmp(file.read_bytes())[1]


def write(file, xmp):
    if file.suffix != ".xmp":
        before, _, after = _around_xmp(file.read_bytes())
        xmp = before + b"\xff\xe1" + (len(_XMP + xmp) + 2).to_bytes(2) + _XMP + xmp + after
    file.write_bytes(xmp)


def _leaf(item):
    return item.text.replace("/", "|").rpartition("|")[2]


def _spelled(path, field):
    return {"flat": path.rpartition("|")[2], "digikam": path.replace("|", "/")}.get(field, path)


def entries(sidecar, field):
    return [
        item.text for item in etree.fromstring(read(sidecar)).iterfind(f".//{TAGS[field]}//{RDF}li")
    ]


def leaves(sidecar, *fields):
    """Of the keywords in any of these fields."""
    tree = etree.fromstring(read(sidecar))
    return {_leaf(item) for f in fields for item in tree.iterfind(f".//{TAGS[f]}//{RDF}li")}


def label(sidecar):
    return next(iter(etree.fromstring(read(sidecar)).xpath("//@*[local-name() = 'Label']")), None)


def edit(sidecar, program, add=(), delete=(), label=None):
    """Change the fields of a program, or the fields given in its place. All else stays."""
    tree = etree.fromstring(read(sidecar) if sidecar.exists() else packet())
    description = tree.find(f".//{RDF}Description")
    for field in PROGRAMS.get(program, program) if add or delete else ():
        if (bag := tree.find(f".//{TAGS[field]}/*")) is None:
            bag = etree.SubElement(etree.SubElement(description, TAGS[field]), f"{RDF}Bag")
        for item in [item for item in bag if _leaf(item) in (*delete, *add)]:
            bag.remove(item)
        for text in add:
            etree.SubElement(bag, f"{RDF}li").text = _spelled(text, field)
    if label:
        description.set(LABEL, label)
    if program == "darktable":
        description.set("{http://darktable.sf.net/}xmp_version", "5")
        description.set("{http://ns.adobe.com/xap/1.0/}Rating", "1")
    write(sidecar, etree.tostring(tree))


def overwrite(sidecar):
    """As darktable does when it has not read retag's keywords."""
    edit(sidecar, "darktable", delete=leaves(sidecar, "unconfirmed"), label="red")
