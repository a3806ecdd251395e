"""`detect` and `compare` from a study's files, for the command line and the workflow alike."""

from pathlib import Path
from typing import Any

import pandas as pd

from circakit.api.compare import comparison
from circakit.api.detect import detection
from circakit.errors import blaming
from circakit.files import PathLike
from circakit.reports.notes import recorded
from circakit.rhythms.analysis import Analysis
from circakit.tables.read import read_table
from circakit.tables.sheet import tidy_sheet


def analyse_files(
    command: str, table: PathLike, sheet: PathLike | None, report: PathLike | None, **options: Any
) -> pd.DataFrame:
    """The results. An error names the file at fault."""
    with recorded() as notes:
        with blaming(sheet):
            if (samples := read_table(sheet, ["sample", "time_h"]) if sheet else None) is not None:
                tidy_sheet(samples, options.get("by"))
        with blaming(table):
            analyse: Any = {"detect": detection, "compare": comparison}[command]
            analysis: Analysis = analyse(read_table(table), samples, **options)
    if report:
        # Imported here, since matplotlib takes as long to load as a study does to analyse.
        from circakit.reports.study import comparison_page, detection_page

        page = (detection_page if command == "detect" else comparison_page)(analysis)
        page.save(report, Path(table).name, notes)
    return analysis.results
