# Every table and figure of a run, in the order of index.html.
# `needs` names the real data behind a result (see `why_unavailable` in common.smk).
# `pyboat` marks a result that needs that package.
# `published` marks a table that versus_papers reads, and `headline` a figure that `make ship` keeps.
# It also keeps the papers' figures, which are in research/papers/exhibits.yaml with their captions.

- stage: &papers Against the papers
  file: tables/versus_papers.tsv
  caption: >-
    Each published number beside ours, with our standard error. A miss has a reason only where there
    is evidence for it. Its kind is a result, a t-test's verdict, a number that a setting was fitted to
    (matched), or one from other data than the paper's.
- stage: *papers
  file: tables/versus_counts.tsv
  caption: How many numbers of each kind reproduce.
- stage: *papers
  file: tables/versus_variants.tsv
  caption: >-
    The published numbers that each variant would bring within tolerance (gained) or put outside it
    (lost). Only the numbers that no setting was fitted to are counted.

- stage: &signals 1. Synthetic signals
  file: tables/synthetic_signals.tsv
  caption: The kinds of signal in each test set.
- stage: *signals
  file: figures/signals_form.png
  caption: BioCycle_Form at a signal-to-noise ratio of 5. Green is periodic and red is not; dots are replicates.
- stage: *signals
  file: figures/signals_gauss.png
  caption: BioCycle_Gauss. Green is periodic and red is not; dots are replicates.

- stage: &cells 2. Simulated cells
  file: tables/simulations.tsv
  caption: >-
    Means and standard deviations over runs. step_noise is the standard deviation of one-minute
    changes in mRNA; synchrony is the variance of the mean trace over that of single cells.
- stage: *cells
  file: figures/cell_traces.png
  caption: Three days of one Gillespie simulation (Figure 2 of the AFGC paper).
- stage: *cells
  file: tables/simulation_engines.tsv
  caption: >-
    The numba engine against GillesPy2 on one day of three cells, in concentrations, with a
    Kolmogorov-Smirnov test. Both near the ODE as the volume grows.
- stage: *cells
  file: figures/network_diagrams.png
  caption: The paper's networks (Figures 9 to 11 and 13).
- stage: *cells
  file: figures/afgc_figure_1.png
  caption: Coupled and uncoupled cells (Figure 1 of the AFGC paper).
- stage: *cells
  file: figures/afgc_figure_3.png
  caption: One rise, and its differences (Figure 3 of the AFGC paper).
- stage: *cells
  file: figures/afgc_figure_4.png
  caption: Autocorrelations (Figure 4 of the AFGC paper).
- stage: *cells
  file: figures/afgc_figure_5.png
  caption: The distribution of changes in mRNA (Figure 5 of the AFGC paper).
- stage: *cells
  file: figures/afgc_figure_8.png
  caption: Cross-correlations (Figure 8 of the AFGC paper).

- stage: &training 3. Training
  file: tables/learning_rates.tsv
  caption: The classifier's final cross-entropy on validation signals, for the two rates that the paper gives.
- stage: *training
  file: figures/learning_curves.png
  caption: The same during training, with one standard error.

- stage: &biocycle "4. Benchmarks: BIO_CYCLE"
  file: tables/biocycle_auc.tsv
  published: true
  caption: >-
    AUC (Table 1): the mean and standard error over 10 splits of the test set, and a paired t-test
    of the better network against the best baseline. Here and in Tables 2 to 5, the baselines are run
    as the paper ran them.
- stage: *biocycle
  file: tables/biocycle_lead.tsv
  caption: >-
    The better network's lead over the best baseline in each measure: as the paper ran them, and
    (fair_lead) once they may also have their best settings, and cosinor joins them.
- stage: *biocycle
  file: figures/biocycle_roc.png
  caption: ROC curves on BioCycle_Form (Figure 6).
- stage: *biocycle
  file: figures/biocycle_snr.png
  caption: AUC against the signal-to-noise ratio (Figure 7).
- stage: *biocycle
  file: figures/biocycle_accuracy.png
  caption: Accuracy at each p-value cut-off (Figure 8). The dotted line is p = 0.05.
