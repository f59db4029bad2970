import cv2
import numpy as np
import pytest
from PIL import Image
from scipy.spatial.distance import cdist

from retag.backbones.sift import Sift, pyramid_level
from retag.methods.paper.words import count_words, train_codebook
from tests.helpers import SAMPLE

SCENE = np.asarray(Image.open(SAMPLE / "photos/scene001.jpg"))


def describe(pictures):
    return Sift().describe(pictures, patches=False)


def test_the_pyramid_level_is_the_one_that_sift_gives_its_own_keypoints():
    keypoints = [k for k in cv2.SIFT_create().detect(SCENE) if k.octave & 255 != 255]
    assert len(keypoints) > 20
    assert [pyramid_level(k.size) for k in keypoints] == [k.octave & 0xFFFF for k in keypoints]


def test_a_scene_matches_itself_at_twice_the_size():
    small, large = describe([SCENE, cv2.resize(SCENE, None, fx=2, fy=2)])
    nearest = cdist(small.descriptors, large.descriptors).argmin(1)
    assert np.median(np.abs(small.points - large.points[nearest]).max(1)) < 0.02


@pytest.mark.parametrize("shape", [(1, 1), (2, 500), (500, 7), (8, 500), (500, 9), (17, 17)])
def test_thin_pictures_do_not_raise(shape):
    noise = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    [described] = describe([noise])
    assert described.descriptors.shape == (len(described.points), 128)


def test_words_are_the_clusters_and_counts_are_of_the_nearest():
    rng = np.random.default_rng(0)
    descriptors = rng.normal(rng.integers(0, 2, (3000, 1)) * 50, 1, (3000, 4)).astype(np.float32)
    codebook = train_codebook(descriptors, 2, 0)
    np.testing.assert_allclose(np.sort(codebook[:, 0]), [0, 50], atol=0.3)
    offsets = np.array([0, 0, *range(5, 600, 5), 3000])
    nearest = np.split(cdist(descriptors, codebook).argmin(1), offsets[1:-1])
    expected = [np.bincount(words, minlength=2) for words in nearest]
    np.testing.assert_array_equal(count_words(descriptors, offsets, codebook, 2), expected)
