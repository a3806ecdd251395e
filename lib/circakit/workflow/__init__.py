"""What the Snakefile needs around the science: its config, console, reruns and reports."""
