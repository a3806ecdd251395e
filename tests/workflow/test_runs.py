import re
import shutil

import numpy as np
import pandas as pd
import pytest

import circakit
from loopback import CLOSED_PORT, Server

NOTHING_TO_DO = "Nothing to be done"


def last_lines(run):
    return "\n".join(run.stdout.splitlines()[-3:])


def test_a_run_offline_is_completed_by_a_run_with_the_data(checkout, shared, monkeypatch):
    results = checkout.folder / "results/demo"
    # The hashes of the papers' rules leave out the shipped models, so none may read one.
    for model in checkout.folder.glob("lib/circakit/weights/*.npz"):
        model.unlink()
    with monkeypatch.context() as no_data:
        no_data.setenv("CIRCAKIT_MIRROR", CLOSED_PORT)
        first, second = checkout.snakemake(), checkout.snakemake()
    assert first.returncode == second.returncode == 0, first.stdout
    assert NOTHING_TO_DO in second.stdout
    assert len(first.stdout.splitlines()) < 50
    assert "Results: results/demo/index.html" in first.stdout
    page = (results / "index.html").read_text()
    for text in (last_lines(first), last_lines(second), page):
        assert re.search("(?s)Left out.*geo_times.tsv.*CIRCAKIT_MIRROR", text)
    assert not list(results.glob("tables/liver*")) + list(results.glob("models/clock*"))
    made = (results / "tables/biocycle_auc.tsv").stat().st_mtime_ns

    third = checkout.snakemake()
    assert third.returncode == 0, third.stdout
    assert "Left out" not in last_lines(third) + (results / "index.html").read_text()
    assert (results / "tables/biocycle_auc.tsv").stat().st_mtime_ns == made
    genes = pd.read_csv(results / "tables/liver_clock_genes.tsv", sep="\t")
    assert set(genes.symbol) == {"Arntl", "Nr1d1", "Dbp", "Per2"}
    assert ((genes.q_value < 0.05) & (genes.peak_error_h < 2.5)).all()
    stamps = pd.read_csv(results / "tables/geo_times.tsv", sep="\t")
    assert stamps.groupby("series").time_h.count().to_dict() == {"GSE71868": 8, "GSE9202": 9}
    assert NOTHING_TO_DO in checkout.snakemake().stdout

    shutil.copytree(results / "tables", checkout.folder / "other/tables")
    verify = ["verify", "--snakefile", "workflow/Snakefile", "--config", "reference=other"]
    assert checkout.snakemake(*verify).returncode == 0
    changed = checkout.folder / "other/tables/geo_times.tsv"
    stamps.assign(time_h=stamps.time_h + 1).to_csv(changed, sep="\t", index=False)
    failed = checkout.snakemake(*verify)
    assert failed.returncode != 0
    assert "Differs: geo_times." in failed.stdout
    assert checkout.snakemake().returncode == 0

    with Server(shared / "mirror") as server:
        server.uids = [200_009_202, 200_071_868, 200_099_709]
        monkeypatch.setenv("CIRCAKIT_MIRROR", server.address)
        everything = checkout.snakemake("--", "all_mouse")
        monkeypatch.setenv("CIRCAKIT_MIRROR", str(shared / "mirror"))
    assert everything.returncode == 0, everything.stdout
    assert len(pd.read_csv(results / "all_mouse/geo_times.tsv.gz", sep="\t")) == 9 + 8 + 12


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("sacle=demo", "sacle: unknown key. Did you mean 'scale'?"),
        ("seed=one", "seed: 'one' is not of type 'integer'"),
        ("demo={bioclock: {step: 5}}", "demo.bioclock.step: unknown key"),
        ("clock_datasets=[cho2012, yang2016, wen2020, nobody]", "unknown data set 'nobody'"),
        ("studies={wt: {table: a.csv}, WT: {table: b.csv}}", "it would overwrite wt"),
        ("real_data=required", "real_data is required, but no answer"),
    ],
)
def test_a_run_that_cannot_work_is_refused_at_once(checkout, setting, message):
    run = checkout.snakemake("--config", setting)
    assert run.returncode != 0
    assert message in run.stdout
    assert not (checkout.folder / "results").exists()


def test_real_data_off_asks_no_server(checkout, server):
    with (checkout.folder / "tiny.yaml").open("a") as config:
        config.write("real_data: off\n")
    rules = checkout.planned_rules()
    assert "train_biocycle" in rules
    assert "download_dataset" not in rules
    assert server.requests == []


def test_geo_alone_is_left_out_without_annotation(checkout, shared, monkeypatch):
    monkeypatch.delenv("CIRCAKIT_PROBE_MAPS")
    rules = checkout.planned_rules()
    assert {"train_bioclock", "detect_liver"} <= rules
    assert "stamp_series" not in rules


def test_a_stages_target_makes_what_it_can_offline_and_names_the_rest(checkout):
    stages = {path.stem for path in checkout.folder.glob("rules/*.smk")} - {"common", "studies"}
    planned = checkout.planned_rules("--", *stages - {"all_mouse"})
    everything = checkout.planned_rules() - {"all", "versus_papers"}
    assert everything <= planned
    networks = checkout.snakemake("--dry-run", "networks")
    assert "rule sweep_afgc:" in networks.stdout
    assert "rule train_detector:" not in networks.stdout
    assert "tables/scn_controls.tsv, tables/scn_slices.tsv, figures/scn_slices.png." in last_lines(
        networks
    )


