import numpy as np
import pytest
from scipy.signal import lfilter

from cdm_cli.errors import InputError
from cdm_cli.models.contract import Runtime
from cdm_cli.models.sampling.chains import ChainSettings, Plan, run_chains, spread_evenly


class Autoregression:
    """Standard normal parameters, with a known effective sample size."""

    def __init__(self, rng, size=3, memory=0.9, apart=0):
        self.rng, self.memory, self.state = rng, memory, np.zeros((1, size))
        self.centre = apart * rng.normal()

    def advance(self, sweeps, burning_in):
        noise = self.rng.normal(size=(sweeps, self.state.size)) * np.sqrt(1 - self.memory**2)
        draws, self.state = lfilter([1], [1, -self.memory], noise, axis=0, zi=self.state)
        return draws + self.centre


class Counter:
    """Its parameter is the number of the sweep, negated in burn-in."""

    done = 0

    def advance(self, sweeps, burning_in):
        self.done += sweeps
        return np.arange(self.done - sweeps + 1, self.done + 1)[:, None] * (-1 if burning_in else 1)


def run(start=Autoregression, size=3, chains=4, iterations=None, burn_in=None, workers=1):
    plan = Plan("test", ["variance", *map(str, range(1, size))], 1, n_answers=30_000, burn_in=100, cap=3000)
    settings = ChainSettings(chains, iterations, burn_in)
    return run_chains(start, plan, settings, np.random.default_rng(0), Runtime(workers))


def test_stops_once_converged_whatever_the_workers():
    draws, record = run()
    assert record.converged and not record.notes
    assert record.figures["rhat_max"] <= 1.05 and record.figures["ess_min"] >= 200
    assert record.figures["sweeps"] < 3100
    np.testing.assert_array_equal(draws, run(workers=3)[0])


def test_ess_and_curves_of_a_fixed_run():
    _, record = run(iterations=4000)
    assert record.figures["ess_median"] == pytest.approx(4 * 2000 * 0.1 / 1.9, rel=0.25)
    assert tuple(record.history["rhat_max"][-1]) == (4000, record.figures["rhat_max"])
    assert record.history["rhat_variance"][0, 1] > record.history["rhat_variance"][-1, 1]
    assert record.traces["variance"].shape == (4, 2000)


def test_chains_that_disagree_meet_the_cap_and_say_so():
    _, record = run(lambda rng: Autoregression(rng, apart=3))
    assert not record.converged and record.figures["sweeps"] == 3100
    assert "did not converge" in record.notes[0]


def test_long_runs_are_thinned_evenly_after_burn_in():
    draws, _ = run(lambda rng: Counter(), size=1, chains=1, iterations=20_001, burn_in=777)
    np.testing.assert_array_equal(draws[0, :, 0], np.arange(777 + 16, 20_002, 16))


@pytest.mark.parametrize("iterations", [1, 2, 10, 40])
def test_one_short_chain(iterations):
    draws, record = run(chains=1, iterations=iterations)
    assert draws.shape == (1, iterations - iterations // 2, 3) and not record.converged
    assert (record.figures["rhat_max"] is None) == (iterations < 16)
    assert spread_evenly(draws, 7).shape == (7, 3)


def test_a_sample_of_many_parameters_is_watched():
    draws, record = run(lambda rng: Autoregression(rng, size=600), size=600, iterations=10)
    assert draws.shape[2] == 600 and record.figures["watched_parameters"] == 201
    assert "variance" in record.traces


@pytest.mark.parametrize("values", [(0, None, None), (1, 0, None), (1, None, -1), (1, 10, 10)])
def test_bad_settings(values):
    with pytest.raises(InputError, match=r"model\."):
        ChainSettings(*values)
