# Each paper's tables and data figures, in its own order and under its own numbers.
# `image` is a run's figure. `item` names published numbers in published.yaml, if `number` does not.
# `lead` is the measure in biocycle_lead.tsv that goes beside a table. `ours` names a function in
# exhibits.py, for a table that has no published numbers. The captions are our own.

labels:
  arser: ARS
  ls: LS
  jtk: JTK
  meta2d: MC
  dnn_f: DNN_F
  dnn_g: DNN_G
  t_test_p: t-test
  bio_clock: Error (h)
  afgc: AFGC
  lasso-afgc: LASSO AFGC
  liver: Liver
  brain: Brain
  set1: Set1
  set2: Set2
  all: All
  periodic: Periodic
  aperiodic: Aperiodic
# The start of a test set's name. The paper writes form_24_4 as BC_F (24_4).
sources: { form: BC_F, gauss: BC_G, real: BC_R, arser: ARS, jtk: JTK }

papers:
  - name: BIO_CYCLE
    title: BIO_CYCLE and BIO_CLOCK
    about: >-
      Agostinelli and others, "What time is it? Deep learning approaches for circadian rhythms",
      Bioinformatics, 2016. ARS is ARSER, LS Lomb-Scargle, JTK JTK_CYCLE, and MC MetaCycle. DNN_F and
      DNN_G are the networks trained on formulas (BC_F) and on Gaussian processes (BC_G). A design
      such as 48_4 is 48 h with a sample every 4, and U is uneven. Figures 1 and 5 are diagrams.
    exhibits:
      - number: Figure 2
        image: figures/signals_form.png
        caption: The kinds of signal in BioCycle_Form, at the least noise. Green is periodic, and red is not.
      - number: Figure 3
        image: figures/signals_gauss.png
        caption: Signals of BioCycle_Gauss. Green is periodic, and red is not.
      - number: Section 2.1.2
        caption: The series in BioCycle_Real.
      - number: Figure 4
        image: figures/signals_real.png
        caption: Series of BioCycle_Real. Green is a clock gene, and red is aperiodic.
      - number: Table 1
        lead: auc
        caption: The area under the ROC curve (AUC), for telling periodic from aperiodic signals.
      - number: Figure 6
        image: figures/biocycle_roc.png
        caption: ROC curves on BioCycle_Form.
      - number: Figure 7
        image: figures/biocycle_snr.png
        caption: AUC against the signal-to-noise ratio, on BioCycle_Form.
      - number: Table 2
        caption: AUC on real series.
      - number: Figure 8
        image: figures/biocycle_accuracy.png
        caption: Accuracy at each cut-off for the p-value, on BioCycle_Form. The dotted line is 0.05.
      - number: Table 3
        lead: period_r2
        caption: R² of the estimated period.
      - number: Table 4
        lead: lag_r2
        caption: R² of the lag, which is the time of a peak. LS and MC give none on 24_6, as in the paper.
      - number: Table 5
        lead: amplitude_r2
        caption: R² of the amplitude.
      - number: Figure 9
        image: figures/biocycle_missing_replicates.png
        ours: missing_replicates
        caption: >-
          AUC as replicates go missing. The paper gives no numbers, but says that JTK_CYCLE loses far
          more than the other methods do.
      - number: Table 6
        caption: >-
          BIO_CLOCK's mean absolute error in hours, when it is trained on one group of tissues (rows)
          and tested on another (columns).
      - number: Section 4.4.1
        caption: BIO_CLOCK's error with fewer genes.
      - number: Section 4.4.3
        caption: Its error on mice that were treated, or that lack a gene.

  - name: AFGC
    title: Adaptive Frequency Granger Causality (AFGC)
    about: >-
      Pourzanjani, Herzog and Petzold, "On the inference of functional circadian networks using
      Granger causality", PLoS ONE, 2015. Hours are those of rising mRNA, which is all that AFGC
      uses. The paper's numbers are from one run, and ours are means over several.
    exhibits:
      - number: Figure 1
        image: figures/afgc_figure_1.png
        caption: Three cells in synchrony, and three that have drifted apart.
      - number: Figure 2
        image: figures/cell_traces.png
        caption: Three days of one Gillespie simulation.
      - number: Figure 3
        image: figures/afgc_figure_3.png
        caption: One rise of mRNA, which is stationary once it is differenced.
      - number: Figure 4
        image: figures/afgc_figure_4.png
        caption: The autocorrelation of a whole trace, and of its differenced rises.
      - number: Figure 5
        image: figures/afgc_figure_5.png
        caption: The changes in mRNA during rises, beside a normal density.
      - number: Figure 6
        item: Figure 6, AUC (%)
        image: figures/afgc_figure_6.png
        caption: >-
          ROC curves of the 20-cell network as the hours grow. The table has the one AUC, in per cent,
          that the paper gives otherwise in its text.
      - number: Figure 7
        image: figures/afgc_figure_7.png
        caption: AUC against the hours observed, with standard deviations over runs.
      - number: Figure 8
        image: figures/afgc_figure_8.png
        caption: Cross-correlations in the chain of three cells. The grey band is chance.
      - number: Figures 9 to 11 and 13
        image: figures/network_diagrams.png
        caption: The networks. The paper does not give the edges of the larger ones.
      - number: Table 1
        ours: chain_p_values
        caption: >-
          The median over runs of AFGC's p-value, from each cell (rows) to each other (columns). Our
          copy of the paper lacks its numbers, so none is compared.
      - number: Table 2
        ours: bypass_p_values
        caption: The same for the four cells with a bypass.
      - number: Figure 12
        image: figures/afgc_figure_12.png
        caption: ROC curves of the dual chain of 10 cells.
      - number: Figure 14
        image: figures/afgc_figure_14.png
        caption: ROC curves of the 20-cell network, with and without the group LASSO.
      - number: Results
        item: AUC (%)
        caption: The AUCs in the paper's text and captions, in per cent.
      - number: Figure 15
        image: figures/afgc_figure_15.png
        caption: AUC against the interval between frames, for the same number of frames.
      - number: Figure 16
        image: figures/afgc_figure_16.png
        caption: AUC against measurement noise.
      - number: Figure 17
        image: figures/afgc_figure_17.png
        caption: AUC against the strength of the coupling.
