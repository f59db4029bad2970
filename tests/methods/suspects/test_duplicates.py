import numpy as np
from PIL import Image

from retag.methods.suspects import duplicates
from retag.methods.suspects.duplicates import MIN_CORRELATION, THUMBNAIL_SIDE


def test_turned_and_cropped_copies_are_found_by_their_pixels_alone():
    noise = np.random.default_rng(0).integers(256, size=(40, 10, 10), dtype=np.uint8)
    photos = [Image.fromarray(pixels).resize((200, 150)) for pixels in noise]
    photos += [
        photos[0].rotate(90, expand=True),
        photos[1].transpose(Image.Transpose.TRANSVERSE),
        photos[2].crop((20, 15, 180, 135)),
        photos[3].crop((0, 23, 160, 143)).rotate(180),
    ]
    thumbnails = np.stack([photo.resize((THUMBNAIL_SIDE,) * 2) for photo in photos])
    copies = {
        tuple(sorted(pair))
        for pair in duplicates.pixel_candidates(thumbnails, jobs=1)
        if duplicates.pixel_correlation(*thumbnails[list(pair)]) >= MIN_CORRELATION
    }
    assert copies == {(0, 40), (1, 41), (2, 42), (3, 43)}
