"""Float32 functions and random numbers without branches or library calls, so that loops over them vectorise.

Random numbers are counter-based: `uniform(key, index)` is a pure function, so a loop over indices carries no
state. Get a key from `new_key`, and an independent key for each use of it from `subkey`.
"""

from typing import Any

import numpy as np
from numpy import float32, int32, uint32, uint64

from cdm_cli.models.compiled import kernel

# For kernels that allocate nothing and meet no NaN. Without reference counts (`_nrt`) slices are free,
# and without reordered sums a loop gives the same bits whether or not it was vectorised.
TIGHT: dict[str, Any] = {"fastmath": {"contract", "nnan", "nsz"}, "_nrt": False}
INLINE: dict[str, Any] = TIGHT | {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}

ZERO, HALF, ONE = float32(0), float32(0.5), float32(1)
_LN2_HIGH, _LN2_LOW = float32(0.693359375), float32(-2.12194440e-4)
_SQRT_HALF_BITS = 0x3F3504F3


def _coefficients(*values: float) -> tuple[np.float32, ...]:
    return tuple(float32(value) for value in values)


_EXP = _coefficients(1 / 5040, 1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2, 1, 1)
_ATANH = _coefficients(2 / 9, 2 / 7, 2 / 5, 2 / 3, 2)
# Wichura (1988), algorithm AS 241, PPND7: the normal quantile's numerators and denominators.
_CENTRE = _coefficients(59.109374720, 159.29113202, 50.434271938, 3.3871327179)
_CENTRE_BELOW = _coefficients(67.187563600, 78.757757664, 17.895169469, 1)
_TAIL = _coefficients(0.17023821103, 1.3067284816, 2.7568153900, 1.4234372777)
_TAIL_BELOW = _coefficients(0, 0.12021132975, 0.73700164250, 1)


@kernel(**INLINE)
def _cubic(c: tuple, x: float32) -> float32:
    return ((c[0] * x + c[1]) * x + c[2]) * x + c[3]


@kernel(**INLINE)
def exp32(x: float32) -> float32:
    """exp(x) to a relative 2e-7; x is clipped to ±87, so the result is positive and finite."""
    x = min(max(x, float32(-87)), float32(87))
    twos = np.floor(x * float32(1.442695041) + HALF)
    r = x - twos * _LN2_HIGH - twos * _LN2_LOW
    series = (((_cubic(_EXP, r) * r + _EXP[4]) * r + _EXP[5]) * r + _EXP[6]) * r + _EXP[7]
    return series * int32((int32(twos) + 127) << 23).view(float32)


@kernel(**INLINE)
def log32(x: float32) -> float32:
    """log(x) for x >= 0, to a relative 3e-7. Zero gives about -88 and infinity about 89."""
    bits = float32(x).view(int32)
    twos = int32(int32(bits - _SQRT_HALF_BITS) >> 23)
    mantissa = int32(bits - (twos << 23)).view(float32)
    r = (mantissa - ONE) / (mantissa + ONE)
    return r * (_cubic(_ATANH, r * r) * (r * r) + _ATANH[4]) + float32(twos) * float32(0.6931471806)


@kernel(**INLINE)
def logistic32(x: float32) -> float32:
    return ONE / (ONE + exp32(-x))


def new_key(rng: np.random.Generator) -> np.uint64:
    return rng.integers(2**64, dtype=uint64)


@kernel(**INLINE)
def subkey(key: uint64, number: int) -> uint64:
    """An independent key for each number (SplitMix64)."""
    x = uint64(key) + (uint64(number) + uint64(1)) * uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> uint64(27))) * uint64(0x94D049BB133111EB)
    return x ^ (x >> uint64(31))


@kernel(**INLINE)
def uniform(key: uint64, index: int) -> float32:
    """Uniform strictly between 0 and 1, on a grid of 2^23 points; `index` is below 2^32."""
    x = uint32(uint32(index) * uint32(0x9E3779B9) + uint32(key))
    x = uint32(uint32(x ^ (x >> uint32(17))) * uint32(0xED5AD4BB) + uint32(key >> uint64(32)))
    x = uint32(uint32(x ^ (x >> uint32(11))) * uint32(0xAC4C1B51))
    x = uint32(uint32(x ^ (x >> uint32(15))) * uint32(0x31848BAB))
    return (float32(int32(x >> uint32(9))) + HALF) * float32(2.0**-23)


@kernel(**INLINE)
def normal(key: uint64, index: int) -> float32:
    """Standard normal: the quantile of `uniform(key, index)`, so within ±5.3."""
    q = uniform(key, index) - HALF
    centre = float32(0.180625) - q * q
    tail = np.sqrt(-log32(HALF - abs(q))) - float32(1.6)
    central = abs(q) <= float32(0.425)
    above = abs(q) * _cubic(_CENTRE, centre) if central else _cubic(_TAIL, tail)
    below = _cubic(_CENTRE_BELOW, centre) if central else _cubic(_TAIL_BELOW, tail)
    return np.copysign(above / below, q)
