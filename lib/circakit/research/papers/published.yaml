# The papers' numbers. `table` names ours, whose first column holds the case and whose other
# columns are the methods. A number reproduces if ours is within `tolerance`.
# `our_cases` gives our name for a case, where it differs. `no_comparison` says why we have no number.
# `matched` is a pattern of "case method" for the numbers that a setting of ours was fitted to.
# `other_data` says how our data differ from the paper's. Such an item's numbers are counted apart.
# Any other reason for a miss is worked out from the run's tables, in reasons.py.

- paper: BIO_CYCLE
  item: Table 1
  table: biocycle_auc
  matched: "^(form_(24|48)_4 (arser|ls|jtk|meta2d)|jtk_.*|gauss_.* (ls|jtk))$"
  tolerance: 0.03
  methods: &detectors [arser, ls, jtk, meta2d, dnn_f, dnn_g, t_test_p]
  published:
    form_24_4: [0.85, 0.86, 0.87, 0.87, 0.92, 0.91, 0]
    form_24_6: [0.72, 0.81, 0.76, 0.81, 0.85, 0.84, 0]
    form_48_4: [0.94, 0.95, 0.95, 0.95, 0.97, 0.96, 0.000003]
    form_48_8: [0.83, 0.86, 0.78, 0.86, 0.89, 0.89, 0.000001]
    form_24_U: [0.80, 0.84, 0.85, 0.84, 0.89, 0.88, 0]
    form_48_U: [0.89, 0.92, 0.83, 0.92, 0.94, 0.93, 0]
    gauss_24_4: [0.85, 0.89, 0.89, 0.89, 0.92, 0.94, 0]
    gauss_24_6: [0.73, 0.85, 0.78, 0.85, 0.88, 0.89, 0.000001]
    gauss_48_4: [0.96, 0.95, 0.95, 0.96, 0.97, 0.97, 0.0005]
    gauss_48_8: [0.90, 0.91, 0.80, 0.92, 0.93, 0.93, 0.000002]
    gauss_24_U: [0.84, 0.89, 0.88, 0.89, 0.91, 0.92, 0]
    gauss_48_U: [0.93, 0.94, 0.85, 0.94, 0.95, 0.96, 0.000002]
    arser_44_4: [0.99, 0.98, 0.97, 0.99, 0.99, 0.99, 0]
    jtk_48_1: [1.00, 1.00, 1.00, 1.00, 1.00, 1.00, 0.2]
    jtk_48_4: [0.96, 0.97, 0.98, 0.98, 0.98, 0.97, 1]

- paper: BIO_CYCLE
  item: Table 2
  table: biocycle_real
  tolerance: 0.03
  methods: *detectors
  published:
    real_24_4: [0.97, 0.97, 0.89, 0.97, 0.97, 0.97, 0.7]
    real_48_1: [0.96, 0.94, 0.91, 0.98, 0.98, 0.97, 0.5]
    real_48_2: [0.98, 0.97, 0.95, 0.96, 0.94, 0.95, 0.3]
  our_cases: { real_24_4: real_20_4, real_48_1: real_47_1, real_48_2: real_46_2 }
  other_data: &other_studies >-
    the paper's 36 data sets are not available, and it weeded both classes by eye. Ours are other
    studies, labelled by rule.

- paper: BIO_CYCLE
  item: Table 3
  table: biocycle_period
  matched: &fitted "^(form_(24|48)_4 (arser|ls|jtk|meta2d)|jtk_.*)$"
  tolerance: 0.05
  methods: *detectors
  published:
    form_24_4: [0.02, 0.22, 0.17, 0.19, 0.31, 0.27, 0]
    form_24_6: [0.04, 0.16, 0.02, 0.16, 0.22, 0.19, 0.0003]
    form_48_4: [0.59, 0.64, 0.51, 0.65, 0.74, 0.73, 0.00005]
    form_48_8: [0.36, 0.48, 0.00, 0.42, 0.57, 0.55, 0]
    form_24_U: [0.05, 0.20, 0.06, 0.20, 0.28, 0.24, 0]
    form_48_U: [0.33, 0.52, 0.02, 0.52, 0.62, 0.60, 0]
    gauss_24_4: [0.02, 0.27, 0.20, 0.24, 0.35, 0.40, 0]
    gauss_24_6: [0.07, 0.26, 0.01, 0.26, 0.32, 0.36, 0]
    gauss_48_4: [0.70, 0.68, 0.53, 0.72, 0.80, 0.81, 0]
    gauss_48_8: [0.56, 0.54, 0.00, 0.53, 0.67, 0.69, 0]
    gauss_24_U: [0.06, 0.25, 0.03, 0.25, 0.32, 0.37, 0]
    gauss_48_U: [0.42, 0.63, 0.02, 0.63, 0.73, 0.75, 0]
    arser_44_4: [0.74, 0.85, 0.66, 0.83, 0.89, 0.89, 0]
    jtk_48_1: [0.66, 0.94, 0.91, 0.90, 0.93, 0.93, 0.003]
    jtk_48_4: [0.67, 0.84, 0.62, 0.80, 0.85, 0.83, 0.03]

