"""The correlation of a table's noise in time, which one row could not show."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit

from circakit.rhythms.model.latent_factors import FEWEST_ROWS_FOR_FACTORS
from circakit.stats.arrays import Array
from circakit.stats.correlation import Correlation
from circakit.stats.linear import LinearModel, orthonormal_basis, residualise

# The correlation is fitted to this much of the table, which pins its two numbers well enough.
MOST_CELLS = 40_000
# What it must add to the log likelihood; chance seldom adds a quarter as much.
LEAST_GAIN = 8.0
# Where too few times leave the memory open, it goes to this log of steps: AR(1) of 0.5.
USUAL_MEMORY = 0.37
# Where some patterns stand out, the harmonics of faint rhythms put up to this share in the others.
SHARE_FROM_HARMONICS = 0.25
CORRELATED_ROWS = np.linspace(0.1, 1, 10)[:, None]


class Layout(NamedTuple):
    """Each sample's time, and the series that it is in."""

    times: Array
    series: Array


@dataclass(frozen=True)
class _Search:
    """Its points are the log odds of the share, and the log of the memory in steps."""

    model: LinearModel
    layout: Layout
    step: float

    def correlation(self, point: Array) -> Correlation:
        share, memory = expit(np.clip(point[0], -5, 5)), np.exp(np.clip(point[1], -3, 8))
        return Correlation(*self.layout, share, self.step * memory)

    def gains(self, point: Array) -> Array:
        """Over independent noise, if each share of CORRELATED_ROWS has this correlation."""
        fit = replace(self.model, correlation=self.correlation(point)).fit(self.model.fixed[:0])
        ratio, rest = fit.log_likelihood - self._independent, 1 - CORRELATED_ROWS + 1e-300
        return np.logaddexp(np.log(CORRELATED_ROWS) + ratio, np.log(rest)).sum(axis=1)

    def loss(self, point: Array) -> float:
        return float((point[1] - USUAL_MEMORY) ** 2 / 2 - self.gains(point).max())

    def best_share(self, memory: float) -> Array:
        found = minimize_scalar(
            lambda odds: self.loss(np.array([odds, memory])), bounds=(-4, 5), options={"xatol": 0.1}
        )
        return np.array([found.x, memory])

    @cached_property
    def _independent(self) -> Array:
        return self.model.fit(self.model.fixed[:0]).log_likelihood


def fit_correlation(
    model: LinearModel, samples: Array, signal: Array, layouts: list[Layout]
) -> tuple[Correlation | None, float]:
    """The likeliest correlation outside `signal`, and the share of the rows that have it.

    It is fitted by restricted likelihood to the `samples`, which are all that `signal` covers.
    `layouts` lists the ways in which they might be joined in series; the first has the true times.
    """
    model = model.samples(samples)
    model = replace(model, fixed=orthonormal_basis(np.vstack([model.fixed, signal])))
    model = model.rows(slice(None, None, -(-model.values.size // MOST_CELLS)))
    white = model.fit(signal[:0])
    usable = (white.df > 1) & (white.rss > 1e-12 * (model.values**2).sum(axis=1))
    if not usable.any():
        return None, 0.0
    model, step = model.rows(usable), np.median(np.diff(np.unique(layouts[0].times)))
    searches = [_Search(model, Layout(t[samples], s[samples]), step) for t, s in layouts]
    tried = [min(own.loss(np.array([0, each])) for each in (-2, USUAL_MEMORY)) for own in searches]
    if -min(tried) < LEAST_GAIN / 4:
        return None, 0.0
    search, layout = searches[np.argmin(tried)], layouts[np.argmin(tried)]
    start = search.best_share(USUAL_MEMORY)
    options = {"initial_simplex": start - np.eye(3, 2), "xatol": 0.1, "fatol": 0.1, "maxfev": 50}
    point = minimize(search.loss, start, method="Nelder-Mead", options=options).x

    fitted = replace(model, correlation=search.correlation(point))
    if len(patterns := _patterns(fitted, layouts[0].times[samples])):
        fixed = orthonormal_basis(np.vstack([model.fixed, patterns]))
        search = replace(search, model=replace(model, fixed=fixed))
        point = search.best_share(point[1])
        if expit(point[0]) < SHARE_FROM_HARMONICS:
            return None, 0.0
    if -search.loss(point) < LEAST_GAIN:
        return None, 0.0
    whole = replace(search, layout=layout).correlation(point)
    return whole, float(CORRELATED_ROWS[search.gains(point).argmax(), 0])


def _patterns(model: LinearModel, times: Array) -> Array:
    """Patterns over the times that stand out from the correlation: 12 h rhythms, or a bad harvest.

    These are for the latent factors. Only what replicates share in every pattern, even the
    faintest, can be expected in a 24 h wave too.
    """
    rows, by_time = len(model.values), 1.0 * (times == np.unique(times)[:, None])
    if rows < FEWEST_ROWS_FOR_FACTORS or len(by_time) == len(times):
        return model.fixed[:0]
    to_white = model.whitening_matrix()
    residuals = residualise(model.impute(model.fixed[:0]) @ to_white, model.fixed @ to_white)
    space = orthonormal_basis(residualise(by_time @ to_white, model.fixed @ to_white))
    scores = residuals @ space.T / np.linalg.norm(residuals, axis=1, keepdims=True)
    sizes, directions = np.linalg.eigh(scores.T @ scores)
    # The ratio of the two edges of the Marchenko-Pastur law, with room to spare.
    reach = min(1.5 * np.sqrt(len(space) / rows), 0.9)
    strong = sizes > sizes.min(initial=np.inf) * ((1 + reach) / (1 - reach)) ** 2
    strong[: len(space) // 2] = False
    return np.linalg.solve(to_white.T, space.T @ directions[:, strong]).T
