import numpy as np
import pytest
from scipy.special import log_ndtr

from cdm_cli.models.aenmcf import probit


@pytest.mark.parametrize("score", [0.0, 0.3, 1.0])
def test_loss_and_derivatives_agree_with_scipy_far_into_both_tails(score):
    delta = np.array([-500, -40, -35.01, -34.99, -8, -1, 0, 0.3, 6, 34.99, 35.01, 500])
    scores, step = np.full(len(delta), score), 1e-4

    def expected(at):
        return -score * log_ndtr(at) - (1 - score) * log_ndtr(-at)

    loss, slope, curvature = probit.losses_and_derivatives(delta, scores)
    assert loss == pytest.approx(expected(delta), rel=1e-10)
    assert slope == pytest.approx((expected(delta + step) - expected(delta - step)) / (2 * step), rel=1e-6)
    rise = probit.slopes(delta + step, scores) - probit.slopes(delta - step, scores)
    assert curvature == pytest.approx(rise / (2 * step), abs=1e-6)
    assert np.all((curvature >= 0) & (curvature <= 1))
