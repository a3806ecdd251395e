"""`make ship`: a paper-scale run's models go into the package, and its results into git."""

import sys
from io import BytesIO
from pathlib import Path

import yaml
from PIL import Image

from circakit.errors import CircakitError
from circakit.files import atomic_write
from circakit.location import ROOT
from circakit.research.papers.exhibits import paper_figures
from circakit.weights.files import SHIPPED_FOLDER

MODEL_FILES = ("detector.npz", "clock.npz", "clock_human.npz", "bioclock.npz", "pairs.npz")
RECORD_FILES = ("config.yaml", "run.yaml", "costs.tsv")
LARGEST_REFERENCE_MB = 5


def ship(results: Path, weights: Path, contents: list[dict[str, str]]) -> list[Path]:
    """Copy a run's models to `weights`, and its results to reference/. Return the files written.

    Nothing is copied unless everything can be. A finished demo's tables go too, for `verify` at
    that scale. `contents` is the list in rules/contents.yaml.
    """
    paper, demo, reference = results / "paper", results / "demo", results / "reference"
    tables = [item["file"] for item in contents if item["file"].startswith("tables/")]
    figures = [
        item["file"] for item in contents if item.get("headline") or item["file"] in paper_figures()
    ]

    # Each of these maps a file to write to its source.
    models = {weights / name: paper / "models" / name for name in MODEL_FILES}
    copies = {reference / name: paper / name for name in [*RECORD_FILES, *tables, *figures]}
    old_files = {*weights.glob("*.npz"), *reference.glob("figures/*"), *reference.glob("tables/*")}
    if (demo / "index.html").is_file():
        copies |= {reference / "demo" / name: demo / name for name in [*RECORD_FILES, *tables]}
        old_files.update(reference.glob("demo/tables/*"))
    for source in [*models.values(), *copies.values()]:
        if not source.is_file():
            raise CircakitError(
                f"{source} is missing. Finish that run, with the real data in reach."
            )
    shipped = {target: _shipped_bytes(source) for target, source in copies.items()}
    if sum(map(len, shipped.values())) > LARGEST_REFERENCE_MB * 10**6:
        raise CircakitError(
            f"the reference would pass {LARGEST_REFERENCE_MB} MB. Mark fewer headlines."
        )

    shipped |= {target: source.read_bytes() for target, source in models.items()}
    for target, content in shipped.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(target) as partial:
            partial.write_bytes(content)
    for stale in old_files - set(shipped):
        stale.unlink()
    return list(shipped)


def _shipped_bytes(source: Path) -> bytes:
    """Read a result. A figure is drawn for print, so it is cut to half its size and 256 colours."""
    if source.suffix != ".png":
        return source.read_bytes()
    with Image.open(source) as figure, BytesIO() as smaller:
        halved = figure.convert("RGB").reduce(2)
        halved.quantize(dither=Image.Dither.NONE).save(smaller, "PNG", optimize=True)
        return smaller.getvalue()


if __name__ == "__main__":
    try:
        listed = yaml.safe_load((ROOT / "rules/contents.yaml").read_bytes())
        sys.stdout.writelines(f"{path}\n" for path in ship(Path("results"), SHIPPED_FOLDER, listed))
    except CircakitError as error:
        sys.exit(str(error))
