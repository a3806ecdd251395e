# The checked config, the folders of a run, and the helpers that the stages share.

import atexit
import os
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import yaml
from snakemake.exceptions import WorkflowError
from snakemake.logging import logger
from snakemake.settings.types import DeploymentMethod

ROOT = Path(str(workflow.current_basedir)).resolve().parent
if (LIB := ROOT / "lib").is_dir():
    # A checkout's library must win over any installed copy, here and in every script.
    sys.path.insert(0, str(LIB))
    paths = [str(LIB), os.getenv("PYTHONPATH")]
    os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, paths)))
else:
    LIB = ROOT.parents[1]  # The workflow is inside an installed package.

# A launcher may have only Snakemake, so these modules import nothing that it does not bring.
from circakit.errors import CircakitError
from circakit.errors import InputError
from circakit.remote.catalog import TIMED_SERIES
from circakit.remote.catalog import files_of
from circakit.workflow.console import Console
from circakit.workflow.fingerprint import Library
from circakit.workflow.availability import HOW_TO_GET_DATA
from circakit.workflow.availability import DataAvailability
from circakit.workflow.availability import probe_maps_digest
from circakit.workflow.settings import check_config
from circakit.workflow.settings import study_command
from circakit.workflow.slurm import check_status_command

try:
    CONFIG = check_config(config, ROOT / "schemas/config.schema.yaml")
    real_sets = CONFIG[CONFIG["scale"]]["biocycle"]["real_sets"]
    livers = CONFIG[CONFIG["scale"]]["replication"]["liver_studies"]
    MOUSE_CLOCK_DATASETS = [*CONFIG["clock_datasets"], *CONFIG["added_clock_datasets"]]
    BABOON_DATASETS = ["mure2018"]
    CLOCK_DATASETS = [*MOUSE_CLOCK_DATASETS, *CONFIG["human_clock_datasets"], *BABOON_DATASETS]
    for name in [*CLOCK_DATASETS, *livers, *(row["dataset"] for row in real_sets)]:
        files_of(name)  # This refuses a name that is not in the catalog.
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
TRAINED_LIVERS = ["aviram2021", "menet2012", "quagliarini2019", "yang2016", "zhang2014"]
UNTIMED_DATASETS = ["wu2018", "lundell2020", "bjarnason", "mure2018", "gene_symbols"]
UNTIMED_DATASETS += ["zhang2014", "aviram2021", "quagliarini2019", "yang2016", "wang2026"]
LABEL_DATASETS = ["wu2012_labels", "basse2023"]
PLATE_DATASETS = ["biodare2_prr", "baggs2009", "biodare2_reference"]
PAIRED_DATASETS = ["zhang2014", "wang2026"] if REPLICATION["tissues"] else []
# `remove_model_parts` plants its changes in yang2016.
REPLICATION_DATASETS = sorted(
    {*PAIRED_DATASETS, *REPLICATION["liver_studies"], "gene_symbols", "yang2016"}
)
PATHWAY_DATASETS = [*REPLICATION["liver_studies"], "gene_symbols", "reactome"]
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

LIBRARY = Library(LIB / "circakit")
DOWNLOADS = DataAvailability()
NO_PYBOAT = "pyBOAT, a rival of `period`, is not installed. The extra circakit[pyboat] brings it."
LEFT_OUT = {}  # The reason for each result that this run's targets want, and cannot have.

# A dry run, -p, --verbose and --quiet each ask for Snakemake's own output.
printing = workflow.output_settings
CONSOLE = Console(Path(OUT), whole_logs=printing.show_failed_logs)
usual_output = printing.dryrun or printing.printshellcmds or printing.verbose or printing.quiet
if workflow.is_main_process and not usual_output:
    CONSOLE.attach(logger.handlers)


onstart:
    try:
        check_status_command(workflow.executor_settings)
    except CircakitError as error:
        sys.exit(str(error))
    CONSOLE.start()


onsuccess:
    CONSOLE.end(log, succeeded=True)


onerror:
    CONSOLE.end(log, succeeded=False)


wildcard_constraints:
    source="form|gauss|arser|jtk",
    design=r"\d+_(\d+|U)(_P\d+)?",
    dataset=r"\w+",
    replicates=r"\d+",
    series=r"GSE\d+",
    network=r"[\w-]+",
    plates="simulated|real",
    study=r"[\w-]+",


