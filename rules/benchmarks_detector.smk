# Stage 4, for our own detector. Its accuracy and calibration, beside every other method's.
#
# Inputs:  work/signals/ (synthetic), models/detector.npz, models/biocycle_*.npz (training)
#          work/fits/ (benchmarks_biocycle), work/downloads/ (real_data)
# Outputs: tables/detector_*.tsv, tables/sample_checks.tsv
# Target:  benchmarks_detector


rule benchmarks_detector:
    """Measure `detect` and its sample checks."""
    input:
        stage("4. Benchmarks: circakit detect"),


rule measure_detector:
    """Compare our detector with the others on one of the paper's test sets."""
    input:
        detector=f"{MODELS}/detector.npz",
        signals=f"{WORK}/signals/{{source}}_{{design}}.npz",
        baselines=f"{WORK}/fits/baselines_{{source}}_{{design}}.npz",
        mlps=f"{WORK}/fits/networks_{{source}}_{{design}}.npz",
    output:
        f"{WORK}/accuracy/{{source}}_{{design}}.tsv",
    log:
        f"{LOGS}/measure_detector/{{source}}_{{design}}.log",
    benchmark:
        f"{TIMINGS}/measure_detector/{{source}}_{{design}}.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        mem_mb=1200,
    params:
        code=code("benchmarks_detector/measure_detector"),
        seed=SEED,
    script:
        "../scripts/benchmarks_detector/measure_detector.py"


rule try_unseen_designs:
    """Measure AUCs on designs and waveforms that training never draws."""
    input:
        detector=f"{MODELS}/detector.npz",
    output:
        f"{TABLES}/detector_unseen.tsv",
    log:
        f"{LOGS}/try_unseen_designs.log",
    benchmark:
        f"{TIMINGS}/try_unseen_designs.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        runtime=6,
    params:
        code=code("benchmarks_detector/try_unseen_designs"),
        seed=SEED,
        signals=DETECTOR["unseen_signals"],
    script:
        "../scripts/benchmarks_detector/try_unseen_designs.py"


rule calibrate_detectors:
    """Count false positives under each kind of noise, and find the smallest p-values."""
    input:
        detector=f"{MODELS}/detector.npz",
        dnn_f=f"{MODELS}/biocycle_form_{{design}}.npz",
        dnn_g=f"{MODELS}/biocycle_gauss_{{design}}.npz",
    output:
        calibration=f"{WORK}/calibration/{{design}}x{{replicates}}.tsv",
        lone=f"{WORK}/lone/{{design}}x{{replicates}}.tsv",
    log:
        f"{LOGS}/calibrate_detectors/{{design}}x{{replicates}}.log",
    benchmark:
        f"{TIMINGS}/calibrate_detectors/{{design}}x{{replicates}}.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("benchmarks_detector/calibrate_detectors"),
        seed=SEED,
        nulls=DETECTOR["nulls"],
    script:
        "../scripts/benchmarks_detector/calibrate_detectors.py"


rule tabulate_detector:
    """Join our detector's tables."""
    input:
        accuracy=test_set_files("accuracy/{test_set}.tsv"),
        calibration=expand(f"{WORK}/calibration/{{case}}.tsv", case=DETECTOR["null_designs"]),
        lone=expand(f"{WORK}/lone/{{case}}.tsv", case=DETECTOR["null_designs"]),
    output:
        accuracy=f"{TABLES}/detector_accuracy.tsv",
        calibration=f"{TABLES}/detector_calibration.tsv",
        lone=f"{TABLES}/detector_smallest_p.tsv",
    log:
        f"{LOGS}/tabulate_detector.log",
    benchmark:
        f"{TIMINGS}/tabulate_detector.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("common/stack_tables"),
    script:
        "../scripts/common/stack_tables.py"


rule try_nulls:
    """Count calls of what is not circadian, and measure power with subjects or sexes."""
    input:
        detector=f"{MODELS}/detector.npz",
    output:
        nulls=f"{TABLES}/detector_nulls.tsv",
        covariates=f"{TABLES}/detector_covariates.tsv",
    log:
        f"{LOGS}/try_nulls.log",
    benchmark:
        f"{TIMINGS}/try_nulls.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        runtime=6,
    params:
        code=code("benchmarks_detector/try_nulls"),
        seed=SEED,
        designs=DETECTOR["null_designs"],
        rows=DETECTOR["impostors"],
    script:
        "../scripts/benchmarks_detector/try_nulls.py"


rule thin_real_study:
    """Count the rhythms of hughes2009 that each method recovers from a quarter of its samples."""
    input:
        detector=f"{MODELS}/detector.npz",
        download=f"{WORK}/downloads/hughes2009.tsv",
        dnn_f=f"{MODELS}/biocycle_form_44_4.npz",
        dnn_g=f"{MODELS}/biocycle_gauss_44_4.npz",
    output:
        f"{TABLES}/detector_thinned.tsv",
    log:
        f"{LOGS}/thin_real_study.log",
    benchmark:
        f"{TIMINGS}/thin_real_study.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("benchmarks_detector/thin_real_study"),
        seed=SEED,
        every=DETECTOR["thinned_row_step"],
    script:
        "../scripts/benchmarks_detector/thin_real_study.py"


rule swap_real_samples:
    """Count the samples that the checks name in real studies, before and after a swap."""
    input:
        expand(f"{WORK}/downloads/{{dataset}}.tsv", dataset=REAL_SETS),
    output:
        f"{TABLES}/sample_checks.tsv",
    log:
        f"{LOGS}/swap_real_samples.log",
    benchmark:
        f"{TIMINGS}/swap_real_samples.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("benchmarks_detector/swap_real_samples"),
        seed=SEED,
        datasets=list(REAL_SETS),
    script:
        "../scripts/benchmarks_detector/swap_real_samples.py"
