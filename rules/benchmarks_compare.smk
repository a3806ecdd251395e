# Stage 4, for `compare` and `plan`. Their power and calibration, on simulated and real studies.
#
# Inputs:  models/detector.npz (training), work/downloads/ (real_data)
# Outputs: tables/compare_{simulated,nulls,planted,designs,human_splits}.tsv, tables/plan_real.tsv
#          figures/changes_in_fat.png
# Target:  benchmarks_compare


rule benchmarks_compare:
    """Measure `compare` and `plan`."""
    input:
        stage("4. Benchmarks: circakit compare"),


rule compare_simulated:
    """Measure `compare` on simulated studies whose changes are known."""
    input:
        f"{MODELS}/detector.npz",
    output:
        f"{TABLES}/compare_simulated.tsv",
    log:
        f"{LOGS}/compare_simulated.log",
    benchmark:
        f"{TIMINGS}/compare_simulated.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("benchmarks_compare/compare_simulated"),
        seed=SEED,
        features=DETECTOR["compared_features"],
    script:
        "../scripts/benchmarks_compare/compare_simulated.py"


rule compare_nulls:
    """Count `compare`'s false positives with subjects, and with shared noise."""
    output:
        f"{TABLES}/compare_nulls.tsv",
    log:
        f"{LOGS}/compare_nulls.log",
    benchmark:
        f"{TIMINGS}/compare_nulls.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("benchmarks_compare/compare_nulls"),
        seed=SEED,
        features=CHANGES["null_features"],
    script:
        "../scripts/benchmarks_compare/compare_nulls.py"


rule plant_changes:
    """Set `compare` beside compareRhythms' procedure, on changes planted in real counts."""
    input:
        expand(f"{WORK}/downloads/{{dataset}}.tsv", dataset=CHANGES["planted_studies"]),
    output:
        f"{TABLES}/compare_planted.tsv",
    log:
        f"{LOGS}/plant_changes.log",
    benchmark:
        f"{TIMINGS}/plant_changes.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        mem_mb=1500,
        runtime=10,
    params:
        code=code("benchmarks_compare/plant_changes"),
        seed=SEED,
        datasets=CHANGES["planted_studies"],
        splits=CHANGES["splits"],
        row_step=CHANGES["row_step"],
    script:
        "../scripts/benchmarks_compare/plant_changes.py"


rule compare_designs:
    """Run `compare` on real studies with a second factor, a crossover, and no true difference."""
    input:
        expand(f"{WORK}/downloads/{{dataset}}.tsv", dataset=DESIGN_DATASETS),
    output:
        designs=f"{TABLES}/compare_designs.tsv",
        splits=f"{TABLES}/compare_human_splits.tsv",
        figure=f"{FIGURES}/changes_in_fat.png",
    log:
        f"{LOGS}/compare_designs.log",
    benchmark:
        f"{TIMINGS}/compare_designs.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        mem_mb=1500,
        runtime=10,
    params:
        code=code("benchmarks_compare/compare_designs"),
        row_step=CHANGES["row_step"],
        split_step=CHANGES["human_split_step"],
    script:
        "../scripts/benchmarks_compare/compare_designs.py"


rule plan_from_half:
    """Plan from half of a real study's replicates, and count what `detect` then finds."""
    input:
        expand(f"{WORK}/downloads/{{dataset}}.tsv", dataset=CHANGES["pilot_studies"]),
        model=f"{MODELS}/detector.npz",
    output:
        f"{TABLES}/plan_real.tsv",
    log:
        f"{LOGS}/plan_from_half.log",
    benchmark:
        f"{TIMINGS}/plan_from_half.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        mem_mb=1500,
        runtime=10,
    params:
        code=code("benchmarks_compare/plan_from_half"),
        seed=SEED,
        datasets=CHANGES["pilot_studies"],
        row_step=CHANGES["row_step"],
    script:
        "../scripts/benchmarks_compare/plan_from_half.py"
