"""The paper's local features: Harris-Laplace regions, described by upright SIFT."""

import math
from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np

from retag.backbones import LONGEST_SIDE, Decoder, Description
from retag.errors import RetagError
from retag.photos.pixels import read_array

THINNEST_SIDE = 8  # the detector raises when a level of its pyramid has no pixels
LAYERS = 3  # in an octave of SIFT's pyramid
SMALLEST_SIZE = 3.2  # of a keypoint at octave 0, layer 0: twice SIFT's sigma


class Sift:
    fingerprint = "sift"
    reads_text = False

    def decoder(self) -> Decoder:
        """Return the function that decodes a photo for SIFT.

        As in the papers, colours are taken as the file has them.
        """
        return partial(read_array, longest=LONGEST_SIDE, srgb=False)

    def describe(self, pictures: Sequence[np.ndarray], patches: bool) -> list[Description]:
        """Return 128 bytes for each region of each RGB picture."""
        cv2.setNumThreads(1)  # photos run side by side, which scales better than OpenCV's threads
        return [_describe(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)) for picture in pictures]

    def read(self, texts: Sequence[str]) -> np.ndarray:
        raise RetagError("SIFT reads no text")


def pyramid_level(size: float) -> int:
    """Return the level of SIFT's pyramid that suits a keypoint, packed as SIFT reads `octave`.

    Harris-Laplace leaves a level of its own pyramid there, which SIFT would take for its own.
    """
    steps = max(round(LAYERS * math.log2(size / SMALLEST_SIZE)), 1)
    octave, layer = divmod(steps - 1, LAYERS)
    return octave | (layer + 1) << 8


def _describe(grey: np.ndarray) -> Description:
    keypoints: Sequence[cv2.KeyPoint] = ()
    descriptors = np.zeros((0, 128))
    if min(grey.shape) >= THINNEST_SIDE:
        keypoints = cv2.xfeatures2d.HarrisLaplaceFeatureDetector_create().detect(grey)
    for keypoint in keypoints:
        keypoint.octave = pyramid_level(min(keypoint.size, *grey.shape))
    if keypoints:
        keypoints, descriptors = cv2.SIFT_create().compute(grey, keypoints)
    points = np.reshape([keypoint.pt for keypoint in keypoints], (-1, 2)) / grey.shape[::-1]
    return Description(
        np.zeros(0, np.float16), descriptors.astype(np.uint8), points.astype(np.float16)
    )
