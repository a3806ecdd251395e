"""Runs docs/tutorial.md. As a script, it also rewrites the page's output and pictures."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from circakit.files import atomic_write

PAGE = Path(__file__).parents[1] / "docs/tutorial.md"
STEP = re.compile(
    r"(?ms)^```(?P<kind>sh|python)\n(?P<code>.*?)^```\n(?:\n```text\n(?P<shown>.*?)^```\n)?"
)
WIDTH, NEXT_BLOCK = 100, "\f"
WINDOW, COLOURS = "1200,900", 128


def as_run(folder):
    """Return the page with the output that it gives now. Its Python follows its commands."""
    page = PAGE.read_text(encoding="utf-8")
    code = {kind: [] for kind in ("sh", "python")}
    for step in STEP.finditer(page):
        code[step["kind"]].append(step["code"])
    outputs = [_output(["sh", "-ec", script], folder, subprocess.STDOUT) for script in code["sh"]]
    program = f"print(end={NEXT_BLOCK!r})\n".join(code["python"])
    outputs += _output([sys.executable, "-c", program], folder).split(NEXT_BLOCK)

    def with_output(step):
        output = outputs.pop(0)
        if step["shown"] is None:
            return step[0]
        lines = (textwrap.fill(line, WIDTH, break_on_hyphens=False) for line in output.splitlines())
        return page[step.start() : step.start("shown")] + "\n".join([*lines, "```\n"])

    return STEP.sub(with_output, page)


def _output(command, folder, errors=None):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "PYTHONUTF8": "1"}
    if (mirror := os.environ.get("CIRCAKIT_MIRROR")) and Path(mirror).is_dir():
        environment["CIRCAKIT_MIRROR"] = str(Path(mirror).resolve())  # The steps run elsewhere.
    done = subprocess.run(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=errors, check=False
    )
    output = done.stdout.decode("utf-8").replace("\N{ZERO WIDTH NO-BREAK SPACE}", "")
    assert done.returncode == 0, output
    return output


def refresh(folder):
    page = as_run(folder)
    flags = ["headless", "disable-gpu", "disable-background-networking", "hide-scrollbars"]
    flags += ["disable-component-update"]
    if os.geteuid() == 0:
        flags += ["no-sandbox"]  # Chromium refuses to start as root without it.
    flags += [f"user-data-dir={folder / 'profile'}", f"window-size={WINDOW}"]
    flags += [f"screenshot={folder / 'report.png'}"]
    report = (folder / "changes.html").as_uri()
    command = ["chromium", *(f"--{flag}" for flag in flags), report]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    for name in ("report.png", "genes.png"):
        with atomic_write(PAGE.with_name(f"tutorial-{name}")) as path:
            picture = Image.open(folder / name).convert("RGB")
            picture.quantize(COLOURS, Image.Quantize.FASTOCTREE).save(path, "PNG", optimize=True)
    with atomic_write(PAGE) as path:
        path.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        refresh(Path(scratch))
