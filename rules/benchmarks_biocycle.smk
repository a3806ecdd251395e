# Stage 4, for BIO_CYCLE. The MLPs against their baselines, with the t-test over 10 splits.
#
# Inputs:  work/signals/ (synthetic), models/biocycle_*.npz (training)
#          work/downloads/ (real_data)
# Outputs: work/fits/, tables/biocycle_*.tsv, figures/biocycle_*.png, figures/signals_real.png
# Target:  benchmarks_biocycle

VARIED_DESIGNS = [
    name.removeprefix("form_")
    for name in BIOCYCLE["test_sets"]
    if name.startswith("form") and "_P" not in name
]


rule benchmarks_biocycle:
    """Make the BIO_CYCLE paper's tables and figures."""
    input:
        stage("4. Benchmarks: BIO_CYCLE"),


rule fit_baselines:
    """Run every baseline on one test set, at its best setting and as the paper ran it."""
    input:
        signals=f"{WORK}/signals/{{source}}_{{design}}.npz",
    output:
        at_best=f"{WORK}/fits/baselines_{{source}}_{{design}}.npz",
        as_published=f"{WORK}/fits/paper_baselines_{{source}}_{{design}}.npz",
    log:
        f"{LOGS}/fit_baselines/{{source}}_{{design}}.log",
    benchmark:
        f"{TIMINGS}/fit_baselines/{{source}}_{{design}}.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("benchmarks_biocycle/fit_baselines"),
    script:
        "../scripts/benchmarks_biocycle/fit_baselines.py"


rule fit_networks:
    """Run the MLPs trained on formulas and on Gaussian processes on one test set."""
    input:
        signals=f"{WORK}/signals/{{source}}_{{design}}.npz",
        dnn_f=lambda wildcards: f"{MODELS}/biocycle_form_{sampled_design(**wildcards)}.npz",
        dnn_g=lambda wildcards: f"{MODELS}/biocycle_gauss_{sampled_design(**wildcards)}.npz",
    output:
        f"{WORK}/fits/networks_{{source}}_{{design}}.npz",
    log:
        f"{LOGS}/fit_networks/{{source}}_{{design}}.log",
    benchmark:
        f"{TIMINGS}/fit_networks/{{source}}_{{design}}.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("benchmarks_biocycle/fit_networks"),
        design=lambda wildcards: sampled_design(**wildcards),
        seed=SEED,
    script:
        "../scripts/benchmarks_biocycle/fit_networks.py"


rule score_test_set:
    """Measure every detector on one test set."""
    input:
        signals=f"{WORK}/signals/{{source}}_{{design}}.npz",
        at_best=f"{WORK}/fits/baselines_{{source}}_{{design}}.npz",
        as_published=f"{WORK}/fits/paper_baselines_{{source}}_{{design}}.npz",
        mlps=f"{WORK}/fits/networks_{{source}}_{{design}}.npz",
    output:
        scores=f"{WORK}/scores/{{source}}_{{design}}.tsv",
        leads=f"{WORK}/leads/{{source}}_{{design}}.tsv",
        lag_errors=f"{WORK}/lag_errors/{{source}}_{{design}}.tsv",
        curves=f"{WORK}/curves/{{source}}_{{design}}.tsv",
    log:
        f"{LOGS}/score_test_set/{{source}}_{{design}}.log",
    benchmark:
        f"{TIMINGS}/score_test_set/{{source}}_{{design}}.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("benchmarks_biocycle/score_test_set"),
        seed=SEED,
    script:
        "../scripts/benchmarks_biocycle/score_test_set.py"


