"""Turns a learner's log odds into a probability."""

from __future__ import annotations

from dataclasses import astuple, dataclass
from math import log

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from linkcast.arrays import Floats
from linkcast.examples import Examples

PRIOR_SPREAD = np.array([0.5, 1, 0.35, 0.12])
RESOLUTION = 20
"""Examples whose log odds agree to one part in this many are counted together."""


@dataclass(frozen=True)
class Calibration:
    """The odds of an observed link against an unlinked pair, as a curve of the learner's odds, x.

    They are `ceiling` g / (1 + g), with g = `low` x^`slope` + (`steep` x)²; all but the slope are held
    as logarithms. There is a ceiling because even the surest links have missing ones beside them, which
    are labelled as non-links. The defaults suit a food web with a fifth of its links missing, and hold
    where examples are few.
    """

    low: float = log(1 / 4)
    steep: float = log(2.5 / 4)
    ceiling: float = log(4)
    slope: float = 1

    @classmethod
    def fit(cls, outputs: Floats, examples: Examples) -> Calibration:
        """Each output must come from a learner that did not see that example's pair."""
        cells, cell_of = np.unique(
            ((outputs + 1j * examples.offset) * RESOLUTION).round(), return_inverse=True
        )
        links, others = (
            np.bincount(cell_of, examples.weight * side) for side in (examples.is_link, ~examples.is_link)
        )
        prior, odds, offset = np.array(astuple(cls())), cells.real / RESOLUTION, cells.imag / RESOLUTION

        def loss(guess: Floats) -> tuple[float, Floats]:
            curve = cls(*guess)
            log_g = curve._log_g(odds)
            logits = curve.ceiling + log_expit(log_g) + offset
            surprise = (links + others) @ np.logaddexp(0, logits) - links @ logits
            error = (links + others) * expit(logits) - links
            by_g, gentle = error * expit(-log_g), np.exp(curve.slope * odds + curve.low - log_g)
            gradient = np.array([by_g @ gentle, 2 * by_g @ (1 - gentle), error.sum(), by_g @ (gentle * odds)])
            away = (guess - prior) / PRIOR_SPREAD
            return float(surprise + away @ away / 2), gradient + away / PRIOR_SPREAD

        # A gentle slope and a sharp step to a low ceiling can both be local optima.
        starts = (prior + away for away in ((0, 0, 0, 0), (0, 2, -1.5, 0)))
        fits = (minimize(loss, start, method="L-BFGS-B", jac=True, tol=1e-5) for start in starts)
        return cls(*min(fits, key=lambda fit: fit.fun).x.tolist())

    def missing_link_chance(self, log_odds: Floats, missing_fraction: float) -> Floats:
        """The chance that an unlinked pair is a real link, if this share of real links is unobserved.

        The unlinked pairs hold the missing links, so it is the odds and not the sigmoid that are proportional
        to that chance. Where that would pass 1, the curve levels off at 1 instead.
        """
        most = self.ceiling + log(missing_fraction / (1 - missing_fraction))
        chance: Floats = np.exp(min(most, 0)) * expit(self._log_g(log_odds) + max(most, 0))
        return chance

    def _log_g(self, log_odds: Floats) -> Floats:
        log_g: Floats = np.logaddexp(self.slope * log_odds + self.low, 2 * (log_odds + self.steep))
        return log_g
