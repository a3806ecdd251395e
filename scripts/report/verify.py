"""Compare this run's tables with those of the reference run."""

import sys
from pathlib import Path

from __main__ import snakemake
from circakit.errors import CircakitError
from circakit.tables.write import write_table
from circakit.workflow.verify import summarise_verdicts, verify

params = snakemake.params
run_folder = Path(snakemake.input.run).parent
try:
    verdicts = verify(run_folder, Path(params.reference), params.made)
    write_table(verdicts, snakemake.log[0])
    sys.stderr.write(f"{summarise_verdicts(verdicts)}\n")
except CircakitError as error:
    sys.exit(str(error))
