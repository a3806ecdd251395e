"""Store what R's MetaCycle gives on small made-up tables, for the tests. Prints our agreement."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from circakit.rhythms.methods import BASELINES
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.stats.circular import circular_distance
from circakit.tables.write import write_table
from harness import made_up_table, metacycle

FOLDER = Path(__file__).parents[1] / "tests/rhythms/baselines/metacycle"
KEPT_ROWS, MEASURED_ROWS = 30, 600
# Times, the share missing, and the digits kept: few digits make ties.
CASES = {
    "every_2h": (np.arange(18, 66, 2.0), 0.0, 4),
    "every_4h": (np.arange(0, 48, 4.0), 0.0, 4),
    "replicates_gaps_ties": (np.arange(0, 24, 4.0).repeat(3), 0.12, 1),
}

rows = []
for case, (times, missing, digits) in CASES.items():
    table = made_up_table(MEASURED_ROWS, times, missing, digits)
    with TemporaryDirectory() as scratch:
        table.to_csv(given := Path(scratch, "in.tsv"), sep="\t")
        metacycle(given, "ARS,JTK,LS", answer := Path(scratch, "out.tsv"))
        r = pd.read_csv(answer, sep="\t", index_col=0).loc[table.index]
    table[:KEPT_ROWS].to_csv(FOLDER / f"{case}.input.tsv", sep="\t")
    kept = r[:KEPT_ROWS].filter(regex="pvalue|period|JTK_a|meta2d_(phase|AMP)")
    kept.to_csv(FOLDER / f"{case}.r.tsv", sep="\t", float_format="%.10g")
    for method, name in {"jtk": "JTK", "ls": "LS", "arser": "ARS", "meta2d": "meta2d"}.items():
        if f"{name}_pvalue" not in r:
            continue
        fits, theirs = BASELINES[method](table.to_numpy(), times, CIRCADIAN), r[f"{name}_pvalue"]
        clear = theirs < 0.05
        peaks = r["meta2d_phase" if name == "meta2d" else f"{name}_adjphase"]
        rows.append(
            {
                "case": case,
                "method": method,
                "p_equal": np.isclose(fits.p_value, theirs, rtol=1e-6, atol=1e-14).mean(),
                "p_within_twofold": (
                    np.abs(np.log2((fits.p_value + 1e-14) / (theirs + 1e-14))) < 1
                ).mean(),
                "same_call": ((fits.p_value < 0.05) == clear).mean(),
                "median_peak_gap_h": pd.Series(circular_distance(fits.peak, peaks, fits.period))[
                    clear
                ].median(),
            }
        )
write_table(pd.DataFrame(rows), digits=3)
