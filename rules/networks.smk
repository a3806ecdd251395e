# Stage 6. AFGC and LASSO AFGC, against the true networks.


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
    threads: 1
    resources:
        mem_mb=1000,
    params:
        code=code("infer_network"),
        hours_observed=lambda wildcards: NETWORKS[wildcards.network]["hours_observed"],
    script:
        "../scripts/infer_network.py"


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
    threads: 1
    resources:
        mem_mb=500,
    params:
        code=code("score_networks"),
    script:
        "../scripts/score_networks.py"


rule plot_network_roc:
    """Show the ROC curves of both methods (Figures 12 and 14 of the AFGC paper)."""
    input:
        curves=f"{WORK}/afgc_roc.tsv",
        auc=f"{TABLES}/afgc_auc.tsv",
    output:
        f"{FIGURES}/afgc_roc.png",
    log:
        f"{LOGS}/plot_network_roc.log",
    benchmark:
        f"{TIMINGS}/plot_network_roc.tsv"
    threads: 1
    resources:
        mem_mb=400,
    params:
        code=code("plot_network_roc"),
    script:
        "../scripts/plot_network_roc.py"
