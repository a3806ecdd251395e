# The user's own studies, with the shipped models. They need nothing from the papers' stages.
#
# Inputs:  the table and sample sheet of each of the config's studies
# Outputs: studies/<study>/rhythms.{tsv,html}, and changes.{tsv,html} if it has several conditions;
#          pathways.{tsv,html} if it has sets; for a recording, periods.{tsv,html} and groups.tsv;
#          for `clock`, times.{tsv,html} and verdicts.tsv
# Target:  studies (in the Snakefile, since it can be the default)

CLOCKS = ["clock.npz", "clock_human.npz"]


checkpoint detect_study:
    """Find a study's rhythms. Its conditions then decide whether there is a comparison."""
    input:
        unpack(study_files),
    output:
        table=f"{STUDIES}/{{study}}/rhythms.tsv",
        page=f"{STUDIES}/{{study}}/rhythms.html",
    log:
        f"{LOGS}/detect_study/{{study}}.log",
    benchmark:
        f"{TIMINGS}/detect_study/{{study}}.tsv"
    conda:
        lambda wildcards: (
            "../envs/training.yaml"
            if study_options(wildcards).get("method") == "biocycle"
            else "../envs/analysis.yaml"
        )
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        code=code("studies/analyse_study", shipped_models=["detector.npz", *CLOCKS]),
        command="detect",
        options=detection_options,
    script:
        "../scripts/studies/analyse_study.py"


rule compare_study:
    """Test whether a study's rhythms differ between its conditions."""
    input:
        unpack(study_files),
    output:
        table=f"{STUDIES}/{{study}}/changes.tsv",
        page=f"{STUDIES}/{{study}}/changes.html",
    log:
        f"{LOGS}/compare_study/{{study}}.log",
    benchmark:
        f"{TIMINGS}/compare_study/{{study}}.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        code=code("studies/analyse_study", shipped_models=["detector.npz"]),
        command="compare",
        options=comparison_options,
    script:
        "../scripts/studies/analyse_study.py"


rule pathway_study:
    """Find which of a study's sets of genes are rhythmic, and when they peak."""
    input:
        unpack(study_files),
        sets=study_sets,
    output:
        table=f"{STUDIES}/{{study}}/pathways.tsv",
        page=f"{STUDIES}/{{study}}/pathways.html",
    log:
        f"{LOGS}/pathway_study/{{study}}.log",
    benchmark:
        f"{TIMINGS}/pathway_study/{{study}}.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        code=code("studies/analyse_study", shipped_models=["detector.npz"]),
        command="pathways",
        options=pathway_options,
    script:
        "../scripts/studies/analyse_study.py"


rule period_study:
    """Find the periods of a recording's wells, and compare its conditions."""
    input:
        unpack(study_files),
    output:
        table=f"{STUDIES}/{{study}}/periods.tsv",
        groups=f"{STUDIES}/{{study}}/groups.tsv",
        page=f"{STUDIES}/{{study}}/periods.html",
    log:
        f"{LOGS}/period_study/{{study}}.log",
    benchmark:
        f"{TIMINGS}/period_study/{{study}}.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        code=code("studies/period_study"),
        options=period_options,
    script:
        "../scripts/studies/period_study.py"


rule clock_study:
    """Estimate the times of day of a study's samples, and judge each condition's clock."""
    input:
        unpack(study_files),
    output:
        table=f"{STUDIES}/{{study}}/times.tsv",
        verdicts=f"{STUDIES}/{{study}}/verdicts.tsv",
        page=f"{STUDIES}/{{study}}/times.html",
    log:
        f"{LOGS}/clock_study/{{study}}.log",
    benchmark:
        f"{TIMINGS}/clock_study/{{study}}.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        code=code("studies/clock_study", shipped_models=[*CLOCKS, "bioclock.npz"]),
        options=lambda wildcards: study_options(wildcards, without=["model"]),
    script:
        "../scripts/studies/clock_study.py"
