# Stage 2. Gillespie simulation of coupled Leloup-Goldbeter cells.
#
# Inputs:  none but the config
# Outputs: work/recordings/, work/pair_examples/ (for training; deleted after it)
#          tables/simulations.tsv, tables/simulation_engines.tsv
#          figures/{cell_traces,network_diagrams,afgc_figure_*}.png
# Target:  simulation


rule simulation:
    """Simulate and describe the networks, and check one engine against the other."""
    input:
        stage("2. Simulated cells"),


rule simulate_network:
    """Record every cell of a network as the AFGC paper's authors did, in independent runs."""
    output:
        f"{WORK}/recordings/{{network}}.npz",
    log:
        f"{LOGS}/simulate_network/{{network}}.log",
    benchmark:
        f"{TIMINGS}/simulate_network/{{network}}.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("simulation/simulate_network"),
        seed=SEED,
        runs=lambda wildcards: NETWORKS[wildcards.network]["runs"],
        hours_observed=lambda wildcards: max(NETWORKS[wildcards.network]["hours_observed"]),
    script:
        "../scripts/simulation/simulate_network.py"


rule describe_simulations:
    """Measure the period, level, noise and synchrony of each network."""
    input:
        expand(f"{WORK}/recordings/{{network}}.npz", network=NETWORKS),
    output:
        f"{TABLES}/simulations.tsv",
    log:
        f"{LOGS}/describe_simulations.log",
    benchmark:
        f"{TIMINGS}/describe_simulations.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("simulation/describe_simulations"),
    script:
        "../scripts/simulation/describe_simulations.py"


rule plot_traces:
    """Show the traces of the first network listed."""
    input:
        f"{WORK}/recordings/{list(NETWORKS)[0]}.npz",
    output:
        f"{FIGURES}/cell_traces.png",
    log:
        f"{LOGS}/plot_traces.log",
    benchmark:
        f"{TIMINGS}/plot_traces.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("simulation/plot_traces"),
    script:
        "../scripts/simulation/plot_traces.py"


rule compare_engines:
    """Compare the numba engine with GillesPy2, and both with the ODE as the volume grows."""
    output:
        f"{TABLES}/simulation_engines.tsv",
    log:
        f"{LOGS}/compare_engines.log",
    benchmark:
        f"{TIMINGS}/compare_engines.tsv"
    conda:
        "../envs/gillespy2.yaml"
    resources:
        mem_mb=1100,
    params:
        code=code("simulation/compare_engines"),
        seed=SEED,
        runs=RECORDINGS["engine_runs"],
    script:
        "../scripts/simulation/compare_engines.py"


rule plot_diagnostics:
    """Draw the paper's networks, and the traces and correlations that motivate AFGC."""
    output:
        **afgc_figures(1, 3, 4, 5, 8),
        networks=f"{FIGURES}/network_diagrams.png",
    log:
        f"{LOGS}/plot_diagnostics.log",
    benchmark:
        f"{TIMINGS}/plot_diagnostics.tsv"
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("simulation/plot_diagnostics"),
        seed=SEED,
    script:
        "../scripts/simulation/plot_diagnostics.py"


rule pair_examples:
    """Simulate half of the random networks that the learned method trains on."""
    output:
        temp(f"{WORK}/pair_examples/{{half}}.npz"),
    log:
        f"{LOGS}/pair_examples/{{half}}.log",
    benchmark:
        f"{TIMINGS}/pair_examples/{{half}}.tsv"
    priority: 1  # The start of a long chain.
    conda:
        "../envs/analysis.yaml"
    resources:
        mem_mb=1300,
        runtime=11,
    params:
        code=code("simulation/pair_examples"),
        seed=SEED,
        networks=RECORDINGS["training_networks"] // 2,
    script:
        "../scripts/simulation/pair_examples.py"
