"""Arguments with which ExifTool puts keyword edits into the photos themselves."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from retag.errors import UnreadablePhoto
from retag.keywords import Keyword
from retag.photos.metadata import vendors, xmp
from retag.photos.metadata.embedded import Embedded
from retag.photos.suffixes import RAW_SUFFIXES
from retag.sync.drafting import Draft
from retag.sync.files.embedding import Fields
from retag.workdir.outputs import write_output

_SIDECAR_ONLY = RAW_SUFFIXES - {".dng"} | {".bmp"}
_MARKS = "".join(f"    {field.name} => {{ List => 'Bag' }},\n" for field in xmp.MARKS)
_CONFIG = f"""# Tells ExifTool of the fields in which retag notes the keywords that it wrote.
%Image::ExifTool::UserDefined = (
    'Image::ExifTool::XMP::Main' => {{
        retag => {{ SubDirectory => {{ TagTable => 'Image::ExifTool::UserDefined::retag' }} }},
    }},
);
%Image::ExifTool::UserDefined::retag = (
    GROUPS => {{ 0 => 'XMP', 1 => 'XMP-retag', 2 => 'Image' }},
    NAMESPACE => {{ '{xmp.UNCONFIRMED.prefix}' => '{xmp.UNCONFIRMED.namespace}' }},
    WRITABLE => 'string',
{_MARKS});
1;
"""
_GROUPS = {"MicrosoftPhoto": "microsoft"}
"""ExifTool's names for the namespaces that it does not call by their prefixes."""


def config_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.config")


def can_write(photo: Path) -> bool:
    """Return whether ExifTool should write into the photo.

    A camera's RAW is better left alone, and ExifTool cannot write BMP or BigTIFF.
    """
    with photo.open("rb") as file:
        is_big_tiff = file.read(4) in (b"II+\0", b"MM\0+")
    return photo.suffix.lower() not in _SIDECAR_ONLY and not is_big_tiff


def command(draft: Draft) -> str:
    """Return the arguments, one a line, that make the change to a photo which a draft holds."""
    arguments = list(_standard(*map(draft.target.lists, (draft.old, draft.new))))
    if draft.old and draft.gone:
        arguments += _elsewhere(Fields.decode(draft.old).embedded(), draft.gone)
    arguments = ["-charset", "filename=utf8", *arguments, f"./{draft.photo.name}"]
    if any("\n" in argument or "\r" in argument for argument in arguments):
        raise UnreadablePhoto("its name or a keyword holds a line break")
    return "\n".join(arguments) + "\n"


def write_commands(work_root: Path, path: Path, commands: Iterable[str]) -> None:
    """Write a file for `exiftool -@`, to be run in the collection's folder, and its config."""
    write_output(work_root, path, "-execute\n".join(commands).encode())
    write_output(work_root, config_path(path), _CONFIG.encode())


def _tag(field: xmp.Field) -> str:
    return f"-XMP-{_GROUPS.get(field.prefix, field.prefix)}:{field.name}"


def _standard(inside: xmp.Lists, wanted: xmp.Lists) -> Iterator[str]:
    """Yield ExifTool's arguments for the standard keyword fields.

    Entries are named one by one, so that a keyword which is given meanwhile survives.
    """
    for field in xmp.FIELDS:
        entries = wanted.get(field, [])
        # Taking an entry out before putting it in is ExifTool's way to avoid repeats.
        yield from (f"{_tag(field)}-={t}" for t in dict.fromkeys(inside.get(field, []) + entries))
        yield from (f"{_tag(field)}+={text}" for text in entries)


def _elsewhere(embedded: Embedded, gone: Sequence[Keyword]) -> Iterator[str]:
    """Take the keywords out of IPTC and the vendors' fields, as they are spelled there."""
    if iptc := [text for text in embedded.iptc if vendors.names_one(text, gone)]:
        yield from ("-charset", f"iptc={'UTF8' if embedded.iptc_is_utf8 else 'Latin'}")
        yield from (f"-IPTC:Keywords-={text}" for text in iptc)
        yield "-Photoshop:IPTCDigest=new"  # else Adobe's programs would prefer the IPTC to the XMP
    windows = [text for text in embedded.windows if not vendors.names_one(text, gone)]
    if windows != embedded.windows:
        yield f"-EXIF:XPKeywords={';'.join(windows)}"
    for rdf in xmp.salvage(embedded.packets):
        for field, texts in xmp.keyword_lists(rdf, vendors.FIELDS).items():
            for text in filter(None, texts):
                if (new := vendors.without(field, text, gone)) != text:
                    is_list = field in vendors.LISTS
                    yield f"{_tag(field)}-={text}" if is_list else f"{_tag(field)}={new}"
        # ExifTool cannot take one node out of a tree, and the standard fields say the same.
        yield from (f"-{tag}=" for tag in vendors.prune_trees(rdf, gone))
