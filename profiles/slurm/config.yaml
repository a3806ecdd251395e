# Each rule states its own threads, mem_mb and runtime, set from results/reference/costs.tsv.
executor: slurm
jobs: 50
# A group's members run one after another, on one core.
cores: 1
local-cores: 2
latency-wait: 60
slurm-init-seconds-before-status-checks: 5

# These two suit a cluster with no accounting database. If yours has one, remove them.
slurm-status-command: squeue
slurm-no-account: true

# A submission costs 10 to 20 s, so small jobs share one. A group waits only for those above it.
groups:
  training_examples: training
  train_biocycle: training
  compare_learning_rates: training
  test_signals: signals
  fit_baselines: signals
  fit_networks: scores
  score_test_set: scores
  measure_detector: scores
  fit_learners: scores
  fit_limit: scores
  drop_replicates: scores
  detector_examples: detector
  train_detector: detector
  clock_profiles: profiles
  try_architecture: bioclock
  choose_architecture: bioclock
  train_bioclock: bioclock
  train_bioclock_variants: bioclock
  train_clock: clocks
  train_human_clock: clocks
  judge_clock_groups: clocks
  fit_clock_baselines: clocks
  stamp_series: clocks
  simulate_network: simulations
  infer_network: simulations
  pair_examples: pairs
  train_pair_scorer: pairs
  calibrate_detectors: trials
  try_unseen_designs: trials
  thin_real_study: trials
  compare_simulated: trials
  swap_real_samples: trials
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
group-components:
  training: 4
  signals: 5
  scores: 5
  profiles: 13
  clocks: 2
  simulations: 4
  trials: 5
  tables: 40
