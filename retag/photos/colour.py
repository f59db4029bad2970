"""Any kind of pixel as 8-bit RGB, and colour profiles as sRGB."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms, ImageFilter

_MODE_OF_SPACE = {"RGB ": "RGB", "GRAY": "L", "CMYK": "CMYK"}
_NEAR_WHITE = 224
_DARK = (48, 48, 48)


def to_rgb(image: Image.Image) -> Image.Image:
    """Return the numbers as they stand, whatever the profile."""
    if image.mode.startswith(("I", "F")):  # deep grey, which `convert` would clip at 255
        grey = np.nan_to_num(np.asarray(image, np.float32))
        white = max(1 if image.mode == "F" else 2**16 - 1, grey.max())
        image = Image.fromarray((grey.clip(0) * (255 / white)).round().astype(np.uint8))
    if image.has_transparency_data:
        image = image.convert("RGBA")
        image = Image.alpha_composite(Image.new("RGBA", image.size, _background(image)), image)
    return image if image.mode == "RGB" else image.convert("RGB")


def _background(image: Image.Image) -> tuple[int, int, int]:
    """Return white, or dark grey if most of the visible outline would be lost on white."""
    if image.getchannel("A").histogram()[255] == image.width * image.height:
        return 255, 255, 255
    small = image.reduce(max(image.size) // 256 + 1).convert("LA")
    grey, alpha = np.moveaxis(np.asarray(small), 2, 0)
    borders_clear = np.asarray(small.getchannel("A").filter(ImageFilter.MinFilter(3))) < 128
    outline = alpha * borders_clear
    return _DARK if outline[grey >= _NEAR_WHITE].sum() > outline.sum() / 2 else (255, 255, 255)


def to_srgb(picture: Image.Image, profile: object, stored_mode: str) -> Image.Image:
    """Return the picture in sRGB.

    `picture` is CMYK, or came through `to_rgb`. A profile that does not fit it is ignored.
    """
    mode = picture.mode if Image.getmodebase(stored_mode) != "L" else "L"
    transform = _transform(profile, mode) if isinstance(profile, bytes) else None
    return transform.apply(picture.convert(mode)) if transform else picture.convert("RGB")


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Return the transform to sRGB, or None if there is nothing to change, as with each of the many
    profiles that mean sRGB.
    """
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
