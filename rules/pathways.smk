# Stage 4, sets of genes: `pathways` beside PSEA's statistic, on the liver studies and Reactome.
#
# Inputs:  models/detector.npz (training), work/downloads/ (real_data)
# Outputs: tables/pathways_{calibration,agreement}.tsv
# Target:  pathways


rule pathways:
    """Measure `pathways` and PSEA's statistic on real studies."""
    input:
        stage("4. Benchmarks: pathways"),


rule score_pathways:
    """Count false positives and planted sets found, and ask whether the studies' peaks agree."""
    input:
        detector=f"{MODELS}/detector.npz",
        downloads=expand(f"{WORK}/downloads/{{dataset}}.tsv", dataset=PATHWAY_DATASETS),
    output:
        calibration=f"{TABLES}/pathways_calibration.tsv",
        agreement=f"{TABLES}/pathways_agreement.tsv",
    log:
        f"{LOGS}/score_pathways.log",
    benchmark:
        f"{TIMINGS}/score_pathways.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        mem_mb=1200,
        runtime=15,
    params:
        code=code("pathways/score_pathways"),
        seed=SEED,
        genes=REPLICATION["genes"],
        livers=REPLICATION["liver_studies"],
        shuffles=REPLICATION["shuffles"],
    script:
        "../scripts/pathways/score_pathways.py"
