"""`pathways` beside PSEA's statistic, on real liver studies and Reactome's sets.

PSEA (Zhang et al. 2016) applies Kuiper's test to the peak times of a set's rhythmic genes, against
even phases or against the phases of all the rhythmic genes. Every experiment here keeps the real
correlation between the genes' noise, which that test takes to be absent.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from circakit.remote.catalog import files_of
from circakit.remote.download import fetch
from circakit.research.benchmarks.rhythms.moderated_cosinor import moderated_cosinor
from circakit.research.datasets.genes import GeneTable
from circakit.research.standard_errors import group_means_with_se
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.rhythms.options import PrepareOptions
from circakit.rhythms.pathways.analysis import analyse_pathways
from circakit.rhythms.pathways.members import match_members
from circakit.stats.arrays import Array, z_scores
from circakit.stats.circular import DAY_H, circular_distance
from circakit.stats.cosine import cosine_design, cosine_wave, peak_and_amplitude
from circakit.stats.regression import regress
from circakit.study import Study
from circakit.tables.gene_sets import load_gene_sets

Sets = Mapping[str, Sequence[str]]

LEVEL = 0.05
METHODS = ["rhythm", "enrichment", "psea_even", "psea_background", "mean_cosinor"]
# PSEA is given the genes with the smallest p-values, as a user would give it the rhythmic ones.
PSEA_SHARE_OF_GENES, PSEA_FEWEST_GENES = 0.25, 5
# A planted set has rhythms in this share of its members, with peaks that have this SD.
PLANTED_SETS, PLANTED_SHARE, PLANTED_SPREAD_H = 25, 0.5, 2.0
PLANTED_AMPLITUDE = 0.75  # In SDs of each gene's own noise.
PLANTED_SIZES = (20, 100)


def reactome_sets() -> dict[str, list[str]]:
    """Read Reactome's human pathways. Mouse genes match them by symbol."""
    (file,) = files_of("reactome")
    return load_gene_sets(fetch(file.url, file.sha256))


def kuiper_p_value(phases: Array, background: Array | None = None) -> float:
    """Test `phases`, from 0 to 1, against even ones or against a sorted `background`.

    The tail is Kuiper's series, with Stephens's correction for the number of phases.
    """
    n, ordered = len(phases), np.sort(phases)
    expected = ordered
    if background is not None:
        expected = np.searchsorted(background, ordered) / len(background)
    # The greatest excess of one distribution over the other, plus the greatest shortfall.
    statistic = np.ptp(expected - np.arange(n) / n) + 1 / n
    scaled = statistic * (np.sqrt(n) + 0.155 + 0.24 / np.sqrt(n))
    if scaled < 0.4:  # The series converges slowly here, to 1.
        return 1.0
    squares = (np.arange(1, 101) * scaled) ** 2
    return float(2 * ((4 * squares - 1) * np.exp(-2 * squares)).sum())


def score_sets(logs: Array, study: GeneTable, sets: Sets, detector: RhythmDetector) -> pd.DataFrame:
    """Test the sets by every method, on these `logs` of a study's genes.

    There is a row for each set, with a column of p-values for each method, and our `peak_h` and
    `q_value`. PSEA's are NaN where it has too few genes.
    """
    genes = study.table.index.to_frame(index=False, name="id")
    table = Study(logs, study.sheet.assign(condition=""), genes)
    options = PrepareOptions("as-is", "measured", False, None, None)
    ours = analyse_pathways(table, sets, CIRCADIAN, options, model=detector).results
    scores = ours.rename(columns={"p_value": "rhythm", "enrichment_p_value": "enrichment"})

    membership = match_members(table, {name: sets[name] for name in ours["set"]})
    members = membership.matrix[:, membership.gene_of_row]
    cosine = cosine_design(study.times, DAY_H)
    scores["mean_cosinor"] = regress(members @ z_scores(logs), cosine).p_value

    p_values = moderated_cosinor(logs, study.times)
    listed = p_values <= np.quantile(p_values, PSEA_SHARE_OF_GENES)
    phases = peak_and_amplitude(regress(logs, cosine).coefficients, 1)[0][listed]
    members = members[:, listed]
    by_set = np.split(phases[members.indices], members.indptr[1:-1])
    for name, background in (("psea_even", None), ("psea_background", np.sort(phases))):
        scores[name] = [
            kuiper_p_value(some, background) if len(some) >= PSEA_FEWEST_GENES else np.nan
            for some in by_set
        ]
    return scores.set_index("set")


