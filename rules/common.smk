# The checked config, the folders of a run, and the helpers that the stages share.

import atexit
import os
import sys
from functools import cache
from pathlib import Path

import yaml
from snakemake.exceptions import WorkflowError
from snakemake.logging import logger

ROOT = Path(str(workflow.current_basedir)).resolve().parent
if (LIBRARY := ROOT / "lib").is_dir():
    # A checkout's library must win over any installed copy, here and in every script.
    sys.path.insert(0, str(LIBRARY))
    paths = [str(LIBRARY), os.getenv("PYTHONPATH")]
    os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, paths)))
else:
    LIBRARY = ROOT.parents[1]  # The workflow is inside an installed package.

# A launcher may have only Snakemake, so these modules import nothing that it does not bring.
from circakit.errors import CircakitError
from circakit.errors import InputError
from circakit.remote.catalog import TIMED_SERIES
from circakit.remote.catalog import files_of
from circakit.workflow.console import shorten
from circakit.workflow.fingerprint import fingerprint
from circakit.workflow.reach import CURE
from circakit.workflow.reach import Reach
from circakit.workflow.reach import probe_maps_digest
from circakit.workflow.reachable import Library
from circakit.workflow.settings import checked
from circakit.workflow.slurm import check_status_command

try:
    CONFIG = checked(config, ROOT / "schemas/config.schema.yaml")
    real_sets = CONFIG[CONFIG["scale"]]["biocycle"]["real_sets"]
    livers = CONFIG[CONFIG["scale"]]["replication"]["liver_studies"]
    MOUSE_CLOCK_DATASETS = [*CONFIG["clock_datasets"], *CONFIG["added_clock_datasets"]]
    CLOCK_DATASETS = [*MOUSE_CLOCK_DATASETS, *CONFIG["human_clock_datasets"]]
    for name in [*CLOCK_DATASETS, *livers, *(row["dataset"] for row in real_sets)]:
        files_of(name)
except InputError as error:
    sys.exit(str(error))

SEED = CONFIG["seed"]
SETTINGS = CONFIG[CONFIG["scale"]]
BIOCYCLE = SETTINGS["biocycle"]
DETECTOR = SETTINGS["detector"]
REPLICATION = SETTINGS["replication"]
CHANGES = SETTINGS["changes"]
RECORDINGS = SETTINGS["recordings"]
SLOW_RUNS = {row["name"]: row["runs"] for row in RECORDINGS["test_networks"]}
NETWORKS = {network["name"]: network for network in SETTINGS["networks"]}
LIVER_DATASETS = ["zhang2014", "basse2023"]  # The second has the gene symbols.
COMPARED_DATASETS = ["quagliarini2019", "cho2012"]
DESIGN_DATASETS = ["basse2023", "lundell2020", "bjarnason"]
TRAINED_DATASETS = ["lundell2020", "bjarnason", "yang2016"]
LABEL_DATASETS = ["wu2012_labels", "basse2023"]
PLATE_DATASETS = ["biodare2_prr", "baggs2009", "biodare2_reference"]
PAIRED_DATASETS = ["zhang2014", "wang2026"] if REPLICATION["tissues"] else []
REPLICATION_DATASETS = sorted({*PAIRED_DATASETS, *REPLICATION["liver_studies"], "gene_symbols"})
REAL_SETS = {row["dataset"]: row["design"] for row in BIOCYCLE["real_sets"]}
CONTENTS = yaml.safe_load((ROOT / "rules/contents.yaml").read_bytes())
SHIPPED_REFERENCE = ROOT / "results/reference" / ("demo" if CONFIG["scale"] == "demo" else "")
REFERENCE = Path(CONFIG["reference"] or SHIPPED_REFERENCE)

OUT = f"results/{CONFIG['scale']}"
TABLES = f"{OUT}/tables"
FIGURES = f"{OUT}/figures"
MODELS = f"{OUT}/models"
STUDIES = f"{OUT}/studies"
WORK = f"{OUT}/work"
LOGS = f"{OUT}/logs"
TIMINGS = f"{OUT}/benchmarks"

SOURCE = Library(LIBRARY / "circakit")
REACH = Reach()
LEFT_OUT = {}  # The reason for each result that this run's targets want, and cannot have.

shown = workflow.output_settings
if workflow.is_main_process and not (shown.dryrun or shown.verbose or shown.printshellcmds):
    shorten(logger.handlers, Path(OUT), shown.show_failed_logs)


onstart:
    try:
        check_status_command(workflow.executor_settings)
    except CircakitError as error:
        sys.exit(str(error))


wildcard_constraints:
    source="form|gauss|arser|jtk",
    design=r"\d+_(\d+|U)(_P\d+)?",
    dataset=r"\w+",
    replicates=r"\d+",
    series=r"GSE\d+",
    network=r"[\w-]+",
    plates="simulated|real",
    study=r"[\w-]+",


def test_file(pattern, source=None):
    """One file for each synthetic test set, or for each circadian one from `source`."""
    names = BIOCYCLE["test_sets"]
    if source:
        names = [name for name in names if name.startswith(source) and "_P" not in name]
    return expand(f"{WORK}/{pattern}", test_set=names)


def clock_profiles(datasets=CONFIG["clock_datasets"]):
    return expand(f"{WORK}/profiles/{{dataset}}.tsv", dataset=datasets)


def real_network(source):
    return lambda wildcards: f"{MODELS}/biocycle_{source}_{REAL_SETS[wildcards.dataset]}.npz"


