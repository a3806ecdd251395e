"""How accurate is `period`, beside its rivals?

On simulated plates the truth is known. On real plates it is not, so the question is how well
replicate wells agree. `fits` is from `fit_plates`, and `rivals` from `rival_periods`.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from circakit.research.benchmarks import OURS
from circakit.research.signals.plates import PLATES, Plate
from circakit.research.standard_errors import means_with_se
from circakit.stats.circular import circular_difference

# The method was designed on baggs2009, biodare2_reference and these lines of biodare2_prr.
DESIGN_LINES = ("WT LHY", "prr79 LHY", "WT PRR9", "prr79 PRR5")
WELL_RESAMPLES = 500

Setting = tuple[str, str]  # A method, and the name of one of its settings.
OUR_SETTING: Setting = (OURS, "defaults")


def simulated_scores(fits: pd.DataFrame, rivals: pd.DataFrame) -> pd.DataFrame:
    """Score the estimates against the truth, with a row for each simulated plate and method.

    Our errors are over the rhythmic wells that were called. Each rival has its best setting.
    """
    rows = []
    for name, wells in fits.groupby("plate", sort=False):
        rows.append(
            {"plate": name, "method": OURS} | means_with_se(_well_measures(PLATES[name], wells))
        )
        true_periods = wells.set_index("id").true_period_h
        for method, estimates in rivals[rivals.plate == name].groupby("method"):
            errors = (estimates.period_h - estimates.id.map(true_periods)).abs()
            best = errors.groupby(estimates.setting).mean().idxmin()
            scores = means_with_se({"period_error_h": errors[estimates.setting == best]})
            rows.append({"plate": name, "method": method, "setting": best} | scores)
    return pd.DataFrame(rows)


def real_periods(fits: pd.DataFrame) -> pd.DataFrame:
    """Summarise our periods on the real plates, with a row for each condition.

    BioDare2's reference signals all differ, so each of those has its own row.
    """
    is_reference = fits.plate == "biodare2_reference"
    fits = fits.assign(condition=fits.condition.mask(is_reference, fits.id))
    conditions = fits.groupby(["plate", "condition"], sort=False)
    return conditions.agg(
        traces=("id", "size"),
        rhythmic=("period_h", "count"),
        period_h=("period_h", "mean"),
        period_h_sd=("period_h", "std"),
        biodare2_h=("biodare2_h", "first"),
    ).reset_index()


def replicate_scores(
    fits: pd.DataFrame, rivals: pd.DataFrame, simulated: pd.DataFrame, rng: np.random.Generator
) -> pd.DataFrame:
    """Give the pooled SD of replicate wells' periods: a row for each set of wells and method.

    A rival appears twice: at the setting that is most accurate in `simulated` (the table of
    `simulated_scores`), and at the one that gives these very wells the least SD. A setting can
    earn that by a bias that draws all periods together, so each row has the mean period too.
    """
    best_simulated = simulated[["method", "setting"]].dropna()
    most_accurate = list(best_simulated.itertuples(index=False, name=None))
    rows = []
    for name, wells in _replicate_wells(fits, rivals).groupby("wells"):
        periods = wells.pivot(index=["condition", "id"], columns=["method", "setting"])["period_h"]
        # Every method is judged on the same wells: those to which all of them give a period.
        periods = periods.astype(float).dropna()
        rows += [{"wells": name} | row for row in _spread_rows(periods, most_accurate, rng)]
    return pd.DataFrame(rows)


def _well_measures(plate: Plate, wells: pd.DataFrame) -> dict[str, Any]:
    """Give each measure's value in every well of a simulated plate that it applies to."""
    flat = wells[wells.condition == "flat"]
    rhythmic = wells[wells.condition == "rhythmic"]
    ok = rhythmic[rhythmic.status == "ok"]
    first_period = ok.true_period_h - plate.period_change_h
    peak_error, peak_covered = _circular_errors(ok, "first_peak", first_period)
    measures = {
        "found": rhythmic.status == "ok",
        "period_error_h": (ok.period_h - ok.true_period_h).abs(),
        "period_covered": ok.true_period_h.between(ok.period_low_h, ok.period_high_h),
        "period_margin_h": (ok.period_high_h - ok.period_low_h) / 2,
        "first_peak_error_h": peak_error.abs(),
        "first_peak_covered": peak_covered,
        "flat_below_0.05": flat.p_value < 0.05,
        "flat_called": flat.status == "ok",
    }
    if not plate.stated:
        measures["step_found"] = ok.reset_h.notna()
    if np.isfinite(plate.step_at_h):
        shift_error, shift_covered = _circular_errors(ok, "phase_shift", ok.true_period_h)
        measures["shift_bias_h"] = shift_error
        measures["shift_error_h"] = shift_error.abs()
        measures["shift_covered"] = shift_covered
    # The simulator's amplitude and half-life mean what ours do only if the wave multiplies the
    # baseline, and if ours are not those after a treatment.
    if not (plate.additive or plate.detrended or plate.stated):
        measures["amplitude_covered"] = ok.true_amplitude.between(
            ok.amplitude_low, ok.amplitude_high
        )
        measures["half_life_covered"] = ok.true_half_life_h.between(
            ok.half_life_low_h, ok.half_life_high_h
        )
    return measures


