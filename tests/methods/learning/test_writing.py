"""Words that are only written in a picture."""

import numpy as np

from retag.methods.learning.pictures import Pictures, centred
from retag.methods.learning.totals import Totals
from retag.methods.learning.writing import hold_back_written
from retag.methods.meanings import Names
from retag.system.vectors import unit_rows


def test_a_page_gets_no_new_tag_but_one_that_is_about_writing():
    rng = np.random.default_rng(0)
    page, car, *others = unit_rows(rng.normal(size=(42, 256)))
    shown = np.array([page + car] * 2 + [car] * 4 + others)
    pictures = Pictures(*centred(shown + 0.02 * rng.normal(size=shown.shape), seed=0))
    unrelated = np.zeros((2, len(others)), bool)
    names = Names(np.array([car, page]), np.array(others), unrelated, unrelated, page[None])
    given = np.zeros((len(shown), 2))
    given[[1, 3, 4, 5], 0] = 1
    likely = hold_back_written(np.full(given.shape, 0.95), names, pictures, given, Totals()) > 0.5
    letter, letter_tagged_car, photo_of_car = likely[:3].tolist()
    assert letter == [False, True]
    assert letter_tagged_car == photo_of_car == [True, True]
