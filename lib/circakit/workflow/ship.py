"""`make ship`: a paper-scale run's weights go into the package, and its results into git."""

import shutil
import sys
from pathlib import Path

import yaml

from circakit.errors import CircakitError
from circakit.files import replacing
from circakit.location import ROOT
from circakit.weights.files import SHIPPED

MODELS = ("detector.npz", "clock.npz", "clock_human.npz", "pairs.npz")
RECORDS = ("config.yaml", "run.yaml", "costs.tsv")
LARGEST_MB = 5


def ship(results: Path, weights: Path, contents: list[dict[str, str]]) -> list[Path]:
    """All or nothing. A finished demo's tables go too, for `verify` at that scale."""
    reference = results / "reference"
    tables = [item["file"] for item in contents if item["file"].startswith("tables/")]
    figures = [item["file"] for item in contents if item.get("headline")]
    copies = {reference / name: results / "paper" / name for name in [*RECORDS, *tables, *figures]}
    folders = [reference]
    if (demo := results / "demo").joinpath("index.html").is_file():
        copies |= {reference / "demo" / name: demo / name for name in [*RECORDS, *tables]}
        folders.append(reference / "demo")
    models = {weights / name: results / "paper/models" / name for name in MODELS}
    if absent := [path for path in (models | copies).values() if not path.is_file()]:
        raise CircakitError(
            f"{absent[0]} is missing. Finish that run, with the real data in reach."
        )
    if sum(path.stat().st_size for path in copies.values()) > LARGEST_MB * 10**6:
        raise CircakitError(f"the reference would pass {LARGEST_MB} MB. Mark fewer headlines.")
    copies |= models
    for target, source in copies.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as partial:
            shutil.copyfile(source, partial)
    shipped = {*weights.glob("*.npz"), *reference.glob("figures/*")}
    shipped.update(*(folder.glob("tables/*") for folder in folders))
    for stale in shipped - set(copies):
        stale.unlink()
    return list(copies)


if __name__ == "__main__":
    try:
        listed = yaml.safe_load((ROOT / "rules/contents.yaml").read_bytes())
        sys.stdout.writelines(f"{path}\n" for path in ship(Path("results"), SHIPPED, listed))
    except CircakitError as error:
        sys.exit(str(error))
