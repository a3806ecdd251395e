"""AFGC and LASSO AFGC (Pourzanjani et al. 2015), given the differenced rises."""

from collections.abc import Callable

from circakit.arrays import Array
from circakit.networks.granger import Autoregression
from circakit.networks.group_lasso import group_lasso

ESTIMATORS: dict[str, Callable[[Autoregression], Array]] = {
    "afgc": lambda model: model.coefficients,
    "lasso-afgc": group_lasso,
}


def granger_tests(changes: Array, method: str) -> tuple[Array, Array]:
    """F statistics and p-values, each as [source, target]."""
    model = Autoregression.fit(changes)
    statistics = model.f_statistics(ESTIMATORS[method](model))
    return statistics, model.p_values(statistics)
