import numpy as np
import pytest
from scipy import sparse

from retag.methods.teaching.rivals import find_rivals, weigh_rivals


def test_rivals_look_alike_and_are_not_true_together():
    """Two gulls; a car, which is unlike them; and `bird`, which the owner gave to other gulls."""
    shows = np.eye(3)[np.arange(60) % 3]
    rows = shows @ np.array([[1, 0.3, 0], [1, -0.3, 0], [-1, 0, 1]])
    true = np.column_stack([shows, shows[:, :2].sum(1)])
    own = true * np.where(np.arange(60)[:, None] < 30, [1, 1, 1, 0], [0, 0, 1, 1])
    assert np.argwhere(find_rivals(true, rows, sparse.csr_array(own))).tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("said", "second"), [(0, 0.2), (-1, 0.2 / 0.4), (1, 0.05 * 0.2 / (0.05 * 0.2 + 0.8))]
)
def test_an_answer_moves_only_the_rivals(said, second):
    rivals = np.array([[0, 1, 0], [1, 0, 0], [0, 0, 0]], bool)
    weighed = weigh_rivals(np.array([0.6, 0.2, 0.3]), np.array([said, 0, 0]), rivals)
    np.testing.assert_allclose(weighed[1:], [second, 0.3])
