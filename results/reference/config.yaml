scale: paper
seed: 2016
real_data: auto
clock_datasets:
- zhang2014
- scn_array
- wang2026
- cho2012
- quagliarini2019
- menet2012
- yang2016
- basse2023
- tognini2020
- wen2020
- hughes2009_panel
- hughes2012
geo_series:
  GSE9202:
  - GPL1261
  GSE71868:
  - GPL6885
paper:
  biocycle:
    training_examples: 1000000
    steps: 50000
    test_signals:
      form: 40000
      gauss: 40000
      arser: 20000
      jtk: 1024
    test_sets:
    - form_24_4
    - form_24_6
    - form_48_4
    - form_48_8
    - form_24_U
    - form_48_U
    - gauss_24_4
    - gauss_24_6
    - gauss_48_4
    - gauss_48_8
    - gauss_24_U
    - gauss_48_U
    - arser_44_4
    - jtk_48_1
    - jtk_48_4
    shipped_designs:
    - '20_4'
    - '24_4'
    - '44_4'
    - '48_4'
    - '46_2'
  bioclock:
    hidden:
    - 100
    - 100
    - 100
    steps: 3000
  networks:
  - name: chain3
    runs: 10
    hours_observed:
    - 6
  - name: bypass4
    runs: 10
    hours_observed:
    - 7
  - name: dual-chain
    runs: 10
    hours_observed:
    - 5
    - 15
  - name: scn20
    runs: 10
    hours_observed:
    - 14
    - 66
  - name: scale-free
    runs: 2
    hours_observed:
    - 60
  - name: small-world
    runs: 2
    hours_observed:
    - 60
demo:
  biocycle:
    training_examples: 200000
    steps: 10000
    test_signals:
      form: 4000
      gauss: 4000
      arser: 4000
      jtk: 1024
    test_sets:
    - form_24_4
    - form_48_4
    - form_24_U
    - gauss_24_4
    - gauss_48_4
    - jtk_48_4
    shipped_designs: []
  bioclock:
    hidden:
    - 100
    - 100
    - 100
    steps: 3000
  networks:
  - name: chain3
    runs: 3
    hours_observed:
    - 6
  - name: bypass4
    runs: 3
    hours_observed:
    - 7
  - name: dual-chain
    runs: 3
    hours_observed:
    - 5
    - 15
  - name: scn20
    runs: 3
    hours_observed:
    - 14
