# Stage 3. Training BIO_CYCLE and BIO_CLOCK in TensorFlow.


rule train_biocycle:
    """Train the classifier and the period network for one design."""
    input:
        f"{WORK}/examples/{{source}}_{{design}}.npz",
    output:
        f"{MODELS}/biocycle_{{source}}_{{design}}.npz",
    log:
        f"{LOGS}/train_biocycle/{{source}}_{{design}}.log",
    benchmark:
        f"{TIMINGS}/train_biocycle/{{source}}_{{design}}.tsv"
    threads: 1
    resources:
        mem_mb=1500,
    params:
        code=code("train_biocycle"),
        seed=SEED,
        steps=BIOCYCLE["steps"],
    script:
        "../scripts/train_biocycle.py"


rule compare_learning_rates:
    """Try both learning rates that the paper gives, on validation signals."""
    input:
        f"{WORK}/examples/form_48_4.npz",
    output:
        table=f"{TABLES}/learning_rates.tsv",
        curves=f"{WORK}/learning_curves.tsv",
    log:
        f"{LOGS}/compare_learning_rates.log",
    benchmark:
        f"{TIMINGS}/compare_learning_rates.tsv"
    threads: 1
    resources:
        mem_mb=1200,
    params:
        code=code("compare_learning_rates"),
        seed=SEED,
        steps=BIOCYCLE["steps"],
        signals=BIOCYCLE["test_signals"]["form"],
    script:
        "../scripts/compare_learning_rates.py"


rule plot_learning_curves:
    """Show the validation loss during training."""
    input:
        f"{WORK}/learning_curves.tsv",
    output:
        f"{FIGURES}/learning_curves.png",
    log:
        f"{LOGS}/plot_learning_curves.log",
    benchmark:
        f"{TIMINGS}/plot_learning_curves.tsv"
    threads: 1
    resources:
        mem_mb=400,
    params:
        code=code("plot_learning_curves"),
    script:
        "../scripts/plot_learning_curves.py"


rule train_bioclock:
    """Train BIO_CLOCK on all control samples, and once more for each held-out set."""
    input:
        expand(f"{WORK}/profiles/{{dataset}}.tsv", dataset=CONFIG["clock_datasets"]),
    output:
        model=f"{MODELS}/bioclock.npz",
        predictions=f"{WORK}/bioclock_predictions.tsv",
    log:
        f"{LOGS}/train_bioclock.log",
    benchmark:
        f"{TIMINGS}/train_bioclock.tsv"
    threads: 1
    resources:
        mem_mb=1000,
    params:
        code=code("train_bioclock"),
        seed=SEED,
        hidden=SETTINGS["bioclock"]["hidden"],
        steps=SETTINGS["bioclock"]["steps"],
    script:
        "../scripts/train_bioclock.py"
