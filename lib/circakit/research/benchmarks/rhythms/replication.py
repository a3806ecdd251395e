"""The yardstick of `detect`: does a rhythm found in one study come back in another?"""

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

PAIRED = ("zhang2014", "wang2026")
# The design of `detect` was chosen on these cases alone. The others are reported apart.
CHOSEN_ON = {
    "tissue pairs": ("liver", "kidney", "brown_adipose"),
    "liver studies": ("zhang2014", "wang2026", "yang2016", "quagliarini2019", "hughes2012"),
}
TRUE_P = 0.01
# A liver gene is rhythmic if this share of the other studies find it, with peaks that agree this
# well: the mean length of their unit vectors.
FOUND_BY, AGREEING = 0.375, 0.8
SHUFFLED_GENES = 3000
RIVALS = ("cosinor", "moderated_cosinor")

Key = tuple[str, str]  # A data set and a tissue.


class Ranked(NamedTuple):
    """By gene: each method's score, and a plain cosinor's p-value and peak, which judge others."""

    scores: pd.DataFrame
    witness: pd.DataFrame


def studies_of(tissues: Sequence[str], livers: Sequence[str]) -> list[Key]:
    paired = [(name, tissue) for tissue in tissues for name in PAIRED]
    return list(dict.fromkeys([*paired, *((name, "liver") for name in livers)]))


def ranked(study: GeneTable, detector: RhythmDetector) -> Ranked:
    """`detect` gets the table as it was published. The baselines get its normalised logs.

    Only `cosinor` is without that help; `normalised_cosinor` has it.
    """
    found = detection(study.table, study.sheet, model=detector)
    values, results = study.normalised_logs(), found.results
    plain = BASELINES["cosinor"](study.logs(), study.times, CIRCADIAN)
    scores = {name: fit(values, study.times, CIRCADIAN).score for name, fit in BASELINES.items()}
    scores |= {
        "cosinor": plain.score,
        "normalised_cosinor": scores["cosinor"],
        "moderated_cosinor": neg_log10(moderated_cosinor(values, study.times)),
        OURS: results.score.fillna(results.score.min()).to_numpy(),
        f"{OURS}_p": neg_log10(results.p_value.fillna(1).to_numpy()),
    }
    witness = {"p": plain.p_value, "angle": 2 * np.pi * plain.peak / CIRCADIAN.cycle}
    return Ranked(pd.DataFrame(scores, study.table.index), pd.DataFrame(witness, study.table.index))


def replication_table(
    studies: Mapping[Key, Ranked], tissues: Sequence[str], livers: Sequence[str]
) -> pd.DataFrame:
    """Average precision: a row for each case, then the means of each part and of the whole."""
    rows = []
    for group, case, key, truth in _cases(studies, tissues, livers):
        scores = studies[key].scores.loc[truth.index]
        part = "chosen on" if key[group == "tissue pairs"] in CHOSEN_ON[group] else "held out"
        row = {"group": group, "part": part, "case": case, "rhythmic": truth.sum()}
        rows.append(
            row | {name: average_precision_score(truth, own) for name, own in scores.items()}
        )
    cases = pd.DataFrame(rows)
    leads = {
        f"{ours}_over_{rival}": (ours, rival) for ours in (OURS, f"{OURS}_p") for rival in RIVALS
    }
    cases = cases.assign(**{name: cases[a] - cases[b] for name, (a, b) in leads.items()})
    parts = pd.concat([cases, cases.assign(part="all")]).groupby(["group", "part"], sort=False)
    means = parts.mean(numeric_only=True).join(parts[list(leads)].sem().add_suffix("_se"))
    return pd.concat([cases, means.reset_index().assign(case="mean")], ignore_index=True)


def shuffled_table(
    studies: Mapping[str, GeneTable],
    detector: RhythmDetector,
    shuffles: int,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """The share of p-values under 0.05, over the shuffles of each study and of them all."""
    rows = []
    for name, study in studies.items():
        some = study._replace(table=study.table[:: max(len(study.table) // SHUFFLED_GENES, 1)])
        for _ in range(shuffles):
            own = some._replace(times=rng.permutation(some.times))
            ours = detection(own.table, own.sheet, model=detector).results.p_value.dropna()
            rival = moderated_cosinor(own.normalised_logs(), own.times)
            rows.append((name, (ours < 0.05).mean(), (rival < 0.05).mean()))
    shares = pd.DataFrame(rows, columns=["study", OURS, "moderated_cosinor"])
    groups = pd.concat([shares, shares.assign(study="all")]).groupby("study", sort=False)
    return group_means_with_se(groups).reset_index()


def _cases(
    studies: Mapping[Key, Ranked], tissues: Sequence[str], livers: Sequence[str]
) -> Iterator[tuple[str, str, Key, pd.Series]]:
    for tissue in tissues:
        for own, other in (PAIRED, PAIRED[::-1]):
            p = studies[other, tissue].witness.p.reindex(studies[own, tissue].scores.index)
            yield "tissue pairs", f"{own} {tissue}", (own, tissue), p.dropna() < TRUE_P
    for own in livers:
        genes = studies[own, "liver"].scores.index
        others = [studies[name, "liver"].witness.reindex(genes) for name in livers if name != own]
        p, angle = (np.array([each[column] for each in others]) for column in ("p", "angle"))
        found = (p < TRUE_P).sum(axis=0)
        agree = np.abs(np.where(p < TRUE_P, np.exp(1j * angle), 0).sum(axis=0)) > AGREEING * found
        truth = pd.Series((found >= FOUND_BY * len(others)) & agree, genes)
        yield "liver studies", own, (own, "liver"), truth[np.isnan(p).mean(axis=0) <= 0.5]
