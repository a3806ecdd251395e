"""Each rule's conda environment has all that its script can import, found without building it."""

import re
import sys
from importlib.metadata import packages_distributions

import yaml

from circakit.workflow.reachable import Library
from circakit.workflow.statements import IMPORTS, Module

CONDA_NAMES = {"matplotlib": "matplotlib-base", "tensorflow_cpu": "tensorflow-cpu"}
ALWAYS_THERE = {"circakit", "__main__", *sys.stdlib_module_names}


def packages_in(environment):
    pins = yaml.safe_load(environment.read_text())["dependencies"]
    pins = [pin for each in pins for pin in (each["pip"] if isinstance(each, dict) else [each])]
    return {pin.partition("=")[0] for pin in pins}


def imported_by(script, library):
    """In the statements that it reaches, and at the top of every module that those load."""
    waiting = [each.loads for statement in library.reachable(script) for each in statement.imports]
    found = set()
    while waiting:
        if (name := waiting.pop()) and name not in found:
            found.add(name)
            waiting.append(name.rpartition(".")[0])
            stem = library.package.parent / name.replace(".", "/")
            for path in {stem.with_suffix(".py"), stem / "__init__.py"} & set(library.files):
                for statement in Module(path, name).statements:
                    if statement.runs and isinstance(statement.node, IMPORTS):
                        waiting += [statement.imports[0].loads, statement.imports[0].target]
    return {name for name in found if "." not in name} - ALWAYS_THERE


def test_every_import_of_every_script_is_in_its_rules_environment(root):
    library, providers = Library(root / "lib/circakit"), packages_distributions()
    text = "".join(path.read_text() for path in [root / "Snakefile", *root.glob("rules/*.smk")])
    pairs = set(re.findall(r'(?s)(envs/\w+\.yaml)".*?(scripts/\w+/\w+\.py)"', text))
    assert {root / script for _, script in pairs} == set(root.glob("scripts/*/*.py"))
    missing = set()
    for environment, script in pairs:
        present = packages_in(root / environment)
        for module in imported_by(root / script, library):
            names = {CONDA_NAMES.get(name, name).lower() for name in providers[module]}
            if not names & present:
                missing.add((environment, module, script))
    assert not missing, "\n".join(map(str, sorted(missing)))
