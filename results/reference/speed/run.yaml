versions:
  circakit: 0.2.0
  python: 3.11.7
  gillespy2: 1.8.3
  matplotlib: 3.11.2
  networkx: 3.6.1
  numba: 0.68.1
  numpy: 2.4.6
  pandas: 3.1.2
  scikit-learn: 1.9.1
  scipy: 1.17.1
  snakemake: 9.27.2
  tensorflow_cpu: 2.22.1
hardware:
  system: Linux x86_64
  processor: AMD EPYC
  cores: 2
  memory_gb: 25
