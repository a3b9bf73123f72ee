"""Turns the default learner's log odds into a probability."""

import numpy as np

from linkcast.arrays import Floats

CAP_SHARPNESS = 2


def missing_link_chance(log_odds: Floats, missing_fraction: float) -> Floats:
    """The chance that an unlinked pair is a real link, if this share of real links is unobserved.

    The learner tells observed links from unlinked pairs, missing links among them, so it is the odds
    and not the sigmoid that are proportional to that chance. A smooth cap keeps them below 1.
    """
    log_chance = log_odds + np.log(missing_fraction / (1 - missing_fraction))
    chance: Floats = np.exp(-np.logaddexp(0, -CAP_SHARPNESS * log_chance) / CAP_SHARPNESS)
    return chance
