"""The penalty: normal priors that draw each kind of item parameter towards its mean over the items."""

from typing import NamedTuple

from cdm_cli.exam import Floats


class Prior(NamedTuple):
    spread: float  # the sd of the items about their mean
    mean: float  # what that mean is expected to be
    mean_sd: float
    # Whether `spread` is a share of the mean. With a fixed spread, many items and few examinees,
    # the fit would dodge the penalty by flattening every slope and stretching the abilities.
    relative: bool = False

    def penalty(self, values: Floats, weight: Floats) -> tuple[float, Floats, Floats]:
        """The penalty, its gradient, and about how much precision it lends each value."""
        share = weight / weight.sum()
        centre = share @ values
        squared_unit = centre**2 + 0.01 if self.relative else 1.0
        precision = weight / (self.spread**2 * squared_unit)
        scatter = precision @ (values - centre) ** 2
        offset = (centre - self.mean) / self.mean_sd
        by_centre = offset / self.mean_sd - self.relative * scatter * centre / squared_unit
        gradient = precision * (values - centre) + share * by_centre
        return (scatter + offset**2) / 2, gradient, precision * (1 - share) + (share / self.mean_sd) ** 2


SLOPE = Prior(spread=0.4, mean=1.0, mean_sd=0.5, relative=True)
INTERCEPT = Prior(spread=1.5, mean=0.0, mean_sd=2.0)
GUESS_LOGIT = Prior(spread=0.7, mean=-1.7, mean_sd=0.5)
