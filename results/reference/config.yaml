scale: paper
seed: 2016
real_data: auto
reference: null
studies: {}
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
- deota2023
added_clock_datasets:
- aviram2021
- aviram2021_ko
- weger2021
- yang2016_ko
- ingiosi2019
- pendergrast2023
human_clock_datasets:
- lundell2020
- bjarnason
- wu2018
geo_series:
  GSE9202:
  - GPL1261
  GSE71868:
  - GPL6885
archs4: null
geo_batches: 100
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
    - form_48_2_P12
    - form_48_2_P8
    missing_designs:
    - '24_4'
    - '48_4'
    neighbour_examples: 100000
    variant_signals: 16000
    real_sets:
    - dataset: quagliarini2019
      design: '20_4'
    - dataset: menet2012
      design: '20_4'
    - dataset: yang2016
      design: '20_4'
    - dataset: cho2012
      design: '20_4'
    - dataset: tognini2020
      design: '20_4'
    - dataset: hughes2009
      design: '47_1'
    - dataset: zhang2014
      design: '46_2'
    - dataset: scn_array
      design: '46_2'
    - dataset: hughes2012
      design: '46_2'
    - dataset: edwards2006
      design: '48_4'
  detector:
    designs: 4000
    steps: 120000
    unseen_signals: 8000
    nulls: 32000
    null_designs:
    - 20_4x3
    - 24_4x3
    - 44_4x1
    - 46_2x1
    impostors: 4000
    thinned_row_step: 1
    compared_features: 20000
  periods:
    wells: 80
    rival_setting_step: 1
  replication:
    genes: 13000
    tissues:
    - liver
    - kidney
    - brown_adipose
    - heart
    - muscle
    - aorta
    - white_adipose
    liver_studies:
    - zhang2014
    - wang2026
    - yang2016
    - quagliarini2019
    - hughes2012
    - cho2012
    - menet2012
    - hughes2009
    - aviram2021
    shuffles: 10
  changes:
    planted_studies:
    - yang2016
    - wang2026
    - aviram2021
    - basse2023
    splits: 4
    pilot_studies:
    - yang2016
    - aviram2021
    row_step: 1
    human_split_step: 1
    null_features: 4000
  bioclock:
    architectures:
    - 2x100
    - 3x100
    - 5x100
    - 9x100
    - 2x300
    - 3x300
    - 2x600
    steps: 2000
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
    - 6
    - 14
    - 28
    - 66
  - name: scale-free
    runs: 5
    hours_observed:
    - 60
  - name: small-world
    runs: 5
    hours_observed:
    - 60
  recordings:
    engine_runs: 500
    sweep_runs: 10
    training_networks: 1100
    steps: 120000
    test_networks:
    - name: dual-chain
      runs: 20
    - name: scn20
      runs: 5
    - name: scale-free
      runs: 3
    - name: small-world
      runs: 3
demo:
  biocycle:
    training_examples: 50000
    steps: 3000
    test_signals:
      form: 4000
      gauss: 4000
      arser: 4000
      jtk: 1024
    test_sets:
    - form_24_4
    - gauss_24_4
    - arser_44_4
    - jtk_48_4
    - form_24_2_P12
    missing_designs:
    - '24_4'
    neighbour_examples: 20000
    variant_signals: 500
    real_sets:
    - dataset: yang2016
      design: '20_4'
  detector:
    designs: 400
    steps: 8000
    unseen_signals: 500
    nulls: 2000
    null_designs:
    - 24_4x3
    impostors: 500
    thinned_row_step: 16
    compared_features: 1000
  periods:
    wells: 4
    rival_setting_step: 9
  replication:
    genes: 2000
    tissues:
    - liver
    liver_studies:
    - zhang2014
    - wang2026
    - yang2016
    shuffles: 2
  changes:
    planted_studies:
    - yang2016
    splits: 2
    pilot_studies:
    - yang2016
    row_step: 8
    human_split_step: 42
    null_features: 600
  bioclock:
    architectures:
    - 2x100
    steps: 1000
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
  recordings:
    engine_runs: 50
    sweep_runs: 2
    training_networks: 50
    steps: 3000
    test_networks:
    - name: dual-chain
      runs: 3
