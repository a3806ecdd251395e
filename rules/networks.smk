# Stage 6. AFGC, LASSO AFGC and the learned method, against the true networks.
#
# Inputs:  work/recordings/ (simulation), models/pairs.npz (training)
#          work/downloads/abel2016.tsv (real_data)
# Outputs: tables/{afgc_*,learned_networks,scn_slices,scn_controls}.tsv
#          figures/{afgc_roc,afgc_sweeps,afgc_figure_*,scn_slices}.png
# Target:  networks


rule networks:
    """Measure every method of network inference."""
    input:
        stage("6. Network inference"),


rule infer_network:
    """Test every ordered pair of cells in each run of one network."""
    input:
        f"{WORK}/recordings/{{network}}.npz",
    output:
        f"{WORK}/pairs/{{network}}.tsv",
    log:
        f"{LOGS}/infer_network/{{network}}.log",
    benchmark:
        f"{TIMINGS}/infer_network/{{network}}.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("networks/infer_network"),
        hours_observed=lambda wildcards: NETWORKS[wildcards.network]["hours_observed"],
    script:
        "../scripts/networks/infer_network.py"


rule score_networks:
    """Tabulate AUCs, ROC curves and the p-values of the smallest networks."""
    input:
        expand(f"{WORK}/pairs/{{network}}.tsv", network=NETWORKS),
    output:
        auc=f"{TABLES}/afgc_auc.tsv",
        p_values=f"{TABLES}/afgc_p_values.tsv",
        curves=f"{WORK}/afgc_roc.tsv",
    log:
        f"{LOGS}/score_networks.log",
    benchmark:
        f"{TIMINGS}/score_networks.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("networks/score_networks"),
    script:
        "../scripts/networks/score_networks.py"


rule plot_network_roc:
    """Show the ROC curves of both methods (Figures 6, 12 and 14 of the AFGC paper)."""
    input:
        curves=f"{WORK}/afgc_roc.tsv",
        auc=f"{TABLES}/afgc_auc.tsv",
    output:
        **afgc_figures(6, 12, 14),
        every_case=f"{FIGURES}/afgc_roc.png",
    log:
        f"{LOGS}/plot_network_roc.log",
    benchmark:
        f"{TIMINGS}/plot_network_roc.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("networks/plot_network_roc"),
    script:
        "../scripts/networks/plot_network_roc.py"


rule sweep_afgc:
    """Vary the hours, interval, noise, species, coupling and phase, one at a time."""
    output:
        f"{TABLES}/afgc_sweeps.tsv",
    log:
        f"{LOGS}/sweep_afgc.log",
    benchmark:
        f"{TIMINGS}/sweep_afgc.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("networks/sweep_afgc"),
        seed=SEED,
        runs=RECORDINGS["sweep_runs"],
    script:
        "../scripts/networks/sweep_afgc.py"


rule plot_sweeps:
    """Show the AUC along each sweep (Figures 7 and 15 to 17)."""
    input:
        f"{TABLES}/afgc_sweeps.tsv",
    output:
        **afgc_figures(7, 15, 16, 17),
        notes=f"{FIGURES}/afgc_sweeps.png",
    log:
        f"{LOGS}/plot_sweeps.log",
    benchmark:
        f"{TIMINGS}/plot_sweeps.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("networks/plot_sweeps"),
    script:
        "../scripts/networks/plot_sweeps.py"


rule gather_afgc_cases:
    """Put the AUCs under the names that the paper gives them."""
    input:
        auc=f"{TABLES}/afgc_auc.tsv",
        sweeps=f"{TABLES}/afgc_sweeps.tsv",
    output:
        f"{TABLES}/afgc_published_cases.tsv",
    log:
        f"{LOGS}/gather_afgc_cases.log",
    benchmark:
        f"{TIMINGS}/gather_afgc_cases.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("networks/gather_afgc_cases"),
    script:
        "../scripts/networks/gather_afgc_cases.py"


rule test_slow_recordings:
    """Compare the learned method with its baselines on a network left out of training."""
    input:
        f"{MODELS}/pairs.npz",
    output:
        f"{WORK}/slow/{{network}}.tsv",
    log:
        f"{LOGS}/test_slow_recordings/{{network}}.log",
    benchmark:
        f"{TIMINGS}/test_slow_recordings/{{network}}.tsv"
    conda:
        "../envs/analysis.yaml"
    resources:
        mem_mb=1100,
    params:
        code=code("networks/test_slow_recordings"),
        seed=SEED,
        runs=lambda wildcards: SLOW_RUNS[wildcards.network],
    script:
        "../scripts/networks/test_slow_recordings.py"


rule tabulate_slow_recordings:
    """Join the results on slow recordings."""
    input:
        slow=expand(f"{WORK}/slow/{{network}}.tsv", network=SLOW_RUNS),
    output:
        slow=f"{TABLES}/learned_networks.tsv",
    log:
        f"{LOGS}/tabulate_slow_recordings.log",
    benchmark:
        f"{TIMINGS}/tabulate_slow_recordings.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("common/stack_tables"),
    script:
        "../scripts/common/stack_tables.py"


rule infer_real_slices:
    """Run `circakit network` on abel2016's slices, whose true networks are not known."""
    input:
        model=f"{MODELS}/pairs.npz",
        download=f"{WORK}/downloads/abel2016.tsv",
    output:
        table=f"{TABLES}/scn_slices.tsv",
        figure=f"{FIGURES}/scn_slices.png",
    log:
        f"{LOGS}/infer_real_slices.log",
    benchmark:
        f"{TIMINGS}/infer_real_slices.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("networks/infer_real_slices"),
    script:
        "../scripts/networks/infer_real_slices.py"


rule control_real_slices:
    """Count the calls before, during and after TTX, and between cells of two slices."""
    input:
        model=f"{MODELS}/pairs.npz",
        download=f"{WORK}/downloads/abel2016.tsv",
    output:
        f"{TABLES}/scn_controls.tsv",
    log:
        f"{LOGS}/control_real_slices.log",
    benchmark:
        f"{TIMINGS}/control_real_slices.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("networks/control_real_slices"),
    script:
        "../scripts/networks/control_real_slices.py"
