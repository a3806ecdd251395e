"""How well does a clock from `circakit train` tell the time, beside a ridge regression?

The data are public studies, each used alone, as a user would use their own.
"""

import pandas as pd

from circakit.api.train import train
from circakit.research.datasets.load import TissueStudy


def held_out_errors(study: TissueStudy) -> dict[str, object]:
    """Make one study's row of the table: each method's mean cross-validated error, in hours.

    `train` leaves out each subject in turn, or each sample where every mouse gives just one.
    """
    names = study.unique_sample_names()
    clock = train(study.values.set_axis(names, axis=1), study.samples.assign(sample=names))
    by_method: pd.DataFrame = clock.results.set_index("method")
    row = {"dataset": study.file.dataset, "tissue": study.tissue, "left_out": clock.left_out}
    for method, errors in by_method.iterrows():
        row |= {method: errors.error_h, f"{method}_se": errors.error_h_se}
    return row | {"samples": len(names)}
