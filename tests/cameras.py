"""Files as cameras write them."""

import io
import struct

import numpy as np
from PIL import Image, TiffImagePlugin


def corners(size=(64, 48)):
    """Four flat quarters, so that each turn and flip looks different."""
    quarters = np.array([[[250, 0, 0], [0, 250, 0]], [[0, 0, 250], [250, 250, 250]]], np.uint8)
    return Image.fromarray(quarters).resize(size, Image.Resampling.NEAREST)


def oriented(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


def dng(path, orientation, picture=None):
    """A picture, by default the quarters, as an RGGB sensor would record them."""
    scene = np.asarray(picture or corners((128, 96)), np.uint16) * 250
    channel = np.tile([[0, 1], [1, 2]], (scene.shape[0] // 2, scene.shape[1] // 2))
    mosaic = np.take_along_axis(scene, channel[..., None], axis=2)[..., 0]
    tags = TiffImagePlugin.ImageFileDirectory_v2()
    for tag, kind, value in [
        (262, 3, 32803),  # a colour filter array,
        (33421, 3, (2, 2)),  # its size
        (33422, 1, b"\0\1\1\2"),  # and its pattern
        (50706, 1, b"\1\4\0\0"),  # DNG 1.4
        (274, 3, orientation),
    ]:
        tags.tagtype[tag], tags[tag] = kind, value
    Image.fromarray(mosaic).save(path, "TIFF", tiffinfo=tags)


def add_preview(path, preview):
    """Append a JPEG to a TIFF file, in a directory of its own, as cameras do."""
    data, jpeg = bytearray(path.read_bytes()), io.BytesIO()
    preview.save(jpeg, "JPEG")
    (first,) = struct.unpack_from("<I", data, 4)
    (entries,) = struct.unpack_from("<H", data, first)
    tags = {
        254: 1,
        256: preview.width,
        257: preview.height,
        259: 6,
        513: len(data),
        514: jpeg.tell(),
    }
    data += jpeg.getvalue()
    struct.pack_into("<I", data, first + 2 + 12 * entries, len(data))
    fields = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    path.write_bytes(data + struct.pack("<H", len(tags)) + fields + bytes(4))