def code(script, shipped_models=()):
    """Make the parameter that reruns a rule when its script, or what that imports, changes.

    A rule that reads a model from the package, and not from this run, must name it.
    """

    @cache
    def fingerprint():
        return LIBRARY.fingerprint(ROOT / "scripts" / f"{script}.py", shipped_models)

    # As a function, it is worked out only for the rules that a run needs.
    return lambda _: fingerprint()


# The inputs of the papers' stages.


def sampled_design(source, design):
    """Name the design of a test set's own times. The JTK set stops a step short of its span."""
    if source != "jtk":
        return design
    span, step = map(int, design.split("_"))
    return f"{span - step}_{step}"


def test_set_files(pattern, source=None):
    """List one file for each synthetic test set, or for each circadian one from `source`."""
    names = BIOCYCLE["test_sets"]
    if source:
        names = [name for name in names if name.startswith(source) and "_P" not in name]
    return expand(f"{WORK}/{pattern}", test_set=names)


def afgc_figures(*numbers):
    """Name the outputs that hold the AFGC paper's figures of these numbers."""
    return {f"figure_{number}": f"{FIGURES}/afgc_figure_{number}.png" for number in numbers}


def profile_files(datasets=CONFIG["clock_datasets"]):
    """List the files that hold these data sets' levels of the clock genes."""
    return expand(f"{WORK}/profiles/{{dataset}}.tsv", dataset=datasets)


def real_set_model(source):
    """Choose the BIO_CYCLE model that was trained on `source` for a real data set's design."""
    return lambda wildcards: f"{MODELS}/biocycle_{source}_{REAL_SETS[wildcards.dataset]}.npz"


def plate_downloads(wildcards):
    """List the downloads of the real plates. Simulated plates need none."""
    names = PLATE_DATASETS if wildcards.plates == "real" else []
    return [f"{WORK}/downloads/{name}.tsv" for name in names]


# The user's own studies.


def studies_of(command):
    """Name the studies that `command` analyses: "detect", "period" or "clock"."""
    return [name for name, study in CONFIG["studies"].items() if study_command(study) == command]


def studies_with_sets():
    """Name the studies that `pathways` analyses too."""
    return [name for name, study in CONFIG["studies"].items() if "sets" in study]


def study_sets(wildcards):
    """Name a study's file of gene sets."""
    return os.path.expanduser(CONFIG["studies"][wildcards.study]["sets"])


def study_files(wildcards):
    """Name a study's input files: its tables, and its sheet of samples or wells if it has one."""
    study = CONFIG["studies"][wildcards.study]
    tables = [study["table"]] if isinstance(study["table"], str) else study["table"]
    files = {"table": [os.path.expanduser(table) for table in tables]}
    if sheet := study.get("wells", study.get("sheet")):
        files["sheet"] = os.path.expanduser(sheet)
    if "model" in study:
        files["model"] = os.path.expanduser(study["model"])
    return files


def study_options(wildcards, without=()):
    """Pick out the keys of a study that are options of its command."""
    study = CONFIG["studies"][wildcards.study]
    not_options = {"table", "sheet", "wells", "sets", "command", *without}
    return {key: value for key, value in study.items() if key not in not_options}


def detection_options(wildcards):
    """Pick out a study's options for `detect`."""
    return study_options(wildcards, without=["reference", "within", "size"])


def pathway_options(wildcards):
    """Pick out a study's options for `pathways`."""
    return study_options(wildcards, without=["reference", "within", "method", "untimed"])


def comparison_options(wildcards):
    """Pick out a study's options for `compare`, which takes the middle of the range of periods."""
    options = study_options(wildcards, without=["method", "untimed", "size"])
    if "period" in options:
        options["period"] = sum(options["period"]) / 2
    return options


def period_options(wildcards):
    """Pick out a study's options for `period`, whose keyword for `from` is `from_`."""
    options = study_options(wildcards)
    return {"from_" if key == "from" else key: value for key, value in options.items()}


