import numpy as np
import pytest
from scipy import sparse, special

from retag.methods.suspects import evidence

TRUE = np.eye(4, dtype=np.float32)[np.arange(400) % 4]


@pytest.mark.parametrize("one_each", [True, False])
def test_a_model_counts_as_far_as_it_predicts_the_labels(one_each):
    noise = np.random.default_rng(0).normal(size=TRUE.shape)

    def ratios(log_odds):
        predicted = special.softmax(log_odds, axis=1)
        predicted[0] = np.nan
        return evidence.of_predictions(predicted, sparse.csr_array(TRUE), one_each)

    assert not ratios(3 * noise).any()
    good = ratios(3 * TRUE + noise)
    assert not good[0].any() and (good.argmax(1) == TRUE.argmax(1)).mean() > 0.9


def test_a_box_is_judged_by_its_shape_and_its_company_and_not_by_its_own_class():
    """Classes 0 and 1 share photos, as do 2 and 3. The even ones are small."""
    sides = np.where(np.arange(400) % 2, 0.5, 0.1) * np.random.default_rng(0).uniform(0.8, 1, 400)
    edges = np.c_[np.zeros((400, 2)), sides, sides]
    boxes = evidence.Boxes(np.arange(400) // 2, edges, np.full((400, 2), 50))
    swapped = TRUE.copy()
    swapped[0] = TRUE[3]
    right, wrong = (evidence.of_boxes(boxes, sparse.csr_array(m)) for m in (TRUE, swapped))
    assert (right.argmax(1) == TRUE.argmax(1)).all()
    np.testing.assert_allclose(wrong[0], right[0], atol=0.05)


def test_the_looks_of_a_tiny_or_a_covered_box_count_less():
    edges = np.array(
        [[0, 0, 0.5, 0.5], [0, 0, 0.5, 0.5], [0.9, 0.9, 0.95, 0.95], [0.25, 0, 0.75, 0.5]]
    )
    boxes = evidence.Boxes(np.array([0, 1, 0, 0]), edges, np.full((4, 2), 100))
    assert evidence.box_clarity(boxes) == pytest.approx([0.75, 1, 0, 0.75])
