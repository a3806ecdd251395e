scale: demo
clock_datasets: [cho2012, menet2012, yang2016, tognini2020]
demo:
  biocycle:
    training_examples: 20000
    steps: 1000
    test_signals: { form: 500 }
    test_sets: [form_48_4]
  bioclock:
    steps: 500
  networks:
    - { name: chain3, runs: 2, hours_observed: [6] }