def study_results(_):
    """List the results of `detect`, and those of `compare` where it found several conditions."""
    files = []
    for name in studies_of("detect"):
        rhythms = Path(checkpoints.detect_study.get(study=name).output.table)
        with rhythms.open(encoding="utf-8") as table:
            has_conditions = "condition" in table.readline().split("\t")
        is_timed = not CONFIG["studies"][name].get("untimed")
        stems = ["rhythms", "changes"] if has_conditions and is_timed else ["rhythms"]
        files += expand(f"{STUDIES}/{name}/{{stem}}.{{kind}}", stem=stems, kind=["tsv", "html"])
    return files


# Which results a run can make, given the real data that it can get.


@cache
def why_unavailable(need):
    """Say why the real data that contents.yaml calls `need` cannot be had. None if it can."""
    if CONFIG["real_data"] == "off":
        return "real_data is off."
    datasets = {
        "liver": LIVER_DATASETS,
        "labelled": [*REAL_SETS, *LABEL_DATASETS, "hughes2009"],
        "replication": REPLICATION_DATASETS,
        "pathways": PATHWAY_DATASETS,
        "compared": [*COMPARED_DATASETS, "gene_symbols"],
        "plates": PLATE_DATASETS,
        "planted": [*CHANGES["planted_studies"], *CHANGES["pilot_studies"]],
        "designs": DESIGN_DATASETS,
        "slices": ["abel2016"],
        "clock": CLOCK_DATASETS,
        "trained": [*TRAINED_DATASETS, *TRAINED_LIVERS, "gene_symbols"],
        "untimed": [*CLOCK_DATASETS, *UNTIMED_DATASETS],
    }
    if need == "geo":
        reason = why_unavailable("clock") or DOWNLOADS.series(CONFIG["geo_series"])
    elif need == "timed":
        reason = why_unavailable("clock") or DOWNLOADS.counted_series(TIMED_SERIES)
    else:
        reason = DOWNLOADS.datasets(datasets[need])
    if reason and CONFIG["real_data"] == "required":
        raise WorkflowError(f"real_data is required, but {reason} {HOW_TO_GET_DATA}")
    return reason


def has_pyboat():
    """Say whether jobs can import pyBOAT. It is optional, because under pip it brings Qt."""
    under_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
    return under_conda or find_spec("pyboat") is not None


def keep_available(items):
    """Keep those of these results that can be made. The others are named when the run ends."""
    for item in items:
        if "needs" in item and (reason := why_unavailable(item["needs"])):
            LEFT_OUT[item["file"]] = reason
        elif item.get("pyboat") and not has_pyboat():
            LEFT_OUT[item["file"]] = NO_PYBOAT
    return [item for item in items if item["file"] not in LEFT_OUT]


def explain_left_out(files):
    """Write the lines that name these results, why each was left out, and the cure."""
    lines = []
    reasons = dict.fromkeys(LEFT_OUT[file] for file in files)
    for reason in reasons:
        names = ", ".join(file for file in files if LEFT_OUT[file] == reason)
        lacking = "a package" if reason == NO_PYBOAT else "real data"
        lines += [f"Left out, for want of {lacking}: {names}.", f"Why: {reason}"]
    return [*lines, HOW_TO_GET_DATA] if set(reasons) - {NO_PYBOAT} else lines


@atexit.register
def say_what_was_left_out():
    """Name the missing results at exit, since `onsuccess` is skipped if there is nothing to do."""
    if LEFT_OUT:
        print("", *explain_left_out(LEFT_OUT), sep="\n", file=sys.stderr)


def available_contents():
    """List the results in contents.yaml that this run can make."""
    return keep_available(CONTENTS)


def explain_missing_contents():
    """Write index.html's lines on the results in contents.yaml that this run cannot make."""
    available = available_contents()
    return explain_left_out([item["file"] for item in CONTENTS if item not in available])


def stage(title, *others):
    """Make the input of a stage's target: its results in contents.yaml, and any other items."""
    items = [item for item in CONTENTS if item["stage"] == title]
    if not items:
        raise WorkflowError(f"contents.yaml has no stage {title!r}.")
    return lambda _: [f"{OUT}/{item['file']}" for item in keep_available([*items, *others])]


def mark_for_report(item):
    """Mark a result for `snakemake --report`, under its stage and with its caption."""
    labels = {"result": item["file"], "caption": item["caption"]}
    return report(f"{OUT}/{item['file']}", category=item["stage"], labels=labels)


def published_tables():
    """List the tables of this run that the papers' numbers are set beside."""
    return [item["file"] for item in available_contents() if item.get("published")]