rule tabulate_detectors:
    """Make Tables 1 and 3 to 5 and that of Figure 9, and the tables that go beside them."""
    input:
        scores=test_set_files("scores/{test_set}.tsv"),
        leads=test_set_files("leads/{test_set}.tsv"),
        lag_errors=test_set_files("lag_errors/{test_set}.tsv"),
        missing=expand(f"{WORK}/missing/form_{{design}}.tsv", design=BIOCYCLE["missing_designs"]),
    output:
        auc=f"{TABLES}/biocycle_auc.tsv",
        period_r2=f"{TABLES}/biocycle_period.tsv",
        lag_r2=f"{TABLES}/biocycle_lag.tsv",
        amplitude_r2=f"{TABLES}/biocycle_amplitude.tsv",
        leads=f"{TABLES}/biocycle_lead.tsv",
        lag_errors=f"{TABLES}/biocycle_lag_error.tsv",
        missing=f"{TABLES}/biocycle_missing_replicates.tsv",
        harmonics=f"{TABLES}/biocycle_harmonics.tsv",
    log:
        f"{LOGS}/tabulate_detectors.log",
    benchmark:
        f"{TIMINGS}/tabulate_detectors.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("benchmarks_biocycle/tabulate_detectors"),
    script:
        "../scripts/benchmarks_biocycle/tabulate_detectors.py"


rule vary_biocycle:
    """Score small sets of formula signals again, under other readings of the paper."""
    input:
        dnn_f=expand(f"{MODELS}/biocycle_form_{{design}}.npz", design=VARIED_DESIGNS),
        dnn_g=expand(f"{MODELS}/biocycle_gauss_{{design}}.npz", design=VARIED_DESIGNS),
    output:
        f"{TABLES}/biocycle_variants.tsv",
    log:
        f"{LOGS}/vary_biocycle.log",
    benchmark:
        f"{TIMINGS}/vary_biocycle.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        runtime=15,
    params:
        code=code("benchmarks_biocycle/vary_biocycle"),
        seed=SEED,
        designs=VARIED_DESIGNS,
        signals=BIOCYCLE["variant_signals"],
    script:
        "../scripts/benchmarks_biocycle/vary_biocycle.py"


rule check_significance:
    """Set the MLPs' q-values and posterior probabilities beside the truth."""
    input:
        signals=test_set_files("signals/{test_set}.npz"),
        mlps=test_set_files("fits/networks_{test_set}.npz"),
    output:
        f"{TABLES}/biocycle_significance.tsv",
    log:
        f"{LOGS}/check_significance.log",
    benchmark:
        f"{TIMINGS}/check_significance.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("benchmarks_biocycle/check_significance"),
    script:
        "../scripts/benchmarks_biocycle/check_significance.py"


rule drop_replicates:
    """Measure every detector again as replicates go missing."""
    input:
        signals=f"{WORK}/signals/form_{{design}}.npz",
        dnn_f=f"{MODELS}/biocycle_form_{{design}}.npz",
        dnn_g=f"{MODELS}/biocycle_gauss_{{design}}.npz",
    output:
        f"{WORK}/missing/form_{{design}}.tsv",
    log:
        f"{LOGS}/drop_replicates/{{design}}.log",
    benchmark:
        f"{TIMINGS}/drop_replicates/{{design}}.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("benchmarks_biocycle/drop_replicates"),
        seed=SEED,
    script:
        "../scripts/benchmarks_biocycle/drop_replicates.py"


rule plot_detectors:
    """Draw Figures 6 to 9, and histograms of the p-values."""
    input:
        curves=test_set_files("curves/{test_set}.tsv", "form"),
        missing=f"{TABLES}/biocycle_missing_replicates.tsv",
    output:
        roc=f"{FIGURES}/biocycle_roc.png",
        snr=f"{FIGURES}/biocycle_snr.png",
        accuracy=f"{FIGURES}/biocycle_accuracy.png",
        missing=f"{FIGURES}/biocycle_missing_replicates.png",
        p_values=f"{FIGURES}/biocycle_p_values.png",
    log:
        f"{LOGS}/plot_detectors.log",
    benchmark:
        f"{TIMINGS}/plot_detectors.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("benchmarks_biocycle/plot_detectors"),
    script:
        "../scripts/benchmarks_biocycle/plot_detectors.py"


