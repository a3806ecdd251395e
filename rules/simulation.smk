# Stage 2. Gillespie simulation of coupled Leloup-Goldbeter cells.


rule simulate_network:
    """Record every cell of a network once a minute, in independent runs."""
    output:
        f"{WORK}/recordings/{{network}}.npz",
    log:
        f"{LOGS}/simulate_network/{{network}}.log",
    benchmark:
        f"{TIMINGS}/simulate_network/{{network}}.tsv"
    threads: 1
    resources:
        mem_mb=2000,
    params:
        code=code("simulate_network"),
        seed=SEED,
        runs=lambda wildcards: NETWORKS[wildcards.network]["runs"],
        hours=hours_to_simulate,
    script:
        "../scripts/simulate_network.py"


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
    threads: 1
    resources:
        mem_mb=1000,
    params:
        code=code("describe_simulations"),
    script:
        "../scripts/describe_simulations.py"


rule plot_traces:
    """Show the traces of the last network listed."""
    input:
        f"{WORK}/recordings/{list(NETWORKS)[-1]}.npz",
    output:
        f"{FIGURES}/cell_traces.png",
    log:
        f"{LOGS}/plot_traces.log",
    benchmark:
        f"{TIMINGS}/plot_traces.tsv"
    threads: 1
    resources:
        mem_mb=1000,
    params:
        code=code("plot_traces"),
    script:
        "../scripts/plot_traces.py"