def test_a_run_shows_progress_or_the_cause_of_failure_and_logs_the_rest(checkout):
    script = checkout.folder / "scripts/synthetic/count_signals.py"
    original = script.read_text()
    script.write_text(original + "raise ValueError('no luck')\n")
    target = ["--", "results/demo/tables/synthetic_signals.tsv"]
    failed = checkout.snakemake(*target)
    assert failed.returncode != 0
    report = "Failed: count_signals\n    ValueError: no luck\n"
    assert failed.stdout.count(f"{report}    Log: results/demo/logs/count_signals.log") == 1
    assert "Results:" not in failed.stdout
    script.write_text(original)
    good = checkout.snakemake(*target)
    assert "1 of 1 done  count_signals" in good.stdout
    assert good.stdout.endswith("Results: results/demo/\n")
    assert max(len(run.stdout.splitlines()) for run in (failed, good)) < 15
    log = max(checkout.folder.glob(".snakemake/log/*.log")).read_text()
    assert "rule count_signals:" in log


def test_users_studies_run_without_the_papers(checkout):
    table, sheet = circakit.example()
    table.to_csv(checkout.folder / "my counts.csv", index=False)
    sheet.rename(columns={"condition": "diet"}).to_csv(checkout.folder / "sheet.csv", index=False)
    table.filter(regex="gene|control").to_csv(checkout.folder / "one.csv", index=False)
    hours = np.arange(0, 120, 2)
    plate = pd.DataFrame(3 + np.cos(2 * np.pi * hours[:, None] / [24, 30]), hours, ["A1", "A2"])
    plate.to_csv(checkout.folder / "plate.csv", index_label="time_h")
    (checkout.folder / "wells.csv").write_text("well,condition\nA1,a\nA2,b\n")
    with (checkout.folder / "tiny.yaml").open("a") as config:
        config.write(
            "studies:\n  two: {table: my counts.csv, sheet: sheet.csv, by: diet}\n"
            "  one: {table: one.csv}\n"
            "  plate: {table: plate.csv, wells: wells.csv, from: 6, reference: b}\n"
        )
    run = checkout.snakemake()
    assert run.returncode == 0, run.stdout
    results = checkout.folder / "results/demo"
    assert {path.name for path in results.iterdir()} == {"studies", "logs", "benchmarks"}
    assert {path.name for path in results.glob("studies/one/*")} == {"rhythms.tsv", "rhythms.html"}
    groups = pd.read_csv(results / "studies/plate/groups.tsv", sep="\t")
    assert groups.period_change_h[1] == pytest.approx(-6, abs=0.05)
    changes = pd.read_csv(results / "studies/two/changes.tsv", sep="\t")
    assert list(changes.change) == list(circakit.compare(table, sheet).change)
    assert "Read 1000 features" in (results / "studies/two/changes.html").read_text()
    messages = dict(re.findall(r"(?m)^(\w+ \(\w+\)):\n((?:    .*\n)+)", run.stdout))
    assert set(messages) == {"one (detect)", "two (detect)", "two (compare)", "plate (period)"}
    assert "Read 1000 features" in messages["two (detect)"]
    assert "counts" in messages["two (detect)"]
    assert "Read 1000 features" not in messages["two (compare)"]
    assert NOTHING_TO_DO in checkout.snakemake().stdout


def test_bad_input_in_a_users_study_gives_one_message(checkout):
    (checkout.folder / "untimed.csv").write_text("gene,a,b,c\nx,1,2,3\ny,2,3,4\n")
    (checkout.folder / "cut.xlsx").write_bytes(b"PK\x03\x04")
    studies = "studies={a: {table: untimed.csv}, b: {table: cut.xlsx, command: period}}"
    run = checkout.snakemake("--keep-going", "--config", studies)
    assert run.returncode != 0
    for message in ("untimed.csv: no header holds a time", "(`sheet: ...`)", "    cut.xlsx: "):
        assert run.stdout.count(message) == 1, run.stdout
    logs = [path.read_text() for path in checkout.folder.glob("results/demo/logs/*/*.log")]
    assert len(logs) == 2
    assert not re.search("Traceback|Error|Exception", "".join([run.stdout, *logs])), run.stdout
    absent = checkout.snakemake("--config", "studies={a: {table: absent.csv}}")
    assert absent.returncode != 0
    assert absent.stdout.count("absent.csv") == 1, absent.stdout
    assert "Traceback" not in absent.stdout


@pytest.mark.parametrize("snakefile", ["Snakefile", "workflow/Snakefile"])
def test_the_linter_is_content_and_the_default_target_is_everything(checkout, snakefile):
    linted = checkout.snakemake("--snakefile", snakefile, "--lint")
    assert linted.returncode == 0, linted.stdout
    assert "rule versus_papers:" in checkout.snakemake("--snakefile", snakefile, "--dry-run").stdout


def test_without_pyboat_its_tables_are_left_out(checkout, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['pyboat'] = None")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    plan = checkout.snakemake("--dry-run")
    assert plan.returncode == 0, plan.stdout
    assert re.search(r"(?s)Left out.*period_simulated.tsv.*circakit\[pyboat\]", plan.stdout)
    assert "fit_rival_periods" not in plan.stdout
    assert "train_biocycle" in plan.stdout