- paper: BIO_CYCLE
  item: Table 4
  table: biocycle_lag
  matched: *fitted
  tolerance: 0.05
  methods: *detectors
  published:
    form_24_4: [0.36, 0.37, 0.27, 0.42, 0.49, 0.49, 0.008]
    form_24_6: [0.30, null, 0.07, null, 0.45, 0.43, 0]
    form_48_4: [0.50, 0.14, 0.31, 0.50, 0.52, 0.51, 0.5]
    form_48_8: [0.37, 0.12, 0.02, 0.35, 0.42, 0.41, 0.006]
    form_24_U: [0.34, 0.31, 0.10, 0.32, 0.47, 0.47, 0]
    form_48_U: [0.36, 0.07, 0.21, 0.38, 0.49, 0.48, 0.0003]
    arser_44_4: [0.67, 0.12, 0.41, 0.69, 0.65, 0.65, 0.1]
    jtk_48_1: [0.60, 0.16, 0.80, 0.70, 0.72, 0.79, 0.9]
    jtk_48_4: [0.47, 0.12, 0.30, 0.55, 0.49, 0.50, 0.5]

- paper: BIO_CYCLE
  item: Table 5
  table: biocycle_amplitude
  matched: *fitted
  tolerance: 0.05
  methods: *detectors
  published:
    form_24_4: [0.81, 0.63, 0.86, 0.87, 0.81, 0.81, 0.0002]
    form_24_6: [0.81, null, 0.76, null, 0.80, 0.80, 0]
    form_48_4: [0.82, 0.55, 0.87, 0.84, 0.75, 0.75, 0]
    form_48_8: [0.80, 0.57, 0.48, 0.79, 0.75, 0.75, 0.02]
    form_24_U: [0.68, 0.62, 0.84, 0.85, 0.80, 0.80, 0.00002]
    form_48_U: [0.78, 0.56, 0.79, 0.83, 0.77, 0.77, 0.001]
    arser_44_4: [0.97, 0.82, 0.93, 0.99, 0.98, 0.98, 0]
    jtk_48_1: [0.86, 0.64, 0.90, 0.93, 0.91, 0.92, 0]
    jtk_48_4: [0.72, 0.43, 0.71, 0.74, 0.71, 0.72, 0.9]

- paper: BIO_CYCLE
  item: Section 2.1.2
  table: biocycle_real_sizes
  tolerance: 0
  methods: [periodic, aperiodic]
  published:
    all: [739, 18094]
  other_data: *other_studies

- paper: BIO_CYCLE
  item: Table 6
  table: bioclock_tissues
  tolerance: 0.5
  methods: [liver, brain, set1, set2, all]
  published:
    liver: [1.21, 5.18, 3.78, 4.77, 3.78]
    brain: [3.94, 1.50, 3.28, 5.39, 3.84]
    set1: [4.06, 4.25, 2.03, 4.69, 3.58]
    set2: [2.31, 4.10, 2.14, 0.75, 2.00]
    all: [1.28, 1.66, 1.49, 0.70, 1.22]
  other_data: &other_mice the paper's samples are not available, and ours are from other studies.

- paper: BIO_CYCLE
  item: Section 4.4.1
  table: bioclock_panels
  tolerance: 0.5
  methods: [bio_clock]
  published: { 6 genes: [3.72], 8 genes: [1.65], 16 genes: [1.22] }
  other_data: *other_mice

- paper: BIO_CYCLE
  item: Section 4.4.3
  table: clock_conditions
  tolerance: 0.5
  methods: [bio_clock]
  published: { all: [2.57] }
  other_data: *other_mice

- paper: AFGC
  item: AUC (%)
  table: afgc_published_cases
  # The paper does not say which method its small world's AUC is of. Plain AFGC is the one that fits.
  matched: "^small-world"
  tolerance: 5
  methods: [afgc, lasso-afgc]
  published:
    "dual-chain, 5 h": [80.72, null]
    "dual-chain, 15 h": [94.51, null]
    "dual-chain, every 8 min": [57.18, null]
    "scn20, 6 h": [54.35, null]
    "scn20, 14 h": [61.99, 73.78]
    "scn20, 28 h": [79.33, null]
    "scn20, 66 h": [93.75, 96.86]
    "scale-free, 60 h": [null, 66.07]
    "small-world, 60 h": [81.23, null]

- paper: AFGC
  item: Figure 6, AUC (%)
  table: afgc_published_cases
  tolerance: 5
  methods: [afgc]
  published: { "scn20, 14 h": [61.95] }

- paper: AFGC
  item: Tables 1 and 2
  methods: [p_value]
  published: { chain3: [null], bypass4: [null] }
  no_comparison: >-
    Not compared. These are the p-values of one run, and our copy of the paper lacks them.
    afgc_p_values.tsv has ours, over many runs.

- paper: BIO_CYCLE
  item: Run time (s)
  methods: [dnn]
  published: { "20,000 series": [60] }
  no_comparison: >-
    Not compared. The paper names no processor, and result tables hold no timings: costs.tsv has
    those of the rule fit_networks.

- paper: BIO_CYCLE
  item: Supplement
  methods: [auc]
  published: { harmonics: [null], other learners: [null] }
  no_comparison: >-
    Not compared, as we lack the supplement. biocycle_harmonics.tsv and biocycle_learners.tsv have ours.
