# Stage 4, for time stamps. BIO_CLOCK, our clock and simpler learners, on held-out samples.
#
# Inputs:  work/{downloads,profiles}/ (real_data), work/predictions/{circakit,bioclock}.tsv,
#          work/clocks_left_out/, models/{clock,clock_human,detector}.npz (training)
# Outputs: tables/bioclock_error.tsv, tables/clock_{left_out,by_study,intervals,conditions}.tsv
#          tables/clock_{new_studies,knockouts,groups,verdicts,planted_shifts,trained}.tsv
#          tables/clock_{coverage,refusals,orderings,trained_transfer}.tsv
#          tables/untimed_calls.tsv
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
        expand(f"{WORK}/downloads/{{dataset}}.tsv", dataset=[*TRAINED_LIVERS, "gene_symbols"]),
    output:
        held_out=f"{TABLES}/clock_trained.tsv",
        new_studies=f"{TABLES}/clock_trained_transfer.tsv",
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
        livers=TRAINED_LIVERS,
    script:
        "../scripts/benchmarks_clock/train_own_clocks.py"


rule check_clock_limits:
    """Leave out each study and each tissue, and see whether the `ok` times are right."""
    input:
        mice=profile_files(MOUSE_CLOCK_DATASETS),
        baboons=profile_files(BABOON_DATASETS),
        people=profile_files(CONFIG["human_clock_datasets"]),
        mouse=f"{MODELS}/clock.npz",
        left_out=f"{WORK}/clocks_left_out",
    output:
        coverage=f"{TABLES}/clock_coverage.tsv",
        refusals=f"{TABLES}/clock_refusals.tsv",
    log:
        f"{LOGS}/check_clock_limits.log",
    benchmark:
        f"{TIMINGS}/check_clock_limits.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("benchmarks_clock/check_clock_limits"),
    script:
        "../scripts/benchmarks_clock/check_clock_limits.py"


rule order_cohorts:
    """Set `clock --cohort` beside PCA and the paper's autoencoder, on the human studies."""
    input:
        people=profile_files(CONFIG["human_clock_datasets"]),
        mouse=f"{MODELS}/clock.npz",
    output:
        f"{TABLES}/clock_orderings.tsv",
    log:
        f"{LOGS}/order_cohorts.log",
    benchmark:
        f"{TIMINGS}/order_cohorts.tsv"
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=1700,
    params:
        code=code("benchmarks_clock/order_cohorts"),
        seed=SEED,
        steps=SETTINGS["bioclock"]["steps"],
    script:
        "../scripts/benchmarks_clock/order_cohorts.py"


rule plant_untimed_rhythms:
    """Measure the false calls and the power of `detect --untimed`, beside the usual practice."""
    input:
        expand(f"{WORK}/downloads/{{dataset}}.tsv", dataset=UNTIMED_DATASETS),
        mouse=f"{MODELS}/clock.npz",
        human=f"{MODELS}/clock_human.npz",
        detector=f"{MODELS}/detector.npz",
    output:
        f"{TABLES}/untimed_calls.tsv",
    log:
        f"{LOGS}/plant_untimed_rhythms.log",
    benchmark:
        f"{TIMINGS}/plant_untimed_rhythms.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("benchmarks_clock/plant_untimed_rhythms"),
        seed=SEED,
        repeats=6 if CONFIG["scale"] == "paper" else 2,
    script:
        "../scripts/benchmarks_clock/plant_untimed_rhythms.py"
