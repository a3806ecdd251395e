"""The tables of the period benchmarks."""

import numpy as np
import pandas as pd

from circakit.research.standard_errors import means_with_se
from circakit.stats.circular import circular_difference

# The method was designed on baggs2009, biodare2_reference and these lines of biodare2_prr.
DESIGN_LINES = ("WT LHY", "prr79 LHY", "WT PRR9", "prr79 PRR5")
OURS = ("circakit", "defaults")
RESAMPLES = 500


def simulated_scores(fits: pd.DataFrame, rivals: pd.DataFrame) -> pd.DataFrame:
    """Errors are over the rhythmic wells that were found; a rival has its best setting."""
    rows = []
    for name, plate in fits.groupby("plate", sort=False):
        flat, rhythmic = (plate[plate.condition == kind] for kind in ("flat", "rhythmic"))
        ok = rhythmic[rhythmic.status == "ok"]
        peak_error = circular_difference(ok.first_peak_h, ok.true_first_peak_h, ok.true_period_h)
        peak = ok.first_peak_h - peak_error
        measures = {
            "found": rhythmic.status == "ok",
            "period_error_h": (ok.period_h - ok.true_period_h).abs(),
            "period_covered": ok.true_period_h.between(ok.period_low_h, ok.period_high_h),
            "first_peak_error_h": abs(peak_error),
            "first_peak_covered": peak.between(ok.first_peak_low_h, ok.first_peak_high_h),
            "flat_below_0.05": flat.p_value < 0.05,
            "flat_called": flat.status == "ok",
        }
        # Only where the wave multiplies the baseline are these the simulator's own numbers.
        if name not in ("additive", "detrended"):
            measures["amplitude_covered"] = ok.true_amplitude.between(
                ok.amplitude_low, ok.amplitude_high
            )
            measures["half_life_covered"] = ok.true_half_life_h.between(
                ok.half_life_low_h, ok.half_life_high_h
            )
        rows.append({"plate": name, "method": "circakit"} | means_with_se(measures))
        for method, own in rivals[rivals.plate == name].groupby("method"):
            errors = (own.period_h - own.id.map(plate.set_index("id").true_period_h)).abs()
            best = errors.groupby(own.setting).mean().idxmin()
            scores = means_with_se({"period_error_h": errors[own.setting == best]})
            rows.append({"plate": name, "method": method, "setting": best} | scores)
    return pd.DataFrame(rows)


def real_periods(fits: pd.DataFrame) -> pd.DataFrame:
    """A row for each condition; for the reference signals, which all differ, for each trace."""
    fits = fits.assign(condition=fits.condition.mask(fits.plate == "biodare2_reference", fits.id))
    groups = fits.groupby(["plate", "condition"], sort=False)
    return groups.agg(
        traces=("id", "size"),
        rhythmic=("period_h", "count"),
        period_h=("period_h", "mean"),
        period_h_sd=("period_h", "std"),
        biodare2_h=("biodare2_h", "first"),
    ).reset_index()


def replicate_scores(
    fits: pd.DataFrame, rivals: pd.DataFrame, simulated: pd.DataFrame, rng: np.random.Generator
) -> pd.DataFrame:
    """The pooled SD of replicates' periods, and their mean.

    A rival appears twice: at the setting that is most accurate on the `simulated` table, and at
    the one that gives these very wells the least SD. A setting can earn that by a bias that draws
    all periods together, which the mean shows.
    """
    ours = fits.assign(method="circakit", setting="defaults")
    wells = ours[["plate", "id", "condition"]].merge(rivals[["plate", "id"]].drop_duplicates())
    every = wells.merge(pd.concat([ours[rivals.columns], rivals]))
    every["wells"] = np.select(
        [every.plate == "baggs2009", every.condition.isin(DESIGN_LINES)],
        ["baggs2009 controls, design", "biodare2_prr, design"],
        "biodare2_prr, held out",
    )
    accurate = list(simulated[["method", "setting"]].dropna().itertuples(index=False, name=None))
    rows = []
    for name, own in every.groupby("wells"):
        wide = own.pivot(index=["condition", "id"], columns=["method", "setting"])["period_h"]
        wide = wide.astype(float).dropna()
        lines, count = wide.groupby("condition"), len(wide)
        squares = (wide - lines.transform("mean")) ** 2 * count / (count - lines.ngroups)
        picks = rng.integers(count, size=(RESAMPLES, count))
        sd = np.sqrt(squares.mean())
        resampled = pd.DataFrame(np.sqrt(squares.to_numpy()[picks].mean(axis=1)), columns=sd.index)
        tightest = sd.drop(OURS).groupby("method").idxmin()
        for why, keys in {"default": [OURS], "accuracy": accurate, "least SD": tightest}.items():
            rows += [
                {
                    "wells": name,
                    "method": key[0],
                    "chosen_by": why,
                    "setting": key[1],
                    "count": count,
                    "period_h": wide[key].mean(),
                    "sd_h": sd[key],
                    "sd_h_se": resampled[key].std(),
                    "above_ours_h": sd[key] - sd[OURS],
                    "above_ours_h_se": (resampled[key] - resampled[OURS]).std(),
                }
                for key in keys
            ]
    return pd.DataFrame(rows)
