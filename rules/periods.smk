# Stage 7. Periods of reporter recordings, beside pyBOAT and a plain damped cosine.
#
# Inputs:  the data sets biodare2_prr, baggs2009 and biodare2_reference (real_data)
# Outputs: work/periods/, tables/period_{simulated,real,replicates}.tsv
# Target:  periods


rule periods:
    """Test `circakit period` on simulated plates and on real ones."""
    input:
        stage("7. Periods"),


rule fit_plates:
    """Run `circakit period` on the simulated plates, or on the real ones."""
    input:
        plate_downloads,
    output:
        fits=f"{WORK}/periods/{{plates}}/circakit.tsv",
        traces=f"{WORK}/periods/{{plates}}/traces.tsv",
    log:
        f"{LOGS}/fit_plates/{{plates}}.log",
    benchmark:
        f"{TIMINGS}/fit_plates/{{plates}}.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        runtime=10,
    params:
        code=code("periods/fit_plates"),
        wells=SETTINGS["periods"]["wells"],
        seed=SEED,
    script:
        "../scripts/periods/fit_plates.py"


rule fit_rival_periods:
    """Run pyBOAT and a plain damped cosine, at each of their settings."""
    input:
        f"{WORK}/periods/{{plates}}/traces.tsv",
    output:
        f"{WORK}/periods/{{plates}}/rivals.tsv",
    log:
        f"{LOGS}/fit_rival_periods/{{plates}}.log",
    benchmark:
        f"{TIMINGS}/fit_rival_periods/{{plates}}.tsv"
    conda:
        "../envs/pyboat.yaml"
    params:
        code=code("periods/fit_rival_periods"),
        step=SETTINGS["periods"]["rival_setting_step"],
    script:
        "../scripts/periods/fit_rival_periods.py"


rule score_simulated_plates:
    """Measure errors, the intervals' coverage, and false rhythms."""
    input:
        f"{WORK}/periods/simulated/circakit.tsv",
        f"{WORK}/periods/simulated/rivals.tsv",
    output:
        f"{TABLES}/period_simulated.tsv",
    log:
        f"{LOGS}/score_simulated_plates.log",
    benchmark:
        f"{TIMINGS}/score_simulated_plates.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("periods/score_simulated_plates"),
    script:
        "../scripts/periods/score_simulated_plates.py"


rule score_real_plates:
    """Give each condition's period, and the spread of replicates under each method."""
    input:
        f"{WORK}/periods/real/circakit.tsv",
        f"{WORK}/periods/real/rivals.tsv",
        f"{TABLES}/period_simulated.tsv",
    output:
        periods=f"{TABLES}/period_real.tsv",
        replicates=f"{TABLES}/period_replicates.tsv",
    log:
        f"{LOGS}/score_real_plates.log",
    benchmark:
        f"{TIMINGS}/score_real_plates.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("periods/score_real_plates"),
        seed=SEED,
    script:
        "../scripts/periods/score_real_plates.py"
