"""`circakit train` on real studies, beside a ridge regression."""

import pandas as pd

from circakit.api.train import train
from circakit.research.datasets.load import TissueStudy


def held_out_errors(study: TissueStudy) -> dict[str, object]:
    """With each subject left out, or each sample where every mouse gives just one."""
    names = [f"{name} #{number}" for number, name in enumerate(study.samples["sample"], 1)]
    trained = train(study.values.set_axis(names, axis=1), study.samples.assign(sample=names))
    errors: pd.DataFrame = trained.results.set_index("method")
    row = {"dataset": study.file.dataset, "tissue": study.tissue, "left_out": trained.left_out}
    for method, own in errors.iterrows():
        row |= {method: own.error_h, f"{method}_se": own.error_h_se}
    return row | {"samples": len(names)}
