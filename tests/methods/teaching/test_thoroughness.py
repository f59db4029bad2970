import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from retag.methods.teaching import thoroughness
from retag.methods.teaching.correction import OFFSET_SPREAD
from retag.methods.teaching.thoroughness import GIVEN, LACKING, learn_shifts


def test_the_shifts_are_the_posteriors_mode():
    rng = np.random.default_rng(0)
    log_odds, groups, tags = (
        rng.normal(0, 2, 300),
        rng.integers(3, size=300),
        rng.integers(8, size=300),
    )
    present = rng.random(300) < expit(log_odds + np.array([1.5, 0, -1])[groups])

    def cost(at):
        z = log_odds + at[:3][groups] + at[3:][tags]
        prior = (at[:3] ** 2).sum() / thoroughness.SHIFT_SPREAD**2 + (
            at[3:] ** 2
        ).sum() / OFFSET_SPREAD**2
        return prior / 2 - log_expit(np.where(present, z, -z)).sum()

    unanswered_tag = learn_shifts(log_odds, groups, tags, present, 9)[:, 8]
    np.testing.assert_allclose(unanswered_tag, minimize(cost, np.zeros(11)).x[:3], atol=0.06)


def test_answers_on_many_tags_say_more_of_the_owner_than_as_many_on_one():
    said = np.zeros(40), np.full(40, LACKING)
    spread, narrow = (
        learn_shifts(*said, tags, np.ones(40, bool), 21)
        for tags in (np.arange(40) % 20, np.zeros(40, int))
    )
    assert spread[LACKING, 20] > 2 * narrow[LACKING, 20] > 0
    assert spread[LACKING, 0] < spread[LACKING, 20] and not spread[GIVEN].any()
