"""What a recording says about each ordered pair of cells."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import nnls
from scipy.stats import rankdata

from circakit.progress import steps
from circakit.stats.arrays import Array, z_scores

# Each cell is regressed on this many of the most alike, so that cells may outnumber frames.
CANDIDATES = 20
SMOOTHING_H = 1.0


def pair_features(traces: Array, interval_min: float) -> Array:
    """[source, target, feature], from complete traces (frames by cells) of any units."""
    x = _standardised(traces)
    cells, per_hour = x.shape[1], 60 / interval_min
    slope = gaussian_filter1d(np.diff(x, axis=0), SMOOTHING_H * per_hour, axis=0)
    rough = x - gaussian_filter1d(x, 1.5 * per_hour, axis=0)
    apart = [_log_distances(each) for each in (x, np.diff(x, axis=0), rough)]
    candidates = np.argsort(apart[0] + np.diag(np.full(cells, np.inf)), axis=0)[
        : min(CANDIDATES, cells - 1)
    ].T
    by_target = [
        np.array(list(_regressions(x, slope, rough, cell, own)))
        for cell, own in steps(enumerate(candidates), "Fitting cells")
    ]
    regressions = np.zeros((len(by_target[0]), cells, cells), np.float32)
    for cell, own in enumerate(candidates):
        regressions[:, own, cell] = by_target[cell]

    others = ~np.eye(cells, dtype=bool)
    one_way = [*np.arcsinh(regressions), *(_relative(each, others) for each in regressions[:4])]
    for each in apart:
        nearest = np.where(others, each, np.inf).min(axis=0)
        one_way += [np.arcsinh(2 * (each - nearest)), np.broadcast_to(nearest / 2 + 1, each.shape)]
    one_way.append(np.log(rankdata(np.where(others, apart[0], np.inf), axis=0)) / 2)
    one_way.append(np.broadcast_to(np.log((regressions[0] > 0).sum(axis=0) + 1), others.shape))
    noise = np.log(np.abs(np.diff(x, 3, axis=0)).mean(axis=0) + 1e-4)
    one_way += [
        np.broadcast_to(each, others.shape)
        for each in (noise / 2 + 1, 5 * (noise - np.median(noise)))
    ]
    whole = [
        np.log(min(cells, 100) / 15),
        np.log(interval_min / 30),
        np.log(min(len(x) / per_hour, 500) / 240),
    ]
    # How evidence is shared among a cell's candidates shows how many drivers cells have here.
    for each in regressions[:4]:
        best = np.sort(each, axis=0)[::-1][np.minimum([0, 1, 2, 4], cells - 1)]
        one_way += [
            np.tanh(each / (np.abs(best[0]) + 1)),
            np.broadcast_to(np.arcsinh(best[0]), others.shape),
        ]
        whole += list(np.arcsinh(best).mean(axis=1))
    whole += [np.quantile(apart[0][others], share) / 2 + 1 for share in (0.1, 0.5, 0.9)]
    columns = [
        *one_way,
        *(each.T for each in one_way),
        *(np.full(others.shape, each) for each in whole),
    ]
    return np.stack(columns, axis=2, dtype=np.float32)


def _standardised(traces: Array) -> Array:
    """Without each cell's slow drift, gain and offset."""
    slow = np.polynomial.legendre.legvander(np.linspace(-1, 1, len(traces)), 2)
    return z_scores((traces - slow @ np.linalg.lstsq(slow, traces)[0]).T).T


def _log_distances(x: Array) -> Array:
    products = x.T @ x / len(x)
    return np.log(np.maximum(np.add.outer(*[np.diag(products)] * 2) - 2 * products, 1e-8)) / 2


def _relative(matrix: Array, others: Array) -> Array:
    return np.arcsinh((matrix - matrix[others].mean()) / (matrix[others].std() + 1e-3))


def _regressions(
    x: Array, slope: Array, rough: Array, cell: int, sources: Array
) -> Iterator[Array]:
    """One number for each candidate source. A driven cell closes its gaps as its mRNA rises."""
    change, gaps = np.diff(x, axis=0), x[:, sources] - x[:, [cell]]
    own, now = change[:, cell], slice(2, None)
    rising = np.clip(0.5 + slope[:, cell] / (2 * slope[:, cell].std() + 1e-9), 0, None)[now]
    level = x[:-1, cell][now]
    history = np.column_stack([np.ones(len(level)), level, level**2, own[1:-1], own[:-2], rising])
    pulls = gaps[:-1][now] * rising[:, None]
    yield _non_negative(own[now], pulls, history)
    yield _ridge(own[now], pulls, history)

    # What the neighbours do at the same moment takes away the shared waveform.
    beside = change[now][:, sources]
    both = np.column_stack([history, beside])
    yield _non_negative(own[now], pulls, both)
    constant = np.ones((len(x), 1))
    yield _non_negative(x[:, cell], x[:, sources], constant)
    yield _ridge(own[now], pulls, both)
    yield _ridge(own[now], beside, np.column_stack([history, pulls]))
    for each in (x, change, rough):
        yield _ridge(each[:, cell], each[:, sources], constant[: len(each)])
    for phase in (slope[:, cell] > 0, slope[:, cell] <= 0):
        yield _ridge(x[1:][phase, cell], x[1:][phase][:, sources], constant[1:][phase])
        yield _ridge(own[phase], change[phase][:, sources], constant[1:][phase])

    # As a rise starts, the gaps that opened during the fall are closed.
    lag = max(1, round(len(x) / max((np.diff(np.sign(slope[:, cell])) > 0).sum(), 1) / 8))
    waking = (slope[lag - 1 :, cell] > 0) & (x[:-lag, cell] < 0)
    later, earlier = x[lag:, cell][waking], x[:-lag][waking]
    free = np.column_stack(
        [constant[lag:][waking], earlier[:, cell], slope[: len(waking)][waking, cell]]
    )
    yield _non_negative(later, gaps[:-lag][waking], free)
    yield _ridge(own[now], change[1:-1][:, sources], history)
    yield np.ones(len(sources))


def _beyond(y: Array, x: Array, free: Array) -> tuple[Array, Array]:
    """What the free regressors leave of y and x."""
    both = np.column_stack([y, x])
    both = both - free @ np.linalg.solve(
        free.T @ free + 1e-8 * np.eye(free.shape[1]), free.T @ both
    )
    return both[:, 0], both[:, 1:]


def _t_values(y: Array, x: Array, ridge: float) -> Array:
    gram = x.T @ x
    inverse = np.linalg.inv(
        gram + (ridge * np.linalg.eigvalsh(gram)[0].clip(0) + 1e-8) * np.eye(len(gram))
    )
    coefficients = inverse @ (x.T @ y)
    variance = ((y - x @ coefficients) ** 2).sum() / max(len(y) - len(gram), 1)
    return coefficients / np.sqrt(np.diag(inverse) * variance + 1e-12)


def _ridge(y: Array, x: Array, free: Array) -> Array:
    return _t_values(*_beyond(y, x, free), ridge=0.5)


def _non_negative(y: Array, x: Array, free: Array) -> Array:
    """The t of each regressor that a non-negative fit keeps, and 0 for the others."""
    y, x = _beyond(y, x, free)
    t = np.zeros(x.shape[1])
    if len(y) and (kept := nnls(x, y, maxiter=1000)[0] > 0).any():
        t[kept] = _t_values(y, x[:, kept], ridge=0)
    return t
