# How `verify` compares each table with the reference's.
#
# Rows are matched by `keys`: by default, the columns of text. Rows that share them are matched in
# order of `repeats_by`. A number with an _se or _sd column beside it is held to that spread. Any
# other number must agree to 2%, unless it is listed here:
#   between: it may move by the width of this interval;
#   within:  it may move by this much more, as when a spread from two or three runs is itself noisy;
#   free:    it is not compared, being a function of numbers that are, or a single random draw.

free: [t_test_p, best_network, best_baseline]

tables:
  afgc_auc:
    keys: [network, hours_observed, method]
    within: { auc: 0.02, average_precision: 0.02, non_edges_below_5_percent: 0.3 }
  afgc_p_values:
    keys: [network, hours_observed, source, target]
    between: { median_p: [lowest_p, highest_p] }
    within: { median_p: 0.01 }
  afgc_published_cases:
    within: { afgc: 2, lasso-afgc: 2 }
  afgc_sweeps:
    keys: [sweep, network, method, x]
    within: { auc: 0.05 }
  bioclock_architectures:
    keys: [layers, units]
  biocycle_significance:
    within: { false_share: 0.05, mean_pppe: 0.06 }
    free: [called_at_q_0.05]
  biocycle_wu_labels:
    between: { auc: [auc_low, auc_high] }
  clock_by_study:
    keys: [study]
    within: { bio_clock: 1.5, knn: 0.2, tree: 0.5 }
    free: [autoencoder]
  clock_groups:
    keys: [study, tissue, design, condition]
    within: { shift_h: 0.1, shift_low_h: 0.1, shift_high_h: 0.1 }
  compare_designs:
    within: { same: 2, gained: 2, lost: 2, changed: 2, interacting: 2 }
  compare_real:
    within: { same: 2, gained: 2, lost: 2, changed: 2 }
  detector_accuracy:
    within: { circakit: 0.005 }
  detector_calibration:
    keys: [design, noise, gaps, method]
    within: { below_0.001: 0.001 }
  detector_nulls:
    # The rows of a table share what is learnt from it, so their standard error is too small.
    within: { below_0.05: 0.03, below_0.001: 0.002 }
  detector_replication:
    within: { circakit: 0.005, circakit_over_cosinor: 0.005, circakit_over_moderated_cosinor: 0.005 }
  detector_smallest_p:
    within: { share_found: 0.2 }
    free: [median_p, smallest_p]
  detector_thinned:
    # Only the last row, the mean, has a spread.
    within: { arser: 90, ls: 90, jtk: 90, meta2d: 90, cosinor: 90, circakit: 90, dnn_f: 150, dnn_g: 150 }
  detector_unseen:
    free: [lead]
  geo_times:
    keys: [series, sample]
    within: { time_h: 0.1, low_h: 0.1, high_h: 0.1 }
  learned_networks:
    keys: [network, case, method]
    within: { auc: 0.02, average_precision: 0.03, pointed_rightly: 0.1, pairs_called: 0.02, edges_called: 0.15, called_false: 0.1 }
    free: [note]
  learning_rates:
    keys: [rate]
  liver_clock_genes:
    keys: [symbol]
    repeats_by: q_value
    between: { peak_h: [peak_low_h, peak_high_h] }
    within: { period_h: 0.5, q_value: 0.001 }
    free: [peak_error_h]
  liver_rhythmic_genes:
    keys: [id]
    repeats_by: p_value
    rows_may_differ: 0.01
    between: { peak_h: [peak_low_h, peak_high_h] }
    within: { p_value: 0.001, q_value: 0.005, probability: 0.01 }
    free: [score, period_h, amplitude, mesor]
  period_real:
    keys: [plate, condition]
  period_replicates:
    keys: [wells, method, chosen_by]
    free: [setting]
  period_simulated:
    keys: [plate, method]
    free: [setting]
  scn_controls:
    within: { edges_called: 10, edges_likely: 200, called_across: 1, likely_across: 10, correlated_across: 10 }
  plan_real:
    keys: [study, replicates]
    within: { planned_calls: 100, calls: 10 }
  scn_slices:
    within: { edges_called: 20, edges_likely: 200, median_edge_length: 30 }
  simulation_engines:
    keys: [volume, statistic]
    free: [same_distribution_p]
  synthetic_signals:
    within: { shortest_period_h: 0.5, longest_period_h: 0.5 }
  versus_papers:
    keys: [paper, item, case, method]
    free: [ours, spread, note]
