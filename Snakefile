# circakit: BIO_CYCLE, BIO_CLOCK and AFGC, from simulation and download to tables and figures.
# The rules here report on the stages (scripts/report/). A default target cannot be in rules/.
#
# Inputs:  every result in rules/contents.yaml; for verify, a reference run
# Outputs: index.html, config.yaml, run.yaml, costs.tsv, tables/versus_*.tsv, verification.tsv
# Targets: all, studies, verify
#
# Here and in rules/, these paths are under results/<scale>/.

from snakemake.utils import min_version

min_version("9.27")


configfile: f"{workflow.current_basedir}/config.yaml"


include: "rules/common.smk"
include: "rules/synthetic.smk"
include: "rules/simulation.smk"
include: "rules/training.smk"
include: "rules/benchmarks_biocycle.smk"
include: "rules/benchmarks_detector.smk"
include: "rules/replication.smk"
include: "rules/pathways.smk"
include: "rules/benchmarks_compare.smk"
include: "rules/benchmarks_clock.smk"
include: "rules/real_data.smk"
include: "rules/networks.smk"
include: "rules/periods.smk"
include: "rules/all_mouse.smk"
include: "rules/studies.smk"


# These need the internet, or ask whether it is there.
localrules:
    all,
    verify,
    versus_papers,
    download_dataset,
    list_mouse_series,


rule all:
    """Write index.html, and save the config, versions, hardware and costs beside the results."""
    input:
        results=lambda _: [mark_for_report(item) for item in available_contents()],
    output:
        page=f"{OUT}/index.html",
        config=f"{OUT}/config.yaml",
        run=f"{OUT}/run.yaml",
        costs=f"{OUT}/costs.tsv",
    log:
        f"{LOGS}/all.log",
    benchmark:
        f"{TIMINGS}/all.tsv"
    conda:
        "envs/analysis.yaml"
    params:
        code=code("report/index"),
        contents=lambda _: available_contents(),
        left_out=lambda _: explain_missing_contents(),
        config=CONFIG,
    script:
        "scripts/report/index.py"


rule studies:
    """Analyse every study in the config. If there is one, this is the default target."""
    default_target: bool(CONFIG["studies"])
    input:
        expand(f"{STUDIES}/{{study}}/rhythms.tsv", study=studies_of("detect")),
        expand(f"{STUDIES}/{{study}}/periods.tsv", study=studies_of("period")),
        expand(f"{STUDIES}/{{study}}/times.tsv", study=studies_of("clock")),
        expand(f"{STUDIES}/{{study}}/pathways.tsv", study=studies_with_sets()),
        study_results,


rule versus_papers:
    """Put our value beside every number that the papers publish."""
    input:
        lambda _: [f"{OUT}/{file}" for file in published_tables()],
    output:
        numbers=f"{TABLES}/versus_papers.tsv",
        counts=f"{TABLES}/versus_counts.tsv",
        variants=f"{TABLES}/versus_variants.tsv",
    log:
        f"{LOGS}/versus_papers.log",
    benchmark:
        f"{TIMINGS}/versus_papers.tsv"
    conda:
        "envs/analysis.yaml"
    params:
        code=code("report/versus_papers"),
    script:
        "scripts/report/versus_papers.py"


rule verify:
    """Fail if a table differs from the reference's. With only a log to write, it always runs."""
    input:
        run=f"{OUT}/index.html",
    log:
        f"{OUT}/verification.tsv",
    conda:
        "envs/analysis.yaml"
    params:
        code=code("report/verify"),
        reference=str(REFERENCE),
        made=lambda _: [item["file"] for item in available_contents()],
    script:
        "scripts/report/verify.py"
