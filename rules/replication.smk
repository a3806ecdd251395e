# Stage 4, the yardstick of `detect`: real studies, judged by one another.
#
# Inputs:  models/detector.npz (training), work/downloads/ (real_data)
# Outputs: tables/detector_{replication,shuffled}.tsv, tables/model_parts.tsv
# Target:  replication


rule replication:
    """Measure `detect` and its rivals on real studies."""
    input:
        stage("4. Benchmarks: replication"),


rule replicate_rhythms:
    """Ask how well each method's ranking in one study foretells the rhythms of others."""
    input:
        detector=f"{MODELS}/detector.npz",
        downloads=expand(f"{WORK}/downloads/{{dataset}}.tsv", dataset=REPLICATION_DATASETS),
    output:
        f"{TABLES}/detector_replication.tsv",
    log:
        f"{LOGS}/replicate_rhythms.log",
    benchmark:
        f"{TIMINGS}/replicate_rhythms.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        mem_mb=1200,
        runtime=10,
    params:
        code=code("replication/replicate_rhythms"),
        genes=REPLICATION["genes"],
        tissues=REPLICATION["tissues"],
        livers=REPLICATION["liver_studies"],
    script:
        "../scripts/replication/replicate_rhythms.py"


rule shuffle_times:
    """Count small p-values in real studies whose times are shuffled."""
    input:
        detector=f"{MODELS}/detector.npz",
        downloads=expand(f"{WORK}/downloads/{{dataset}}.tsv", dataset=REPLICATION_DATASETS),
    output:
        f"{TABLES}/detector_shuffled.tsv",
    log:
        f"{LOGS}/shuffle_times.log",
    benchmark:
        f"{TIMINGS}/shuffle_times.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        runtime=6,
    params:
        code=code("replication/shuffle_times"),
        seed=SEED,
        genes=REPLICATION["genes"],
        livers=REPLICATION["liver_studies"],
        shuffles=REPLICATION["shuffles"],
    script:
        "../scripts/replication/shuffle_times.py"


rule remove_model_parts:
    """Measure what each part of the model buys, by turning it off."""
    input:
        detector=f"{MODELS}/detector.npz",
        downloads=expand(f"{WORK}/downloads/{{dataset}}.tsv", dataset=REPLICATION_DATASETS),
    output:
        f"{TABLES}/model_parts.tsv",
    log:
        f"{LOGS}/remove_model_parts.log",
    benchmark:
        f"{TIMINGS}/remove_model_parts.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        runtime=15,
    params:
        code=code("replication/remove_model_parts"),
        seed=SEED,
        genes=REPLICATION["genes"],
        tissues=REPLICATION["tissues"],
        livers=REPLICATION["liver_studies"],
        splits=CHANGES["splits"],
        row_step=CHANGES["row_step"],
        rows=SETTINGS["detector"]["impostors"],
    script:
        "../scripts/replication/remove_model_parts.py"
