$schema: https://json-schema.org/draft/2020-12/schema
description: The circakit workflow's config.
type: object
additionalProperties: false
required: [scale, seed, real_data, clock_datasets, geo_series, paper, demo]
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
  clock_datasets:
    description: The data sets whose control samples train and test BIO_CLOCK.
    type: array
    minItems: 3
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
  paper: { $ref: "#/$defs/scale" }
  demo: { $ref: "#/$defs/scale" }

$defs:
  count: { type: integer, minimum: 1 }
  signals: { type: integer, minimum: 500 }
  scale:
    type: object
    additionalProperties: false
    required: [biocycle, bioclock, networks]
    properties:
      biocycle:
        type: object
        additionalProperties: false
        required: [training_examples, steps, test_signals, test_sets, shipped_designs]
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
            description: Each is source_lasthour_step; a step of U is the paper's uneven design.
            type: array
            minItems: 1
            uniqueItems: true
            items:
              type: string
              pattern: "^(form|gauss|arser|jtk)_([1-9][0-9]*_[1-9][0-9]*|24_U|48_U)$"
          shipped_designs:
            description: The designs whose networks `make ship` puts in the package.
            type: array
            items: { type: string, pattern: "^([1-9][0-9]*_[1-9][0-9]*|24_U|48_U)$" }
      bioclock:
        type: object
        additionalProperties: false
        required: [hidden, steps]
        properties:
          hidden:
            description: The width of each hidden layer.
            type: array
            minItems: 1
            items: { $ref: "#/$defs/count" }
          steps: { $ref: "#/$defs/count" }
      networks:
        type: array
        minItems: 1
        items:
          type: object
          additionalProperties: false
          required: [name, runs, hours_observed]
          properties:
            name: { enum: [chain3, bypass4, dual-chain, scn20, scale-free, small-world] }
            runs: { $ref: "#/$defs/count", description: Independent simulations. }
            hours_observed:
              description: Hours of rising mRNA that AFGC is given, at five hours a cycle.
              type: array
              minItems: 1
              items: { type: number, minimum: 1 }
