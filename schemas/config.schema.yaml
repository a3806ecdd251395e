$schema: https://json-schema.org/draft/2020-12/schema
description: The circakit workflow's config.
type: object
additionalProperties: false
required: [scale, seed, real_data, reference, studies, clock_datasets, added_clock_datasets, human_clock_datasets, geo_series, archs4, geo_batches, paper, demo]
properties:
  scale:
    description: Which block of settings to run, and the folder under results/.
    enum: [paper, demo]
  seed:
    description: Decides every random choice.
    type: integer
    minimum: 0
  real_data:
    description: Where the data is out of reach, auto leaves its results out and required fails.
    enum: [auto, required, "off"]
  reference:
    description: A folder with the tables/ of another run, for the verify target.
    type: [string, "null"]
  studies:
    description: Your own studies, each under a name of letters, digits, hyphens and underscores.
    type: object
    propertyNames: { type: string, pattern: "^[A-Za-z0-9_-]+$" }
    additionalProperties:
      type: object
      additionalProperties: false
      required: [table]
      dependentRequired: { size: [sets] }
      properties:
        table:
          description: The table's path, from the working folder, or a list with one for each condition.
          type: [string, array]
          minItems: 1
          items: { type: string }
        sheet: { type: string, description: "The sample sheet. Without one, the headers are read." }
        by: { type: string, description: The sheet's column of conditions. }
        subject: { type: string, description: "The sheet's column of repeated measures, or none." }
        adjust:
          description: The sheet's column of a covariate, or a list of them, or none.
          type: [string, array]
          items: { type: string }
        fdr: { type: number, exclusiveMinimum: 0, exclusiveMaximum: 1 }
        within: { type: string, description: The sheet's column in whose levels conditions are compared. }
        sets: { type: string, description: "A GMT file. With one, pathways runs too." }
        size:
          description: The fewest and the most members of a set that pathways tests.
          type: array
          minItems: 2
          maxItems: 2
          items: { type: integer, minimum: 1 }
        min_amplitude: { type: number, minimum: 0 }
        command: { enum: [detect, period, clock], description: period is for a reporter recording. }
        wells: { type: string, description: A recording's sheet of wells. It implies the command period. }
        from: { type: number, description: The hour from which a recording is analysed. }
        to: { type: number }
        treatment: { type: number, description: The hour of a recording's pulse or change of medium. }
        interval: { type: number, exclusiveMinimum: 0, description: Minutes between untimed frames. }
        reference: { type: [string, number], description: The condition that changes are from. }
        layout: { enum: [columns, rows, long] }
        id: { type: string, description: The column that names the features. }
        value: { type: string, description: A long table's column of measurements. }
        sep: { type: string }
        worksheet: { type: string }
        layer: { type: string, description: An AnnData's layer. }
        lights_on: { type: string, description: 'A time of day, in quotes: "07:00".' }
        symbols: { enum: [mouse, human, rat] }
        scale: { enum: [auto, as-is, log2, counts, ct] }
        zeros: { enum: [auto, missing, measured] }
        normalise: { type: boolean }
        normalise_to:
          description: The reference row that each sample is set against, or a list of them.
          type: [string, array]
          items: { type: string }
        method: { type: string, description: One that the command's --method takes. }
        untimed: { type: boolean, description: "For detect: the samples have no times." }
        cohort: { type: boolean, description: "For clock: one tissue, from around the clock." }
        species: { enum: [mouse, human] }
        tissue: { type: string }
        model: { type: string, description: The path of a clock from circakit train. }
        hours:
          description: The hours between which all the samples were taken.
          type: array
          minItems: 2
          maxItems: 2
          items: { type: number, minimum: 0, maximum: 24 }
        period:
          description: The range that detect searches, in hours. compare takes its middle.
          type: array
          minItems: 2
          maxItems: 2
          items: { type: number, exclusiveMinimum: 0 }
  clock_datasets:
    description: The data sets whose controls train the clocks, and whose other samples test them.
    type: array
    minItems: 4
    uniqueItems: true
    items: { type: string }
  added_clock_datasets:
    description: More mouse data sets, for our clock alone. The clock of the others is tested on them.
    type: array
    uniqueItems: true
    items: { type: string }
  human_clock_datasets:
    description: The human data sets, each of which tests the offset that the others set.
    type: array
    minItems: 2
    uniqueItems: true
    items: { type: string }
  geo_series:
    description: The series to time-stamp, each with its platforms.
    type: object
    minProperties: 1
    propertyNames: { pattern: "^GSE[1-9][0-9]*$" }
    additionalProperties:
      type: array
      minItems: 1
      items: { type: string, pattern: "^GPL[1-9][0-9]*$" }
  archs4:
    description: The path of ARCHS4's mouse file, which gives RNA-seq series their counts.
    type: [string, "null"]
  geo_batches:
    description: The number of jobs into which the all_mouse target divides GEO.
    $ref: "#/$defs/count"
  paper: { $ref: "#/$defs/scale" }
  demo: { $ref: "#/$defs/scale" }

$defs:
  count: { type: integer, minimum: 1 }
  network: { enum: [chain3, bypass4, dual-chain, scn20, scale-free, small-world] }
  design: { type: string, pattern: "^([1-9][0-9]*_[1-9][0-9]*|24_U|48_U)$" }
  signals: { type: integer, minimum: 500 }
  scale:
    type: object
    additionalProperties: false
    required: [biocycle, detector, replication, periods, changes, bioclock, networks, recordings]
    properties:
      biocycle:
        type: object
        additionalProperties: false
        required:
          [training_examples, steps, test_signals, test_sets, missing_designs, neighbour_examples,
           variant_signals, real_sets]
        properties:
          training_examples: { $ref: "#/$defs/signals" }
          steps: { $ref: "#/$defs/count", description: Batches of 100 for each network. }
          test_signals:
            description: The size of a test set from each source.
            type: object
            additionalProperties: false
            required: [form, gauss, arser, jtk]
            properties:
              form: { $ref: "#/$defs/signals" }
              gauss: { $ref: "#/$defs/signals" }
              arser: { $ref: "#/$defs/signals" }
              jtk: { $ref: "#/$defs/signals" }
          test_sets:
            description: >-
              Each is source_lasthour_step. A step of U is the paper's uneven design, and an ending
              such as _P12 a harmonic. One form and one gauss set must be circadian.
            type: array
            uniqueItems: true
            items:
              type: string
              pattern: "^(form|gauss|arser|jtk)_([1-9][0-9]*_[1-9][0-9]*|24_U|48_U)(_P[1-9][0-9]*)?$"
            allOf:
              - contains: { pattern: "^form_[^P]*$" }
              - contains: { pattern: "^gauss_[^P]*$" }
          missing_designs:
            description: The designs on which replicates are removed (Figure 9).
            type: array
            minItems: 1
            items: { $ref: "#/$defs/design" }
          neighbour_examples:
            description: The training examples of nearest neighbours.
            $ref: "#/$defs/signals"
          variant_signals:
            description: The most signals of a test set that are drawn again under each variant of a generator.
            $ref: "#/$defs/signals"
          real_sets:
            description: The data sets of BioCycle_Real, each with the design that its times follow.
            type: array
            minItems: 1
            items:
              type: object
              additionalProperties: false
              required: [dataset, design]
              properties:
                dataset: { type: string }
                design: { $ref: "#/$defs/design" }
      detector:
        type: object
        additionalProperties: false
        required: [designs, steps, unseen_signals, nulls, null_designs, impostors, thinned_row_step, compared_features]
        properties:
          designs:
            description: Random sampling designs to train on, each with about 250 series.
            type: integer
            minimum: 2
          steps: { $ref: "#/$defs/count" }
          unseen_signals: { $ref: "#/$defs/signals", description: For each AUC on unseen designs. }
          nulls: { $ref: "#/$defs/signals", description: For each false-positive rate. }
          null_designs:
            description: Each is a design, an x, and a number of replicates.
            type: array
            minItems: 1
            items: { type: string, pattern: "^[1-9][0-9]*_([1-9][0-9]*|U)x[1-9]$" }
          impostors:
            description: The rows in each table of what is not circadian, and in each with covariates.
            type: integer
            minimum: 200
          thinned_row_step:
            description: The thinned study uses one row in this many.
            $ref: "#/$defs/count"
          compared_features: { $ref: "#/$defs/signals", description: In each simulated comparison. }
      periods:
        type: object
        additionalProperties: false
        required: [wells, rival_setting_step]
        properties:
          wells: { $ref: "#/$defs/count", description: Rhythmic wells on each simulated plate. As many are flat. }
          rival_setting_step: { $ref: "#/$defs/count", description: 1 tries every setting of the rivals. }
      replication:
        type: object
        additionalProperties: false
        required: [genes, tissues, liver_studies, shuffles]
        properties:
          genes: { type: integer, minimum: 200, description: The brightest genes of each study are ranked. }
          tissues:
            description: Each is ranked in zhang2014 and judged in wang2026, and the reverse.
            type: array
            uniqueItems: true
            items: { enum: [liver, kidney, brown_adipose, heart, muscle, aorta, white_adipose] }
          liver_studies:
            description: Data sets, each judged by all the others, and run with its times shuffled.
            type: array
            minItems: 2
            uniqueItems: true
            items: { type: string }
          shuffles: { type: integer, minimum: 2, description: Of each liver study's times. }
      bioclock:
        type: object
        additionalProperties: false
        required: [architectures, steps]
        properties:
          architectures:
            description: The hidden layers x their width, for each architecture in the search.
            type: array
            minItems: 1
            items: { type: string, pattern: "^[1-9]x[1-9][0-9]*$" }
          steps: { $ref: "#/$defs/count" }
      networks:
        type: array
        minItems: 1
        items:
          type: object
          additionalProperties: false
          required: [name, runs, hours_observed]
          properties:
            name: { $ref: "#/$defs/network" }
            runs: { $ref: "#/$defs/count", description: Independent simulations. }
            hours_observed:
              description: Hours of rising mRNA that AFGC is given, at five hours a cycle.
              type: array
              minItems: 1
              items: { type: number, minimum: 1 }
      changes:
        type: object
        additionalProperties: false
        required: [planted_studies, splits, pilot_studies, row_step, human_split_step, null_features]
        properties:
          planted_studies: &split_studies
            description: Studies whose replicates are split in two.
            type: array
            minItems: 1
            items: { enum: [yang2016, wang2026, aviram2021, basse2023] }
          splits: { type: integer, minimum: 2, description: Of each study in which changes are planted. }
          pilot_studies: *split_studies
          row_step: { $ref: "#/$defs/count", description: Take every so many genes of a real study. }
          human_split_step: { $ref: "#/$defs/count", description: Take every so many of the 126 splits. }
          null_features: { $ref: "#/$defs/signals", description: In each simulated null design. }
      recordings:
        type: object
        additionalProperties: false
        required: [engine_runs, sweep_runs, training_networks, steps, test_networks]
        properties:
          engine_runs: { $ref: "#/$defs/count", description: Of each engine at the paper's volume. }
          sweep_runs: { $ref: "#/$defs/count", description: At each point of AFGC's sweeps. }
          training_networks:
            description: Random networks that the learned method trains on.
            type: integer
            minimum: 2
          steps: { $ref: "#/$defs/count" }
          test_networks:
            description: The networks on which the learned method is tested.
            type: array
            minItems: 1
            items:
              type: object
              additionalProperties: false
              required: [name, runs]
              properties:
                name: { $ref: "#/$defs/network" }
                runs: { $ref: "#/$defs/count" }
