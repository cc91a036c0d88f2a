import numpy as np
import pytest

from neuraldensity.companion.lessons.gbpn_iris import study

P = np.array([[0.9, 0.1], [0.6, 0.4], [0.1, 0.9], [0.1, 0.9]])
Y = np.array([0, 1, 1, 0])


def test_scores_and_declining_on_a_worked_case():
    assert study.declining(P, Y, 0.8) == pytest.approx((1 / 4, 1 / 3))
    assert study.scores(P, Y) == pytest.approx(
        {"accuracy": 0.5, "confidence": 0.825, "log-loss": -np.log(0.9 * 0.4 * 0.9 * 0.1) / 4}
    )


def test_reliability_counts_each_answer_once():
    doubtful, likely = study.reliability(P, Y)
    assert doubtful == pytest.approx((0.6, 0, 1, 0, 0.95))
    assert likely[:3] == pytest.approx((0.9, 2, 3))
    assert likely.high == pytest.approx(0.95 ** (1 / 3))