def _circular_errors(
    wells: pd.DataFrame, name: str, periods: pd.Series
) -> tuple[pd.Series, pd.Series]:
    """Give a phase's errors, and whether its intervals cover, in the wells that have it."""
    estimates = wells[f"{name}_h"]
    errors = circular_difference(estimates, wells[f"true_{name}_h"], periods)
    nearest_truth = estimates - errors
    covered = nearest_truth.between(wells[f"{name}_low_h"], wells[f"{name}_high_h"])
    known = estimates.notna()
    return (estimates - nearest_truth)[known], covered[known]


def _replicate_wells(fits: pd.DataFrame, rivals: pd.DataFrame) -> pd.DataFrame:
    """Stack our periods with the rivals', on the wells that they fitted, and name each set."""
    ours = fits.assign(method=OUR_SETTING[0], setting=OUR_SETTING[1])
    wells = ours[["plate", "id", "condition"]].merge(rivals[["plate", "id"]].drop_duplicates())
    periods = wells.merge(pd.concat([ours[rivals.columns], rivals]))
    periods["wells"] = np.select(
        [periods.plate == "baggs2009", periods.condition.isin(DESIGN_LINES)],
        ["baggs2009 controls, design", "biodare2_prr, design"],
        default="biodare2_prr, held out",
    )
    return periods


def _spread_rows(
    periods: pd.DataFrame, most_accurate: list[Setting], rng: np.random.Generator
) -> Iterator[dict[str, Any]]:
    """Yield the rows for one set of wells, from its `periods` (wells, settings).

    The SD is pooled within conditions. Its standard error is from a bootstrap of the wells, with
    the same resamples for every setting, so that the differences from ours are paired.
    """
    n_wells = len(periods)
    conditions = periods.groupby("condition")
    # Scale the squares so that their mean is the unbiased pooled variance.
    residuals = periods - conditions.transform("mean")
    squares = residuals**2 * n_wells / (n_wells - conditions.ngroups)
    sd = np.sqrt(squares.mean())
    resamples = rng.integers(n_wells, size=(WELL_RESAMPLES, n_wells))
    sd_draws = pd.DataFrame(np.sqrt(squares.to_numpy()[resamples].mean(axis=1)), columns=sd.index)

    tightest = sd.drop(OUR_SETTING).groupby("method").idxmin()
    choices = {"default": [OUR_SETTING], "accuracy": most_accurate, "least SD": tightest}
    for chosen_by, settings in choices.items():
        for setting in settings:
            method, setting_name = setting
            yield {
                "method": method,
                "chosen_by": chosen_by,
                "setting": setting_name,
                "count": n_wells,
                "period_h": periods[setting].mean(),
                "sd_h": sd[setting],
                "sd_h_se": sd_draws[setting].std(),
                "above_ours_h": sd[setting] - sd[OUR_SETTING],
                "above_ours_h_se": (sd_draws[setting] - sd_draws[OUR_SETTING]).std(),
            }
