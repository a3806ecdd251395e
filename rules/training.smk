# Stage 3. Training: the papers' MLPs, and the five models that circakit ships.
#
# Inputs:  work/examples/, work/detector_examples/ (synthetic)
#          work/pair_examples/ (simulation), work/profiles/ (real_data)
# Outputs: models/{detector,clock,clock_human,bioclock,pairs}.npz, models/biocycle_*.npz
#          models/clock_without_geo.npz, work/clocks_left_out/
#          work/predictions/{circakit,bioclock}.tsv, figures/learning_curves.png
#          tables/{learning_rates,clock_candidates,clock_human}.tsv
#          tables/bioclock_{architectures,tissues,panels}.tsv
# Target:  training


rule training:
    """Train the shipped models, BIO_CLOCK, and BIO_CYCLE for the design of each test set."""
    input:
        stage(
            "3. Training",
            {"file": "models/detector.npz"},
            {"file": "models/pairs.npz"},
            {"file": "models/clock.npz", "needs": "clock"},
            {"file": "work/predictions/bioclock.tsv", "needs": "clock"},
            {"file": "tables/bioclock_tissues.tsv", "needs": "clock"},
        ),
        expand(
            f"{MODELS}/biocycle_{{source}}_{{design}}.npz",
            source=["form", "gauss"],
            design=sorted({name.partition("_")[2] for name in BIOCYCLE["test_sets"]}),
        ),


rule train_biocycle:
    """Train the classifier and the period MLP for one design."""
    input:
        f"{WORK}/examples/{{source}}_{{design}}.npz",
    output:
        f"{MODELS}/biocycle_{{source}}_{{design}}.npz",
    log:
        f"{LOGS}/train_biocycle/{{source}}_{{design}}.log",
    benchmark:
        f"{TIMINGS}/train_biocycle/{{source}}_{{design}}.tsv"
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=2100,
    params:
        code=code("training/train_biocycle"),
        seed=SEED,
        steps=BIOCYCLE["steps"],
    script:
        "../scripts/training/train_biocycle.py"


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
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=1700,
    params:
        code=code("training/compare_learning_rates"),
        seed=SEED,
        steps=BIOCYCLE["steps"],
        signals=BIOCYCLE["test_signals"]["form"],
    script:
        "../scripts/training/compare_learning_rates.py"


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
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("training/plot_learning_curves"),
    script:
        "../scripts/training/plot_learning_curves.py"


rule train_detector:
    """Train the MLP behind `circakit detect`."""
    input:
        expand(f"{WORK}/detector_examples/{{half}}.npz", half=["first", "second"]),
    output:
        f"{MODELS}/detector.npz",
    log:
        f"{LOGS}/train_detector.log",
    benchmark:
        f"{TIMINGS}/train_detector.tsv"
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=2900,
    params:
        code=code("training/train_detector"),
        seed=SEED,
        steps=DETECTOR["steps"],
    script:
        "../scripts/training/train_detector.py"


rule try_architecture:
    """Cross-validate one of BIO_CLOCK's architectures."""
    input:
        profiles=profile_files(),
    output:
        f"{WORK}/architectures/{{layers}}x{{units}}.tsv",
    log:
        f"{LOGS}/try_architecture/{{layers}}x{{units}}.log",
    benchmark:
        f"{TIMINGS}/try_architecture/{{layers}}x{{units}}.tsv"
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=1600,
    params:
        code=code("training/try_architecture"),
        seed=SEED,
        steps=SETTINGS["bioclock"]["steps"],
    script:
        "../scripts/training/try_architecture.py"


rule choose_architecture:
    """Tabulate the search, whose best architecture every later BIO_CLOCK takes."""
    input:
        search=expand(
            f"{WORK}/architectures/{{shape}}.tsv", shape=SETTINGS["bioclock"]["architectures"]
        ),
    output:
        search=f"{TABLES}/bioclock_architectures.tsv",
    log:
        f"{LOGS}/choose_architecture.log",
    benchmark:
        f"{TIMINGS}/choose_architecture.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("common/stack_tables"),
    script:
        "../scripts/common/stack_tables.py"


rule train_bioclock:
    """Train the BIO_CLOCK of `--method bioclock`; and it and the autoencoder for each fold."""
    input:
        profiles=profile_files(),
        search=f"{TABLES}/bioclock_architectures.tsv",
    output:
        model=f"{MODELS}/bioclock.npz",
        predictions=f"{WORK}/predictions/bioclock.tsv",
    log:
        f"{LOGS}/train_bioclock.log",
    benchmark:
        f"{TIMINGS}/train_bioclock.tsv"
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=1700,
    params:
        code=code("training/train_bioclock"),
        seed=SEED,
        steps=SETTINGS["bioclock"]["steps"],
    script:
        "../scripts/training/train_bioclock.py"


rule train_bioclock_variants:
    """Train BIO_CLOCK on groups of tissues (Table 6), and on fewer genes."""
    input:
        profiles=profile_files(),
        search=f"{TABLES}/bioclock_architectures.tsv",
    output:
        tissues=f"{TABLES}/bioclock_tissues.tsv",
        panels=f"{TABLES}/bioclock_panels.tsv",
    log:
        f"{LOGS}/train_bioclock_variants.log",
    benchmark:
        f"{TIMINGS}/train_bioclock_variants.tsv"
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=1600,
    params:
        code=code("training/train_bioclock_variants"),
        seed=SEED,
        steps=SETTINGS["bioclock"]["steps"],
    script:
        "../scripts/training/train_bioclock_variants.py"


rule train_clock:
    """Fit the model behind `circakit clock`, and again without each study in turn."""
    input:
        profiles=profile_files(MOUSE_CLOCK_DATASETS),
    output:
        model=f"{MODELS}/clock.npz",
        without_geo=f"{MODELS}/clock_without_geo.npz",
        left_out=directory(f"{WORK}/clocks_left_out"),
        predictions=f"{WORK}/predictions/circakit.tsv",
        candidates=f"{TABLES}/clock_candidates.tsv",
    log:
        f"{LOGS}/train_clock.log",
    benchmark:
        f"{TIMINGS}/train_clock.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("training/train_clock"),
        added=CONFIG["added_clock_datasets"],
        # The studies whose stated times in GEO test `circakit geo`.
        geo_studies=["aviram2021", "weger2021", "yang2016"],
    script:
        "../scripts/training/train_clock.py"


rule train_human_clock:
    """Make the model behind `circakit clock --species human`, and test it."""
    input:
        mouse=f"{MODELS}/clock.npz",
        profiles=profile_files(CONFIG["human_clock_datasets"]),
    output:
        model=f"{MODELS}/clock_human.npz",
        errors=f"{TABLES}/clock_human.tsv",
    log:
        f"{LOGS}/train_human_clock.log",
    benchmark:
        f"{TIMINGS}/train_human_clock.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("training/train_human_clock"),
    script:
        "../scripts/training/train_human_clock.py"


rule train_pair_scorer:
    """Train the MLP behind `circakit network --method learned`."""
    input:
        expand(f"{WORK}/pair_examples/{{half}}.npz", half=["first", "second"]),
    output:
        f"{MODELS}/pairs.npz",
    log:
        f"{LOGS}/train_pair_scorer.log",
    benchmark:
        f"{TIMINGS}/train_pair_scorer.tsv"
    conda:
        "../envs/training.yaml"
    resources:
        mem_mb=3100,
    params:
        code=code("training/train_pair_scorer"),
        seed=SEED,
        steps=RECORDINGS["steps"],
    script:
        "../scripts/training/train_pair_scorer.py"