def calibration_table(
    studies: Mapping[str, GeneTable],
    sets: Sets,
    detector: RhythmDetector,
    shuffles: int,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Give each method's false positives and power, as means over the studies."""
    rows = []
    for name, study in studies.items():
        experiments = [_shuffled(study, sets, detector, rng) for _ in range(shuffles)]
        experiments += _dealt_and_planted(study, sets, detector, rng)
        rows += [{"study": name, "experiment": kind, **shares} for kind, shares in experiments]
    runs = pd.DataFrame(rows)
    by_study = runs.groupby(["experiment", "study"], sort=False).mean()
    means = group_means_with_se(by_study.groupby("experiment", sort=False))
    return means.reset_index()


def agreement_table(
    studies: Mapping[str, GeneTable], sets: Sets, detector: RhythmDetector
) -> pd.DataFrame:
    """Say how far apart each two studies put the peaks of the sets that both find rhythmic.

    The last row has the medians over the pairs. Peaks at random would be 6 h apart.
    """
    peaks = {}
    for name, study in studies.items():
        scores = score_sets(study.normalised_logs(), study, sets, detector)
        peaks[name] = scores.peak_h[scores.q_value < LEVEL]
    rows = []
    for first, second in combinations(peaks, 2):
        gaps = pd.Series(circular_distance(peaks[first], peaks[second])).dropna()
        rows.append((f"{first} {second}", len(gaps), gaps.median(), (gaps < 3).mean()))
    pairs = pd.DataFrame(rows, columns=["studies", "sets", "median_gap_h", "within_3_h"])
    pairs.loc[len(pairs)] = ["median", *pairs.median(numeric_only=True)]
    return pairs


def _shuffled(
    study: GeneTable, sets: Sets, detector: RhythmDetector, rng: np.random.Generator
) -> tuple[str, pd.Series]:
    """Give each method's share of sets called, once the samples are shuffled over the times."""
    logs = rng.permutation(study.normalised_logs(), axis=1)
    return "shuffled times", _share_called(score_sets(logs, study, sets, detector)[METHODS])


def _dealt_and_planted(
    study: GeneTable, sets: Sets, detector: RhythmDetector, rng: np.random.Generator
) -> Iterator[tuple[str, pd.Series]]:
    """Yield each experiment on the study's residuals, with each method's share of sets called."""
    logs = study.normalised_logs()
    # The residuals are shuffled, or they would have no part that looks like a cosine.
    fit = regress(logs, cosine_design(study.times, DAY_H))
    noise = rng.permutation(fit.residuals, axis=1)
    sd = noise.std(axis=1, keepdims=True)
    dealt = noise + sd * rng.permutation((logs - fit.residuals - fit.intercept[:, None]) / sd)
    null = score_sets(dealt, study, sets, detector)
    yield "rhythms dealt at random", _share_called(null[METHODS])

    eligible = null.index[null.features.between(*PLANTED_SIZES)]
    planted = rng.choice(eligible, min(PLANTED_SETS, len(eligible)), replace=False)
    waves = sd * _planted_waves(study, [sets[name] for name in planted], rng)
    for name, base in (("noise", noise), ("dealt rhythms", dealt)):
        before = null if base is dealt else score_sets(base, study, sets, detector)
        after = score_sets(base + waves, study, sets, detector).loc[planted, METHODS].fillna(1)
        yield f"planted in {name}", _share_called(after)
        # Each method's cut-off is the one that calls 5% of the sets before anything is planted.
        cut_offs = before[METHODS].fillna(1).quantile(LEVEL)
        yield f"planted in {name}, at a true 5%", (after < cut_offs).mean()


def _planted_waves(
    study: GeneTable, sets: Sequence[Sequence[str]], rng: np.random.Generator
) -> Array:
    """Give some members of each set a cosine near one peak, as (genes, samples)."""
    symbols = study.table.index.str.upper()
    peaks = np.full(len(symbols), np.nan)
    for members in sets:
        chosen = symbols.isin(members) & (rng.random(len(symbols)) < PLANTED_SHARE)
        peaks[chosen] = rng.normal(rng.uniform(0, DAY_H), PLANTED_SPREAD_H, chosen.sum())
    waves = cosine_wave(study.times, np.full(len(peaks), DAY_H), peaks)
    return PLANTED_AMPLITUDE * np.nan_to_num(waves)


def _share_called(p_values: pd.DataFrame) -> pd.Series:
    """Give each method's share of small p-values, among the sets that it tested."""
    return (p_values < LEVEL).sum() / p_values.count()
