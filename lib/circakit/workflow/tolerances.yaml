# How `verify` compares each table with the reference's.
#
# Rows are matched by `keys`: by default, the columns of text. Rows that share them are matched in
# order of `repeats_by`. A number with an _se or _sd column beside it is held to that spread. Any
# other number must agree to 2%, unless it is listed here:
#   between: it may move by the width of this interval;
#   share:   it may move by this share of itself, whatever its spread. That suits a spread between
#            studies or wells, which says nothing of a rerun;
#   within:  it may move by this much more, as when a spread from two or three runs is itself noisy;
#   free:    it is not compared, being a function of numbers that are, or a single random draw.
#
# Where a tolerance is wider than a lead that the docs state, claims.yaml holds the lead itself.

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
  biocycle_variants:
    # A change of almost nothing has no row.
    rows_may_differ: 0.3
    within: { change: 0.01 }
  biocycle_wu_labels:
    between: { auc: [auc_low, auc_high] }
  clock_by_study:
    keys: [study]
    within: { bio_clock: 1.5, knn: 0.2, knn_40: 0.2, tree: 0.5 }
    free: [autoencoder]
  clock_coverage:
    within: { ok: 1, covered: 1 }
  clock_groups:
    keys: [study, tissue, design, condition]
    within: { shift_h: 0.1, shift_low_h: 0.1, shift_high_h: 0.1 }
  clock_human:
    share: { error_h: 0.1 }
  clock_intervals:
    share: { error_h: 0.1, coverage: 0.03 }
  clock_new_studies:
    share: { error_h: 0.1 }
  clock_orderings:
    free: [autoencoder]
  clock_planted_shifts:
    share: { error_h: 0.2 }
  clock_trained:
    share: { circakit: 0.1, ridge: 0.1 }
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
  pathways_agreement:
    # Sets overlap, so dozens can cross the cut-off together.
    share: { sets: 0.3 }
    within: { sets: 10, median_gap_h: 0.5, within_3_h: 0.15 }
  pathways_calibration:
    within: { rhythm: 0.02, enrichment: 0.02, psea_even: 0.02, psea_background: 0.02, mean_cosinor: 0.02 }
  detector_replication:
    within:
      circakit: 0.005
      circakit_over_cosinor: 0.005
      circakit_over_moderated_cosinor: 0.005
      circakit_p_over_cosinor: 0.001
      circakit_p_over_moderated_cosinor: 0.001
  detector_smallest_p:
    within: { share_found: 0.2 }
    free: [median_p, smallest_p]
  detector_thinned:
    # A few shuffled rows set each cut-off, so the counts of trained methods jump.
    share: { arser: 0.05, ls: 0.02, jtk: 0.02, meta2d: 0.05, cosinor: 0.02, circakit: 0.05, dnn_f: 0.2, dnn_g: 0.2 }
    within: { arser: 5, ls: 2, jtk: 2, meta2d: 5, cosinor: 2, circakit: 6, dnn_f: 12, dnn_g: 12 }
  detector_unseen:
    free: [lead]
  geo_stated_times:
    share: { error_h: 0.1 }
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
  model_parts:
    # These rest on the trained network, or on a few planted changes near the threshold.
    within: { replication: 0.005, waveform_auc: 0.01, changes_found: 3, changes_at_realised_rate: 10, changes_false: 0.02 }
  period_real:
    keys: [plate, condition]
    share: { period_h: 0.01 }
  period_replicates:
    keys: [wells, method, chosen_by]
    free: [setting]
  period_simulated:
    keys: [plate, method]
    free: [setting]
  plan_real:
    keys: [study, replicates]
    within: { planned_calls: 100, calls: 10 }
  scn_controls:
    share: { edges_called: 0.3, edges_likely: 0.3 }
    within: { edges_called: 3, edges_likely: 8, called_across: 1, likely_across: 5, correlated_across: 5 }
  scn_slices:
    share: { edges_called: 0.3, edges_likely: 0.3 }
    within: { edges_called: 3, edges_likely: 8, median_edge_length: 30 }
  simulation_engines:
    keys: [volume, statistic]
    free: [same_distribution_p]
  synthetic_signals:
    within: { shortest_period_h: 0.5, longest_period_h: 0.5 }
  versus_counts:
    # Numbers near the limit of agreement can cross it.
    within: { reproduced: 5, missed: 5, unexplained: 8 }
  versus_papers:
    keys: [paper, item, case, method]
    free: [ours, spread, note]
  versus_variants:
    within: { reproduced: 5, gained: 5, lost: 5 }
