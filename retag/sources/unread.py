"""The files among the photos that retag does not read, counted by kind."""

from collections import Counter
from collections.abc import Mapping

from retag.errors import some_of

_KINDS = {
    ("video", "videos"): (
        ".3g2 .3gp .avi .braw .dv .flv .insv .lrv .m2t .m2ts .m4v .mkv .mod .mov .mp .mp4 .mpeg "
        ".mpg .mts .mxf .ogv .r3d .vob .webm .wmv"
    ),
    ("picture in another format", "pictures in other formats"): (
        ".afphoto .ai .dcm .dds .eps .exr .fff .fits .gpr .hdr .ico .insp .j2k .jp2 .jxr .kra .mpo "
        ".nii .pbm .pcx .pgm .pnm .ppm .raw .svg .tga .wdp .x3f .xcf"
    ),
}
_OTHER = ("other file", "other files")
LABEL_SUFFIXES = frozenset(
    {".csv", ".json", ".jsonl", ".names", ".npz", ".tsv", ".txt", ".xlsx", ".xml", ".yaml", ".yml"}
)


def describe_unread(suffixes: Mapping[str, int]) -> str:
    """Return a sentence for these numbers of files by suffix, or "" if there are none."""
    kinds: dict[tuple[str, str], Counter[str]] = {kind: Counter() for kind in (*_KINDS, _OTHER)}
    for suffix, count in sorted(suffixes.items()):
        kind = next((kind for kind, known in _KINDS.items() if suffix in known.split()), _OTHER)
        kinds[kind][suffix if suffix.isprintable() and suffix else "no suffix"] += count
    counts = [
        f"{total:,} {kind[total > 1]} ({some_of(suffix for suffix, _ in files.most_common())})"
        for kind, files in kinds.items()
        if (total := files.total())
    ]
    return f"Not read: {', '.join(counts)}." if counts else ""
