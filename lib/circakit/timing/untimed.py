"""`circakit detect --untimed`: rhythms in samples that have no times.

The times are inferred from the clock genes, and the other rows are tested against them. Noise that
those rows share with the clock genes leaks into the times, and then looks like rhythm. So the test
takes as noise all that the table's latent factors can explain.
"""

import logging
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from circakit.errors import InputError, option, prefix_errors
from circakit.rhythms.detect.analysis import detect_study
from circakit.rhythms.detect.detector import WIDEST_MARGIN, RhythmDetector, run_rhythm_test
from circakit.rhythms.detect.result import Detection
from circakit.rhythms.fits import Fits
from circakit.rhythms.model.noise import NoiseSummary
from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.model.settings import ModelSettings
from circakit.rhythms.model.terms import NO_SAMPLE_TERMS, SampleTerms
from circakit.rhythms.options import PrepareOptions
from circakit.rhythms.result import DEFAULT_FDR
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H
from circakit.study import Study
from circakit.timing.clock import ClockOptions, stamp_study
from circakit.timing.result import SPECIES_NOTES
from circakit.timing.shipped.model import ClockModel
from circakit.timing.stamps import STUDY_MARGIN_H

log = logging.getLogger(__name__)

# Inferred times are phases: they show no period, no drift, and no order of collection.
ONE_DAY = PeriodRange(DAY_H, DAY_H)
UNTIMED_MODEL = ModelSettings(
    shared_noise=False,
    nuisance_terms=False,
    free_period=False,
    out_of_range=False,
    factors_blind_to_time=False,
)
# With fewer, a cohort's own noise cannot be told from its rhythms.
FEWEST_UNTIMED_SAMPLES = 12


@dataclass(frozen=True, eq=False, repr=False)
class UntimedDetection(Detection):
    """The rhythms found against inferred times. `stamps` has those times, as `clock` gives them."""

    stamps: pd.DataFrame
    species: str

    @property
    def details(self) -> list[str]:
        return [
            "The samples' times were inferred from the clock genes, which are not tested. "
            f"{SPECIES_NOTES[self.species]}",
            "A call means that a feature follows the phase of the tissue's clock.",
            *self.model_lines,
        ]


class UntimedDetector(RhythmDetector):
    """`detect`'s test, made to hold for times that were inferred from other rows of the table."""

    def fit(
        self,
        values: Array,
        times: Array,
        periods: PeriodRange,
        sample_terms: SampleTerms = NO_SAMPLE_TERMS,
        settings: ModelSettings = UNTIMED_MODEL,
    ) -> tuple[Fits, NoiseSummary]:
        """Give each row the larger of its p-values with the latent factors and without them.

        Without them, leaked noise passes for rhythm. With them, errors in the factors can leave
        false rhythms on flat rows, which matters where true ones are few. A call must survive both.
        """
        fits, noise = super().fit(values, times, periods, sample_terms, settings)
        plain_settings = replace(settings, latent_factors=False)
        plain = run_rhythm_test(values, times, periods, sample_terms, plain_settings)
        p_value = np.maximum(fits.p_value, plain.significance.p_value)
        assert fits.peak_margin is not None
        # The whole cohort may have been placed early or late.
        margin = np.minimum(np.hypot(fits.peak_margin, STUDY_MARGIN_H), WIDEST_MARGIN * DAY_H)
        return replace(fits, p_value=p_value, score=-np.log(p_value), peak_margin=margin), noise


def detect_untimed(
    study: Study,
    clock: ClockModel,
    timing: ClockOptions,
    options: PrepareOptions,
    *,
    fdr: float = DEFAULT_FDR,
    min_amplitude: float = 0,
    model: RhythmDetector | None = None,
) -> UntimedDetection:
    """Time each condition as a cohort, and test the rows that had no part in that."""
    parts = []
    for name in study.condition_order:
        columns = np.flatnonzero(study.conditions == name)
        with prefix_errors(name and f"in the condition {name!r}"):
            _check_size(len(columns))
            stamped = stamp_study(study.take(columns), clock, timing)
            _check_clock(stamped.stamps, timing)
        parts.append(stamped.stamps.set_axis(columns))
    stamps = pd.concat(parts).sort_index()

    times = timing.hours.unwrap(stamps.time_h.to_numpy())
    if n_untimed := np.isnan(times).sum():
        log.warning("%d samples have too few clock genes for a time, and were left out.", n_untimed)
    in_order = np.argsort(times, kind="stable")[: len(times) - n_untimed]  # NaN sorts last.
    timed = replace(study, samples=study.samples.assign(time_h=times)).take(in_order)
    detection = detect_study(
        timed,
        ONE_DAY,
        options,
        fdr=fdr,
        min_amplitude=min_amplitude,
        model=UntimedDetector((model or RhythmDetector.load()).estimator),
        settings=UNTIMED_MODEL,
        used_for_timing=stamped.gene_indices >= 0,
    )
    return UntimedDetection(**vars(detection), stamps=stamps, species=clock.panel.species)


def _check_size(n_samples: int) -> None:
    if n_samples < FEWEST_UNTIMED_SAMPLES:
        raise InputError(
            f"{option('untimed', True)} needs {FEWEST_UNTIMED_SAMPLES} samples or more, but there "
            f"are {n_samples}."
        )


def _check_clock(stamps: pd.DataFrame, timing: ClockOptions) -> None:
    """Refuse a cohort whose times are mostly uncertain, or span too little of the day."""
    timed = stamps.dropna(subset="time_h")
    _check_size(len(timed))
    if (timed.status == "ok").mean() < 0.5:
        raise InputError(
            f"the clock genes cannot tell these samples' times ({timed.reason.mode()[0]}), so no "
            "rhythm can be tested. They must be one solid tissue, with a running clock, taken at "
            "many times of day."
        )
    span = np.ptp(timing.hours.unwrap(timed.time_h.to_numpy()))
    if span < DAY_H / 2:
        raise InputError(
            f"the inferred times span {span:.1f} h, and a rhythm needs half a day to show."
        )
