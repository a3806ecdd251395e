# Stage 4, for time stamps. BIO_CLOCK, our clock and simpler learners, on held-out samples.
#
# Inputs:  work/profiles/ (real_data), work/predictions/{circakit,bioclock}.tsv (training)
# Outputs: tables/bioclock_error.tsv, tables/clock_{left_out,by_study,intervals,conditions}.tsv
#          figures/clock_predictions.png
# Target:  benchmarks_clock


rule benchmarks_clock:
    """Measure every clock on held-out samples."""
    input:
        stage("4. Benchmarks: time stamps"),


rule fit_clock_baselines:
    """Predict each held-out set with the simpler learners."""
    input:
        profiles=clock_profiles(),
    output:
        f"{WORK}/predictions/baselines.tsv",
    log:
        f"{LOGS}/fit_clock_baselines.log",
    benchmark:
        f"{TIMINGS}/fit_clock_baselines.tsv"
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=700,
        runtime=2,
    params:
        code=code("benchmarks_clock/fit_clock_baselines"),
        seed=SEED,
    script:
        "../scripts/benchmarks_clock/fit_clock_baselines.py"


rule score_clocks:
    """Tabulate every method's errors, and the record of our intervals."""
    input:
        expand(f"{WORK}/predictions/{{name}}.tsv", name=["circakit", "bioclock", "baselines"]),
    output:
        random=f"{TABLES}/bioclock_error.tsv",
        left_out=f"{TABLES}/clock_left_out.tsv",
        by_study=f"{TABLES}/clock_by_study.tsv",
        intervals=f"{TABLES}/clock_intervals.tsv",
        conditions=f"{TABLES}/clock_conditions.tsv",
    log:
        f"{LOGS}/score_clocks.log",
    benchmark:
        f"{TIMINGS}/score_clocks.tsv"
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=600,
        runtime=2,
    params:
        code=code("benchmarks_clock/score_clocks"),
        seed=SEED,
    script:
        "../scripts/benchmarks_clock/score_clocks.py"


rule plot_clocks:
    """Show predicted against true times of held-out samples."""
    input:
        expand(f"{WORK}/predictions/{{name}}.tsv", name=["circakit", "bioclock", "baselines"]),
    output:
        f"{FIGURES}/clock_predictions.png",
    log:
        f"{LOGS}/plot_clocks.log",
    benchmark:
        f"{TIMINGS}/plot_clocks.tsv"
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=700,
        runtime=2,
    params:
        code=code("benchmarks_clock/plot_clocks"),
    script:
        "../scripts/benchmarks_clock/plot_clocks.py"
