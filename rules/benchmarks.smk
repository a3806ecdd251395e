# Stage 4. The networks against their baselines, with the paper's t-test over 10 splits.


rule fit_baselines:
    """Run every baseline on one test set."""
    input:
        signals=f"{WORK}/signals/{{source}}_{{design}}.npz",
    output:
        f"{WORK}/fits/baselines_{{source}}_{{design}}.npz",
    log:
        f"{LOGS}/fit_baselines/{{source}}_{{design}}.log",
    benchmark:
        f"{TIMINGS}/fit_baselines/{{source}}_{{design}}.tsv"
    threads: 1
    resources:
        mem_mb=800,
    params:
        code=code("fit_baselines"),
    script:
        "../scripts/fit_baselines.py"


rule fit_networks:
    """Run the networks trained on formulas and on Gaussian processes on one test set."""
    input:
        signals=f"{WORK}/signals/{{source}}_{{design}}.npz",
        dnn_f=f"{MODELS}/biocycle_form_{{design}}.npz",
        dnn_g=f"{MODELS}/biocycle_gauss_{{design}}.npz",
    output:
        f"{WORK}/fits/networks_{{source}}_{{design}}.npz",
    log:
        f"{LOGS}/fit_networks/{{source}}_{{design}}.log",
    benchmark:
        f"{TIMINGS}/fit_networks/{{source}}_{{design}}.tsv"
    threads: 1
    resources:
        mem_mb=800,
    params:
        code=code("fit_networks"),
        seed=SEED,
    script:
        "../scripts/fit_networks.py"


rule score_detectors:
    """Score every detector on every test set (Tables 1 and 3 to 5)."""
    input:
        signals=test_file("signals/{test_set}.npz"),
        baselines=test_file("fits/baselines_{test_set}.npz"),
        networks=test_file("fits/networks_{test_set}.npz"),
    output:
        auc=f"{TABLES}/biocycle_auc.tsv",
        period_r2=f"{TABLES}/biocycle_period.tsv",
        peak_r2=f"{TABLES}/biocycle_lag.tsv",
        amplitude_r2=f"{TABLES}/biocycle_amplitude.tsv",
        curves=f"{WORK}/biocycle_roc.tsv",
    log:
        f"{LOGS}/score_detectors.log",
    benchmark:
        f"{TIMINGS}/score_detectors.tsv"
    threads: 1
    resources:
        mem_mb=600,
    params:
        code=code("score_detectors"),
        seed=SEED,
    script:
        "../scripts/score_detectors.py"


rule plot_detector_roc:
    """Show the ROC curves of the detectors (Figure 6)."""
    input:
        f"{WORK}/biocycle_roc.tsv",
    output:
        f"{FIGURES}/biocycle_roc.png",
    log:
        f"{LOGS}/plot_detector_roc.log",
    benchmark:
        f"{TIMINGS}/plot_detector_roc.tsv"
    threads: 1
    resources:
        mem_mb=400,
    params:
        code=code("plot_detector_roc"),
    script:
        "../scripts/plot_detector_roc.py"


rule score_bioclock:
    """Compare BIO_CLOCK's error on held-out samples with that of simpler learners."""
    input:
        profiles=expand(f"{WORK}/profiles/{{dataset}}.tsv", dataset=CONFIG["clock_datasets"]),
        predictions=f"{WORK}/bioclock_predictions.tsv",
    output:
        error=f"{TABLES}/bioclock_error.tsv",
        by_study=f"{TABLES}/bioclock_error_by_study.tsv",
    log:
        f"{LOGS}/score_bioclock.log",
    benchmark:
        f"{TIMINGS}/score_bioclock.tsv"
    threads: 1
    resources:
        mem_mb=400,
    params:
        code=code("score_bioclock"),
        seed=SEED,
    script:
        "../scripts/score_bioclock.py"


rule plot_bioclock:
    """Show predicted against true times of held-out samples."""
    input:
        f"{WORK}/bioclock_predictions.tsv",
    output:
        f"{FIGURES}/bioclock_predictions.png",
    log:
        f"{LOGS}/plot_bioclock.log",
    benchmark:
        f"{TIMINGS}/plot_bioclock.tsv"
    threads: 1
    resources:
        mem_mb=400,
    params:
        code=code("plot_bioclock"),
    script:
        "../scripts/plot_bioclock.py"
