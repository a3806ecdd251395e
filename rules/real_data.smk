# Stage 5. Real data: downloads, rhythmic genes, and time stamps for GEO series.
#
# Inputs:  the data sets and GEO series of the config, models/{detector,clock*}.npz (training)
# Outputs: work/downloads/, work/profiles/, comparisons/
#          tables/{liver_*,compare_real,geo_*}.tsv, figures/{liver_rhythms,compare_*,geo_*}.png
# Target:  real_data


rule real_data:
    """Find rhythms and their changes in real studies, and stamp the GEO series."""
    input:
        stage("5. Real data"),


rule download_dataset:
    """Fetch a data set's files into the cache, and list what was fetched."""
    output:
        f"{WORK}/downloads/{{dataset}}.tsv",
    log:
        f"{LOGS}/download_dataset/{{dataset}}.log",
    benchmark:
        f"{TIMINGS}/download_dataset/{{dataset}}.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        runtime=60,
    params:
        code=code("real_data/download_dataset"),
    script:
        "../scripts/real_data/download_dataset.py"


rule clock_profiles:
    """Reduce a data set to each sample's levels of the clock genes."""
    input:
        f"{WORK}/downloads/{{dataset}}.tsv",
    output:
        f"{WORK}/profiles/{{dataset}}.tsv",
    log:
        f"{LOGS}/clock_profiles/{{dataset}}.log",
    benchmark:
        f"{TIMINGS}/clock_profiles/{{dataset}}.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("real_data/clock_profiles"),
    script:
        "../scripts/real_data/clock_profiles.py"


rule detect_liver:
    """Find the rhythmic genes of zhang2014's liver, as `circakit detect` does."""
    input:
        model=f"{MODELS}/detector.npz",
        downloads=expand(f"{WORK}/downloads/{{dataset}}.tsv", dataset=LIVER_DATASETS),
    output:
        results=f"{WORK}/liver_results.tsv",
        rhythmic=f"{TABLES}/liver_rhythmic_genes.tsv",
        known=f"{TABLES}/liver_clock_genes.tsv",
    log:
        f"{LOGS}/detect_liver.log",
    benchmark:
        f"{TIMINGS}/detect_liver.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("real_data/detect_liver"),
    script:
        "../scripts/real_data/detect_liver.py"


rule plot_liver:
    """Show the liver's clock genes, p-values and peak times."""
    input:
        f"{WORK}/liver_results.tsv",
    output:
        f"{FIGURES}/liver_rhythms.png",
    log:
        f"{LOGS}/plot_liver.log",
    benchmark:
        f"{TIMINGS}/plot_liver.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("real_data/plot_liver"),
    script:
        "../scripts/real_data/plot_liver.py"


rule compare_real_study:
    """Compare a real study's two conditions, as `circakit compare` does."""
    input:
        model=f"{MODELS}/detector.npz",
        download=f"{WORK}/downloads/{{dataset}}.tsv",
        symbols=f"{WORK}/downloads/gene_symbols.tsv",
    output:
        results=f"{OUT}/comparisons/{{dataset}}.tsv",
        page=f"{OUT}/comparisons/{{dataset}}.html",
        tally=f"{WORK}/tallies/{{dataset}}.tsv",
        figure=f"{FIGURES}/compare_{{dataset}}.png",
    log:
        f"{LOGS}/compare_real_study/{{dataset}}.log",
    benchmark:
        f"{TIMINGS}/compare_real_study/{{dataset}}.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        mem_mb=1100,
    params:
        code=code("real_data/compare_real_study"),
    script:
        "../scripts/real_data/compare_real_study.py"


rule tabulate_changes:
    """Join the counts of changed rhythms."""
    input:
        tallies=expand(f"{WORK}/tallies/{{dataset}}.tsv", dataset=COMPARED_DATASETS),
    output:
        tallies=f"{TABLES}/compare_real.tsv",
    log:
        f"{LOGS}/tabulate_changes.log",
    benchmark:
        f"{TIMINGS}/tabulate_changes.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("common/stack_tables"),
    script:
        "../scripts/common/stack_tables.py"


rule stamp_series:
    """Download one GEO series, and estimate the time of each sample."""
    input:
        f"{MODELS}/clock.npz",
    output:
        f"{WORK}/geo/{{series}}.tsv",
    log:
        f"{LOGS}/stamp_series/{{series}}.log",
    benchmark:
        f"{TIMINGS}/stamp_series/{{series}}.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        runtime=60,
    params:
        code=code("real_data/stamp_series"),
        archs4=CONFIG["archs4"],
        probe_maps=lambda wildcards: probe_maps_digest(CONFIG["geo_series"][wildcards.series]),
    script:
        "../scripts/real_data/stamp_series.py"


rule gather_stamps:
    """Put the times of all the series in one table."""
    input:
        expand(f"{WORK}/geo/{{series}}.tsv", series=CONFIG["geo_series"]),
    output:
        table=f"{TABLES}/geo_times.tsv",
        figure=f"{FIGURES}/geo_times.png",
    log:
        f"{LOGS}/gather_stamps.log",
    benchmark:
        f"{TIMINGS}/gather_stamps.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("real_data/gather_stamps"),
    script:
        "../scripts/real_data/gather_stamps.py"


rule stamp_timed_series:
    """Stamp series whose records state the time, with a clock that never saw them."""
    input:
        model=f"{MODELS}/clock_without_geo.npz",
        downloads=expand(f"{WORK}/downloads/{{dataset}}.tsv", dataset=TIMED_SERIES.values()),
    output:
        table=f"{TABLES}/geo_stated_times.tsv",
        figure=f"{FIGURES}/geo_stated_times.png",
    log:
        f"{LOGS}/stamp_timed_series.log",
    benchmark:
        f"{TIMINGS}/stamp_timed_series.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        runtime=30,
    params:
        code=code("real_data/stamp_timed_series"),
        datasets=TIMED_SERIES,
    script:
        "../scripts/real_data/stamp_timed_series.py"
