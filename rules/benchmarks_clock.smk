# Stage 4, for time stamps. BIO_CLOCK, our clock and simpler learners, on held-out samples.
#
# Inputs:  work/{downloads,profiles}/ (real_data), work/predictions/{circakit,bioclock}.tsv,
#          work/clocks_left_out/ (training)
# Outputs: tables/bioclock_error.tsv, tables/clock_{left_out,by_study,intervals,conditions}.tsv
#          tables/clock_{new_studies,knockouts,groups,verdicts,planted_shifts,trained}.tsv
#          figures/clock_predictions.png
# Target:  benchmarks_clock


rule benchmarks_clock:
    """Measure every clock on held-out samples."""
    input:
        stage("4. Benchmarks: time stamps"),


rule fit_clock_baselines:
    """Predict each held-out set with the simpler learners."""
    input:
        profiles=profile_files(MOUSE_CLOCK_DATASETS),
    output:
        f"{WORK}/predictions/baselines.tsv",
    log:
        f"{LOGS}/fit_clock_baselines.log",
    benchmark:
        f"{TIMINGS}/fit_clock_baselines.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("benchmarks_clock/fit_clock_baselines"),
        added=CONFIG["added_clock_datasets"],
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
        new_studies=f"{TABLES}/clock_new_studies.tsv",
        knockouts=f"{TABLES}/clock_knockouts.tsv",
    log:
        f"{LOGS}/score_clocks.log",
    benchmark:
        f"{TIMINGS}/score_clocks.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("benchmarks_clock/score_clocks"),
        seed=SEED,
    script:
        "../scripts/benchmarks_clock/score_clocks.py"


rule judge_clock_groups:
    """Measure `circakit clock --groups` on knock-outs, controls and planted shifts."""
    input:
        profiles=profile_files(MOUSE_CLOCK_DATASETS),
        left_out=f"{WORK}/clocks_left_out",
    output:
        conditions=f"{TABLES}/clock_groups.tsv",
        verdicts=f"{TABLES}/clock_verdicts.tsv",
        planted=f"{TABLES}/clock_planted_shifts.tsv",
    log:
        f"{LOGS}/judge_clock_groups.log",
    benchmark:
        f"{TIMINGS}/judge_clock_groups.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("benchmarks_clock/judge_clock_groups"),
    script:
        "../scripts/benchmarks_clock/judge_clock_groups.py"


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
    params:
        code=code("benchmarks_clock/plot_clocks"),
    script:
        "../scripts/benchmarks_clock/plot_clocks.py"


rule train_own_clocks:
    """Run `circakit train` on real studies, beside a ridge regression."""
    input:
        expand(f"{WORK}/downloads/{{dataset}}.tsv", dataset=TRAINED_DATASETS),
    output:
        f"{TABLES}/clock_trained.tsv",
    log:
        f"{LOGS}/train_own_clocks.log",
    benchmark:
        f"{TIMINGS}/train_own_clocks.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        mem_mb=1200,
    params:
        code=code("benchmarks_clock/train_own_clocks"),
        datasets=TRAINED_DATASETS,
    script:
        "../scripts/benchmarks_clock/train_own_clocks.py"
