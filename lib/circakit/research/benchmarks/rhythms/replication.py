"""Does a rhythm that is found in one study come back in another? This is `detect`'s main test.

The data are public mouse studies. Each method ranks one study's genes, and a plain cosinor on
other studies says which of them are truly rhythmic. In the "tissue pairs", two studies of one
tissue judge each other. In the "liver studies", each is judged by all the others.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from circakit.api.detect import detection
from circakit.research.benchmarks import OURS
from circakit.research.benchmarks.rhythms.moderated_cosinor import moderated_cosinor
from circakit.research.datasets.genes import GeneTable
from circakit.research.standard_errors import group_means_with_se
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.fits import neg_log10
from circakit.rhythms.methods import BASELINES
from circakit.rhythms.model.periods import CIRCADIAN

PAIRED_DATASETS = ("zhang2014", "wang2026")
# The design of `detect` was chosen on these tissue pairs and these liver studies alone.
DESIGN_TISSUES = ("liver", "kidney", "brown_adipose")
DESIGN_LIVERS = ("zhang2014", "wang2026", "yang2016", "quagliarini2019", "hughes2012")
# A judging study confirms a gene if its cosinor p-value is under this.
CONFIRMING_P = 0.01
# A liver gene is rhythmic if this share of the other studies confirm it, and if their peaks have a
# mean resultant length over this.
LEAST_CONFIRMING_SHARE = 0.375
LEAST_PEAK_AGREEMENT = 0.8
SHUFFLED_GENES = 3000
# The table gives our lead over these.
MAIN_RIVALS = ("cosinor", "moderated_cosinor")

StudyKey = tuple[str, str]  # A data set and a tissue.


class GeneScores(NamedTuple):
    """What the methods make of one study. Both tables have a row for each gene."""

    scores: pd.DataFrame  # A column for each method. Higher is more rhythmic.
    cosinor: pd.DataFrame  # `p_value`, and the peak's `angle`, by which other studies are judged.


class ReplicationCase(NamedTuple):
    """One study's ranking to be judged, and the truth that the other studies give."""

    group: str
    name: str
    study: StudyKey
    used_in_design: bool
    truth: pd.Series  # By gene, for the genes that can be judged.


def studies_needed(tissues: Sequence[str], livers: Sequence[str]) -> list[StudyKey]:
    """List, once each, the studies of these tissue pairs and these liver data sets."""
    keys = [(dataset, tissue) for tissue in tissues for dataset in PAIRED_DATASETS]
    keys += [(dataset, "liver") for dataset in livers]
    return list(dict.fromkeys(keys))


def score_genes(study: GeneTable, detector: RhythmDetector) -> GeneScores:
    """Score a study's genes by every method.

    `detect` gets the table as it was published, and the rivals get its normalised logs. Only
    `cosinor` goes without that help; `normalised_cosinor` has it.
    """
    ours = detection(study.table, study.sheet, model=detector).results
    plain = BASELINES["cosinor"](study.logs(), study.times, CIRCADIAN)
    values = study.normalised_logs()
    scores = {name: fit(values, study.times, CIRCADIAN).score for name, fit in BASELINES.items()}
    scores["normalised_cosinor"] = scores["cosinor"]
    scores["cosinor"] = plain.score
    scores["moderated_cosinor"] = neg_log10(moderated_cosinor(values, study.times))
    # A gene that `detect` does not test ranks last.
    scores[OURS] = ours.score.fillna(ours.score.min()).to_numpy()
    scores[f"{OURS}_p"] = neg_log10(ours.p_value.fillna(1).to_numpy())

    return GeneScores(pd.DataFrame(scores, index=study.table.index), judge(study))


def judge(study: GeneTable) -> pd.DataFrame:
    """Fit the plain cosinor by which a study judges others: each gene's `p_value` and `angle`."""
    fits = BASELINES["cosinor"](study.logs(), study.times, CIRCADIAN)
    angle = 2 * np.pi * fits.peak / CIRCADIAN.cycle
    return pd.DataFrame({"p_value": fits.p_value, "angle": angle}, index=study.table.index)


def replication_cases(
    judges: Mapping[StudyKey, pd.DataFrame], tissues: Sequence[str], livers: Sequence[str]
) -> list[ReplicationCase]:
    """List every case, from what `judge` gives for each study."""
    return [*_tissue_pair_cases(judges, tissues), *_liver_cases(judges, livers)]


