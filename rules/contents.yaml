# Every table and figure of a run, in the order of index.html.
# `needs` names the real data behind a result (see `obstacles` in common.smk).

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
  caption: Three days of one Gillespie simulation.

- stage: &training 3. Training
  file: tables/learning_rates.tsv
  caption: The classifier's final cross-entropy on validation signals, for the two rates that the paper gives.
- stage: *training
  file: figures/learning_curves.png
  caption: The same during training, with one standard error.

- stage: &benchmarks 4. Benchmarks
  file: tables/biocycle_auc.tsv
  caption: >-
    AUC (Table 1): the mean and standard error over 10 splits of the test set, and a paired t-test
    of the better network against the best baseline.
- stage: *benchmarks
  file: figures/biocycle_roc.png
  caption: ROC curves on each test set (Figure 6).
- stage: *benchmarks
  file: tables/biocycle_period.tsv
  caption: R² of the period (Table 3).
- stage: *benchmarks
  file: tables/biocycle_lag.tsv
  caption: R² of the lag, which is the time of the first peak (Table 4).
- stage: *benchmarks
  file: tables/biocycle_amplitude.tsv
  caption: R² of the amplitude (Table 5).
- stage: *benchmarks
  file: tables/bioclock_error.tsv
  needs: clock
  caption: >-
    Mean absolute error in hours on real mouse samples that were not trained on. The paper's random
    split is tested over 10 subsets; left-out studies are weighted equally, and tested over studies.
- stage: *benchmarks
  file: tables/bioclock_error_by_study.tsv
  needs: clock
  caption: Mean absolute error in hours on each study, when it is left out of training.
- stage: *benchmarks
  file: figures/bioclock_predictions.png
  needs: clock
  caption: BIO_CLOCK's times for samples that it was not trained on.

- stage: &real 5. Real data
  file: tables/liver_rhythmic_genes.tsv
  needs: liver
  caption: Rows of zhang2014's liver with q < 0.05 by BIO_CYCLE, most rhythmic first. Amplitudes are log2.
- stage: *real
  file: tables/liver_clock_genes.tsv
  needs: liver
  caption: Four clock genes beside their known peak times. The array measures Arntl twice.
- stage: *real
  file: figures/liver_rhythms.png
  needs: liver
  caption: Those four genes, and the p-values and peak times of the whole liver table.
- stage: *real
  file: tables/geo_times.tsv
  needs: geo
  caption: BIO_CLOCK's time for each sample of the GEO series in the config.
- stage: *real
  file: figures/geo_times.png
  needs: geo
  caption: The same times. The interval holds 90% of the errors on studies left out of training.

- stage: &networks 6. Network inference
  file: tables/afgc_auc.tsv
  caption: AUC and average precision against the true edges, with standard deviations over runs.
- stage: *networks
  file: tables/afgc_p_values.tsv
  caption: AFGC's p-value for each pair of the 3- and 4-cell networks, over runs (Tables 1 and 2).
- stage: *networks
  file: figures/afgc_roc.png
  caption: ROC curves, averaged over runs.
