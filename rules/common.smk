# The checked config, the folders of a run, and the helpers that the stages share.

import atexit
import os
import sys
from functools import cache
from hashlib import sha256
from pathlib import Path

import yaml
from snakemake.exceptions import WorkflowError

ROOT = Path(str(workflow.current_basedir)).resolve().parent
if (LIBRARY := ROOT / "lib").is_dir():
    # A checkout's library must win over any installed copy, here and in every script.
    sys.path.insert(0, str(LIBRARY))
    paths = [str(LIBRARY), os.getenv("PYTHONPATH")]
    os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, paths)))
else:
    LIBRARY = ROOT.parents[1]  # The workflow is inside an installed package.

# A launcher may have only Snakemake, so these modules import nothing that it does not bring.
from circakit.remote.catalog import files_of
from circakit.errors import InputError
from circakit.workflow.fingerprint import fingerprint
from circakit.workflow.reach import CURE
from circakit.workflow.reach import Reach
from circakit.workflow.reach import probe_maps_digest
from circakit.workflow.settings import checked

try:
    CONFIG = checked(config, ROOT / "schemas/config.schema.yaml")
    real_sets = CONFIG[CONFIG["scale"]]["biocycle"]["real_sets"]
    for name in [*CONFIG["clock_datasets"], *(row["dataset"] for row in real_sets)]:
        files_of(name)
except InputError as error:
    sys.exit(str(error))

SEED = CONFIG["seed"]
SETTINGS = CONFIG[CONFIG["scale"]]
BIOCYCLE = SETTINGS["biocycle"]
DETECTOR = SETTINGS["detector"]
RECORDINGS = SETTINGS["recordings"]
SLOW_RUNS = {row["name"]: row["runs"] for row in RECORDINGS["test_networks"]}
NETWORKS = {network["name"]: network for network in SETTINGS["networks"]}
LIVER_DATASETS = ["zhang2014", "basse2023"]  # The second has the gene symbols.
COMPARED_DATASETS = ["quagliarini2019", "cho2012"]
LABEL_DATASETS = ["wu2012_labels", "basse2023"]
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


wildcard_constraints:
    source="form|gauss|arser|jtk",
    design=r"\d+_(\d+|U)(_P\d+)?",
    dataset=r"\w+",
    replicates=r"\d+",
    series=r"GSE\d+",
    network=r"[\w-]+",
    study=r"[\w-]+",


def test_file(pattern, source=None):
    """One file for each synthetic test set, or for each circadian one from `source`."""
    names = BIOCYCLE["test_sets"]
    if source:
        names = [name for name in names if name.startswith(source) and "_P" not in name]
    return expand(f"{WORK}/{pattern}", test_set=names)


def clock_profiles():
    return expand(f"{WORK}/profiles/{{dataset}}.tsv", dataset=CONFIG["clock_datasets"])


def real_network(source):
    return lambda wildcards: f"{MODELS}/biocycle_{source}_{REAL_SETS[wildcards.dataset]}.npz"


def code(script):
    """As a parameter, this reruns a rule when the library code behind its script changes."""
    return lambda _: fingerprint(ROOT / "scripts" / f"{script}.py", LIBRARY)


def shipped(model):
    """As a parameter, this reruns a rule when a shipped model changes."""
    return sha256((LIBRARY / "circakit/weights" / model).read_bytes()).hexdigest()[:16]


def study_files(wildcards):
    study = CONFIG["studies"][wildcards.study]
    return {kind: os.path.expanduser(study[kind]) for kind in ("table", "sheet") if kind in study}


def detection_options(wildcards):
    study = CONFIG["studies"][wildcards.study]
    return {key: value for key, value in study.items() if key not in ("table", "sheet")}


def comparison_options(wildcards):
    options = detection_options(wildcards)
    options.pop("method", None)
    return options | ({"period": sum(options["period"]) / 2} if "period" in options else {})


def study_results(_):
    """Only a study with several conditions is compared."""
    detected = [checkpoints.detect_study.get(study=name).output.table for name in CONFIG["studies"]]
    files = []
    for path in map(Path, detected):
        with path.open(encoding="utf-8") as table:
            several = "condition" in table.readline().split("\t")
        for stem in ["rhythms", "changes"][: 1 + several]:
            files += [f"{path.parent}/{stem}.tsv", f"{path.parent}/{stem}.html"]
    return files


@cache
def obstacles():
    """Why each of the analyses in contents.yaml that need real data cannot be made, if so."""
    if CONFIG["real_data"] == "off":
        return dict.fromkeys(
            (item["needs"] for item in CONTENTS if "needs" in item), "real_data is off."
        )
    reach = Reach()
    reasons = {"liver": reach.datasets(LIVER_DATASETS)}
    reasons["labelled"] = reach.datasets([*REAL_SETS, *LABEL_DATASETS, "hughes2009"])
    reasons["compared"] = reach.datasets(COMPARED_DATASETS)
    reasons["slices"] = reach.datasets(["abel2016"])
    reasons["clock"] = reach.datasets(CONFIG["clock_datasets"])
    reasons["geo"] = reasons["clock"] or reach.series(CONFIG["geo_series"])
    found = {analysis: reason for analysis, reason in reasons.items() if reason}
    if found and CONFIG["real_data"] == "required":
        raise WorkflowError(f"real_data is required, but {next(iter(found.values()))} {CURE}")
    return found


@cache
def left_out():
    lines = []
    for reason in dict.fromkeys(obstacles().values()):
        files = [item["file"] for item in CONTENTS if obstacles().get(item.get("needs")) == reason]
        lines += [f"Left out, for want of real data: {', '.join(files)}.", f"Why: {reason}"]
    if lines:
        lines.append(CURE)
        # Snakemake's onsuccess is skipped when there is nothing to do, and is not the last to print.
        atexit.register(print, "", *lines, sep="\n", file=sys.stderr)
    return lines


def contents():
    left_out()
    return [item for item in CONTENTS if item.get("needs") not in obstacles()]


def reported(item):
    """A result, marked for `snakemake --report` under its stage and with its caption."""
    labels = {"result": item["file"], "caption": item["caption"]}
    return report(f"{OUT}/{item['file']}", category=item["stage"], labels=labels)


def published_tables():
    """The tables of this run that the papers' numbers are set beside."""
    return [item["file"] for item in contents() if item.get("published")]
