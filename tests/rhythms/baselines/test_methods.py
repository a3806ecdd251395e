import subprocess
import sys

import pytest
import yaml

from circakit.errors import InputError
from circakit.location import ROOT
from circakit.rhythms.methods import METHODS
from circakit.workflow.settings import check_config


def run_and_list_imports(*arguments):
    process = subprocess.run(
        [sys.executable, "-X", "importtime", *arguments], capture_output=True, text=True, check=True
    )
    return process.stdout, {line.split("|")[-1].strip() for line in process.stderr.splitlines()}


def test_help_lists_every_method_without_numpy_or_pandas():
    text, imported = run_and_list_imports("-m", "circakit", "detect", "--help")
    assert all(method in text for method in METHODS)
    assert "circakit.rhythms.methods" in imported
    assert not imported & {"numpy", "pandas"}


def test_a_baseline_is_imported_without_the_others():
    code = "from circakit.rhythms.methods import BASELINES; BASELINES['cosinor'].load()"
    listing = f"{code}; import sys; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", listing], text=True).split()
    assert {name for name in imported if ".baselines." in name} == {
        "circakit.rhythms.baselines.cosinor"
    }


def test_the_config_takes_just_the_listed_methods():
    def check(method):
        config = yaml.safe_load((ROOT / "config.yaml").read_text())
        config["studies"] = {"mine": {"table": "t.csv", "method": method}}
        settings = check_config(config, ROOT / "schemas/config.schema.yaml")
        return settings["studies"]["mine"]["method"]

    assert tuple(map(check, METHODS)) == METHODS
    with pytest.raises(InputError, match="cosiner"):
        check("cosiner")
