import numba
import numpy as np
from scipy import special, stats

from cdm_cli.models.sampling.fast_math import exp32, log32, logistic32, normal, subkey, uniform


@numba.njit
def functions(x):
    out = np.empty((3, len(x)))
    for i in range(len(x)):
        out[0, i], out[1, i], out[2, i] = exp32(x[i]), log32(abs(x[i])), logistic32(x[i])
    return out


@numba.njit
def random_numbers(streams, count):
    out = np.empty((2, streams, count))
    for stream in range(streams):
        key = subkey(np.uint64(0), stream)
        for index in range(count):
            out[0, stream, index], out[1, stream, index] = uniform(key, index), normal(key, index)
    return out


def test_functions_match_numpy():
    x = np.concatenate([np.linspace(-86, 86, 20_000), np.geomspace(1e-37, 2, 20_000)]).astype(np.float32)
    exact = x.astype(float)
    expected = [np.exp(exact), np.log(abs(exact)), special.expit(exact)]
    np.testing.assert_allclose(functions(x), expected, rtol=3e-7)


def test_extremes_stay_finite():
    assert np.isfinite(functions(np.float32([0, 1e30, -1e30, np.inf, -np.inf]))).all()


def test_random_numbers_are_uniform_normal_and_independent():
    uniforms, normals = random_numbers(1000, 1000)
    assert 0 < uniforms.min() < uniforms.max() < 1
    assert stats.kstest(uniforms.ravel(), "uniform").pvalue > 0.001
    np.testing.assert_allclose(normals, special.ndtri(uniforms), atol=3e-6)
    bins = (uniforms * 32).astype(int)
    for first, second in [(bins[::2], bins[1::2]), (bins[:, ::2], bins[:, 1::2]), np.hsplit(bins, 2)]:
        assert stats.chisquare(np.bincount((first * 32 + second).ravel())).pvalue > 0.001