def is_clock(name):
    return name == "clocks_left_out" or (name.startswith("clock") and name.endswith(".npz"))


def code(script):
    """As a parameter, this reruns a rule when the logic or the data behind its script changes."""

    @cache
    def hashed():
        # A rule that makes a model, or is given this run's, does not read the shipped one.
        user = next(each for each in workflow.rules if each.params.get("code") is parameter)
        own = [Path(file).name for file in [*user.input, *user.output] if not callable(file)]
        clocks = ["clock.npz", "clock_human.npz"] * any(map(is_clock, own))
        own = [name for name in own if name.endswith(".npz")] + clocks
        return fingerprint(ROOT / "scripts" / f"{script}.py", SOURCE, unread=own)

    def parameter(_):
        return hashed()

    return parameter


def study_files(wildcards):
    study = CONFIG["studies"][wildcards.study]
    tables = [study["table"]] if isinstance(study["table"], str) else study["table"]
    sheet = {"sheet": os.path.expanduser(study[key]) for key in ("sheet", "wells") if key in study}
    return {"table": list(map(os.path.expanduser, tables))} | sheet


def study_options(wildcards, *left_out):
    study = CONFIG["studies"][wildcards.study]
    others = ("table", "sheet", "wells", "command", *left_out)
    return {key: value for key, value in study.items() if key not in others}


def detection_options(wildcards):
    return study_options(wildcards, "reference", "within")


def comparison_options(wildcards):
    options = study_options(wildcards, "method")
    return options | ({"period": sum(options["period"]) / 2} if "period" in options else {})


def studies_of(command):
    """A study with a sheet of wells is a recording, whether or not it says so."""
    return [
        name
        for name, study in CONFIG["studies"].items()
        if command == study.get("command", "period" if "wells" in study else "detect")
    ]


def period_options(wildcards):
    options = study_options(wildcards).items()
    return {"from_" if key == "from" else key: value for key, value in options}


def plate_downloads(wildcards):
    names = PLATE_DATASETS if wildcards.plates == "real" else []
    return [f"{WORK}/downloads/{name}.tsv" for name in names]


def study_results(_):
    """Only a study with several conditions is compared."""
    names = studies_of("detect")
    detected = [checkpoints.detect_study.get(study=name).output.table for name in names]
    files = []
    for path in map(Path, detected):
        with path.open(encoding="utf-8") as table:
            several = "condition" in table.readline().split("\t")
        for stem in ["rhythms", "changes"][: 1 + several]:
            files += [f"{path.parent}/{stem}.tsv", f"{path.parent}/{stem}.html"]
    return files


@cache
def obstacle(analysis):
    """Why an analysis that contents.yaml marks as needing real data cannot be made, if so."""
    if CONFIG["real_data"] == "off":
        return "real_data is off."
    datasets = {
        "liver": LIVER_DATASETS,
        "labelled": [*REAL_SETS, *LABEL_DATASETS, "hughes2009"],
        "replication": REPLICATION_DATASETS,
        "compared": [*COMPARED_DATASETS, "gene_symbols"],
        "plates": PLATE_DATASETS,
        "planted": [*CHANGES["planted_studies"], *CHANGES["pilot_studies"]],
        "designs": DESIGN_DATASETS,
        "slices": ["abel2016"],
        "clock": CLOCK_DATASETS,
        "trained": TRAINED_DATASETS,
    }
    if analysis == "geo":
        reason = obstacle("clock") or REACH.series(CONFIG["geo_series"])
    elif analysis == "timed":
        reason = obstacle("clock") or REACH.counted_series(TIMED_SERIES)
    else:
        reason = REACH.datasets(datasets[analysis])
    if reason and CONFIG["real_data"] == "required":
        raise WorkflowError(f"real_data is required, but {reason} {CURE}")
    return reason


def within_reach(items):
    """Those of these results that can be made. The others are named when the run ends."""
    for item in items:
        if "needs" in item and (reason := obstacle(item["needs"])):
            LEFT_OUT[item["file"]] = reason
    return [item for item in items if item["file"] not in LEFT_OUT]


def left_out(files):
    lines = []
    for reason in dict.fromkeys(LEFT_OUT[file] for file in files):
        named = ", ".join(file for file in files if LEFT_OUT[file] == reason)
        lines += [f"Left out, for want of real data: {named}.", f"Why: {reason}"]
    return lines and [*lines, CURE]


@atexit.register
def say_what_was_left_out():
    """Snakemake's onsuccess is skipped when there is nothing to do, and is not the last to print."""
    if LEFT_OUT:
        print("", *left_out(LEFT_OUT), sep="\n", file=sys.stderr)


def contents():
    return within_reach(CONTENTS)


def left_out_of_contents():
    made = contents()
    return left_out([item["file"] for item in CONTENTS if item not in made])


def stage(title, *others):
    """The input of a stage's target: its results in contents.yaml, and any others of that form."""
    items = [item for item in CONTENTS if item["stage"] == title]
    if not items:
        raise WorkflowError(f"contents.yaml has no stage {title!r}.")
    return lambda _: [f"{OUT}/{item['file']}" for item in within_reach([*items, *others])]


def reported(item):
    """A result, marked for `snakemake --report` under its stage and with its caption."""
    labels = {"result": item["file"], "caption": item["caption"]}
    return report(f"{OUT}/{item['file']}", category=item["stage"], labels=labels)


def published_tables():
    """The tables of this run that the papers' numbers are set beside."""
    return [item["file"] for item in contents() if item.get("published")]
