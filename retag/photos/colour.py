"""Any kind of pixel as 8-bit RGB, and colour profiles as sRGB."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

_MODE_OF_SPACE = {"RGB ": "RGB", "GRAY": "L", "CMYK": "CMYK"}


def to_rgb(image: Image.Image) -> Image.Image:
    """The numbers as they stand, whatever the profile. What is transparent becomes white."""
    if image.mode.startswith(("I", "F")):  # deep grey, which `convert` would clip at 255
        grey = np.nan_to_num(np.asarray(image, np.float32))
        white = max(1 if image.mode == "F" else 2**16 - 1, grey.max())
        image = Image.fromarray((grey.clip(0) * (255 / white)).round().astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def to_srgb(picture: Image.Image, profile: object, stored_mode: str) -> Image.Image:
    """`picture` is CMYK, or came through `to_rgb`. A profile that does not fit it is ignored."""
    mode = picture.mode if Image.getmodebase(stored_mode) != "L" else "L"
    transform = _transform(profile, mode) if isinstance(profile, bytes) else None
    return transform.apply(picture.convert(mode)) if transform else picture.convert("RGB")


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None if there is nothing to change, as with each of the many profiles that mean sRGB."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if _MODE_OF_SPACE.get(source.profile.xcolor_space) != mode:
            return None
        transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, ValueError, ImageCms.PyCMSError):
        return None
    colours = np.random.default_rng(0).integers(32, 224, (16, 16, 3), np.uint8)
    converted = np.asarray(transform.apply(Image.fromarray(colours).convert(mode)), int)
    return None if np.abs(converted - colours).max() <= 1 else transform
