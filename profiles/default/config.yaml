# Snakemake applies this profile to every run of the workflow, over any other. So it sets no
# `default-resources`: they would replace a site profile's, with its account and partition.
rerun-incomplete: true
# Without `code`, which reruns a rule whenever its script is saved. Each rule's own `code`
# parameter follows the script's logic, and the library's.
rerun-triggers: [input, mtime, params, software-env]
