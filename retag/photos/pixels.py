"""A photo's pixels: upright, in sRGB and no larger than needed."""

import io
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from retag.errors import MissingExtra, UnreadablePhoto, require
from retag.photos import jpeg_xl, photoshop
from retag.photos.colour import to_rgb, to_srgb
from retag.photos.suffixes import HEIF_SUFFIXES, RAW_SUFFIXES
from retag.system import limits

# Pillow's own limit would refuse a large panorama, and it warns of every odd EXIF field.
Image.MAX_IMAGE_PIXELS = limits.PHOTO_PIXELS
warnings.filterwarnings("ignore", module=r"PIL\.")

Size = tuple[int, int]
Source = Path | Image.Image
"""A photo's file, or a picture that is decoded already."""

_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "AVIF", "HEIF")
_UPRIGHT = {  # by EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_ORIENTATION_OF_FLIP = (1, 2, 4, 3, 5, 8, 6, 7)  # LibRaw numbers them in its own way
_LEAST_PREVIEW = 1000  # pixels; anything smaller is a thumbnail, which even a ruined RAW may hold
_SQUARE_MARGIN = 1.5  # with none, JPEG's own coarse scaling takes the features to cosine 0.98
_TOO_LARGE = f"more than {limits.PHOTO_PIXELS:,} pixels"


class _Need(NamedTuple):
    """What a photo is decoded for."""

    size: Callable[[Size], Size]
    """From the size of the stored picture to the size that is wanted."""
    resample: int
    least_preview: int
    """The longer side of a RAW's preview that may stand for it."""
    srgb: bool = True
    margin: float = 1
    """How many times the wanted size a JPEG is decoded at, at least."""


def read_photo(path: Source, longest: int, srgb: bool = True) -> Image.Image:
    """Return the photo, scaled down until its longer side is at most `longest`.

    The content decides the format, not the name, except that a RAW file is only ever read as one.
    """
    fit = partial(_fit, longest=longest)
    return _read(path, _Need(fit, Image.Resampling.BICUBIC, max(longest, _LEAST_PREVIEW), srgb))


def read_array(path: Source, longest: int, srgb: bool = True) -> np.ndarray:
    return np.asarray(read_photo(path, longest, srgb))


def read_square(path: Source, side: int, resample: int) -> np.ndarray:
    """Return the whole photo, squeezed into a square with Pillow's filter number `resample`."""
    need = _Need(lambda _: (side, side), resample, max(2 * side, 400), margin=_SQUARE_MARGIN)
    return np.asarray(_read(path, need))


def _read(path: Source, need: _Need) -> Image.Image:
    if isinstance(path, Image.Image):
        return path.resize(need.size(path.size), need.resample, reducing_gap=3)
    read = _read_raw if path.suffix.lower() in RAW_SUFFIXES else _read_ordinary
    try:
        picture, orientation = read(path, need)
    except (UnreadablePhoto, MemoryError):
        raise
    except Exception as error:  # on damaged files, decoders raise nearly every kind there is
        raise UnreadablePhoto(_reason(error)) from None
    return picture.transpose(_UPRIGHT[orientation]) if orientation in _UPRIGHT else picture


def _reason(error: Exception) -> str:
    match error:
        case UnidentifiedImageError():
            return "not a picture in a known format"
        case Image.DecompressionBombError():
            return _TOO_LARGE
        case OSError(strerror=str(reason)):
            return reason
        case Exception(args=(bytes(reason),)):  # LibRaw's
            return reason.decode("ascii", "replace")
    return " ".join(str(error).split()) or type(error).__name__


def _read_ordinary(path: Path, need: _Need) -> tuple[Image.Image, int | None]:
    if path.suffix.lower() in HEIF_SUFFIXES:
        require("pillow_heif", "photos", "HEIC")
    with path.open("rb") as file:
        start = file.read(8)
        if start.startswith(photoshop.SIGNATURE):
            _check_size(*photoshop.stated_size(file))
            return _shrink(
                photoshop.merged_picture(file, need.srgb), need._replace(srgb=False)
            ), None
        if start.startswith((jpeg_xl.CONTAINER, jpeg_xl.CODESTREAM)):
            return _read_jpeg_xl(file, need)
        with Image.open(file, formats=_known_formats()) as image:
            picture = _shrink(image, need)
            # Asked after decoding, since the TIFF and HEIF decoders turn the picture themselves.
            return picture, _orientation(image)


def _read_jpeg_xl(file: BinaryIO, need: _Need) -> tuple[Image.Image, int | None]:
    """Return the picture, and the orientation that is still to be applied.

    The decoder turns the picture upright, unless it restores a JPEG that was packed.
    """
    require("pillow_jxl", "photos", "JPEG XL")
    _check_size(*jpeg_xl.stated_size(file))
    try:
        with Image.open(file, formats=["JXL"]) as image:
            is_packed_jpeg = getattr(image, "jpeg", False)
            return _shrink(image, need), _orientation(image) if is_packed_jpeg else None
    except RuntimeError:  # its own message asks the user to build libjxl
        raise UnreadablePhoto("it is damaged or cut short") from None


@cache
def _known_formats() -> tuple[str, ...]:
    """Return the formats that photos come in. Pillow would hand some others to outside programs."""
    Image.init()
    with suppress(MissingExtra):
        require("pillow_heif", "photos", "HEIC").register_heif_opener()
    return tuple(name for name in _FORMATS if name in Image.OPEN)


def _orientation(image: Image.Image) -> int | None:
    try:
        return image.getexif().get(ExifTags.Base.Orientation)
    except (SyntaxError, ValueError, OSError):  # a damaged EXIF block does not spoil the picture
        return None


def _read_raw(path: Path, need: _Need) -> tuple[Image.Image, int | None]:
    """Take the camera's own preview if it is large enough: developing costs far more."""
    rawpy = require("rawpy", "photos", "RAW")
    with rawpy.imread(str(path)) as raw:
        _check_size(raw.sizes.raw_width, raw.sizes.raw_height)
        orientation = _ORIENTATION_OF_FLIP[raw.sizes.flip % 8]
        try:
            preview = Image.open(io.BytesIO(raw.extract_thumb().data), formats=["JPEG"])
            if max(preview.size) >= need.least_preview:
                return _shrink(preview, need), orientation
        except (rawpy.LibRawNonFatalError, OSError):
            pass
        developed = raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0)
    return _shrink(Image.fromarray(developed.squeeze()), need), orientation


def _check_size(width: int, height: int) -> None:
    if width * height > limits.PHOTO_PIXELS:
        raise UnreadablePhoto(_TOO_LARGE)


def _shrink(image: Image.Image, need: _Need) -> Image.Image:
    _check_size(*image.size)
    # A JPEG then decodes at 1/2, 1/4 or 1/8 of its size, and a HEIC gives a thumbnail that will do.
    margin = 1 if image.format == "HEIF" else need.margin
    width, height = need.size(image.size)
    image.draft("RGB", (round(margin * width), round(margin * height)))
    image.load()
    profile = image.info.get("icc_profile") if need.srgb else None
    picture = image if profile and image.mode == "CMYK" else to_rgb(image)
    picture = picture.resize(need.size(image.size), need.resample, reducing_gap=3)
    return to_srgb(picture, profile, image.mode) if profile else picture


def _fit(size: Size, longest: int) -> Size:
    scale = min(1, longest / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
