import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from retag.methods.teaching import correction
from retag.system.vectors import unit_rows


def correct(*answers):
    return correction.learn(*answers).correction


def pictures(count=300, width=8):
    rng = np.random.default_rng(0)
    rows = unit_rows(rng.normal(size=(count, width)))
    return 4 * rows[:, 0] - 1, rows, rows[:, 0] + rows[:, 1] > 0


def test_no_answer_changes_nothing():
    log_odds, rows, _ = pictures()
    made = correct(log_odds, rows, np.array([], int), np.array([], bool))
    assert made.apply(log_odds, rows) == pytest.approx(log_odds)


@pytest.mark.parametrize("answers", [3, 60])
def test_the_correction_is_the_mode_that_a_general_optimiser_finds(answers):
    log_odds, rows, truth = pictures()
    spreads = [correction.SLOPE_SPREAD, correction.OFFSET_SPREAD, *[correction.WEIGHT_SPREAD] * 8]

    def corrected(change):
        return (1 + change[0]) * log_odds + change[1] + rows @ change[2:]

    def cost(change):
        yes = correction.SLIPS + (1 - 2 * correction.SLIPS) * expit(corrected(change))
        likelihood = np.where(truth, yes, 1 - yes)[:answers]
        return ((change / spreads) ** 2).sum() / 2 - np.log(likelihood).sum()

    made = correct(log_odds, rows, np.arange(answers), truth[:answers])
    wanted = corrected(minimize(cost, np.zeros(10)).x)
    assert made.apply(log_odds, rows) == pytest.approx(wanted, abs=0.03)


def test_answers_that_agree_overturn_a_firm_belief():
    _, rows, _ = pictures()
    log_odds, asked = np.full(len(rows), -7.0), np.argsort(-rows[:, 1])[:12]
    after = correct(log_odds, rows, asked, np.ones(12, bool)).apply(log_odds, rows)
    assert after[asked].min() > 0 > after[rows[:, 1].argmin()]