- stage: *biocycle
  file: figures/biocycle_missing_replicates.png
  caption: AUC as replicates go missing (Figure 9).
- stage: *biocycle
  file: tables/biocycle_missing_replicates.tsv
  caption: The same numbers, with 0, 1 and 2 of 3 replicates missing, and the loss from first to last.
- stage: *biocycle
  file: figures/biocycle_p_values.png
  caption: p-values of periodic and aperiodic signals. The dotted line is the uniform distribution.
- stage: *biocycle
  file: tables/biocycle_significance.tsv
  caption: The false share of the networks' calls at q < 0.05, and their posterior probabilities (PPPE) against the truth.
- stage: *biocycle
  file: tables/biocycle_period.tsv
  published: true
  caption: R² of the period (Table 3).
- stage: *biocycle
  file: tables/biocycle_lag.tsv
  published: true
  caption: R² of the lag, which is the time of the first peak (Table 4).
- stage: *biocycle
  file: tables/biocycle_lag_error.tsv
  caption: The lag's mean circular error in hours, which does not count 23.9 h as far from 0.1 h. The baselines have their best settings.
- stage: *biocycle
  file: tables/biocycle_amplitude.tsv
  published: true
  caption: R² of the amplitude (Table 5).
- stage: *biocycle
  file: tables/biocycle_variants.tsv
  published: true
  caption: >-
    How far Tables 1 and 3 to 5 move under readings that depart from the paper's text, on small
    sets with the same random draws. The networks are not trained again.
- stage: *biocycle
  file: tables/biocycle_harmonics.tsv
  caption: The same measures for periods near 12 h and 8 h.
- stage: *biocycle
  file: tables/biocycle_learners.tsv
  caption: AUC of nearest neighbours and a Gaussian-process classifier, given the networks' inputs.
- stage: *biocycle
  file: tables/biocycle_limit.tsv
  caption: AUC of the likelihood ratio under the generator's own priors, which no detector can pass.
- stage: *biocycle
  file: figures/signals_real.png
  needs: labelled
  caption: Series of BioCycle_Real, drawn at random (Figure 4). Green is a clock gene, and red is aperiodic.
- stage: *biocycle
  file: tables/biocycle_real_sizes.tsv
  needs: labelled
  published: true
  caption: The series that each data set gives to BioCycle_Real.
- stage: *biocycle
  file: tables/biocycle_real.tsv
  needs: labelled
  published: true
  caption: AUC on BioCycle_Real (Table 2). ARSER, Lomb-Scargle and JTK_CYCLE chose its negatives, which favours them.
- stage: *biocycle
  file: tables/biocycle_wu_labels.tsv
  needs: labelled
  caption: AUC on Wu 2012's liver genes, with 95% bootstrap intervals.

- stage: &detector "4. Benchmarks: circakit detect"
  file: tables/detector_accuracy.tsv
  caption: >-
    Our one network (circakit) on the paper's test sets: AUC, mean absolute errors, and the share of
    90% peak intervals that cover the truth.
- stage: *detector
  file: tables/detector_unseen.tsv
  caption: >-
    AUC on designs and waveforms left out of training, against the paper's aperiodic signals and
    against flat noise alone. lead is ours less the best baseline's.
- stage: *detector
  file: tables/detector_calibration.tsv
  caption: The share of nulls with p below 0.05 and 0.001, with and without 12% of the values missing.
- stage: *detector
  file: tables/detector_nulls.tsv
  caption: >-
    The share of rows with no circadian rhythm that circakit detect gives p below 0.05 and 0.001: in
    a table of their own, among noise and rhythms, and in tables of 25 rows.
- stage: *detector
  file: tables/detector_covariates.tsv
  caption: Power and false positives at p < 0.05 when subjects or sexes differ in level.
- stage: *detector
  file: tables/detector_smallest_p.tsv
  caption: p-values of a cosine five times the noise, and how often it reaches q < 0.05 alone among 20,000 genes.
