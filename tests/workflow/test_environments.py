"""Each rule's conda environment has all that its script can import, found without building it."""

import re
import sys
from importlib.metadata import packages_distributions

import yaml

from circakit.workflow.fingerprint import Library

CONDA_NAMES = {"matplotlib": "matplotlib-base", "tensorflow_cpu": "tensorflow-cpu"}
ALWAYS_THERE = {"circakit", "__main__", *sys.stdlib_module_names}
# Imported inside a function that only the command line calls, to draw its progress bars.
NEVER_NEEDED = {"rich"}


def packages_in(environment):
    pins = []
    for entry in yaml.safe_load(environment.read_text())["dependencies"]:
        pins += entry["pip"] if isinstance(entry, dict) else [entry]
    return {pin.partition("=")[0] for pin in pins}


def packages_imported_by(script, library):
    """Name the other packages that a script imports, itself or through the library."""
    modules = set(library.sources_of(script)) - {"__main__"}
    names = {name for source in library.sources_of(script).values() for name in source.imports}
    # Python runs plots/__init__.py, which imports every plot, before any module of that package.
    if any(module.startswith("circakit.plots.") for module in modules):
        plots = library.sources_of(library.modules["circakit.plots"])
        names.update(name for source in plots.values() for name in source.imports)
    return {name.partition(".")[0] for name in names} - ALWAYS_THERE - NEVER_NEEDED


def test_every_import_of_every_script_is_in_its_rules_environment(root, rules_text):
    library = Library(root / "lib/circakit")
    # Only a study with `method: biocycle` follows this import, and it gets training.yaml.
    lazy = library.source("circakit.rhythms.biocycle.cached")
    lazy.imports = {name for name in lazy.imports if ".biocycle.training." not in name}
    providers = packages_distributions()
    pairs = set(re.findall(r'(?s)(envs/\w+\.yaml)".*?(scripts/\w+/\w+\.py)"', rules_text))
    assert {root / script for _, script in pairs} == set(root.glob("scripts/*/*.py"))
    missing = set()
    for environment, script in pairs:
        present = packages_in(root / environment)
        for package in packages_imported_by(root / script, library):
            names = {CONDA_NAMES.get(name, name).lower() for name in providers[package]}
            if not names & present:
                missing.add((environment, package, script))
    assert not missing, "\n".join(map(str, sorted(missing)))
