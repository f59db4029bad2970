"""Words that are only written in a picture."""

import numpy as np
from scipy.special import expit

from retag.methods.learning.pictures import Pictures, centred
from retag.methods.learning.text import TagNames, TextModel
from retag.methods.learning.writing import WritingGuard
from retag.system.vectors import unit_rows


def test_a_page_gets_no_new_tag_but_one_that_is_about_writing():
    rng = np.random.default_rng(0)
    page, car, *others = unit_rows(rng.normal(size=(42, 256)))
    shown = np.array([page + car] * 2 + [car] * 2 + others)
    pictures = Pictures(*centred(shown + 0.02 * rng.normal(size=shown.shape), seed=0))
    unrelated = np.zeros((2, len(others)), bool)
    names = TagNames(np.array([car, page]), np.array(others), unrelated, unrelated)
    given = np.zeros((len(shown), 2), bool)
    text = TextModel.of(names, pictures, given)
    guard = WritingGuard.learn(page[None], text, pictures, given)

    given[1, 0] = True
    likely = expit(guard.apply(np.full(given.shape, 3.0), text, pictures, given)) > 0.5
    letter, letter_tagged_car, photo_of_car = likely[:3].tolist()
    assert letter == [False, True]
    assert letter_tagged_car == photo_of_car == [True, True]
