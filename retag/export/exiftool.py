"""Arguments with which ExifTool puts keyword edits into the photos themselves."""

from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from retag.errors import UnreadablePhoto
from retag.export.edits import Edit, edit_lists
from retag.export.sidecars import Advance
from retag.keywords import xmp
from retag.keywords.reading import embedded_lists
from retag.photos.suffixes import RAW_SUFFIXES
from retag.system.atomic import replacing
from retag.types import Outcome

_SIDECAR_ONLY = RAW_SUFFIXES - {".dng"} | {".bmp"}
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
    {xmp.UNCONFIRMED.name} => {{ List => 'Bag' }},
    {xmp.WRITTEN.name} => {{ List => 'Bag' }},
);
1;
"""


def config_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.config")


def write_arguments(
    path: Path, root: Path, edits: Mapping[str, Edit], dry_run: bool, advance: Advance
) -> Outcome:
    """Write a file for `exiftool -@`, to be run in the collection's folder, and its config file."""
    outcome = Outcome()
    commands = []
    for photo, edit in edits.items():
        advance(1)
        if PurePosixPath(photo).suffix.lower() in _SIDECAR_ONLY:
            continue
        with outcome.attempt(photo):
            inside = embedded_lists(root / photo)
            wanted, change = edit_lists(inside, edit)
            if wanted == inside:
                continue
            arguments = [*_arguments(inside, wanted, change), f"./{photo}"]
            if any("\n" in argument or "\r" in argument for argument in arguments):
                raise UnreadablePhoto("its name or a keyword holds a line break")
            outcome.changed[photo] = str(change) or "confirmed"
            commands.append("\n".join(arguments) + "\n")
    if not dry_run:
        texts = {path: "-execute\n".join(commands), config_path(path): _CONFIG}
        for target, text in texts.items():
            with replacing(target) as draft:
                draft.write_text(text, encoding="utf-8")
    return outcome


def _arguments(inside: xmp.Lists, wanted: xmp.Lists, change: Edit) -> Iterator[str]:
    """Entries are named one by one, so that a keyword which is given meanwhile survives."""
    yield from ("-charset", "filename=utf8")
    for field in xmp.FIELDS:
        tag = f"-XMP-{field.prefix}:{field.name}"
        entries = wanted.get(field, [])
        # Taking an entry out before putting it in is ExifTool's way to avoid repeats.
        yield from (f"{tag}-={text}" for text in dict.fromkeys(inside.get(field, []) + entries))
        yield from (f"{tag}+={text}" for text in entries)
    if change.remove:
        yield from (f"-IPTC:Keywords-={keyword.text}" for keyword in change.remove)
        yield "-Photoshop:IPTCDigest=new"  # else Adobe's programs would prefer the IPTC to the XMP
