"""Turns the default learner's log odds into a probability."""

import numpy as np
from scipy.special import expit

from linkcast.arrays import Floats

CERTAINTY = 2.5


def missing_link_chance(log_odds: Floats, missing_fraction: float) -> Floats:
    """The chance that an unlinked pair is a real link, if this share of real links is unobserved.

    The learner tells observed links from unlinked pairs, missing links among them, so it is the odds and
    not the sigmoid that are proportional to that chance, x. The true x stops at 1, which flattens the fit
    well before that. Odds of x + (2.5 x)³ leave a small x alone and undo the flattening.
    """
    log_chance = log_odds + np.log(missing_fraction / (1 - missing_fraction))
    chance: Floats = expit(np.logaddexp(log_chance, 3 * (log_chance + np.log(CERTAINTY))))
    return chance
