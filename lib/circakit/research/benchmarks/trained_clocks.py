"""How well does a clock from `circakit train` tell the time, beside a ridge regression?

The data are public studies, each used alone, as a user would use their own.
"""

from collections.abc import Sequence
from itertools import permutations

import pandas as pd

from circakit.api.clock import clock
from circakit.api.train import train
from circakit.research.datasets.genes import gene_table
from circakit.research.datasets.load import TissueStudy
from circakit.research.standard_errors import group_means_with_se
from circakit.stats.circular import DAY_H, circular_distance

TRANSFER_GENES = 10_000


def held_out_errors(study: TissueStudy) -> dict[str, object]:
    """Make one study's row of the table: each method's mean cross-validated error, in hours.

    `train` leaves out each subject in turn, or each time where every mouse gives just one.
    """
    names = study.unique_sample_names()
    trained = train(study.values.set_axis(names, axis=1), study.samples.assign(sample=names))
    by_method: pd.DataFrame = trained.results.set_index("method")
    row = {"dataset": study.file.dataset, "tissue": study.tissue, "left_out": trained.left_out}
    for method, errors in by_method.iterrows():
        row |= {method: errors.error_h, f"{method}_se": errors.error_h_se}
    return row | {"samples": len(names)}


def new_study_table(livers: Sequence[str]) -> pd.DataFrame:
    """Train on each liver study and read every other, sample by sample and as a cohort.

    There is a row for each way of reading, with means over the pairs of studies.
    """
    studies = {name: gene_table(name, "liver", TRANSFER_GENES) for name in livers}
    logs = {
        name: pd.DataFrame(study.logs(), study.table.index, study.table.columns)
        for name, study in studies.items()
    }
    models = {name: train(logs[name], studies[name].sheet, scale="as-is") for name in livers}
    rows = []
    for source, target in permutations(livers, 2):
        for mode in ("alone", "cohort"):
            stamps = clock(logs[target], model=models[source], cohort=mode == "cohort")
            errors = circular_distance(stamps.time_h, studies[target].times)
            covered = errors <= (stamps.high_h - stamps.time_h) % DAY_H
            ok = stamps.status == "ok"
            measures = {"share_ok": ok.mean(), "coverage_if_ok": covered[ok].mean()}
            rows.append({"mode": mode, "error_h": errors.mean()} | measures)
    return group_means_with_se(pd.DataFrame(rows).groupby("mode")).reset_index()
