"""From a study's measured values to the values that the tests analyse.

Start at `scale_study`, in `scaling.py`. It takes four steps:

1. Scale: are the values logs, unlogged amounts or qPCR cycle thresholds? `scale_choice.py`
   decides, from their range (`scales.py`) and from how their noise grows (`mean_variance.py`).
2. Zeros: are they measurements, or values that are missing? `counts.py` decides, and also finds
   whether the values are counts.
3. Size factors: `size_factors.py` estimates them, with their wave from `flat_rows.py`, and
   `normalisation.py` decides how far to divide by them. Or the user names the rows to
   normalise to, which `references.py` finds.
4. Transform: `scaling.py` divides by the size factors, takes logs, and describes what was done.

`rhythms/prepare.py` calls it. For counts, it then takes each value's bias and precision weight
from `count_weights.py`.
"""
