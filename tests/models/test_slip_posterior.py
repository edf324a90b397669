import numpy as np
import pytest
from scipy.stats import norm

from cdm_cli.models.slip_posterior import coherent_slips, paper_slips


def test_coherent_posterior_matches_the_frequencies_of_the_network():
    rng = np.random.default_rng(0)
    mastered = rng.random(400_000) < 0.6
    right = rng.random(len(mastered)) < np.where(mastered, 1 - 0.15, 0.3)
    slips = coherent_slips(0.6, 0.15, 0.3, np.array([0.0, 1.0]))
    np.testing.assert_allclose(slips.p_slip, [mastered[~right].mean(), np.nan], atol=0.003)
    np.testing.assert_allclose(slips.p_guess, [np.nan, 1 - mastered[right].mean()], atol=0.003)


def test_paper_equations():
    eta, s, g = 0.6, 0.15, 0.3
    slips = paper_slips(eta, s, g, np.array([0, 1, 0.4]), np.array([False, False, True]), variance=0.04)
    paths = np.array([eta * s, (1 - eta) * (1 - g), (1 - eta) * g, eta * (1 - s)])
    for likelihood, wrong, right in [(paths, 0, 1), (norm.pdf(0.4, paths, 0.2), 2, 2)]:
        joint = likelihood * [s, 1 - s, g, 1 - g]
        assert slips.p_slip[wrong] == pytest.approx(joint[0] / joint[:2].sum())
        assert slips.p_guess[right] == pytest.approx(joint[2] / joint[2:].sum())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", [coherent_slips, paper_slips])
def test_certainties_stay_finite(method):
    mastery, slip, guess = np.indices((2, 2, 2)).astype(float)
    slips = method(mastery, slip, guess, np.array(0.5))
    assert np.isfinite([slips.p_slip, slips.p_guess]).all()