- stage: *detector
  file: tables/detector_thinned.tsv
  needs: labelled
  caption: >-
    hughes2009 thinned to every 4 h: genes recovered, of those with cosinor q < 0.01 on the other
    36 hours, at a cut-off that passes 1% of time-shuffled rows.
- stage: *detector
  file: tables/sample_checks.tsv
  needs: labelled
  caption: >-
    The sample checks on real time courses: the share of two swapped samples that are named, alone
    or beside a second swap; the share of samples that are ok though swapped with one 8 h or more
    away, or though their best time is that far; and the share of courses with a sample named before
    any swap.

- stage: &compare "4. Benchmarks: circakit compare"
  file: tables/compare_simulated.tsv
  caption: >-
    circakit compare on simulated studies: false positives, right classes and the coverage of 90%
    intervals. The last measure is what comparing two lists of rhythmic genes gets wrong.
- stage: *compare
  file: tables/compare_nulls.tsv
  caption: The share of each test's p-values under 0.05 where subjects differ or noise is shared, and nothing changes.
- stage: *compare
  file: tables/compare_planted.tsv
  needs: planted
  caption: >-
    Changes planted in half of a real study's replicates, as found by circakit and by compareRhythms'
    procedure with voom. The last three measures are from the same splits with nothing planted.
- stage: *compare
  file: tables/compare_designs.tsv
  needs: designs
  caption: A Nampt knock-out in two fats, and a crossover of two feeding regimes in human muscle.
- stage: *compare
  file: figures/changes_in_fat.png
  needs: designs
  caption: What that knock-out does to the rhythms of each fat.
- stage: *compare
  file: tables/compare_human_splits.tsv
  needs: designs
  caption: Ten healthy people split into two groups, with and without their labels as subjects.
- stage: *compare
  file: tables/plan_real.tsv
  needs: planted
  caption: The rhythms that circakit plan expects from a pilot, and those found in the other half and in the whole study.

- stage: &replication "4. Benchmarks: replication"
  file: tables/detector_replication.tsv
  needs: replication
  caption: >-
    Average precision of each method's ranking in one real study, against the rhythms that a cosinor
    finds in others. circakit is detect's score, and circakit_p its p-value.
- stage: *replication
  file: tables/detector_shuffled.tsv
  needs: replication
  caption: The share of p-values below 0.05 in real liver studies whose times are shuffled.
- stage: *replication
  file: tables/model_parts.tsv
  needs: replication
  caption: Replication, false positives and power, with each part of the model turned off in turn.

- stage: &pathways "4. Benchmarks: pathways"
  file: tables/pathways_calibration.tsv
  needs: pathways
  caption: >-
    The share of Reactome's sets with p < 0.05 in real liver studies: with the times shuffled, with
    the rhythms dealt to random genes, and among planted sets. rhythm and enrichment are the two
    tests of pathways; psea is Kuiper's test of the rhythmic genes' peaks.
- stage: *pathways
  file: tables/pathways_agreement.tsv
  needs: pathways
  caption: How far apart two liver studies put the peaks of the sets that both find rhythmic.

- stage: &clock "4. Benchmarks: time stamps"
  file: tables/bioclock_error.tsv
  needs: clock
  caption: >-
    BIO_CLOCK's mean absolute error in hours on real mouse samples that it was not trained on, by the
    paper's random split, with a t-test over 10 subsets against the best other learner.
- stage: *clock
  file: tables/bioclock_architectures.tsv
  needs: clock
  caption: The architecture search, by 5-fold cross-validation inside the training samples.
- stage: *clock
  file: tables/bioclock_tissues.tsv
  needs: clock
  published: true
  caption: The error when training on one group of tissues (rows) and testing on another (Table 6).
- stage: *clock
  file: tables/bioclock_panels.tsv
  needs: clock
  published: true
  caption: The error with 6, 8 and 16 genes.
- stage: *clock
  file: tables/clock_left_out.tsv
  needs: clock
  caption: >-
    The error on a study left out of training, which is every user's case. Studies count equally, and
    our model is chosen and calibrated without the left-out study.
- stage: *clock
  file: tables/clock_by_study.tsv
  needs: clock
  caption: The same for each study, with the candidate that the other studies chose.
