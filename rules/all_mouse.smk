# Outside the default target: `snakemake --cores N all_mouse` stamps all of mouse GEO.
#
# Inputs:  GEO's mouse series, models/clock.npz (training)
# Outputs: all_mouse/geo_times.tsv.gz, all_mouse/geo_stated_times.tsv
# Target:  all_mouse


rule list_mouse_series:
    """List every mouse expression series, through E-utilities."""
    output:
        f"{WORK}/all_mouse/series.txt",
    log:
        f"{LOGS}/list_mouse_series.log",
    benchmark:
        f"{TIMINGS}/list_mouse_series.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        runtime=60,
    params:
        code=code("all_mouse/list_mouse_series"),
    script:
        "../scripts/all_mouse/list_mouse_series.py"


rule stamp_batch:
    """Stamp one batch of the series. A killed job takes up where it stopped."""
    input:
        model=f"{MODELS}/clock.npz",
        series=f"{WORK}/all_mouse/series.txt",
    output:
        f"{WORK}/all_mouse/{{batch}}_of_{{batches}}.tsv",
    log:
        f"{LOGS}/stamp_batch/{{batch}}_of_{{batches}}.log",
    benchmark:
        f"{TIMINGS}/stamp_batch/{{batch}}_of_{{batches}}.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        runtime=1440,
    params:
        code=code("all_mouse/stamp_batch"),
        archs4=CONFIG["archs4"],
    script:
        "../scripts/all_mouse/stamp_batch.py"


rule all_mouse:
    """Join the batches, and set our times beside those that the records state."""
    input:
        expand(
            f"{WORK}/all_mouse/{{batch}}_of_{CONFIG['geo_batches']}.tsv",
            batch=range(1, CONFIG["geo_batches"] + 1),
        ),
    output:
        times=f"{OUT}/all_mouse/geo_times.tsv.gz",
        agreement=f"{OUT}/all_mouse/geo_stated_times.tsv",
    log:
        f"{LOGS}/all_mouse.log",
    benchmark:
        f"{TIMINGS}/all_mouse.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        runtime=60,
    params:
        code=code("all_mouse/all_mouse"),
    script:
        "../scripts/all_mouse/all_mouse.py"
