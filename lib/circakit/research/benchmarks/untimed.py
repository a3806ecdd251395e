"""Do the q-values of `detect --untimed` hold, and at what cost in power?

Each real study's fitted rhythms are planted in its own residuals, shuffled over the samples. The
genes then share their noise as they really do, and it is known which have a rhythm.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.clock_genes import panel_indices
from circakit.errors import InputError
from circakit.research.benchmarks.orderings import pca_phases
from circakit.research.datasets.clock_profiles import GPL570_SYMBOLS
from circakit.research.datasets.genes import GeneTable, gene_table
from circakit.research.datasets.load import load
from circakit.research.standard_errors import group_means_with_se
from circakit.rhythms.detect.analysis import detect_study
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.options import PrepareOptions
from circakit.rhythms.result import DEFAULT_FDR
from circakit.stats.arrays import Array, row_means
from circakit.stats.circular import DAY_H
from circakit.stats.cosine import cosine_design
from circakit.stats.multiple_testing import q_values
from circakit.stats.regression import regress
from circakit.stats.seeds import random_stream
from circakit.study import Study
from circakit.timing.clock import ClockOptions
from circakit.timing.inputs.profiles import log_profiles, panel_levels
from circakit.timing.shipped.model import ClockModel
from circakit.timing.untimed import ONE_DAY, detect_untimed

# Each is a data set, a tissue, and the clock that reads it. The test was chosen on the first six.
DESIGN_STUDIES = [
    ("wu2018", "epidermis", "human"),
    ("lundell2020", "muscle", "human"),
    ("bjarnason", "mucosa", "human"),
    ("zhang2014", "kidney", "mouse"),
    ("zhang2014", "muscle", "mouse"),
    ("mure2018", "thyroid", "human"),
]
TEST_STUDIES = [
    ("mure2018", "omental-fat", "human"),
    ("aviram2021", "liver", "mouse"),
    ("quagliarini2019", "liver", "mouse"),
    ("yang2016", "liver", "mouse"),
    ("wang2026", "heart", "mouse"),
]
# A mouse study keeps its clock genes, and every fourth of the genes that it expresses most.
EXPRESSED_GENES, GENE_STEP = 10_000, 4
# A study too small to show many rhythms still has this share of its genes' fits planted.
LEAST_RHYTHMIC_SHARE = 0.1


def untimed_table(
    clocks: Mapping[str, ClockModel], detector: RhythmDetector, repeats: int, seed: int
) -> pd.DataFrame:
    """Tabulate each method's share of false calls and its power, as means over the shuffles.

    A cohort that `--untimed` refuses counts as one with no calls.
    """
    rows = []
    for role, studies in (("design", DESIGN_STUDIES), ("test", TEST_STUDIES)):
        for dataset, tissue, species in studies:
            logs, times = _real_logs(dataset, tissue, species)
            for repeat in range(repeats):
                rng = random_stream(seed, "untimed", dataset, tissue, str(repeat))
                cohort = plant_rhythms(logs, times, rng)
                for method, called in _calls(cohort, clocks[species], detector):
                    scores = {
                        "false_share": (called & ~cohort.rhythmic).sum() / max(called.sum(), 1),
                        "power": called[cohort.rhythmic].mean(),
                    }
                    labels = {"role": role, "study": dataset, "tissue": tissue, "method": method}
                    rows.append(labels | scores)
    groups = pd.DataFrame(rows).groupby(["role", "study", "tissue", "method"], sort=False)
    return group_means_with_se(groups).reset_index()


class PlantedCohort(NamedTuple):
    """A cohort whose truth is known."""

    table: pd.DataFrame  # (genes, samples), in log2.
    times: Array
    tested: Array  # (genes,) False for the clock genes.
    rhythmic: Array  # (tested genes,)


def plant_rhythms(logs: pd.DataFrame, times: Array, rng: np.random.Generator) -> PlantedCohort:
    """Keep the fitted cosines of the clock genes and the rhythmic ones, and shuffle the noise."""
    values = logs.to_numpy()
    fit = regress(values, cosine_design(times, DAY_H))
    tested = panel_indices(logs.index) < 0
    rhythmic = q_values(fit.p_value) < DEFAULT_FDR
    rhythmic |= fit.p_value < np.quantile(fit.p_value, LEAST_RHYTHMIC_SHARE)
    means = np.where((rhythmic | ~tested)[:, None], fit.fitted, row_means(values))
    # The fit took three degrees of freedom from the residuals.
    noise = fit.residuals[:, rng.permutation(len(times))] * np.sqrt(len(times) / (len(times) - 3))
    names = [f"sample{number}" for number in range(len(times))]
    return PlantedCohort(
        pd.DataFrame(means + noise, logs.index, names), times, tested, rhythmic[tested]
    )


def _calls(
    cohort: PlantedCohort, clock: ClockModel, detector: RhythmDetector
) -> Iterator[tuple[str, Array]]:
    """Yield each method's name, and whether it calls each tested gene."""
    table, values = cohort.table, cohort.table.to_numpy()
    sheet = pd.DataFrame({"sample": table.columns, "time_h": cohort.times, "condition": ""})
    study = Study(values, sheet, pd.DataFrame(index=table.index))
    options = PrepareOptions(scale="as-is")
    timed = detect_study(study.take(np.argsort(cohort.times)), ONE_DAY, options, model=detector)
    yield "true times", timed.rhythmic[0, cohort.tested]
    timing = ClockOptions(cohort=True, scale="as-is", species_given=True)
    try:
        untimed = detect_untimed(study, clock, timing, options, model=detector)
        yield "untimed", untimed.rhythmic[0, cohort.tested]
    except InputError:
        yield "untimed", np.zeros(cohort.tested.sum(), dtype=bool)

    # The usual practice: order the samples, and fit cosines as if the phases had been measured.
    profiles = log_profiles(panel_levels(values, panel_indices(table.index)), linear=False)
    orderings = {
        "cohort, then cosinor": clock.predict(profiles, cohort=True).time,
        "pca, then cosinor": pca_phases(profiles),
    }
    for method, phases in orderings.items():
        p_values = regress(values[cohort.tested], cosine_design(phases, DAY_H)).p_value
        yield method, q_values(p_values) < DEFAULT_FDR


def _real_logs(dataset: str, tissue: str, species: str) -> tuple[pd.DataFrame, Array]:
    """Give a study's log2 values (genes, samples) by symbol, without gaps, and its times of day."""
    if species == "mouse":
        genes = gene_table(dataset, tissue, n_genes=10**6)
        logs = pd.DataFrame(genes.normalised_logs(), genes.table.index)
        ranks = np.arange(len(logs))
        thinned = (ranks < EXPRESSED_GENES) & (ranks % GENE_STEP == 0)
        return logs[thinned | (panel_indices(logs.index) >= 0)], genes.times % DAY_H
    (study,) = load(dataset, tissue)
    table = study.values.rename(GPL570_SYMBOLS).dropna()
    genes = GeneTable(table, study.samples.time_h.to_numpy(), study.file.scale)
    return pd.DataFrame(genes.logs(), table.index), genes.times % DAY_H
