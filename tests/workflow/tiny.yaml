scale: demo
clock_datasets: [cho2012, menet2012, yang2016, tognini2020, quagliarini2019]
added_clock_datasets: [weger2021]
geo_batches: 3
demo:
  biocycle:
    training_examples: 10000
    steps: 500
    test_signals: { form: 500, gauss: 500 }
    test_sets: [form_48_4, gauss_48_4]
    missing_designs: ["48_4"]
    neighbour_examples: 500
    real_sets:
      - { dataset: edwards2006, design: "48_4" }
  detector:
    designs: 40
    steps: 1000
    unseen_signals: 500
    nulls: 500
    null_designs: ["48_4x2"]
    impostors: 200
    thinned_row_step: 50
    compared_features: 500
  periods: { wells: 2, rival_setting_step: 24 }
  replication:
    genes: 600
    tissues: []
    liver_studies: [menet2012, yang2016]
    shuffles: 2
  bioclock:
    architectures: ["2x20"]
    steps: 500
  networks:
    - { name: chain3, runs: 2, hours_observed: [6] }
  recordings:
    engine_runs: 10
    sweep_runs: 1
    training_networks: 10
    steps: 500
    test_networks:
      - { name: dual-chain, runs: 1 }