- stage: *clock
  file: figures/clock_predictions.png
  headline: true
  needs: clock
  caption: Predicted against true times of samples that were not trained on.
- stage: *clock
  file: tables/clock_intervals.tsv
  needs: clock
  caption: Our error, and how often our 90% intervals cover, on left-out studies, without and with the SCN.
- stage: *clock
  file: tables/clock_candidates.tsv
  needs: clock
  caption: Each candidate model's error on left-out peripheral studies, without nesting.
- stage: *clock
  file: tables/clock_conditions.tsv
  needs: clock
  published: true
  caption: >-
    The gap between predicted and true times in perturbed mice. BIO_CLOCK has seen the same study's
    controls, as in the paper; our model has not.
- stage: *clock
  file: tables/clock_new_studies.tsv
  needs: clock
  caption: The added studies' controls, read by the clock that the other studies train.
- stage: *clock
  file: tables/clock_knockouts.tsv
  needs: clock
  caption: Single knock-out samples that get an ok time, with their study left out.
- stage: *clock
  file: tables/clock_groups.tsv
  needs: clock
  caption: The verdict, shift and strength of each treated time course, with its study left out.
- stage: *clock
  file: tables/clock_verdicts.tsv
  needs: clock
  caption: How many groups of each kind get each verdict. Controls are set against other controls.
- stage: *clock
  file: tables/clock_planted_shifts.tsv
  needs: clock
  caption: How well a shift of 3 h between two sets of real controls is measured.
- stage: *clock
  file: tables/clock_trained.tsv
  needs: trained
  caption: The error of `circakit train` on subjects or samples left out, beside a ridge regression's.
- stage: *clock
  file: tables/clock_trained_transfer.tsv
  needs: trained
  caption: Clocks trained on one liver study and read on the others, sample by sample and as a cohort.
- stage: *clock
  file: tables/clock_human.tsv
  needs: clock
  caption: The human clock on each study, when the others set its offset and its intervals.
- stage: *clock
  file: tables/clock_coverage.tsv
  needs: clock
  caption: How many times are ok, and how many of those are covered, with each study and each tissue left out.
- stage: *clock
  file: tables/clock_refusals.tsv
  needs: clock
  caption: How many cohorts of each kind are refused, for spanning too little of the day or showing no clock.
- stage: *clock
  file: tables/clock_orderings.tsv
  needs: clock
  caption: The error of `clock --cohort` on human studies, beside PCA's and the autoencoder's at their best rotation.
- stage: *clock
  file: tables/untimed_calls.tsv
  needs: untimed
  caption: False calls and power of `detect --untimed` and of the usual practice, on rhythms planted in real noise.

- stage: &real 5. Real data
  file: tables/liver_rhythmic_genes.tsv
  needs: liver
  caption: Rows of zhang2014's liver with q < 0.05, most rhythmic first. Amplitudes are log2.
- stage: *real
  file: tables/liver_clock_genes.tsv
  needs: liver
  caption: Four clock genes beside their known peak times. The array measures Arntl twice.
- stage: *real
  file: figures/liver_rhythms.png
  headline: true
  needs: liver
  caption: Those four genes, and the p-values and peak times of the whole liver table.
- stage: *real
  file: tables/compare_real.tsv
  needs: compared
  caption: Liver genes in each class of change, beside those on only one condition's list of rhythmic genes.
- stage: *real
  file: figures/compare_quagliarini2019.png
  needs: compared
  caption: Clock genes on normal chow (NC) and on a high-fat diet (HFD), from raw counts.
- stage: *real
  file: comparisons/quagliarini2019.html
  needs: compared
  caption: The report of that comparison.
- stage: *real
  file: figures/compare_cho2012.png
  headline: true
  needs: compared
  caption: Clock genes with and without both Rev-erb genes.
- stage: *real
  file: comparisons/cho2012.html
  needs: compared
  caption: The report of that comparison.
- stage: *real
  file: tables/geo_times.tsv
  needs: geo
  caption: Our time for each sample of the GEO series in the config.
- stage: *real
  file: figures/geo_times.png
  needs: geo
  caption: The same times, with their 90% intervals.
