"""What the Snakefile needs around the science. Nothing here sees a `snakemake` object."""
