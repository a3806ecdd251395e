# Stage 1. BioCycle_Synth: labelled signals from formulas and from Gaussian processes.
#
# Inputs:  none but the config
# Outputs: work/examples/, work/detector_examples/ (for training; deleted after it)
#          work/signals/ (the test sets)
#          tables/synthetic_signals.tsv, figures/signals_{form,gauss}.png
# Target:  synthetic


rule synthetic:
    """Draw, count and show the synthetic test sets."""
    input:
        stage("1. Synthetic signals"),


rule training_examples:
    """Draw the examples that one pair of MLPs trains on."""
    output:
        temp(f"{WORK}/examples/{{source}}_{{design}}.npz"),
    log:
        f"{LOGS}/training_examples/{{source}}_{{design}}.log",
    benchmark:
        f"{TIMINGS}/training_examples/{{source}}_{{design}}.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        mem_mb=1300,
    params:
        code=code("synthetic/training_examples"),
        seed=SEED,
        examples=BIOCYCLE["training_examples"],
    script:
        "../scripts/synthetic/training_examples.py"


rule test_signals:
    """Draw a test set, from a random stream that training never uses."""
    output:
        f"{WORK}/signals/{{source}}_{{design}}.npz",
    log:
        f"{LOGS}/test_signals/{{source}}_{{design}}.log",
    benchmark:
        f"{TIMINGS}/test_signals/{{source}}_{{design}}.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("synthetic/test_signals"),
        seed=SEED,
        design=lambda wildcards: sampled_design(**wildcards),
        signals=lambda wildcards: BIOCYCLE["test_signals"][wildcards.source],
    script:
        "../scripts/synthetic/test_signals.py"


rule count_signals:
    """Count the signals of each kind in every test set."""
    input:
        test_set_files("signals/{test_set}.npz"),
    output:
        f"{TABLES}/synthetic_signals.tsv",
    log:
        f"{LOGS}/count_signals.log",
    benchmark:
        f"{TIMINGS}/count_signals.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("synthetic/count_signals"),
    script:
        "../scripts/synthetic/count_signals.py"


rule plot_signals:
    """Show signals of every kind (Figures 2 and 3 of the BIO_CYCLE paper)."""
    output:
        form=f"{FIGURES}/signals_form.png",
        gauss=f"{FIGURES}/signals_gauss.png",
    log:
        f"{LOGS}/plot_signals.log",
    benchmark:
        f"{TIMINGS}/plot_signals.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("synthetic/plot_signals"),
        seed=SEED,
    script:
        "../scripts/synthetic/plot_signals.py"


rule detector_examples:
    """Draw half of the examples, on random designs, that our own detector trains on."""
    output:
        temp(f"{WORK}/detector_examples/{{half}}.npz"),
    log:
        f"{LOGS}/detector_examples/{{half}}.log",
    benchmark:
        f"{TIMINGS}/detector_examples/{{half}}.tsv"
    priority: 1  # The start of a long chain.
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("synthetic/detector_examples"),
        seed=SEED,
        designs=DETECTOR["designs"] // 2,
    script:
        "../scripts/synthetic/detector_examples.py"