- stage: *real
  file: tables/geo_stated_times.tsv
  needs: timed
  caption: Our times against the ZT or CT in GEO's records, for the controls of three series that the clock never saw.
- stage: *real
  file: figures/geo_stated_times.png
  needs: timed
  caption: The same samples, each at our time against its stated one.

- stage: &networks 6. Network inference
  file: tables/afgc_auc.tsv
  caption: AUC and average precision against the true edges, with standard deviations over runs.
- stage: *networks
  file: tables/afgc_p_values.tsv
  caption: AFGC's p-value for each pair of the 3- and 4-cell networks, over runs (Tables 1 and 2).
- stage: *networks
  file: figures/afgc_roc.png
  caption: ROC curves of every network and length, averaged over runs.
- stage: *networks
  file: figures/afgc_figure_6.png
  caption: ROC curves as the hours grow (Figure 6 of the AFGC paper).
- stage: *networks
  file: figures/afgc_figure_7.png
  caption: AUC against the hours observed (Figure 7 of the AFGC paper).
- stage: *networks
  file: figures/afgc_figure_12.png
  caption: The dual chain's ROC curves (Figure 12 of the AFGC paper).
- stage: *networks
  file: figures/afgc_figure_14.png
  caption: ROC curves with and without the LASSO (Figure 14 of the AFGC paper).
- stage: *networks
  file: figures/afgc_figure_15.png
  caption: AUC against the interval between frames (Figure 15 of the AFGC paper).
- stage: *networks
  file: figures/afgc_figure_16.png
  caption: AUC against measurement noise (Figure 16 of the AFGC paper).
- stage: *networks
  file: figures/afgc_figure_17.png
  caption: AUC against the coupling (Figure 17 of the AFGC paper).
- stage: *networks
  file: figures/afgc_sweeps.png
  caption: AUC from protein traces, and for cells out of phase, with standard deviations over runs.
- stage: *networks
  file: tables/afgc_sweeps.tsv
  caption: The numbers behind it and Figures 7 and 15 to 17. Species 0 is mRNA, and 1 and 2 are the cytoplasmic and nuclear protein.
- stage: *networks
  file: tables/afgc_published_cases.tsv
  published: true
  caption: AUCs in per cent, with standard errors, under the paper's names for them.
- stage: *networks
  file: tables/learned_networks.tsv
  caption: >-
    Networks left out of training, as means and standard deviations over runs. Unless the case says
    otherwise, mRNA is recorded for 14 days, every 30 min, with noise of SD 0.5 molecules. Luciferase
    has 3,000 molecules and 2% photon noise, or 10,000 and 1% if bright. Calls are at a stated 10%.
    The note gives correlation's best setting, or why AFGC cannot run.
- stage: *networks
  file: tables/scn_controls.tsv
  needs: slices
  caption: >-
    Real controls, on stretches of equal length. TTX uncouples the cells, so edges should vanish
    under it. A likely edge has a probability over a half. An edge across two slices is false; the
    last column counts those among as many of the best-correlated pairs as there are likely edges.
- stage: *networks
  file: tables/scn_slices.tsv
  needs: slices
  caption: >-
    Edges in two real SCN slices, whose networks are not known. A likely edge has a probability over
    a half, and the lengths are of those.
- stage: *networks
  file: figures/scn_slices.png
  needs: slices
  caption: The likely edges, on the cells' positions.

- stage: &periods 7. Periods
  file: tables/period_simulated.tsv
  pyboat: true
  caption: >-
    Simulated plates, with standard errors over wells. Errors and the coverage of 90% intervals are
    over the rhythmic wells that were found. The rivals have their best settings.
- stage: *periods
  file: tables/period_real.tsv
  pyboat: true
  needs: plates
  caption: Periods on real plates, and of BioDare2's reference signals beside its own FFT-NLLS.
- stage: *periods
  file: tables/period_replicates.tsv
  pyboat: true
  needs: plates
  caption: >-
    The pooled SD of replicates' periods. Each rival has the setting that is most accurate on the
    simulated plate, and the one that gives these very wells the least SD.
