# Snakemake applies this profile to every run of the workflow, over any other.
rerun-incomplete: true
# Without `code`, which reruns a rule whenever its script is saved. Each rule's own `code`
# parameter follows the script's logic, and the library's.
rerun-triggers: [input, mtime, params, software-env]

# Every rule takes one thread. It states its memory, or its minutes, only if it needs more than
# this. results/reference/costs.tsv has what each was measured to need.
default-resources:
  mem_mb: 1000
  runtime: 5
