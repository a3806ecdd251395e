# The orderings and bounds that the docs rest on, where a table's tolerance is wider than the lead.
# Wherever the reference has `of` on one side of `against`, `verify` wants the run's on that side.
# It does the same, unlisted, for any lead that the reference's t-test gives p < 0.01.
#
#   of, against:   a column, or several; `against` may be a number.
#   across, value: the sides are instead rows, named in the column `across`, of the column `value`.
#   where:         only rows with these entries.
#   on_average:    the mean lead over those rows.
#   tie:           a lead this small is level, and may go either way.
#   demo: false    for a claim that the demo is too small to bear on.

afgc_auc:
  - { of: non_edges_below_5_percent, against: [0.05, 0.12], where: { method: afgc }, tie: 0.01, demo: false }
  - { of: lasso-afgc, against: afgc, across: method, value: auc, tie: 0.04 }
afgc_published_cases:
  - { of: afgc, against: [76.23, 86.23], where: { case: ["scale-free, 60 h", "small-world, 60 h"] }, tie: 1 }
afgc_sweeps:
  - { of: auc, against: 0.6, where: { sweep: species }, demo: false }
  - { of: overlaps or groups, against: mean trace, across: method, value: auc, on_average: true, demo: false }
bioclock_error:
  - { of: bio_clock, against: [knn, ridge_40, 1.72] }
bioclock_panels:
  - { of: 8 genes, against: [6 genes, 16 genes], across: panel, value: bio_clock, tie: 0.2 }
bioclock_tissues:
  - { of: [liver, brain, set1, set2, all], against: 2, where: { training: all }, demo: false }
biocycle_auc:
  - { of: [dnn_f, dnn_g], against: [arser, ls, jtk, meta2d], tie: 0.01, demo: false }
biocycle_lead:
  - { of: fair_lead, against: 0, where: { measure: auc }, tie: 0.01, demo: false }
biocycle_missing_replicates:
  - { of: jtk, against: [arser, ls, meta2d, dnn_f, dnn_g], across: method, value: loss, demo: false }
biocycle_significance:
  - { of: false_share, against: 0.05, tie: 0.02, demo: false }
clock_conditions:
  - { of: bio_clock, against: [2.07, 3.07], where: { condition: all }, demo: false }
clock_human:
  - { of: cohort, against: alone, across: mode, value: error_h }
  - { of: coverage, against: 0.85 }
clock_intervals:
  - { of: circakit_cohort, against: circakit, across: method, value: error_h }
  - { of: coverage, against: 0.9 }
clock_left_out:
  - { of: circakit, against: [circakit_cohort, bio_clock, knn, knn_40, ridge_40, timetable], where: { studies: peripheral } }
clock_planted_shifts:
  - { of: [coverage, called_shifted], against: 0.85 }
clock_trained:
  - { of: circakit, against: ridge }
compare_human_splits:
  - { of: [below_0.05, any_call], against: 0.05, demo: false }
  - { of: [shift_covered, ratio_covered], against: 0.85, where: { subject: subject }, demo: false }
compare_nulls:
  - { of: [p_value, amplitude_p_value, peak_p_value, mesor_p_value], against: 0.065, demo: false }
compare_planted:
  - { of: circakit, against: voom, across: method, value: true_calls_at_realised_rate, demo: false }
  - { of: circakit, against: voom, across: method, value: false_discovery_rate, demo: false }
  - { of: false_discovery_rate, against: 0.05, tie: 0.01, demo: false }
compare_simulated:
  - { of: unchanged_below_0.05, against: 0.055, demo: false }
  - { of: false_discoveries, against: 0.05, demo: false }
detector_accuracy:
  - { of: circakit, against: [arser, ls, jtk, meta2d, cosinor, dnn_f, dnn_g], where: { measure: auc }, tie: 0.001, demo: false }
detector_calibration:
  - { of: below_0.05, against: 0.06, where: { method: circakit }, demo: false }
detector_covariates:
  - { of: circakit, against: cosinor with the terms, across: method, value: power, demo: false }
  - { of: false_positives, against: 0.065, where: { method: circakit }, demo: false }
detector_nulls:
  - { of: below_0.05, against: 0.06, demo: false }
detector_replication:
  - { of: [circakit, circakit_p], against: [cosinor, moderated_cosinor], where: { case: mean } }
  - { of: [circakit, circakit_p], against: cosinor, demo: false }
detector_shuffled:
  - { of: circakit, against: 0.055, where: { study: all }, demo: false }
detector_smallest_p:
  - { of: share_found, against: [0.5, 0.95], where: { method: circakit } }
  - { of: median_p, against: 1.0e-8, where: { method: circakit } }
detector_thinned:
  - { of: circakit, against: [arser, ls, jtk, meta2d, cosinor], where: { thinning: mean } }
detector_unseen:
  - { of: lead, against: 0, where: { nulls: "paper's" }, on_average: true }
geo_stated_times:
  - { of: coverage, against: 0.85, where: { series: all } }
learned_networks:
  - { of: learned, against: [correlation, afgc], across: method, value: auc, tie: 0.005, demo: false }
  - { of: learned, against: [correlation, afgc], across: method, value: auc, where: { case: every 30 min }, on_average: true }
  - { of: called_false, against: 0.1, where: { method: learned }, demo: false }
  - { of: called_false, against: 0.1, where: { method: afgc, case: "5 days, every 1 min, no noise" }, demo: false }
  - { of: pairs_called, against: 0.001, where: { method: learned, case: ["uncoupled, bleaching", "uncoupled, one light cycle"] }, demo: false }
learning_rates:
  - { of: 0.1, against: 0.01, across: rate, value: loss }
liver_clock_genes:
  - { of: q_value, against: 1.0e-5 }
  - { of: peak_error_h, against: 1.5, demo: false }
model_parts:
  - { of: nothing, against: [moderate_variances, latent_factors], across: without, value: replication, demo: false }
period_replicates:
  - { of: above_ours_h, against: 0, tie: 0.05 }
period_simulated:
  - { of: circakit, against: [pyboat, damped_cosine], across: method, value: period_error_h, demo: false }
  - { of: flat_called, against: 0.055, demo: false }
plan_real:
  - { of: planned_calls, against: calls, demo: false }
sample_checks:
  - { of: share, against: [0.1, 0.7] }
scn_controls:
  - { of: before TTX, against: during TTX, across: stretch, value: edges_likely, tie: 10 }
  - { of: [edges_called, called_across, likely_across], against: 0.5, demo: false }
scn_slices:
  - { of: median_edge_length, against: median_distance, demo: false }
  - { of: edges_called, against: 0.5, demo: false }
simulation_engines:
  - { of: same_distribution_p, against: 1.0e-4 }
versus_counts:
  - { of: reproduced, against: missed, tie: 4, demo: false }
versus_variants:
  - { of: gained, against: lost, tie: 4, demo: false }
