# The user's own studies, with the shipped detector. They need nothing from the papers' stages.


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
        "../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        code=code("studies/analyse_study"),
        command="detect",
        options=detection_options,
        model=shipped("detector.npz"),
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
    threads: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        code=code("studies/analyse_study"),
        command="compare",
        options=comparison_options,
    script:
        "../scripts/studies/analyse_study.py"
