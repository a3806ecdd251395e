"""Do our baselines give what R's MetaCycle gives, on made-up tables?

This prints a row for each table and method. It also stores the first rows of each table, with R's
results for them, for the tests.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from circakit.rhythms.methods import BASELINES
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_distance
from circakit.tables.write import write_table
from harness import made_up_table, time_metacycle

FOLDER = Path(__file__).parents[1] / "tests/rhythms/baselines/metacycle"
STORED_ROWS = 30
MEASURED_ROWS = 600
# Times, the share missing, and the digits kept: few digits make ties.
CASES = {
    "every_2h": (np.arange(18, 66, 2.0), 0.0, 4),
    "every_4h": (np.arange(0, 48, 4.0), 0.0, 4),
    "replicates_gaps_ties": (np.arange(0, 24, 4.0).repeat(3), 0.12, 1),
}
R_NAMES = {"jtk": "JTK", "ls": "LS", "arser": "ARS", "meta2d": "meta2d"}
# p-values are compared only down to this.
P_FLOOR = 1e-14


def metacycle_results(table: pd.DataFrame) -> pd.DataFrame:
    """Run all of MetaCycle's methods, and give their results in the order of the table's rows."""
    with TemporaryDirectory() as scratch:
        input_path, output_path = Path(scratch, "in.tsv"), Path(scratch, "out.tsv")
        table.to_csv(input_path, sep="\t")
        time_metacycle(input_path, "ARS,JTK,LS", output_path)
        return pd.read_csv(output_path, sep="\t", index_col=0).loc[table.index]


def store_for_tests(case: str, table: pd.DataFrame, r_results: pd.DataFrame) -> None:
    """Write the first rows of a table, and the columns of R's results that the tests check."""
    table[:STORED_ROWS].to_csv(FOLDER / f"{case}.input.tsv", sep="\t")
    checked = r_results[:STORED_ROWS].filter(regex="pvalue|period|JTK_a|meta2d_(phase|AMP)")
    checked.to_csv(FOLDER / f"{case}.r.tsv", sep="\t", float_format="%.10g")


def agreement_with_r(
    method: str, table: pd.DataFrame, times: Array, r_results: pd.DataFrame
) -> dict[str, float]:
    """Measure how close one baseline's p-values, calls and peaks are to R's."""
    r_name = R_NAMES[method]
    r_p_values = r_results[f"{r_name}_pvalue"]
    r_peaks = r_results["meta2d_phase" if method == "meta2d" else f"{r_name}_adjphase"]
    r_calls = r_p_values < 0.05
    fits = BASELINES[method](table.to_numpy(), times, CIRCADIAN)
    log_ratios = np.log2((fits.p_value + P_FLOOR) / (r_p_values + P_FLOOR))
    peak_gaps = pd.Series(circular_distance(fits.peak, r_peaks, fits.period))
    return {
        "p_equal": np.isclose(fits.p_value, r_p_values, rtol=1e-6, atol=P_FLOOR).mean(),
        "p_within_twofold": (np.abs(log_ratios) < 1).mean(),
        "same_call": ((fits.p_value < 0.05) == r_calls).mean(),
        "median_peak_gap_h": peak_gaps[r_calls].median(),
    }


rows = []
for case, (times, missing, digits) in CASES.items():
    table = made_up_table(MEASURED_ROWS, times, missing, digits)
    r_results = metacycle_results(table)
    store_for_tests(case, table, r_results)
    for method, r_name in R_NAMES.items():
        # MetaCycle leaves out ARSER if there are replicates or gaps.
        if f"{r_name}_pvalue" in r_results:
            measures = agreement_with_r(method, table, times, r_results)
            rows.append({"case": case, "method": method} | measures)
write_table(pd.DataFrame(rows), digits=3)
