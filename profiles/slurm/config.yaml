# For a cluster with accounting: the executor asks sacct about its jobs, at its own pace.
# Without accounting, add --slurm-status-command squeue.
executor: slurm
jobs: 50
# For each job, not for the run. A group's members run one after another, on that one core.
cores: 1
local-cores: 2
latency-wait: 60

# As in profiles/default, which Snakemake passes over if the working folder has one of its own.
rerun-incomplete: true
rerun-triggers: [input, mtime, params, software-env]

# Every rule takes one thread. It states its memory, or its minutes, only if it needs more than
# this. results/reference/costs.tsv has what each was measured to need.
default-resources:
  mem_mb: 1000
  runtime: 5

# The executor looks for ended jobs every 40 s at best, so small jobs share a submission.
# A group waits only for those above it. Long rules, and your own studies, are in none.
groups:
  training_examples: training
  train_biocycle: training
  compare_learning_rates: training
  test_signals: signals
  fit_baselines: signals
  detector_examples: detector
  train_detector: detector
  fit_networks: scores
  score_test_set: scores
  measure_detector: scores
  fit_learners: scores
  fit_limit: scores
  drop_replicates: scores
  clock_profiles: profiles
  try_architecture: bioclock
  choose_architecture: bioclock
  train_bioclock: bioclock
  train_bioclock_variants: bioclock
  train_clock: clocks
  train_human_clock: clocks
  judge_clock_groups: clocks
  train_own_clocks: clocks
  fit_clock_baselines: clocks
  stamp_series: clocks
  stamp_timed_series: clocks
  simulate_network: simulations
  infer_network: simulations
  pair_examples: pairs
  train_pair_scorer: pairs
  fit_plates: periods
  fit_rival_periods: periods
  compare_nulls: changes
  plant_changes: changes
  compare_designs: changes
  swap_real_samples: changes
  calibrate_detectors: trials
  try_unseen_designs: trials
  try_nulls: trials
  thin_real_study: trials
  plan_from_half: trials
  replicate_rhythms: trials
  shuffle_times: trials
  remove_model_parts: trials
  compare_simulated: trials
  score_real_series: trials
  detect_liver: trials
  compare_real_study: trials
  test_slow_recordings: trials
  infer_real_slices: trials
  control_real_slices: trials
  count_signals: tables
  plot_signals: tables
  describe_simulations: tables
  plot_traces: tables
  plot_diagnostics: tables
  plot_learning_curves: tables
  tabulate_detectors: tables
  check_significance: tables
  plot_detectors: tables
  tabulate_rivals: tables
  tabulate_real: tables
  plot_real_series: tables
  tabulate_detector: tables
  score_clocks: tables
  plot_clocks: tables
  plot_liver: tables
  tabulate_changes: tables
  gather_stamps: tables
  score_networks: tables
  plot_network_roc: tables
  plot_sweeps: tables
  gather_afgc_cases: tables
  tabulate_slow_recordings: tables
  score_simulated_plates: tables
  score_real_plates: tables
# How many parts of a group that do not wait for each other share a submission.
group-components:
  training: 4
  signals: 5
  scores: 5
  profiles: 13
  clocks: 2
  simulations: 4
  changes: 3
  trials: 5
  tables: 40