def replication_table(
    studies: Mapping[StudyKey, GeneScores], tissues: Sequence[str], livers: Sequence[str]
) -> pd.DataFrame:
    """Give each method's average precision, and our leads, with a row for each case.

    Rows of means follow, for each group: over the cases that the design was chosen on, over those
    held out, and over all.
    """
    rows = []
    judges = {key: study.cosinor for key, study in studies.items()}
    for case in replication_cases(judges, tissues, livers):
        row = {
            "group": case.group,
            "part": "chosen on" if case.used_in_design else "held out",
            "case": case.name,
            "rhythmic": case.truth.sum(),
        }
        for method, scores in studies[case.study].scores.loc[case.truth.index].items():
            row[method] = average_precision_score(case.truth, scores)
        rows.append(row)
    cases = pd.DataFrame(rows)

    leads = {
        f"{ours}_over_{rival}": cases[ours] - cases[rival]
        for ours in (OURS, f"{OURS}_p")
        for rival in MAIN_RIVALS
    }
    cases = cases.assign(**leads)
    parts = pd.concat([cases, cases.assign(part="all")]).groupby(["group", "part"], sort=False)
    means = parts.mean(numeric_only=True).join(parts[list(leads)].sem().add_suffix("_se"))
    return pd.concat([cases, means.reset_index().assign(case="mean")], ignore_index=True)


def shuffled_table(
    studies: Mapping[str, GeneTable],
    detector: RhythmDetector,
    shuffles: int,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Give the share of p-values under 0.05 once the samples' times are shuffled.

    There is a row for each study, averaged over its shuffles, and one for all.
    """
    rows = []
    for name, study in studies.items():
        table = study.table[:: max(len(study.table) // SHUFFLED_GENES, 1)]
        for _ in range(shuffles):
            shuffled = study._replace(table=table, times=rng.permutation(study.times))
            ours = detection(table, shuffled.sheet, model=detector).results.p_value.dropna()
            rival = moderated_cosinor(shuffled.normalised_logs(), shuffled.times)
            rows.append((name, (ours < 0.05).mean(), (rival < 0.05).mean()))
    shares = pd.DataFrame(rows, columns=["study", OURS, "moderated_cosinor"])
    groups = pd.concat([shares, shares.assign(study="all")]).groupby("study", sort=False)
    return group_means_with_se(groups).reset_index()


def _tissue_pair_cases(
    studies: Mapping[StudyKey, pd.DataFrame], tissues: Sequence[str]
) -> Iterator[ReplicationCase]:
    """Judge each study of a pair by the other, on the genes that both have."""
    for tissue in tissues:
        for dataset, other in (PAIRED_DATASETS, PAIRED_DATASETS[::-1]):
            genes = studies[dataset, tissue].index
            p_values = studies[other, tissue].p_value.reindex(genes).dropna()
            yield ReplicationCase(
                group="tissue pairs",
                name=f"{dataset} {tissue}",
                study=(dataset, tissue),
                used_in_design=tissue in DESIGN_TISSUES,
                truth=p_values < CONFIRMING_P,
            )


def _liver_cases(
    studies: Mapping[StudyKey, pd.DataFrame], livers: Sequence[str]
) -> Iterator[ReplicationCase]:
    """Judge each liver study by the rest, on the genes that half of them or more have."""
    for dataset in livers:
        genes = studies[dataset, "liver"].index
        judges = [studies[other, "liver"].reindex(genes) for other in livers if other != dataset]
        p_values = np.array([fit.p_value for fit in judges])  # (judges, genes)
        angles = np.array([fit.angle for fit in judges])
        confirms = p_values < CONFIRMING_P
        n_confirming = confirms.sum(axis=0)
        resultant = np.abs(np.where(confirms, np.exp(1j * angles), 0).sum(axis=0))
        often_confirmed = n_confirming >= LEAST_CONFIRMING_SHARE * len(judges)
        peaks_agree = resultant > LEAST_PEAK_AGREEMENT * n_confirming
        truth = pd.Series(often_confirmed & peaks_agree, index=genes)
        yield ReplicationCase(
            group="liver studies",
            name=dataset,
            study=(dataset, "liver"),
            used_in_design=dataset in DESIGN_LIVERS,
            truth=truth[np.isnan(p_values).mean(axis=0) <= 0.5],
        )