rule fit_learners:
    """Train nearest neighbours and a Gaussian process on the MLPs' inputs."""
    input:
        signals=f"{WORK}/signals/form_{{design}}.npz",
        mlps=f"{WORK}/fits/networks_form_{{design}}.npz",
    output:
        f"{WORK}/learners/form_{{design}}.tsv",
    log:
        f"{LOGS}/fit_learners/{{design}}.log",
    benchmark:
        f"{TIMINGS}/fit_learners/{{design}}.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        mem_mb=1200,
    params:
        code=code("benchmarks_biocycle/fit_learners"),
        seed=SEED,
        examples=BIOCYCLE["neighbour_examples"],
    script:
        "../scripts/benchmarks_biocycle/fit_learners.py"


rule fit_limit:
    """Score a Gaussian-process set by the likelihood ratio under its own priors."""
    input:
        signals=f"{WORK}/signals/gauss_{{design}}.npz",
        mlps=f"{WORK}/fits/networks_gauss_{{design}}.npz",
    output:
        f"{WORK}/limit/gauss_{{design}}.tsv",
    log:
        f"{LOGS}/fit_limit/{{design}}.log",
    benchmark:
        f"{TIMINGS}/fit_limit/{{design}}.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("benchmarks_biocycle/fit_limit"),
        seed=SEED,
    script:
        "../scripts/benchmarks_biocycle/fit_limit.py"


rule tabulate_rivals:
    """Join the AUCs of the other learners, and those of the likelihood ratio."""
    input:
        learners=test_set_files("learners/{test_set}.tsv", "form"),
        limit=test_set_files("limit/{test_set}.tsv", "gauss"),
    output:
        learners=f"{TABLES}/biocycle_learners.tsv",
        limit=f"{TABLES}/biocycle_limit.tsv",
    log:
        f"{LOGS}/tabulate_rivals.log",
    benchmark:
        f"{TIMINGS}/tabulate_rivals.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("common/stack_tables"),
    script:
        "../scripts/common/stack_tables.py"


rule score_real_series:
    """Label one real data set by the paper's recipe and by Wu 2012, and run every detector."""
    input:
        downloads=expand(f"{WORK}/downloads/{{name}}.tsv", name=["{dataset}", *LABEL_DATASETS]),
        detector=f"{MODELS}/detector.npz",
        dnn_f=real_set_model("form"),
        dnn_g=real_set_model("gauss"),
    output:
        scores=f"{WORK}/real/{{dataset}}.tsv",
        examples=f"{WORK}/real_examples/{{dataset}}.tsv",
    log:
        f"{LOGS}/score_real_series/{{dataset}}.log",
    benchmark:
        f"{TIMINGS}/score_real_series/{{dataset}}.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        mem_mb=1200,
    params:
        code=code("benchmarks_biocycle/score_real_series"),
        seed=SEED,
        design=lambda wildcards: REAL_SETS[wildcards.dataset],
    script:
        "../scripts/benchmarks_biocycle/score_real_series.py"


rule tabulate_real:
    """Make Table 2, and the AUCs on Wu 2012's labels."""
    input:
        expand(f"{WORK}/real/{{dataset}}.tsv", dataset=REAL_SETS),
    output:
        recipe=f"{TABLES}/biocycle_real.tsv",
        sizes=f"{TABLES}/biocycle_real_sizes.tsv",
        wu=f"{TABLES}/biocycle_wu_labels.tsv",
    log:
        f"{LOGS}/tabulate_real.log",
    benchmark:
        f"{TIMINGS}/tabulate_real.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("benchmarks_biocycle/tabulate_real"),
        seed=SEED,
    script:
        "../scripts/benchmarks_biocycle/tabulate_real.py"


rule plot_real_series:
    """Show periodic and aperiodic series of BioCycle_Real (Figure 4)."""
    input:
        expand(f"{WORK}/real_examples/{{dataset}}.tsv", dataset=REAL_SETS),
    output:
        f"{FIGURES}/signals_real.png",
    log:
        f"{LOGS}/plot_real_series.log",
    benchmark:
        f"{TIMINGS}/plot_real_series.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("benchmarks_biocycle/plot_real_series"),
    script:
        "../scripts/benchmarks_biocycle/plot_real_series.py"
